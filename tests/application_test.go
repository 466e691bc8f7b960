package tests

// The cache of each application's classes must never change what a program does.

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

// shopSource has enough classes to be worth a snapshot. Its verbs are for fields that move the price, for the
// price, and for the fillers.
const shopSource = `
package shop;

import java.lang.instrument.*;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.security.ProtectionDomain;

public class Shop {
    interface Item { int price(); }
    static class Base { %s int price = %d; }
    static class Book extends Base implements Item {
        static { System.out.println("initialized with " + System.getProperty("season")); }
        public int price() { return price; }
    }
    static class Pen implements Item { public int price() { return 1; } }
    static class Tax { static final int RATE = Integer.getInteger("tax", 0); static { System.out.println("taxed at " + RATE); } }
    static class Till {
        static long total(Object item, int count) {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += charge(item, i);
            return sum;
        }

        static int charge(Object item, int i) {
            if (i == 1) System.out.println("second sale");
            return (item instanceof Base base ? base.price : -1) + (i > 1 ? Tax.RATE : 0);
        }

        static int ring(boolean book) {
            Item item = book ? new Book() : new Pen();
            return item instanceof Base base && base.price == item.price() ? base.price : -1;
        }
    }
    %s

    public static void agentmain(String argument, Instrumentation instrumentation) {
        instrumentation.addTransformer(new ClassFileTransformer() {
            public byte[] transform(ClassLoader l, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (name.equals("shop/Shop$Book")) System.out.println("transforming");
                return null;
            }
        });
    }

    public static void main(String[] args) throws Exception {
        ManagementFactory.getClassLoadingMXBean().setVerbose(true);
        if (System.getProperty("agent") instanceof String agent) {
            com.sun.tools.attach.VirtualMachine.attach("" + ProcessHandle.current().pid()).loadAgent(agent);
        }
        if (Boolean.getBoolean("early")) System.out.println("nothing " + Till.total(null, 1));
        if (args.length > 0) MethodHandles.lookup().defineClass(Files.readAllBytes(Path.of(args[0])));
        System.out.println("price " + Till.ring(true));
        System.out.println("total " + Till.total(new Book(), Integer.getInteger("sales", 2000)));
        if (System.getProperty("map") instanceof String map) Files.writeString(Path.of(map), "/tmp/perf-" + ProcessHandle.current().pid() + ".map");
        if (Boolean.getBoolean("legacy")) System.setProperty("java.util.Arrays.useLegacyMergeSort", "true");
        int[] comparisons = {0};
        for (int i = 0; i < 500; i++) java.util.Arrays.sort(new Integer[] {5, 4, 3, 2, 1}, (x, y) -> ++comparisons[0] > 0 ? x - y : 0);
        System.out.println("comparisons " + comparisons[0]);
        System.out.println(Book.class.getProtectionDomain().getCodeSource().getLocation() + " " + Book.class.getPackage().getImplementationVersion()
            + " " + (Book.class.getPackage() == Shop.class.getPackage()) + " " + Book.class.getClassLoader().getName());
        for (int i = 0; i < 300; i++) Class.forName("shop.Shop$Filler" + i).getDeclaredConstructor().newInstance();
    }
}`

func compileShop(t *testing.T, price int) (folder string) {
	var padding, fillers strings.Builder
	for i := range price {
		fmt.Fprintf(&padding, "int unused%d; ", i)
	}
	for i := range 300 {
		fmt.Fprintf(&fillers, "static class Filler%d {}\n", i)
	}
	source, folder := filepath.Join(t.TempDir(), "Shop.java"), t.TempDir()
	check(t, os.WriteFile(source, fmt.Appendf(nil, shopSource, &padding, price, &fillers), 0o600))
	if got := (javatest.Command{Args: []string{javatest.Tool(t, "javac"), "-d", folder, source}}).Run(t); got.Status != 0 {
		t.Fatal(got.Stderr)
	}
	return folder
}

// shop is an application with a cache of its own.
type shop struct {
	*testing.T
	jar, cache string
}

func (s shop) install(price int) {
	var content bytes.Buffer
	w := zip.NewWriter(&content)
	manifest, err := w.Create("META-INF/MANIFEST.MF")
	check(s.T, err)
	_, err = manifest.Write([]byte("Manifest-Version: 1.0\nAgent-Class: shop.Shop\nImplementation-Version: 7\n"))
	check(s.T, err)
	check(s.T, w.AddFS(os.DirFS(compileShop(s.T, price))))
	check(s.T, w.Close())
	check(s.T, os.WriteFile(s.jar, content.Bytes(), 0o600))
}

var (
	loadingLine = regexp.MustCompile(`(?m)^\[.*\n`)
	wokenLine   = regexp.MustCompile(`Shop\$(Base|Book|Item|Till) source: the application's snapshot`)
)

// expect runs the shop with its cache and without, and names the classes that must come from the snapshot.
func (s shop) expect(output, woken string, args ...string) {
	s.Helper()
	run := func(option string) (javatest.Result, []string) {
		got := javatest.Command{Args: bromo(s.T, slices.Concat([]string{option}, args)...), Env: []string{"XDG_CACHE_HOME=" + s.cache}}.Run(s.T)
		var names []string
		for _, match := range wokenLine.FindAllStringSubmatch(got.Stdout, -1) {
			names = append(names, match[1])
		}
		slices.Sort(names)
		got.Stdout = loadingLine.ReplaceAllString(got.Stdout, "")
		return got, names
	}
	want, none := run("-XX:-UseApplicationCache")
	got, names := run(required)
	if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(got.Stdout, output) || got.Status != 0 {
		s.Errorf("%v: got %+v, want %q (-without +with the cache):\n%s", args, got, output, diff)
	}
	if strings.Join(names, " ") != woken || none != nil {
		s.Errorf("%v: %v came from the snapshot, want %q; and %v without the cache", args, names, woken, none)
	}
}

// expectCompiled finds code for a method in a run that is too short to make any.
func (s shop) expectCompiled(method string, args ...string) {
	s.Helper()
	note := filepath.Join(s.TempDir(), "map")
	javatest.Command{Args: bromo(s.T, append([]string{"-XX:+DumpPerfMapAtExit", "-Dmap=" + note}, args...)...), Env: []string{"XDG_CACHE_HOME=" + s.cache}}.Run(s.T)
	path, err := os.ReadFile(note)
	check(s.T, err)
	defer os.Remove(string(path))
	if symbols, err := os.ReadFile(string(path)); !bytes.Contains(symbols, []byte(method)) {
		s.Errorf("%s is not compiled (%v)", method, err)
	}
}

func (s shop) files(suffix string) []string {
	files, err := filepath.Glob(filepath.Join(snapshotsIn(s.cache), "applications", "*"+suffix))
	check(s.T, err)
	return files
}

// awaitBuilders waits until no list is pending in a cache, as the processes that serve them outlive the runs.
func awaitBuilders(t *testing.T, cache string) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		pending, err := fs.Glob(os.DirFS(snapshotsIn(cache)), "applications/*.pending")
		if check(t, err); len(pending) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("nobody has served %v", pending)
		}
	}
}

func TestApplicationCacheChangesNoResult(t *testing.T) {
	const main, all = "shop.Shop", "Base Book Item Till"
	s, patches := shop{t, filepath.Join(t.TempDir(), "shop.jar"), t.TempDir()}, t.TempDir()
	s.install(10)
	s.expect("initialized with spring\nprice 10", "", "-Dseason=spring", "-cp", s.jar, main)
	awaitBuilders(t, s.cache)
	s.expect("initialized with autumn\nprice 10", all, "-Dseason=autumn", "-cp", s.jar, main)
	s.expect("shop.jar 7 true app", all, "-cp", s.jar, main)
	s.expect("second sale\ntaxed at 5\ntotal 35", all, "-Dtax=5", "-Dsales=3", "-cp", s.jar, main)
	s.expect("second sale\ntotal 20", all, "-Dsales=2", "-cp", s.jar, main)
	s.expect("comparisons 5000", all, "-Dlegacy=true", "-cp", s.jar, main) // which compiled code has as a constant
	if runtime.GOOS == "linux" {
		s.expectCompiled("Shop$Till.charge", "-Dsales=1", "-cp", s.jar, main)
	}
	if runtime.GOOS != "windows" {
		s.expect("transforming", "", "-Djdk.attach.allowAttachSelf", "-XX:+EnableDynamicAgentLoading", "-Dagent="+s.jar, "-cp", s.jar, main)
	}

	// Another superclass, which a folder or the program brings, keeps its subclasses asleep too.
	otherBase, err := os.ReadFile(filepath.Join(compileShop(t, 20), "shop", "Shop$Base.class"))
	check(t, err)
	patch, patchedPath := filepath.Join(patches, "shop", "Shop$Base.class"), patches+string(filepath.ListSeparator)+s.jar
	s.expect("price 10", all, "-cp", patchedPath, main)
	check(t, os.Mkdir(filepath.Dir(patch), 0o700))
	check(t, os.WriteFile(patch, otherBase, 0o600))
	s.expect("total 40000", "Item Till", "-cp", patchedPath, main)
	s.expect("total 40000", "Item Till", "-cp", s.jar, main, patch)
	s.expect("total 40000", "Item Till", "-Dearly=true", "-cp", s.jar, main, patch) // after the till's code has run
	awaitBuilders(t, s.cache)

	s.install(30)
	s.expect("price 30", "", "-cp", s.jar, main)
	s.expect("price 30", "", "-Dseason=monsoon", "-cp", s.jar, main)
	awaitBuilders(t, s.cache)
	s.expect("price 30", all, "-cp", s.jar, main)

	snapshots := s.files(".snapshot")
	if len(snapshots) != 1 {
		t.Fatalf("the cache holds %v", snapshots)
	}
	content, err := os.ReadFile(snapshots[0])
	check(t, err)
	if bytes.Contains(content, []byte("monsoon")) {
		t.Error("the snapshot holds a run's data")
	}
	content[len(content)/2] ^= 1
	check(t, os.WriteFile(snapshots[0], content, 0o600))
	s.expect("price 30", "", "-cp", s.jar, main)
	awaitBuilders(t, s.cache)
}
