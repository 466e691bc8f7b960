package cmdline

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

const (
	launcherVariable = "JDK_JAVA_OPTIONS"
	sourceLauncher   = "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher"
)

// Error is a refused command line. Its text is complete, worded as `java` words
// it: print it as it is, and exit with status 1.
type Error string

func (e Error) Error() string { return string(e) }

func commandError(format string, args ...any) error {
	return Error("Error: " + fmt.Sprintf(format, args...))
}

// Parse parses the arguments that follow the program's name. It writes notes
// and warnings to stderr. It reads the files that the arguments name, and has
// no other effect. Every error is an Error.
//
// getenv cannot tell an empty variable from an absent one, so both are absent.
func Parse(args []string, getenv func(string) string, stderr io.Writer) (*Options, error) {
	return ParseFor("", args, getenv, stderr)
}

// ParseFor is Parse for a runtime image in which jlink has stored options.
func ParseFor(imageOptions string, args []string, getenv func(string) string, stderr io.Writer) (*Options, error) {
	c := command{options: new(Options), stderr: stderr}
	if text := getenv(launcherVariable); text != "" {
		warn(stderr, "NOTE: Picked up %s: %s", launcherVariable, text)
		words, ok := splitWords(text)
		if !ok {
			return nil, commandError("Unmatched quote in environment variable %s", launcherVariable)
		}
		c.words.add(words, true)
	}
	c.words.add(args, false)
	if path := getenv("CLASSPATH"); path != "" {
		c.setClassPath(path)
	}
	if err := c.parse(); err != nil {
		return nil, err
	}
	if err := c.parseVMOptions(imageOptions, getenv); err != nil {
		return nil, err
	}
	return c.options, nil
}

func warn(stderr io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(stderr, format+"\n", args...) // A lost warning is no reason to refuse to start.
}

// command is the state of the command layer.
type command struct {
	options   *Options
	stderr    io.Writer
	words     wordQueue
	vmOptions []string
	finished  bool // An option such as -version has ended the parse.
	// searchesHere says that the class path is "." unless one is given.
	searchesHere bool
}

// valueOptions take their value as the next word or, in the form with two
// dashes, after "=".
var valueOptions = map[string]struct{ long, requires string }{
	"-cp":                    {"--class-path", "class path specification"},
	"-classpath":             {"--class-path", "class path specification"},
	"--class-path":           {"--class-path", "class path specification"},
	"-m":                     {"--module", "module name"},
	"--module":               {"--module", "module name"},
	"-d":                     {"--describe-module", "module name"},
	"--describe-module":      {"--describe-module", "module name"},
	"--source":               {"--source", "source version"},
	"-p":                     {"--module-path", "module path specification"},
	"--module-path":          {"--module-path", "module path specification"},
	"--upgrade-module-path":  {"--upgrade-module-path", "module path specification"},
	"--add-modules":          {"--add-modules", "modules to be specified"},
	"--limit-modules":        {"--limit-modules", "modules to be specified"},
	"--add-exports":          {"--add-exports", "modules to be specified"},
	"--add-opens":            {"--add-opens", "modules to be specified"},
	"--add-reads":            {"--add-reads", "modules to be specified"},
	"--patch-module":         {"--patch-module", "modules to be specified"},
	"--enable-native-access": {"--enable-native-access", "modules to be specified"},
}

// finalOptions print something, and the words after them are not read.
var finalOptions = map[string]Action{
	"-version": Version, "--version": Version,
	"-fullversion": FullVersion, "--full-version": FullVersion, "-Xinternalversion": FullVersion,
	"-help": Help, "-h": Help, "-?": Help, "--help": Help,
	"-X": ExtraHelp, "--help-extra": ExtraHelp,
}

// oldSpellings map to their replacements.
var oldSpellings = map[string]string{
	"-verbosegc": "-verbose:gc", "-noclassgc": "-Xnoclassgc", "-verify": "-Xverify:all", "-verifyremote": "-Xverify:remote",
}

func (c *command) parse() error {
	for !c.finished {
		w, ok, err := c.words.next()
		switch {
		case err != nil:
			return err
		case !ok:
			return c.nothingToRun()
		case strings.HasPrefix(w.text, "-"):
			err = c.option(w)
		case w.fromEnvironment:
			return commandError("Cannot specify main class in environment variable %s", launcherVariable)
		default:
			err = c.launch(w.text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *command) option(w word) error {
	o, text := c.options, w.text
	name, value, joined := text, "", false
	if strings.HasPrefix(text, "--") {
		name, value, joined = strings.Cut(text, "=")
	}
	action, isFinal := finalOptions[text]
	if w.fromEnvironment && (isFinal || slices.Contains([]string{"-jar", "-m", "--module", "--dry-run"}, name)) {
		return commandError("Option %s is not allowed in environment variable %s", text, launcherVariable)
	}
	if isFinal {
		o.Action, o.ToStdout, c.finished = action, strings.HasPrefix(text, "--"), true
		return nil
	}
	if spec, ok := valueOptions[name]; ok {
		if !joined {
			next, ok, err := c.words.next()
			if err != nil {
				return err
			}
			if !ok || strings.HasPrefix(next.text, "-") {
				return commandError("%s requires %s", name, spec.requires)
			}
			value = next.text
		}
		if value == "" && spec.long != "--class-path" {
			return commandError("%s requires %s", text, spec.requires)
		}
		return c.valueOption(name, spec.long, value)
	}
	return c.plainOption(text)
}

func (c *command) valueOption(typed, long, value string) error {
	o := c.options
	switch long {
	case "--class-path":
		c.setClassPath(value)
	case "--module":
		if err := c.setMode(ModeModule, typed); err != nil {
			return err
		}
		return c.launch(value)
	case "--describe-module":
		o.Action, o.What = DescribeModule, value
	case "--source":
		c.pass("-Djdk.internal.javac.source=" + value)
		return c.setMode(ModeSource, typed)
	default:
		c.pass(long + "=" + value)
	}
	return nil
}

func (c *command) plainOption(text string) error {
	o := c.options
	switch text {
	case "-jar":
		return c.setMode(ModeJar, text)
	case "--dry-run":
		if o.Action == Run {
			o.Action = DryRun
		}
	case "--list-modules":
		o.Action = ListModules
	case "--validate-modules":
		o.Action = ValidateModules
		c.pass("-Djdk.module.validation=true")
	case "--show-module-resolution":
		c.pass("-Djdk.module.showModuleResolution=true")
	case "-showversion", "--show-version":
		o.ShowVersion, o.ToStdout = true, text == "--show-version"
	case "-Xdiag":
		c.pass("-Dsun.java.launcher.diag=true")
	case "--disable-@files":
		c.words.literal = true
	case "-server", "-client":
	default:
		if text == "-XshowSettings" || strings.HasPrefix(text, "-XshowSettings:") {
			o.ShowSettings = text
		} else if !strings.HasPrefix(text, "-splash:") {
			c.pass(c.modernize(text))
		}
	}
	return nil
}

func (c *command) modernize(text string) string {
	old, modern := text, oldSpellings[text]
	for _, prefix := range []string{"-mx", "-ms", "-ss"} {
		if strings.HasPrefix(text, prefix) {
			old, modern = prefix, "-X"+text[1:]
		}
	}
	if modern == "" {
		return text
	}
	warn(c.stderr, "Warning: %s option is deprecated and may be removed in a future release.", old)
	return modern
}

func (c *command) pass(vmOption string) { c.vmOptions = append(c.vmOptions, vmOption) }

func (c *command) setClassPath(path string) { c.pass("-Djava.class.path=" + ExpandWildcards(path)) }

func (c *command) setMode(mode Mode, option string) error {
	if c.options.Mode == ModeSource && mode != ModeSource {
		return commandError("Option %s is not allowed with --source", option)
	}
	c.options.Mode = mode
	return nil
}

// launch takes the word that names the program; the rest are its arguments.
func (c *command) launch(what string) error {
	o := c.options
	c.finished = true
	if o.Action != Run && o.Action != DryRun {
		o.Mode = ModeNone
		return nil
	}
	if o.Mode == ModeNone {
		o.Mode, c.searchesHere = ModeClass, true
		if strings.HasSuffix(what, ".java") && exists(what) {
			o.Mode = ModeSource
		}
	}
	o.What, o.Args = what, c.words.rest()
	switch o.Mode {
	case ModeJar:
		if err := checkJar(what); err != nil {
			return err
		}
		c.pass("-Djava.class.path=" + what)
	case ModeModule:
		module, _, _ := strings.Cut(what, "/")
		c.pass("-Djdk.module.main=" + module)
	case ModeSource:
		o.What, o.Args = sourceLauncher, slices.Insert(o.Args, 0, what)
		c.pass("--add-modules=ALL-DEFAULT")
		c.pass("-Dsun.java.launcher.mode=source")
	}
	c.pass("-Dsun.java.command=" + strings.Join(append([]string{o.What}, o.Args...), " "))
	return nil
}

func (c *command) nothingToRun() error {
	o := c.options
	if o.Action == Run || o.Action == DryRun {
		if o.Mode == ModeJar {
			return commandError("-jar requires jar file specification")
		}
		o.Action = Usage
	}
	o.Mode = ModeNone
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
