package bundle

import (
	"archive/zip"
	"bytes"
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
	got := slices.Concat(b.VMOptions(), []string{b.MainClass}, b.Args, []string{string(b.Files[b.Jars()[0]].Data), string(b.Files[JavaHome+"/lib/modules"].Data)})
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
		"needs a later Bromo":    firstFormat(t, `{"format": 2}`),
		"lacks app/1/b.jar":      firstFormat(t, `{"format": 1, "classPath": ["app/1/b.jar"]}`),
	} {
		if _, err := FromBytes(data); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
	for i := range sound { // no damage may panic, or change what is read
		damaged := bytes.Clone(sound)
		damaged[i] ^= 0xff
		if b, err := FromBytes(damaged); err == nil && string(b.Files[b.Jars()[0]].Data) != "a jar" {
			t.Errorf("damage at %d went unseen", i)
		}
	}
}
