//go:build (linux || darwin) && (amd64 || arm64)

package bind

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func jarOf(t *testing.T, files fs.FS) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "library.jar"))
	check(t, err)
	defer file.Close()
	w := zip.NewWriter(file)
	check(t, w.AddFS(files))
	check(t, w.Close())
	return file.Name()
}

// oddJar has names that would be code, if they reached the source as they are.
func oddJar(t *testing.T) string {
	const static = classfile.Public | classfile.Static
	odd := classgen.New(classfile.Java8, "Odd").Method(static, "\"`\nfunc\tinit{panic}\n:()I", 1, 0, "bipush #42 ireturn").
		Field(static, "a\n*\ufeff:L%s\nvar*/x;").Field(static, "a*:I").Field(static, "火:I").Field(static, "$:I")
	return jarOf(t, fstest.MapFS{"Odd.class": {Data: odd.Bytes()}, "b/1\"\n.class": {Data: classgen.New(classfile.Java8, "b/1\"\n").Bytes()},
		"b/Shop.class": {Data: classgen.New(classfile.Java8, "b/Shop").Bytes()}})
}

// TestOutsideModule is also the test that another module can use Bromo without cgo.
func TestOutsideModule(t *testing.T) {
	root, err := filepath.Abs("../../..")
	check(t, err)
	dir, jars := t.TempDir(), []string{jarOf(t, os.DirFS(javatest.Compile(t, "testdata/Shop.java")[0].ClassPath)), oddJar(t)}
	sources := jarOf(t, os.DirFS("testdata"))
	generated, err := Generate(Options{Jars: jars, Package: "shop", Sources: func(string) (string, error) { return sources, nil }})
	check(t, err)
	source := generated.Source
	for text, want := range map[string]bool{"nseen": false, "ShopNamed": false, "\nfunc init": false, "// Deprecated:": true, "type BShop ": true,
		"// ShopRead calls byte[] Shop.read(java.io.InputStream), which may throw java.io.IOException.\n": true, "(ctx context.Context, cents int64)": true,
		"// Groups the items, as items() lists them.\n": true} {
		if strings.Contains(string(source), text) != want {
			t.Errorf("does the source hold %q? Want %v", text, want)
		}
	}
	read := func(path string) []byte {
		data, err := os.ReadFile(path)
		check(t, err)
		return data
	}
	module := strings.Replace(string(read("../../../go.mod")), "module github.com/bromovm/bromo", "module example.com/outside", 1) +
		"\nrequire github.com/bromovm/bromo v0.0.0\nreplace github.com/bromovm/bromo => " + `"` + root + `"` + "\n"
	check(t, os.CopyFS(dir, fstest.MapFS{"go.mod": {Data: []byte(module)}, "go.sum": {Data: read("../../../go.sum")},
		"main.go": {Data: read("testdata/main.go")}}))
	check(t, generated.Write(filepath.Join(dir, "shop")))

	got := javatest.Command{Args: append([]string{"go", "run", "."}, jars...), Dir: dir, Env: []string{"CGO_ENABLED=0", "GOWORK=off"}}.Run(t)
	if want := "Ana <nil> Bo 3\n<nil> <nil> 8 inherited\n10 42\n1[EXTRA_LARGE, x]\n[104 105] 7\n3 60\nBob halo!\n42\n"; got.Stdout != want {
		t.Errorf("got\n%s%s\nwant\n%s", got.Stdout, got.Stderr, want)
	}
}

func TestPatterns(t *testing.T) {
	generated, err := Generate(Options{Jars: []string{oddJar(t)}, Package: "p", Classes: []string{"b.S*"}})
	check(t, err)
	if text := string(generated.Source); strings.Count(text, "\ntype ") != 1 || !strings.Contains(text, "\ntype Shop ") {
		t.Errorf("got\n%s", text)
	}
}

func TestBadInput(t *testing.T) {
	odd := oddJar(t)
	for want, o := range map[string]Options{
		"no such file":            {Jars: []string{"absent.jar"}, Package: "p"},
		"not a valid zip":         {Jars: []string{"bind.go"}, Package: "p"},
		`"A.class"`:               {Jars: []string{jarOf(t, fstest.MapFS{"A.class": {Data: []byte("text")}})}, Package: "p"},
		"hold no public class":    {Jars: []string{jarOf(t, fstest.MapFS{"note": {}})}, Package: "p"},
		"no public class matches": {Jars: []string{odd}, Package: "p", Classes: []string{"c.*"}},
		"not a name":              {Jars: []string{odd}, Package: "p; import \"x\""},
	} {
		if _, err := Generate(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not say %q", err, want)
		}
	}
}
