package warmup

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/late"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/testkit/javatest"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

func TestClassesAreCurrent(t *testing.T) {
	source, _ := filepath.Abs("Warmup.java")
	dir := t.TempDir()
	if got := (javatest.Command{Args: []string{javatest.Tool(t, "javac"), "--release", "21", "-g:none", "-d", dir, source}}).Run(t); got.Status != 0 {
		t.Fatal(got.Stderr)
	}
	fresh, _ := os.ReadDir(dir)
	kept, _ := classes.ReadDir("classes")
	for _, entry := range slices.Concat(fresh, kept) {
		want, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		if got, _ := classes.ReadFile("classes/" + entry.Name()); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run go generate", entry.Name())
		}
	}
}

const spySource = `
import java.util.Properties;

/** Prints each system property that the initializer of a class reads from now on. */
public class Spy extends Properties {
    public Object get(Object key) { return super.get(note(key)); }
    public String getProperty(String key) { return super.getProperty(note(key)); }

    static <T> T note(T key) {
        System.out.println(key);
        return key;
    }

    public static void main(String[] args) {
        Spy spy = new Spy();
        spy.putAll(System.getProperties());
        System.setProperties(spy);
    }
}`

func TestEveryPropertyThatIsReadCanStillBeSet(t *testing.T) {
	options, err := cmdline.Parse([]string{"-Xint", "-Xbootclasspath/a:" + javatest.CompileText(t, "Spy", spySource).ClassPath}, func(string) string { return "" }, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	var read strings.Builder
	machine, err := vm.New(vm.Config{JavaHome: javatest.Home(t), Options: options, Host: host.Config{Stdout: &read, Files: Files()}})
	if err != nil {
		t.Fatal(err)
	}
	defer machine.Close()
	err = machine.Boot(func(e *binding.Env) error {
		spy, err := e.Class("Spy")
		if err == nil {
			err = vm.CallMain(e, spy, nil)
		}
		for round := 0; err == nil && round < 2; round++ {
			err = runRound(e, round)
		}
		return vm.Explain(e, err)
	})
	if err != nil || !strings.Contains(read.String(), "java.locale.providers") {
		t.Fatalf("%v, after reading %s", err, &read)
	}
	// These only say how the JDK reads its image, whether it may change the process's folder, which no VM does, and
	// whether a continuation keeps a cache.
	harmless := []string{"java.home", "sun.arch.data.model", "jdk.image.map.all", "jdk.image.use.jvm.map", "sun.nio.fs.chdirAllowed", "jdk.preserveScopedValueCache"}
	for _, name := range strings.Fields(read.String()) {
		if !late.Covers(name) && !slices.Contains(harmless, name) {
			t.Errorf("the warm-up reads %s, so main could not set it", name)
		}
	}
}
