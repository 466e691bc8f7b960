// Package classtest gives tests real class files, sound and damaged.
package classtest

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

// JDK is the installed JDK, as a source of real classes.
type JDK struct {
	Home  string
	Image *jimage.Image
}

// OpenJDK reads the installed JDK's image, or fails the test.
func OpenJDK(t testing.TB) JDK {
	t.Helper()
	home := javatest.Home(t)
	data, err := os.ReadFile(filepath.Join(home, "lib", "modules"))
	if err != nil {
		t.Fatal(err)
	}
	image, err := jimage.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return JDK{home, image}
}

// Classes yields every class of the image.
func (j JDK) Classes(t testing.TB) iter.Seq[*classfile.Class] {
	return func(yield func(*classfile.Class) bool) {
		for module, path := range j.Image.Entries() {
			if !strings.HasSuffix(path, ".class") || path == "module-info.class" {
				continue
			}
			data, _, err := j.Image.Read(module, path)
			if err != nil {
				t.Fatal(err)
			}
			if !yield(Parse(t, data)) {
				return
			}
		}
	}
}

// Find returns the class file with this internal name, or nil.
func (j JDK) Find(name string) []byte {
	module, _ := j.Image.ModuleOf(name[:max(strings.LastIndexByte(name, '/'), 0)])
	data, _, _ := j.Image.Read(module, name+".class")
	return data
}

// Parse parses a class file, or fails the test.
func Parse(t testing.TB, data []byte) *classfile.Class {
	t.Helper()
	c, err := classfile.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return c
}
