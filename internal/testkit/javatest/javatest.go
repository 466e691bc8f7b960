// Package javatest helps tests that need a JDK: it compiles Java sources, and
// runs commands under a time limit.
package javatest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bromovm/bromo/internal/jdk/javahome"
)

// timeLimit only ends a command that hangs; no test measures time.
const timeLimit = 3 * time.Minute

// Home returns the folder of the JDK that BROMO_TEST_JDK names, or else of a JDK 25.
func Home(t testing.TB) string {
	t.Helper()
	home, err := findUsualHome()
	if named := os.Getenv("BROMO_TEST_JDK"); named != "" {
		home, err = javahome.Find(named)
	}
	if err != nil {
		t.Fatal(err)
	}
	return home
}

var findUsualHome = sync.OnceValues(func() (string, error) {
	preferred, _ := javahome.Search() // if there is none, All has none
	for _, home := range append([]string{preferred}, javahome.All()...) {
		if release, _ := javahome.Release(home); javahome.Feature(release) == javahome.Version {
			return home, nil
		}
	}
	return "", errors.New("no JDK 25 found: run scripts/find-jdk")
})

// Tool returns the path of one of the JDK's programs, such as "java".
func Tool(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(Home(t), "bin", name)
}

// Command is a command to run.
type Command struct {
	Args []string // The program, then its arguments.
	Dir  string   // A new temporary folder if empty.
	Env  []string // Overrides, as NAME=value.
}

// Result is what a command did.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs the command with JAVA_HOME set, in a UTF-8 locale, and without the
// variables by which a user's environment adds options to `java`.
func (c Command) Run(t testing.TB) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	cmd.Dir = c.Dir
	if cmd.Dir == "" {
		cmd.Dir = t.TempDir()
	}
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "CLASSPATH" || name == "JAVA_TOOL_OPTIONS" || strings.HasSuffix(name, "_JAVA_OPTIONS")
	})
	cmd.Env = slices.Concat(inherited, []string{"JAVA_HOME=" + Home(t), "LC_ALL=C.UTF-8"}, c.Env)
	err := cmd.Run()
	if ctx.Err() != nil {
		t.Fatalf("%q did not end in %v\nstdout:\n%s\nstderr:\n%s", c.Args, timeLimit, &stdout, &stderr)
	}
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("%q: %v", c.Args, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}
