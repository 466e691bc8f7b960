package javatest

import (
	"cmp"
	"os"
	"testing"
)

// H2 returns the jar of the H2 database.
func H2(t testing.TB) string { return jar(t, "H2_JAR", "h2.jar", "libh2-java") }

// Saxon returns the jar of the Saxon XSLT processor.
func Saxon(t testing.TB) string { return jar(t, "SAXON_JAR", "Saxon-HE.jar", "libsaxonhe-java") }

// jar skips the test if the library is not installed, unless a variable names it, as .ci/run does.
func jar(t testing.TB, variable, name, debianPackage string) string {
	t.Helper()
	path := cmp.Or(os.Getenv(variable), "/usr/share/java/"+name)
	if !exists(path) && os.Getenv(variable) == "" {
		t.Skipf("install Debian's %s, or set %s", debianPackage, variable)
	}
	return path
}
