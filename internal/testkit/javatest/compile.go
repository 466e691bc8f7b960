package javatest

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/jdk/javahome"
)

// Program is a compiled source file. It has one top-level class, in the unnamed
// package, so that the classes of a batch can be told apart by name.
type Program struct {
	Source    string // Absolute path of the file.
	Name      string // The top-level class.
	ClassPath string // A folder that holds this program's classes alone. Do not change it.
	text      string
}

// Header returns the words of the leading comment line "// key: words".
func (p Program) Header(key string) []string {
	for line := range strings.Lines(p.text) {
		if !strings.HasPrefix(line, "//") {
			break
		}
		if words, ok := strings.CutPrefix(line, "// "+key+":"); ok {
			return strings.Fields(words)
		}
	}
	return nil
}

// CompileText compiles the source text of the class name.
func CompileText(t testing.TB, name, text string) Program {
	t.Helper()
	source := filepath.Join(t.TempDir(), name+".java")
	check(t, os.WriteFile(source, []byte(text), 0o644))
	return Compile(t, source)[0]
}

// Compile compiles source files, and returns them in the same order. A "javac"
// header adds options. Classes are cached by content in the user's cache
// folder, and one run of javac serves all the missing files with equal options.
func Compile(t testing.TB, sources ...string) []Program {
	t.Helper()
	release, err := javahome.Release(Home(t))
	check(t, err)
	cache, err := os.UserCacheDir()
	check(t, err)
	cache = filepath.Join(cache, "bromo", "test-classes")
	check(t, os.MkdirAll(cache, 0o755))

	var programs []Program
	batches := make(map[string][]Program) // By options.
	for _, source := range sources {
		source, err := filepath.Abs(source)
		check(t, err)
		text, err := os.ReadFile(source)
		check(t, err)
		p := Program{Source: source, Name: strings.TrimSuffix(filepath.Base(source), ".java"), text: string(text)}
		options := strings.Join(append([]string{"-g", "-parameters", "-proc:none"}, p.Header("javac")...), " ")
		key := sha256.Sum256([]byte(release["JAVA_VERSION"] + "\n" + options + "\n" + p.text))
		p.ClassPath = filepath.Join(cache, fmt.Sprintf("%s-%x", p.Name, key[:12]))
		if !exists(p.ClassPath) {
			batches[options] = append(batches[options], p)
		}
		programs = append(programs, p)
	}
	for options, batch := range batches {
		compileBatch(t, cache, strings.Fields(options), batch)
	}
	return programs
}

func compileBatch(t testing.TB, cache string, options []string, batch []Program) {
	t.Helper()
	work, err := os.MkdirTemp(cache, "batch-") // In the cache, so that renaming works.
	check(t, err)
	defer os.RemoveAll(work)

	compilerHome, err := findUsualHome()
	check(t, err)
	args := []string{cmp.Or(os.Getenv("BROMO_TEST_JAVAC"), filepath.Join(compilerHome, "bin", "javac"))}
	if filepath.Ext(args[0]) != ".bat" { // which is no launcher of the JDK's
		args = append(args, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC")
	}
	args = slices.Concat(args, []string{"-d", work}, options)
	for _, p := range batch {
		args = append(args, p.Source)
	}
	if result := (Command{Args: args}).Run(t); result.Status != 0 {
		t.Fatalf("javac failed:\n%s%s", result.Stdout, result.Stderr)
	}
	classes, err := os.ReadDir(work)
	check(t, err)
	for _, p := range batch {
		check(t, os.Mkdir(filepath.Join(work, p.Name), 0o755))
	}
	for _, class := range classes {
		owner, _, _ := strings.Cut(strings.TrimSuffix(class.Name(), ".class"), "$")
		if !slices.ContainsFunc(batch, func(p Program) bool { return p.Name == owner }) {
			t.Fatalf("%s has no file of its own: nest it in its program's class, in the unnamed package", owner)
		}
		lowerVersion(t, filepath.Join(work, class.Name()))
		check(t, os.Rename(filepath.Join(work, class.Name()), filepath.Join(work, owner, class.Name())))
	}
	for _, p := range batch {
		// Another test process may have published the same classes first.
		if err := os.Rename(filepath.Join(work, p.Name), p.ClassPath); err != nil && !exists(p.ClassPath) {
			t.Fatal(err)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Feature is the version of the tests' JDK, such as 25.
func Feature(t testing.TB) int {
	t.Helper()
	release, err := javahome.Release(Home(t))
	check(t, err)
	return javahome.Feature(release)
}

// lowerVersion lets an older JDK load a class. The programs are written in Java 25, whose bytecode is that of Java 21.
func lowerVersion(t testing.TB, path string) {
	const majorAt = 6
	class, err := os.ReadFile(path)
	check(t, err)
	const majorOverFeature = 44 // package known has this too, but its tests import this package
	major := min(binary.BigEndian.Uint16(class[majorAt:]), uint16(Feature(t)+majorOverFeature))
	binary.BigEndian.PutUint16(class[majorAt:], major)
	check(t, os.WriteFile(path, class, 0o644))
}
