// Package tests runs Java programs through the bromo command, with HotSpot as
// the oracle. docs/testing.md says how to add one.
package tests

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	vmFlag = flag.String("vm", "", "the command under test, with options, by absolute path; by default cmd/bromo is built")

	// buildOnce is set before any test runs.
	buildOnce func() (string, error)
)

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "bromo-tests-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	buildOnce = sync.OnceValues(func() (string, error) { return build(folder) })
	m.Run()
}

func build(folder string) (string, error) {
	// `go test` reuses a result until a file that the test process looked at
	// changes, and does not see what `go build` reads. So look at the sources.
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" || path == filepath.Join("..", "bin"):
			return fs.SkipDir
		}
		_, _ = os.Stat(path)
		return nil
	})
	if err != nil {
		return "", err
	}
	binary := filepath.Join(folder, "bromo")
	cmd := exec.Command("go", "build", "-o", folder+"/", "../cmd/...")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the commands: %w\n%s", err, output)
	}
	return binary, nil
}

// bromo returns the command line that runs the VM under test with args.
func bromo(t *testing.T, args ...string) []string {
	t.Helper()
	if *vmFlag != "" {
		return slices.Concat(strings.Fields(*vmFlag), args)
	}
	binary, err := buildOnce()
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat([]string{binary}, args)
}

// bromoctl returns the command line that runs bromoctl with args.
func bromoctl(t *testing.T, args ...string) []string {
	t.Helper()
	binary, err := buildOnce()
	check(t, err)
	return slices.Concat([]string{binary + "ctl"}, args)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
