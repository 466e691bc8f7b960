package verify_test

import (
	"archive/zip"
	"errors"
	"flag"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/verify"
	"github.com/bromovm/bromo/internal/testkit/classtest"
)

var jars = flag.String("jars", "", "also verify every class in the jars that match this `pattern`")

func TestEveryClassOfTheJDKVerifies(t *testing.T) {
	jdk := classtest.OpenJDK(t)
	boot, count := newWorld(nil, jdk.Find), 0
	for file := range jdk.Classes(t) {
		self, err := boot.load(file.Name())
		if err == nil {
			err = verify.Class(file, &environment{self: self})
		}
		if err != nil {
			t.Errorf("%s: %v", file.Name(), err)
		}
		// Without its stack maps, it must verify by inference.
		count++
		if count%4 == 0 && err == nil {
			if err := verify.Infer(file, &environment{self: self}); err != nil {
				t.Errorf("%s, by inference: %v", file.Name(), err)
			}
		}
	}
	if count < 5000 {
		t.Errorf("found only %d classes", count)
	}
}

func TestEveryClassOfSomeJarsVerifies(t *testing.T) {
	if *jars == "" {
		t.Skip("needs -jars")
	}
	files := readJars(t)
	w := newWorld(newWorld(nil, classtest.OpenJDK(t).Find), func(name string) []byte { return files[name] })
	outcomes := map[string]int{}
	for name := range files {
		self, err := w.load(name)
		if err == nil {
			err = self.file.Check()
		}
		if err == nil {
			err = verifyAndAnalyze(&environment{self: self})
		}
		outcomes[outcome(err)]++
		if err != nil && !errors.Is(err, errMissing) {
			t.Errorf("%s: %v", name, err)
		}
	}
	t.Log(outcomes)
}

// readJars returns the class files that -jars names, by class.
func readJars(t *testing.T) map[string][]byte {
	paths, err := filepath.Glob(*jars)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no jar matches %s", *jars)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		jar, err := zip.OpenReader(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range jar.File {
			name, ok := strings.CutSuffix(entry.Name, ".class")
			if !ok || strings.Contains(name, "-") { // module-info, and versions under META-INF
				continue
			}
			r, err := entry.Open()
			if err == nil {
				files[name], err = io.ReadAll(r)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		jar.Close()
	}
	return files
}

// BenchmarkJavac takes javac's classes through parsing, format checks and type checking.
func BenchmarkJavac(b *testing.B) {
	jdk := classtest.OpenJDK(b)
	boot := newWorld(nil, jdk.Find)
	var classes []*class
	size := 0
	for file := range jdk.Classes(b) {
		if c, err := boot.load(file.Name()); err == nil && strings.HasPrefix(file.Name(), "com/sun/tools/javac/") {
			classes, size = append(classes, c), size+len(file.Pool.Data())
		}
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, c := range classes {
			file := classtest.Parse(b, c.file.Pool.Data())
			if err := errors.Join(file.Check(), verify.Class(file, &environment{self: c})); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(classes)), "µs/class")
}
