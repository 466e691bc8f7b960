package tests

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const volcanoSource = `public class Volcano {
	public static java.util.List<String> erupt(String word) { return java.util.List.of(word, word); }
	public static void main(String[] args) { System.out.println(erupt(args[0])); }
}`

const volcanoUser = `package main

import (
	"context"
	"fmt"

	"user/volcano"
)

func main() {
	vm, err := volcano.NewVM(context.Background())
	if err != nil {
		panic(err)
	}
	fmt.Println(volcano.VolcanoErupt(context.Background(), vm, "ash"))
}
`

// volcanoRepository returns settings whose mirror is a folder with one library.
func volcanoRepository(t *testing.T) (settings, localJar string) {
	var jar bytes.Buffer
	w := zip.NewWriter(&jar)
	check(t, w.AddFS(fstest.MapFS{"META-INF/MANIFEST.MF": {Data: []byte("Main-Class: Volcano\n")}}))
	check(t, w.AddFS(os.DirFS(javatest.CompileText(t, "Volcano", volcanoSource).ClassPath)))
	check(t, w.Close())
	dir := t.TempDir()
	check(t, os.CopyFS(dir, fstest.MapFS{
		"remote/g/volcano/1/volcano-1.jar": {Data: jar.Bytes()},
		"remote/g/volcano/1/volcano-1.pom": {Data: []byte("<project><groupId>g</groupId><artifactId>volcano</artifactId><version>1</version>" +
			"<licenses><license><name>MIT</name></license></licenses></project>")},
		"settings.xml": {Data: []byte("<settings><localRepository>" + dir + "/local</localRepository><mirrors><mirror><id>folder</id>" +
			"<mirrorOf>*</mirrorOf><url>file://" + dir + "/remote</url></mirror></mirrors></settings>")},
	}))
	return dir + "/settings.xml", dir + "/local/g/volcano/1/volcano-1.jar"
}

func TestFromCoordinatesToABinary(t *testing.T) {
	settings, jar := volcanoRepository(t)
	root, err := filepath.Abs("..")
	check(t, err)
	module, program := t.TempDir(), filepath.Join(t.TempDir(), "user")
	check(t, os.CopyFS(module, fstest.MapFS{"main.go": {Data: []byte(volcanoUser)}, "go.mod": {Data: []byte("module user\ngo 1.26.0\n")}}))
	run := func(want string, args ...string) {
		t.Helper()
		got := javatest.Command{Args: args, Dir: module, Env: append(workspaceEnv(), "JAVA_HOME="+javatest.Home(t))}.Run(t)
		if got.Status != 0 || !strings.Contains(got.Stdout, want) {
			t.Fatalf("%q: got %+v, want %q", args, got, want)
		}
	}
	run(jar+"\n", bromoctl(t, "classpath", "--settings", settings, "g:volcano:1")...)
	run("[lava, lava]\n", bromoctl(t, "run", "--settings", settings, "g:volcano:1", "--", "lava")...)

	get := bromoctl(t, "get", "--settings", settings, "-o", module+"/volcano", "--omit-modules", "jdk.localedata,jdk.charsets", "g:volcano:1")
	run("1  MIT\n", get...)
	bundle := module + "/volcano/volcano.bundle"
	first, err := os.ReadFile(bundle)
	check(t, err)
	check(t, os.Remove(bundle))
	run("", append(get, "--offline")...)
	if again, _ := os.ReadFile(bundle); !bytes.Equal(first, again) {
		t.Error("the lock file does not give the same bundle")
	}

	run("", "go", "work", "init", ".", root)
	run("", "go", "build", "-o", program)
	if got := runAlone(t, program); got.Stdout != "[ash ash] <nil>\n" {
		t.Errorf("got %+v", got)
	}

	damage(t, jar)
	failsSaying(t, "g:volcano:1 does not match bromo.lock", get)
	check(t, os.WriteFile(module+"/volcano/bromo.lock", []byte("{\r\n<<<<<<< HEAD\r\n"), 0o600))
	failsSaying(t, "has a merge conflict", get)
}
