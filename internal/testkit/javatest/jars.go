package javatest

import (
	"cmp"
	"os"
	"testing"
)

// H2 returns the jar of the H2 database.
func H2(t testing.TB) string { return jar(t, "H2_JAR", "/usr/share/java/h2.jar", "libh2-java") }

// Derby returns the jar of the Derby database.
func Derby(t testing.TB) string {
	return jar(t, "DERBY_JAR", "/usr/share/java/derby.jar", "libderby-java")
}

// HSQLDB returns the jar of the HyperSQL database.
func HSQLDB(t testing.TB) string {
	return jar(t, "HSQLDB_JAR", "/usr/share/java/hsqldb.jar", "libhsqldb-java")
}

// PostgresDriver returns the jar of PostgreSQL's JDBC driver.
func PostgresDriver(t testing.TB) string {
	return jar(t, "POSTGRES_JAR", "/usr/share/java/postgresql.jar", "libpostgresql-jdbc-java and postgresql")
}

// Saxon returns the jar of the Saxon XSLT processor.
func Saxon(t testing.TB) string {
	return jar(t, "SAXON_JAR", "/usr/share/java/Saxon-HE.jar", "libsaxonhe-java")
}

// HeapLibrary returns the jar with which VisualVM reads heap dumps.
func HeapLibrary(t testing.TB) string {
	return jar(t, "VISUALVM_HEAP_JAR", "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar", "visualvm")
}

// jar skips the test if the library is not installed, unless a variable names it, as .ci/run does.
func jar(t testing.TB, variable, usual, debianPackage string) string {
	t.Helper()
	path := cmp.Or(os.Getenv(variable), usual)
	if !exists(path) && os.Getenv(variable) == "" {
		t.Skipf("install Debian's %s, or set %s", debianPackage, variable)
	}
	return path
}

// Installed skips the test if a file of the system is missing. Where CI is set, as by .ci/run, the test fails instead.
func Installed(t testing.TB, file string) {
	t.Helper()
	switch {
	case exists(file):
	case os.Getenv("CI") != "":
		t.Fatalf("%s is not installed", file)
	default:
		t.Skipf("%s is not installed", file)
	}
}
