//go:build linux && (amd64 || arm64)

package tests

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

// Package native tests JNI itself. These are the cases that need a process of their own.

func guestProgram(t *testing.T) (classPath, library string) {
	return javatest.Compile(t, "../native/testdata/Guest.java")[0].ClassPath, javatest.LinkedLibrary(t, "../native/testdata/guest.c")
}

func TestNativeCodeAndTheProcess(t *testing.T) {
	const killed, inMisuse, checked = -1, "\tat Guest.misuse(Native Method)\n\tat Guest.main(", "-Xcheck:jni"
	classPath, library := guestProgram(t)
	for _, c := range []struct {
		option, action string
		status         int
		says           []string
	}{
		{"", "0", 0, []string{"buffered in C"}},
		{"", "exit", 3, []string{"buffered in C"}},
		{"-XX:-UseNativeCode", "0", 1, []string{"UnsatisfiedLinkError", "-XX:-UseNativeCode"}},
		{"", "1", killed, []string{"SIGSEGV", "libc.so", "called through " + library, inMisuse}},
		{"", "2", killed, []string{"SIGSEGV", "in " + library, inMisuse}},
		{"-XX:-CreateCoredumpOnCrash", "3", 1, []string{"FATAL ERROR in native method: given up", inMisuse}},
		{checked, "4", killed, []string{"Bad global or local ref", inMisuse}},
		{checked, "5", killed, []string{"Non-array passed"}},
		{checked, "6", killed, []string{"Field type (instance) mismatch"}},
		{checked, "7", killed, []string{"Wrong object class or methodID"}},
		{checked, "8", 0, []string{"JNI call made with exception pending", inMisuse}},
		{checked, "9", 0, []string{"without checking exceptions when required to from CallIntMethod"}},
		{checked, "10", killed, []string{"not allocated by GetStringUTFChars"}},
		{checked, "11", killed, []string{"release array failed bounds check"}},
	} {
		command := bromo(t, slices.Concat(strings.Fields(c.option), []string{"-cp", classPath, "Guest", library, c.action})...)
		got := javatest.Command{Args: append([]string{"sh", "-c", `ulimit -c 0 && exec "$@"`, "sh"}, command...)}.Run(t)
		if got.Status != c.status || slices.ContainsFunc(c.says, func(part string) bool { return !strings.Contains(got.Stdout+got.Stderr, part) }) {
			t.Errorf("%s %s: got %+v, want status %d and %q", c.option, c.action, got, c.status, c.says)
		}
	}
}

func TestPackWithNativeCode(t *testing.T) {
	classPath, library := guestProgram(t)
	for _, c := range []struct{ option, packSays, programSays string }{
		{"--native=false", "pack an executable with --native", "bromoctl pack --native"},
		{"--native", "Packed", "buffered in C"},
	} {
		app := filepath.Join(t.TempDir(), "app")
		packed := javatest.Command{Args: bromoctl(t, "pack", "-o", app, c.option, "--", "-cp", classPath+":"+filepath.Dir(library), "Guest")}.Run(t)
		if !strings.Contains(packed.Stdout, c.packSays) {
			t.Fatalf("pack %s: %+v", c.option, packed)
		}
		got := javatest.Command{Args: []string{app, library, "0"}, Env: []string{"XDG_CACHE_HOME=" + t.TempDir(), "JAVA_TOOL_OPTIONS=-Xshare:off"}}.Run(t)
		if !strings.Contains(got.Stdout+got.Stderr, c.programSays) {
			t.Errorf("packed with %s: %+v", c.option, got)
		}
	}
}
