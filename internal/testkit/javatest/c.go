package javatest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Library compiles a C file to a new shared library, and returns its path. With no C compiler it skips the test, unless CI is set.
func Library(t testing.TB, source string, options ...string) string {
	t.Helper()
	compiler, err := exec.LookPath(cmp.Or(os.Getenv("CC"), "cc"))
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("it needs a C compiler")
	}
	check(t, err)
	source, err = filepath.Abs(source)
	check(t, err)
	library, headers := filepath.Join(t.TempDir(), "lib"+strings.TrimSuffix(filepath.Base(source), ".c")+".so"), filepath.Join(Home(t), "include")
	result := Command{Args: slices.Concat([]string{compiler, "-shared", "-fPIC", "-pthread", "-I", headers, "-I", filepath.Join(headers, "linux"),
		"-o", library, source}, options)}.Run(t)
	if result.Status != 0 {
		t.Fatalf("%s does not compile:\n%s", source, result.Stderr)
	}
	return library
}

// LinkedLibrary is Library for one that is linked against HotSpot's libjvm.so.
func LinkedLibrary(t testing.TB, source string, options ...string) string {
	t.Helper()
	return Library(t, source, append(options, "-L", filepath.Join(Home(t), "lib", "server"), "-ljvm")...)
}
