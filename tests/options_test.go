package tests

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const optionsSource = `
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;

public class Options {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "collect" -> {
                var weak = new WeakReference<>(new Object());
                System.gc();
                System.out.println("cleared " + (weak.get() == null));
            }
            case "exhaust" -> {
                try {
                    System.out.println(new long[1 << 24].length);
                } catch (OutOfMemoryError e) {
                    System.out.println("survived");
                }
            }
            case "signal" -> sun.misc.Signal.handle(new sun.misc.Signal("INT"), signal -> {});
            case "packages" -> {
                Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, values) -> null);
                Package own = Class.forName("boot.Extra").getPackage();
                System.out.println(own.getImplementationVersion() + " " + java.util.List.of(Package.getPackages()).contains(own));
            }
            case "compiler" -> System.out.println("compiler " + (java.lang.management.ManagementFactory.getCompilationMXBean() != null));
            case "handler" -> {
                Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> { throw new ArithmeticException(); });
                throw new Error();
            }
            case "quit" -> {
                // The shell that reads this VM's output ends it once it has seen the dump.
                synchronized (Options.class) {
                    System.out.println(ProcessHandle.current().pid());
                    Thread.sleep(Long.MAX_VALUE);
                }
            }
        }
    }
}`

func TestOptionsTakeEffect(t *testing.T) {
	classes, folder := javatest.CompileText(t, "Options", optionsSource).ClassPath, t.TempDir()
	writeJar(t, filepath.Join(folder, "extra.jar"), "Manifest-Version: 1.0\nImplementation-Version: 7\n", "boot/Extra", 0)
	writeJar(t, filepath.Join(folder, "huge.jar"), "Manifest-Version: 1.0\n", "boot/Extra", 65<<20)
	for _, c := range []struct {
		line, want string
		status     int
	}{
		{"Options collect", "cleared true", 0},
		{"-XX:+DisableExplicitGC Options collect", "cleared false", 0},
		{"-Xmx16m Options exhaust", "survived", 0},
		{"-Xmx16m -XX:+ExitOnOutOfMemoryError Options exhaust", "Terminating due to java.lang.OutOfMemoryError: Java heap space", 3},
		{"-Xmixed Options compiler", "compiler true", 0},
		{"-Xint Options compiler", "compiler false", 0},
		{"Options signal", "", 0},
		{"-Xrs Options signal", "Signal already used by VM or OS: SIGINT", 1},
		{"-Xbootclasspath/a:extra.jar Options packages", "7 true", 0},
		{"-Xbootclasspath/a:huge.jar Options packages", "over the limit of 64 MiB", 1},
		{"-cp huge.jar:" + classes + " Options packages", "over the limit of 64 MiB", 1},
		{"Options handler", `Exception: java.lang.ArithmeticException thrown from the UncaughtExceptionHandler in thread "main"`, 1},
	} {
		t.Run(strings.ReplaceAll(c.line, classes, "classes"), func(t *testing.T) {
			got := javatest.Command{Args: bromo(t, strings.Fields(c.line)...), Dir: folder, Env: []string{"CLASSPATH=" + classes}}.Run(t)
			if got.Status != c.status || !strings.Contains(got.Stdout+got.Stderr, c.want) {
				t.Errorf("got %+v, want status %d and %q", got, c.status, c.want)
			}
		})
	}
}

// Without the verifier, a method can have no reference map. The collector cannot finish, and no handler may run.
func TestAFailedCollectionEndsTheVM(t *testing.T) {
	folder := t.TempDir()
	class := classgen.New(classfile.Java5, "Unsound").Method(classfile.Public|classfile.Static, "main:([Ljava/lang/String;)V", 2, 1,
		"a: invokestatic M=java/lang/System.gc:()V b: pop return caught: return try=a,b,caught,any")
	check(t, os.WriteFile(filepath.Join(folder, "Unsound.class"), class.Bytes(), 0o644))
	got := javatest.Command{Args: bromo(t, "-Xverify:none", "Unsound"), Dir: folder}.Run(t)
	if got.Status != 1 || !strings.Contains(got.Stderr, "the VM cannot go on") || !strings.Contains(got.Stderr, "has no reference map") {
		t.Errorf("got %+v, want status 1 and the cause", got)
	}
}

func TestQuitDumpsThreads(t *testing.T) {
	const script = `"$@" | { read pid; kill -QUIT $pid; sed '/- locked/q'; kill $pid; }`
	classes := javatest.CompileText(t, "Options", optionsSource).ClassPath
	got := javatest.Command{Args: append([]string{"sh", "-c", script, "sh"}, bromo(t, "-cp", classes, "Options", "quit")...)}.Run(t)
	if !strings.Contains(got.Stdout, `"main" #`) || !strings.Contains(got.Stdout, "- locked") || got.Stderr != "" {
		t.Errorf("got %+v, want a dump of the main thread and its lock", got)
	}
}

// writeJar writes a jar with one empty class, followed by some padding.
func writeJar(t *testing.T, path, manifest, class string, padding int) {
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	add := func(name string, data []byte) {
		entry, err := archive.Create(name)
		check(t, err)
		_, err = entry.Write(data)
		check(t, err)
	}
	add("META-INF/MANIFEST.MF", []byte(manifest)) // the JDK's JarInputStream finds it only in first place
	add(class+".class", append(classgen.New(classfile.Java25, class).Bytes(), make([]byte, padding)...))
	check(t, archive.Close())
	check(t, os.WriteFile(path, jar.Bytes(), 0o644))
}
