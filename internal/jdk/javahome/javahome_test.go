package javahome

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func fakeJDK(t *testing.T, home, release string, withImage bool) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Join(home, "lib"), 0o755); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"release": release}
	if withImage {
		files["lib/modules"] = ""
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	path, err := filepath.EvalSymlinks(home)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFindPrefersHomeToEnvironment(t *testing.T) {
	given := fakeJDK(t, t.TempDir(), "JAVA_VERSION=\"25\"\r\n", true)
	fromEnv := fakeJDK(t, t.TempDir(), `JAVA_VERSION="25.0.1"`, true)
	t.Setenv("JAVA_HOME", fromEnv)
	for home, want := range map[string]string{given: given, "": fromEnv} {
		if got, err := Find(home); got != want || err != nil {
			t.Errorf("Find(%q) = %q, %v; want %q", home, got, err, want)
		}
	}
}

func TestFindNamesTheCause(t *testing.T) {
	for cause, home := range map[string]string{
		"does not exist":        filepath.Join(t.TempDir(), "absent"),
		"is not a JDK":          t.TempDir(),
		"gives no JAVA_VERSION": fakeJDK(t, t.TempDir(), "", true),
		"holds Java 17.0.2":     fakeJDK(t, t.TempDir(), `JAVA_VERSION="17.0.2"`, true),
		"holds Java 250":        fakeJDK(t, t.TempDir(), `JAVA_VERSION="250"`, true),
		"OpenJ9":                fakeJDK(t, t.TempDir(), "JAVA_VERSION=25\nJVM_VARIANT=\"Openj9\"", true),
		"built for AIX":         fakeJDK(t, t.TempDir(), "JAVA_VERSION=25\nOS_NAME=AIX", true),
		"built for Linux s390x": fakeJDK(t, t.TempDir(), "JAVA_VERSION=25\nOS_NAME=Linux\nOS_ARCH=s390x", true),
		"has no class library":  fakeJDK(t, t.TempDir(), `JAVA_VERSION="25"`, false),
	} {
		t.Setenv("JAVA_HOME", home)
		for _, given := range []string{home, ""} {
			_, err := Find(given)
			if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "a JDK 25") {
				t.Errorf("Find(%q): %v; want the cause %q and a fix", given, err, cause)
			}
		}
	}
}

func TestSearchPassesOverOtherVersions(t *testing.T) {
	other, usable := fakeJDK(t, t.TempDir(), `JAVA_VERSION="27"`, true), fakeJDK(t, t.TempDir(), `JAVA_VERSION="21.0.9"`, true)
	current := fakeJDK(t, t.TempDir(), `JAVA_VERSION="25-ea"`, true)
	if got, err := newestUsable(slices.Values([]string{other, usable, current})); got != current || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, current)
	}
	if _, err := newestUsable(slices.Values([]string{other})); err == nil || !strings.Contains(err.Error(), "no JDK 25 found") {
		t.Errorf("got %v; want advice on installing", err)
	}
}

func TestCandidatesIncludeTheUsersFolders(t *testing.T) {
	user := filepath.Join(t.TempDir(), "odd [name]")
	t.Setenv("HOME", user)
	for _, folder := range []string{".jdks/temurin-25", ".local/share/bromo/jdk/lib/jvm", ".sdkman/candidates/java/25-tem"} {
		home := filepath.Join(user, folder)
		fakeJDK(t, home, `JAVA_VERSION="25"`, true)
		if !slices.Contains(slices.Collect(candidates), home) {
			t.Errorf("%s is not searched", folder)
		}
	}
}
