//go:build windows && amd64

package windows

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bromovm/bromo/internal/os/clib/linked"
	"github.com/bromovm/bromo/internal/testkit/javatest"
	"github.com/bromovm/bromo/internal/tools/launcher"
)

// asLauncher, in the environment, makes the test's own program the bromo command.
const asLauncher = "BROMO_TEST_AS_LAUNCHER"

func TestMain(m *testing.M) {
	if os.Getenv(asLauncher) != "" {
		os.Exit(launcher.Main(os.Args, linked.Runtime()))
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bromo(t *testing.T, dir string, args ...string) javatest.Result {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	return javatest.Command{Args: append([]string{self}, args...), Dir: dir, Env: []string{asLauncher + "=1"}}.Run(t)
}

func hotSpot(t *testing.T, dir string, args ...string) javatest.Result {
	t.Helper()
	want := javatest.Command{Args: slices.Concat([]string{javatest.Tool(t, "java"), "-Xint", "-XX:-PrintWarnings"}, args), Dir: dir}.Run(t)
	if want.Stdout == "" {
		t.Fatalf("the program is wrong: on HotSpot it ends with status %d\n%s", want.Status, want.Stderr)
	}
	return want
}

func compare(t *testing.T, want, got javatest.Result) {
	t.Helper()
	if diff := cmp.Diff(strings.Split(want.Stdout, "\n"), strings.Split(got.Stdout, "\n")); diff != "" || got.Status != want.Status {
		t.Errorf("status %d, want %d\nstdout (-HotSpot +Bromo):\n%s\nstderr:\n%s", got.Status, want.Status, diff, got.Stderr)
	}
}

// leftOut are the programs for all systems that cannot be compared here.
var leftOut = map[string]string{
	"Addresses":     "Bromo lists no adapter that lacks an address",
	"Beans":         "it asks for Unix's bean",
	"Children":      "it starts sh",
	"JdkLibraries":  "it needs SCTP",
	"NioFiles":      "it needs symbolic links and POSIX's permissions",
	"PlatformData":  "it asks for a Unix account",
	"ShrunkMapping": "Windows lets no mapped file shrink",
	"SocketOptions": "it never ends under Wine, on HotSpot either",
	"VectorApi":     "the JDK that runs under Wine lacks the module",
}

func TestPrograms(t *testing.T) {
	patterns := []string{"testdata/*.java"}
	if !testing.Short() {
		patterns = append(patterns, "../testdata/language/*.java", "../testdata/runtime/*.java", "../testdata/jit/*.java", "../testdata/system/*.java")
	}
	var sources []string
	for _, pattern := range patterns {
		found, err := filepath.Glob(pattern)
		if len(found) == 0 {
			t.Fatalf("nothing matches %s (%v)", pattern, err)
		}
		sources = append(sources, slices.DeleteFunc(found, func(source string) bool { return leftOut[strings.TrimSuffix(filepath.Base(source), ".java")] != "" })...)
	}
	for _, p := range javatest.Compile(t, sources...) {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			dir, args := t.TempDir(), append(p.Header("flags"), "-cp", p.ClassPath, p.Name)
			want := hotSpot(t, dir, args...)
			left, err := os.ReadDir(dir) // both VMs get the same folder, empty: a program may print its path
			check(t, err)
			for _, entry := range left {
				check(t, os.RemoveAll(filepath.Join(dir, entry.Name())))
			}
			compare(t, want, bromo(t, dir, args...))
		})
	}
}

func TestCommandLine(t *testing.T) {
	echo := javatest.CompileText(t, "Echo", `public class Echo { public static void main(String[] args) {
		System.out.println(java.util.List.of(args).toString().chars().boxed().toList()); } }`)
	dir := filepath.Join(t.TempDir(), "földer with spaces")
	check(t, os.CopyFS(filepath.Join(dir, "my classes"), os.DirFS(echo.ClassPath)))
	for _, name := range []string{"a.txt", "B.TXT"} {
		check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	for range 2 { // the second run has a boot snapshot
		args := []string{"-cp", `absent;lib\*;my classes`, "Echo", "*.txt", "* quoted", "*.none", `a"b\`, "é"}
		compare(t, hotSpot(t, dir, args...), bromo(t, dir, args...))
	}
	if got := bromo(t, dir, "-XX:+RequireBootSnapshot", "-cp", "my classes", "Echo", "火"); got.Stdout != "[91, 28779, 93]\r\n" {
		t.Errorf("%+v", got)
	}
}

func TestBadAccessIsAnError(t *testing.T) {
	wild := javatest.CompileText(t, "Wild", `public class Wild { public static void main(String[] args) throws Exception {
		var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
		field.setAccessible(true);
		var unsafe = (sun.misc.Unsafe) field.get(null);
		int caught = 0;
		for (int i = 0; i < 300; i++) {
			try { unsafe.getLong(unsafe.allocateMemory(1) + (4L << 30)); Thread.yield(); } catch (InternalError e) { caught++; }
		}
		System.out.print(caught); } }`)
	for _, mode := range []string{"-Xint", "-Xcomp"} {
		if got := bromo(t, "", mode, "-cp", wild.ClassPath, "Wild"); got.Stdout != "300" {
			t.Errorf("%s: %+v", mode, got)
		}
	}
}
