package cmdline

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/bromovm/bromo/internal/jit/tuning"
)

type environment map[string]string

func (e environment) get(name string) string { return e[name] }

// enterFolder makes the files that the tests' command lines name.
func enterFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"app.jar":       "#!/bin/sh\nPK\x05\x06" + strings.Repeat("\x00", 18),
		"cut.jar":       "PK\x03\x04",
		"Hello.java":    "",
		"my libs/b.jar": "", "my libs/A.JAR": "", "my libs/c.Jar": "", "my libs/d.zip": "",
		"notepad":  "\ufeff-Dp=\"é 中\"\r\n-cp\tx\r\n",
		"rest":     "Main @inside",
		"utf16":    "\xff\xfe-\x00",
		"version":  "-version",
		"commands": "# miscompiled\nexclude a/B c\n",
		"settings": "+DisableExplicitGC # comment\n+ReduceSignalUsage",
		"vm":       "-Xmx8m '-Dp=a b'",
		"loop":     "-XX:VMOptionsFile=loop",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func parseLine(line string, env environment) (*Options, error) {
	args, _ := splitWords(line)
	return Parse(args, env.get, io.Discard)
}

func TestOptions(t *testing.T) {
	enterFolder(t)
	for line, want := range map[string]Options{
		"":                            {Action: Usage},
		"Main -x @y":                  {Mode: ModeClass, What: "Main", Args: []string{"-x", "@y"}},
		"-jar -Xint app.jar ''":       {Mode: ModeJar, What: "app.jar", Args: []string{""}, Execution: Interpreted, ClassPathGiven: true},
		"--module=a/b.C -x":           {Mode: ModeModule, What: "a/b.C", Args: []string{"-x"}},
		"Hello.java x":                {Mode: ModeSource, What: sourceLauncher, Args: []string{"Hello.java", "x"}},
		"--source 25 script":          {Mode: ModeSource, What: sourceLauncher, Args: []string{"script"}},
		"Gone.java":                   {Mode: ModeClass, What: "Gone.java"},
		"@rest @outside":              {Mode: ModeClass, What: "Main", Args: []string{"@inside", "@outside"}},
		"@@rest":                      {Mode: ModeClass, What: "@rest"},
		"--disable-@files @rest":      {Mode: ModeClass, What: "@rest"},
		"--dry-run -showversion Main": {Action: DryRun, ShowVersion: true, Mode: ModeClass, What: "Main"},
		"--version -bad":              {Action: Version, ToStdout: true},
		"-XshowSettings:vm -version":  {Action: Version, ShowSettings: "-XshowSettings:vm"},
		"-?":                          {Action: Help},
		"--list-modules Main":         {Action: ListModules},
		"-d java.sql Main":            {Action: DescribeModule, What: "java.sql"},

		"-Xmx1G -ms0x10m -Xss512k -X":                 {Action: ExtraHelp, MaxHeap: 1 << 30, InitialHeap: 16 << 20, StackSize: 512 << 10},
		"-XX:MaxHeapSize=4m -XX:ThreadStackSize=1024": {Action: Usage, MaxHeap: 4 << 20, StackSize: 1 << 20},
		"-Xmx31g -Xms31g -Xminf0.1":                   {Action: Usage, MaxHeap: 29 << 30, InitialHeap: 29 << 30},
		"-XX:VMOptionsFile=vm":                        {Action: Usage, MaxHeap: 8 << 20},
		"-XX:GCStress=7 -XX:+VerifyHeap -XX:-OmitStackTraceInFastThrow": {
			Action: Usage, GCStress: 7, VerifyHeap: true},
		"-XX:ParallelGCThreads=3":                              {Action: Usage, ParallelGCThreads: 3},
		"-XX:MaxRAMPercentage=12.5 -XX:ActiveProcessorCount=3": {Action: Usage, ActiveProcessorCount: 3},
		"-Xshare:off -noverify --enable-preview --finalization=disabled": {
			Action: Usage, ColdBoot: true, Verify: VerifyNone,
			EnablePreview: true, DisableFinalization: true},
		"-Xbootclasspath/a:x:y --patch-module m=a:b": {
			Action: Usage, BootClassPath: []string{"x", "y"}, Patches: []Patch{{"m", []string{"a", "b"}}}},
		"-ea -da:a.b... -ea:... -da:a.C -esa": {Action: Usage, Assertions: Assertions{
			User: true, System: true, Classes: []Directive{{"a.C", false}}, Packages: []Directive{{"a.b", false}, {"", true}}}},
		"-server -XX:+UseG1GC -XX:MaxMetaspaceSize=1g -XX:ErrorFile=/x -Xmn8m": {Action: Usage},
		"-XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=/x -XX:CPUProfile=c -XX:AllocationProfile=a": {
			Action: Usage, Diagnostics: Diagnostics{CPUProfile: "c", AllocationProfile: "a"}},
		"-XX:+BytecodeVerificationLocal -XX:TieredStopAtLevel=0": {Action: Usage, Verify: VerifyAll, Execution: Interpreted},
		"-XX:CompileCommandFile=commands":                        {Action: Usage, Compiler: tuning.Flags{Exclude: []string{"a.B.c"}}},
		"-XX:+UseSharedSpaces -Djava.ext.dirs='\"\"'":            {Action: Usage},
		"-XX:-DisableExplicitGC -XX:Flags=settings":              {Action: Usage, ReduceSignalUsage: true},
		"'--source 25 -Xint' script":                             {Mode: ModeSource, What: sourceLauncher, Args: []string{"script"}, Execution: Interpreted},
		"-XX:+Odd -Xodd -XX:+IgnoreUnrecognizedVMOptions":        {Action: Usage},
	} {
		got, err := parseLine(line, nil)
		if err != nil {
			t.Errorf("%s: %v", line, err)
		} else if diff := cmp.Diff(&want, got, cmpopts.IgnoreFields(Options{}, "Properties", "VMArguments", "Flags")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", line, diff)
		}
	}
}

func TestProperties(t *testing.T) {
	enterFolder(t)
	for _, c := range []struct {
		line string
		env  environment
		want []string
	}{
		{"-Da=1 -Db -Dc=x=y -Da=2 Main 'x y'", nil, []string{"a=2", "b=", "c=x=y", "sun.java.command=Main x y"}},
		{"Main", nil, []string{"java.class.path=."}},
		{"@notepad", nil, []string{"p=é 中", "java.class.path=x"}},
		{"Main", environment{"CLASSPATH": "my libs/*"}, []string{"java.class.path=my libs/A.JAR:my libs/b.jar"}},
		{"-cp :gone/*:* Main", environment{"CLASSPATH": "x"}, []string{"java.class.path=:gone/*:app.jar:cut.jar"}},
		{"-cp x -jar app.jar", nil, []string{"java.class.path=app.jar"}},
		{"-p mods -m a/b.C", nil, []string{"jdk.module.path=mods", "jdk.module.main=a", "java.class.path="}},
		{"--add-opens a/b=c --add-opens=d/e=f -Djdk.module.addopens.0=x", nil,
			[]string{"jdk.module.addopens.0=a/b=c", "jdk.module.addopens.1=d/e=f"}},
		{"--add-modules x --source 21 s", nil, []string{"jdk.module.addmods.1=ALL-DEFAULT", "jdk.internal.javac.source=21"}},
		{"-XX:MaxDirectMemorySize=1m -Dsun.nio.MaxDirectMemorySize=1", nil, []string{"sun.nio.MaxDirectMemorySize=1048576"}},
		{"-XX:AutoBoxCacheMax=2k", nil, []string{"java.lang.Integer.IntegerCache.high=2048"}},
		{"Hello.java", nil, []string{"java.class.path=."}},
		{"-XX:+IgnoreEmptyClassPaths -cp :a::b Main", nil, []string{"java.class.path=a:b"}},
		{"-Dc=line -Dd=line", environment{
			"JAVA_TOOL_OPTIONS": "-Da='tool x' -Db=tool", "JDK_JAVA_OPTIONS": "-Db=jdk -Dc=jdk", "_JAVA_OPTIONS": "-Dd=last",
		}, []string{"a=tool x", "b=jdk", "c=line", "d=last"}},
	} {
		got, err := parseLine(c.line, c.env)
		if err != nil {
			t.Fatalf("%s: %v", c.line, err)
		}
		for _, property := range c.want {
			name, want, _ := strings.Cut(property, "=")
			if value, ok := got.Property(name); !ok || value != want {
				t.Errorf("%s: %s is %q (set: %v), want %q", c.line, name, value, ok, want)
			}
		}
	}
}

func TestVMArgumentsAndNotes(t *testing.T) {
	var stderr strings.Builder
	env := environment{"JAVA_TOOL_OPTIONS": "-ea", "JDK_JAVA_OPTIONS": "-Xint"}
	got, err := Parse(strings.Fields("-cp x -p y -Da=b -m app z"), env.get, &stderr)
	if err != nil {
		t.Fatal(err)
	}
	if want := strings.Fields("-ea -Xint --module-path=y -Da=b -Djdk.module.main=app"); !slices.Equal(got.VMArguments, want) {
		t.Errorf("VM arguments %q, want %q", got.VMArguments, want)
	}
	if want := "NOTE: Picked up JDK_JAVA_OPTIONS: -Xint\nPicked up JAVA_TOOL_OPTIONS: -ea\n"; stderr.String() != want {
		t.Errorf("notes %q, want %q", stderr.String(), want)
	}
}

func TestErrors(t *testing.T) {
	enterFolder(t)
	check := func(line string, env environment, want string) {
		t.Helper()
		if _, err := parseLine(line, env); !errors.As(err, new(Error)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s %v: got %v, want %q", line, env, err, want)
		}
	}
	for line, want := range map[string]string{
		"-cp":                       "Error: -cp requires class path specification",
		"-p -Dx Main":               "Error: -p requires module path specification",
		"-jar":                      "Error: -jar requires jar file specification",
		"-jar gone.jar":             "Error: Unable to access jarfile gone.jar",
		"-jar cut.jar":              "Error: Invalid or corrupt jarfile cut.jar",
		"-jar .":                    "Error: Invalid or corrupt jarfile .",
		"--source 25 -m a":          "Error: Option -m is not allowed with --source",
		"@gone":                     "Error: could not open `gone'",
		"@utf16":                    "save it as UTF-8",
		"@/dev/zero":                "larger than 64 MiB",
		"--odd Main":                "Unrecognized option: --odd\nError: Could not create the Java Virtual Machine.",
		"-eax":                      "Unrecognized option: -eax",
		"-XX:+Odd":                  "Unrecognized VM option 'Odd'",
		"-XX:UseG1GC":               "Missing +/- setting for VM option 'UseG1GC'",
		"-XX:+MaxHeapSize":          "Unexpected +/- setting in VM option 'MaxHeapSize'",
		"-XX:NewRatio=x":            "Improperly specified VM option 'NewRatio=x'",
		"-Xlog:gc:x::filecount=y":   "cannot use the output option",
		"-XX:GCStress=-1":           "Improperly specified",
		"-XX:MaxRAMPercentage=NaN":  "Improperly specified",
		"-XX:VMOptionsFile=loop":    "may not refer to a VM options file",
		"-Xmx12q":                   "Invalid maximum heap size: -Xmx12q",
		"-Xmx16777216t":             "Invalid maximum heap size",
		"-Xmx512":                   "Too small maximum heap",
		"-Xms64m -Xmx32m":           "larger value than the maximum heap size",
		"-Xss1k":                    "Specify at least 136k",
		"-Xss2g":                    "Invalid thread stack size: -Xss2g",
		"-Xverify:odd":              "Unrecognized verification option",
		"-agentpath:a.so":           "loads no native agent",
		"--patch-module x":          "Missing '='",
		"-Djava.ext.dirs=x -server": "Use -classpath instead",
	} {
		check(line, nil, want)
	}
	for value, want := range map[string]string{
		"-jar app.jar": "Option -jar is not allowed in environment variable JDK_JAVA_OPTIONS",
		"@version":     "Option -version is not allowed",
		"Main":         "Cannot specify main class",
		"'open":        "Unmatched quote",
	} {
		check("Main", environment{"JDK_JAVA_OPTIONS": value}, want)
	}
	check("Main", environment{"JAVA_TOOL_OPTIONS": "-cp x"}, "Unrecognized option: -cp")
}

func TestArgumentFileSyntax(t *testing.T) {
	for text, want := range map[string][]string{
		"# note\r\na\tb # more\rc":   {"a", "b", "c"},
		`"" x`:                       {"", "x"},
		`"it's" 'a"b'c`:              {"it's", `a"bc`},
		`C:\temp "a\tb\\c\q"`:        {`C:\temp`, "a\tb\\cq"},
		"\"one \\\r\n   two\" three": {"one two", "three"},
		"\"open end\nnext":           {"open end", "next"},
		"'a#b' lost#comment\nc":      {"a#b", "c"},
	} {
		if got := splitArgumentFile(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestLogOptions(t *testing.T) {
	for line, want := range map[string]string{
		"-Xlog:gc*":                                                 "[{stdout [gc] [uptime level tags] 5 20971520}]",
		"-verbose -XX:+PrintGCDetails":                              "[{stdout [class,load gc] [uptime level tags] 5 20971520}]",
		"-Xlog:safepoint,gc=debug:stderr:tg,t":                      "[{stderr [gc] [time tags] 5 20971520}]",
		"-Xloggc:a:b -XX:+PrintGC":                                  "[{a:b [gc] [uptime level tags] 5 20971520}]",
		"-Xlog:gc -Xlog:class*:file=c:none:filecount=2,filesize=1k": "[{stdout [gc] [uptime level tags] 5 20971520} {c [class,load] [] 2 1024}]",
		"-Xlog:gc -Xlog:gc=off,class":                               "[{stdout [] [uptime level tags] 5 20971520}]",
		"-Xlog:gc -Xlog:disable":                                    "[]",
	} {
		options, err := parseLine(line, nil)
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		if got := fmt.Sprint(options.Diagnostics.Logs); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`-cp "a:b" -Xmx1g -XX:+UseG1GC -XX:GCStress=1 --add-opens a=b -ea:x... -Dp=q Main # c`)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "@") || strings.Contains(text, "/") {
			t.Skip("would read files")
		}
		options, err := Parse(splitArgumentFile(text), environment{}.get, io.Discard)
		if (options == nil) != errors.As(err, new(Error)) {
			t.Errorf("got %v and %v", options, err)
		}
	})
}
