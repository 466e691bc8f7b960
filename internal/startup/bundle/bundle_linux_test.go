package bundle

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// firstFormat spells a bundle out by hand, as the first release wrote it. It must open for ever.
func firstFormat(t *testing.T, manifest string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range map[string]string{"bundle.json": manifest, "app/0/a.jar": "a jar", "jdk/lib/modules": "an image"} {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write([]byte(content))
	}
	_ = archive.SetComment("Bromo bundle")
	_ = archive.Close()
	return data.Bytes()
}

const firstManifest = `{"format": 1, "modules": ["java.base", "java.xml"], "classPath": ["app/0/a.jar"], "options": ["-ea"],
	"mainClass": "Main", "args": ["x"]}`

func TestFirstFormatOpens(t *testing.T) {
	b, err := FromBytes(firstFormat(t, firstManifest))
	if err != nil {
		t.Fatal(err)
	}
	got := slices.Concat(b.VMOptions(), []string{b.MainClass}, b.Args, []string{content(t, b, "", b.Jars()[0]), content(t, b, "", root+ImageName)})
	if want := []string{"--limit-modules=java.base,java.xml", "-ea", "Main", "x", "a jar", "an image"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestBadBundles(t *testing.T) {
	sound := firstFormat(t, firstManifest)
	for message, data := range map[string][]byte{
		"cut short":              sound[:len(sound)-1],
		"damaged at app/0/a.jar": bytes.Replace(sound, []byte("a jar"), []byte("a jam"), 1),
		"damaged at bundle.json": firstFormat(t, "{"),
		"needs a later Bromo":    firstFormat(t, `{"format": 3}`),
		"lacks app/1/b.jar":      firstFormat(t, `{"format": 1, "classPath": ["app/1/b.jar"]}`),
	} {
		if _, err := FromBytes(data); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
	for i := range sound { // no damage may panic, or change what is read
		damaged := bytes.Clone(sound)
		damaged[i] ^= 0xff
		if b, err := FromBytes(damaged); err == nil && content(t, b, "", b.Jars()[0]) != "a jar" {
			t.Errorf("damage at %d went unseen", i)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func content(t *testing.T, b *Bundle, cacheDir, path string) string {
	t.Helper()
	files, err := b.Files(cacheDir)
	check(t, err)
	return string(files[path].Data)
}

func TestCompressedBundleAndItsCache(t *testing.T) {
	image, cache := strings.Repeat("an image ", frameSize/8), filepath.Join(t.TempDir(), "cache") // of two frames
	var data bytes.Buffer
	check(t, Write(&data, 0, Manifest{Format: Format, ClassPath: []string{"app/0/a.jar"}},
		[]Entry{{"app/0/a.jar", []byte("a jar")}, {ImageName, []byte(image)}}))
	if data.Len() > len(image)/100 {
		t.Errorf("it takes %d bytes", data.Len())
	}
	reads := func(cacheDir string) {
		t.Helper()
		b, err := FromBytes(data.Bytes())
		check(t, err)
		if content(t, b, cacheDir, root+ImageName) != image || content(t, b, cacheDir, b.Jars()[0]) != "a jar" {
			t.Error("the content has changed")
		}
	}
	reads("")
	reads(cache)
	unpacked, _ := filepath.Glob(cache + "/bundles/*" + unpackedSuffix)
	if len(unpacked) != 1 {
		t.Fatalf("the cache has %v", unpacked)
	}
	first, _ := os.Stat(unpacked[0])
	reads(cache)
	if second, _ := os.Stat(unpacked[0]); !os.SameFile(first, second) {
		t.Error("a warm start unpacks it again")
	}
	check(t, os.WriteFile(unpacked[0], make([]byte, first.Size()), 0o600))
	reads(cache)
}
