package jimage_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/jimage"
	"github.com/bromovm/bromo/internal/testkit/classtest"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const content = "some content, some content, some content"

func words(values ...int64) (b []byte) {
	for _, v := range values {
		b = binary.LittleEndian.AppendUint32(b, uint32(v))
	}
	return b
}

// tinyImage builds an image of /m/p/C.class alone, compressed by a method or plain.
func tinyImage(method string) []byte {
	texts := "\x00m\x00p\x00C\x00class\x00" + method + "\x00"
	stored, compressedSize := []byte(content), 0
	if method != "" {
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		_, _ = w.Write(stored) // a buffer cannot fail
		w.Close()
		stored = slices.Concat(words(0xCAFEFAFA, int64(packed.Len()), 0, int64(len(content)), 0, 13, 0), []byte{1}, packed.Bytes())
		compressedSize = len(stored)
	}
	location := []byte{1 << 3, 1, 2 << 3, 3, 3 << 3, 5, 4 << 3, 7, 6 << 3, byte(compressedSize), 7 << 3, byte(len(content)), 0}
	return slices.Concat(words(0xCAFEDADA, 1<<16, 0, 1, 1, int64(len(location)), int64(len(texts)), -1, 0), location, []byte(texts), stored)
}

func open(t *testing.T, data []byte) *jimage.Image {
	t.Helper()
	image, err := jimage.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func TestPlainAndCompressedContent(t *testing.T) {
	for _, method := range []string{"", "zip"} {
		image := open(t, tinyImage(method))
		if got, ok, err := image.Read("m", "p/C.class"); string(got) != content || !ok || err != nil {
			t.Errorf("method %q: got %q, %v, %v", method, got, ok, err)
		}
		for _, name := range [][2]string{{"n", "p/C.class"}, {"m", "p/C"}, {"m", "p/C.classes"}, {"m/p", "C.class"}} {
			if _, ok, err := image.Read(name[0], name[1]); ok || err != nil {
				t.Errorf("%v: got %v, %v", name, ok, err)
			}
		}
		if got := maps.Collect(image.Entries()); !maps.Equal(got, map[string]string{"m": "p/C.class"}) {
			t.Errorf("entries are %v", got)
		}
	}
	if _, _, err := open(t, tinyImage("compact-cp")).Read("m", "p/C.class"); err == nil || !strings.Contains(err.Error(), "compact-cp") {
		t.Errorf("an unknown compression gives %v", err)
	}
}

func TestEveryTruncationIsReported(t *testing.T) {
	whole := tinyImage("zip")
	for n := range len(whole) {
		image, err := jimage.Open(whole[:n])
		if err != nil {
			continue
		}
		if _, _, err := image.Read("m", "p/C.class"); !errors.Is(err, jimage.ErrDamaged) {
			t.Errorf("%d bytes: %v", n, err)
		}
	}
}

func TestTheJDKsImage(t *testing.T) {
	image, count := classtest.OpenJDK(t).Image, 0
	for module, path := range image.Entries() {
		data, ok, err := image.Read(module, path)
		if count++; !ok || err != nil || strings.HasSuffix(path, ".class") && !bytes.HasPrefix(data, []byte("\xca\xfe\xba\xbe")) {
			t.Fatalf("/%s/%s: %v, %v", module, path, ok, err)
		}
	}
	if count < 5000 {
		t.Errorf("only %d entries", count)
	}
	for pkg, want := range map[string]string{
		"java/lang": "java.base", "java/util": "java.base", "java/util/logging": "java.logging",
		"java": "", "java.lang": "", "no/such": "", "": "",
	} {
		if got, ok := image.ModuleOf(pkg); got != want || ok != (want != "") {
			t.Errorf("ModuleOf(%q) = %q, %v", pkg, got, ok)
		}
	}
}

func FuzzImage(f *testing.F) {
	f.Add(tinyImage(""))
	f.Add(tinyImage("zip"))
	f.Fuzz(func(t *testing.T, data []byte) {
		image, err := jimage.Open(data)
		if err != nil {
			return
		}
		image.ModuleOf("p")
		for module, path := range image.Entries() {
			if got, ok, err := image.Read(module, path); (err != nil || !ok) && got != nil {
				t.Errorf("content came with %v, %v", ok, err)
			}
		}
	})
}

func TestSubset(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(javatest.Home(t), "lib", "modules"))
	if err != nil {
		t.Fatal(err)
	}
	keep := func(module string) bool { return module == "java.base" || module == "java.sql" }
	smaller, err := jimage.Subset(data, keep, func(_, _ string) bool { return true })
	if err != nil || len(smaller) > len(data)/2 {
		t.Fatalf("%d bytes became %d (%v)", len(data), len(smaller), err)
	}
	whole, subset := open(t, data), open(t, smaller)
	for module, path := range whole.Entries() {
		want, _, _ := whole.Read(module, path)
		if got, found, err := subset.Read(module, path); err != nil || found != keep(module) || found && !bytes.Equal(got, want) {
			t.Fatalf("%s of %s: found is %v (%v)", path, module, found, err)
		}
	}
	for pkg, want := range map[string]string{"java/sql": "java.sql", "java/awt": ""} {
		if got, _ := subset.ModuleOf(pkg); got != want {
			t.Errorf("%s is in %q", pkg, got)
		}
	}
}
