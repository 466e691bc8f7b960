package tests

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bromovm/bromo/internal/startup/bootcache"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const inputsSource = `
import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.ForkJoinPool;

public class Inputs {
    public static void main(String[] args) throws Exception {
        System.setProperty("user.timezone", "Asia/Tokyo");
        System.out.println(TimeZone.getDefault().getID());
        new TreeMap<>(System.getProperties()).forEach((name, value) -> System.out.println(name + "=" + value));
        System.out.println(new TreeMap<>(System.getenv()) + " " + List.of(args));
        System.out.println(new File("a").getAbsolutePath() + " " + Path.of("b").toAbsolutePath());
        Path temporary = Files.createTempFile(null, null);
        Files.delete(temporary);
        System.out.println(temporary.getParent() + " " + Inputs.class.getResource("Inputs.class"));
        System.out.println(Locale.getDefault() + " " + Charset.defaultCharset() + String.format(" %,.2f \u00e9", 1234.5) + "i".toUpperCase());
        Runtime runtime = Runtime.getRuntime();
        System.out.println(runtime.maxMemory() + " " + runtime.availableProcessors() + " " + ForkJoinPool.getCommonPoolParallelism());
        try {
            ByteBuffer.allocateDirect(200 << 20);
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage().replaceAll("allocated: [0-9]+", ""));
        }
        System.out.println(Inputs.class.desiredAssertionStatus() + " " + (Integer.valueOf(500) == Integer.valueOf(500)));
        System.out.println(Thread.currentThread() + " " + new Thread() + " " + Thread.currentThread().getContextClassLoader().getName());
        System.out.println(Thread.getAllStackTraces().keySet().stream().map(Thread::getName).sorted().toList());
        System.out.println(ManagementFactory.getGarbageCollectorMXBeans().getLast().getCollectionCount() > 100);
    }
}`

const required = "-XX:+RequireBootSnapshot"

func TestBootSnapshotBehavesAsAColdBoot(t *testing.T) {
	classes, cache, other := javatest.CompileText(t, "Inputs", inputsSource).ClassPath, t.TempDir(), t.TempDir()
	for _, c := range []struct {
		options, env string
		// snapshots is how many the cache holds afterwards. Cold says that none may be used.
		snapshots int
		cold      bool
	}{
		{snapshots: 1},
		{options: "-Xmx128m -Xss2m -Dcolour=green -Djava.io.tmpdir=" + other, env: "COLOUR=green", snapshots: 1},
		{options: "-Dname=a -Dfile=b -Dversion=c -Dstdout=d", snapshots: 1},
		{options: "-Djava.util.concurrent.ForkJoinPool.common.parallelism=5", snapshots: 1},
		{options: "-Dline.separator=;", snapshots: 1, cold: true},
		{options: "-Duser.dir=" + other, snapshots: 1, cold: true},
		{options: "-Duser.home=" + other, snapshots: 1, cold: true},
		{options: "-Xmx8m", snapshots: 1, cold: true},
		{env: "LC_ALL=tr_TR.ISO-8859-9", snapshots: 2},
		{options: "-XX:ActiveProcessorCount=7 -ea -Duser.language=de -Dfile.encoding=ISO-8859-1 -XX:MaxDirectMemorySize=1m " +
			"-Djava.lang.Integer.IntegerCache.high=1000", snapshots: 3},
		{options: "-XX:CompileThreshold=1", snapshots: 4},
	} {
		dir := t.TempDir()
		run := func(option string) javatest.Result {
			args := slices.Concat([]string{option, "-cp", classes}, strings.Fields(c.options), []string{"Inputs", "argument"})
			return javatest.Command{Args: bromo(t, args...), Dir: dir, Env: strings.Fields(c.env + " XDG_CACHE_HOME=" + cache)}.Run(t)
		}
		want, got := run("-Xshare:off"), run(required)
		if c.cold {
			if !strings.Contains(got.Stderr, "cannot use the snapshot") {
				t.Errorf("%s: the snapshot was used", c.options)
			}
			got = run("-Xshare:auto")
		}
		if diff := cmp.Diff(want, got); diff != "" || want.Status != 0 {
			t.Errorf("%s%s: status %d, %s(-cold +snapshot):\n%s", c.options, c.env, want.Status, want.Stderr, diff)
		}
		if files := cached(t, cache); len(files) != c.snapshots {
			t.Errorf("%s%s: the cache holds %v, want %d files", c.options, c.env, files, c.snapshots)
		}
	}
}

func snapshotsIn(cache string) string { return filepath.Join(cache, "bromo", "snapshots") }

func cached(t *testing.T, cache string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(snapshotsIn(cache), "*"))
	check(t, err)
	return slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, ".seal") })
}

func TestBootCacheNeverStopsAProgram(t *testing.T) {
	classes := javatest.CompileText(t, "Hello", `public class Hello { void main() { System.out.print("hello"); } }`).ClassPath
	run := func(cache string, options ...string) javatest.Result {
		return javatest.Command{Args: bromo(t, append(options, "-cp", classes, "Hello")...), Env: []string{"XDG_CACHE_HOME=" + cache}}.Run(t)
	}
	greets := func(cache string, options ...string) {
		t.Helper()
		if got := run(cache, options...); got != (javatest.Result{Stdout: "hello"}) {
			t.Errorf("got %+v", got)
		}
	}
	cache := t.TempDir()
	var racers sync.WaitGroup
	for range 4 {
		racers.Go(func() { greets(cache) })
	}
	racers.Wait()
	files := cached(t, cache)
	if len(files) != 1 {
		t.Fatalf("racing runs left %v", files)
	}
	path := files[0]
	isPrivate := func() {
		t.Helper()
		for _, name := range []string{path, snapshotsIn(cache)} {
			if info, err := os.Stat(name); err != nil || info.Mode()&0o077 != 0 {
				t.Errorf("%s is not private (%v)", name, err)
			}
		}
	}
	isPrivate()

	// A writer was killed, the file is cut short, and other builds have filled the cache.
	check(t, os.WriteFile(path+".1.partial", []byte("half"), 0o600))
	check(t, os.Truncate(path, 1<<20))
	old := filepath.Join(snapshotsIn(cache), "boot-old.snapshot")
	check(t, os.WriteFile(old, nil, 0o600))
	check(t, os.Truncate(old, bootcache.Limit))
	greets(cache, required)
	if files := cached(t, cache); !slices.Equal(files, []string{path}) {
		t.Errorf("the cache holds %v", files)
	}

	// Blocks in the middle are lost, and the file keeps its size and time.
	info, err := os.Stat(path)
	check(t, err)
	damaged, err := os.OpenFile(path, os.O_WRONLY, 0)
	check(t, err)
	_, err = damaged.WriteAt(make([]byte, info.Size()/2), 1<<16)
	check(t, errors.Join(err, damaged.Close(), os.Chtimes(path, info.ModTime(), info.ModTime())))
	greets(cache, required)

	if foreign := t.TempDir(); os.Chown(foreign, 54321, 54321) == nil { // as root, with another user's home
		greets(foreign)
		if left, _ := os.ReadDir(foreign); len(left) > 0 {
			t.Errorf("root left %v in another user's folder", left)
		}
	}

	check(t, os.Chmod(path, 0o666))
	greets(cache, required)
	isPrivate()

	check(t, os.Chmod(snapshotsIn(cache), 0o777))
	if got := run(cache, required); !strings.Contains(got.Stderr, "other users can write") {
		t.Errorf("got %+v", got)
	}
	greets(cache)
	greets(path) // no folder can be made in a file, even by root

	limited := append([]string{"/bin/sh", "-c", `ulimit -f 64 && exec "$@"`, "sh"}, bromo(t, "-cp", classes, "Hello")...)
	if got := (javatest.Command{Args: limited, Env: []string{"XDG_CACHE_HOME=" + t.TempDir()}}).Run(t); got != (javatest.Result{Stdout: "hello"}) {
		t.Errorf("with a limit on the size of files, got %+v", got)
	}
}

const recordedSource = `
import java.io.PrintWriter;
import java.net.*;
import java.util.concurrent.*;

public class Recorded {
    static int runs;
    static final byte[] BALLAST = new byte[20 << 20];
    static final ExecutorService POOL = Executors.newSingleThreadExecutor();
    static Object held;

    public static void main(String[] args) throws Exception {
        if (args[0].equals("socket")) held = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        if (args[0].equals("throw")) throw new IllegalStateException("from main");
        if (runs++ == 0) Runtime.getRuntime().addShutdownHook(new Thread(() -> System.err.print("hook")));
        if (args[0].equals("spin")) new Thread(() -> { while (true) Thread.onSpinWait(); }, "spinner").start();
        POOL.submit(() -> Thread.currentThread().getContextClassLoader().loadClass("Recorded")).get();
        if (args[0].equals("signal")) {
            sun.misc.Signal.raise(new sun.misc.Signal("TERM"));
            Thread.sleep(Long.MAX_VALUE);
        }
        try (var out = new PrintWriter(System.out)) {
            out.print(runs + " " + args[0] + " " + System.getProperty("colour"));
        }
        if (runs == 2) {
            new Thread(() -> System.exit(0)).start();
            Thread.sleep(Long.MAX_VALUE);
        }
        System.exit(args[0].equals("fail") ? 3 : 0);
    }
}`

func TestRecordedProgram(t *testing.T) {
	classes, folder := javatest.CompileText(t, "Recorded", recordedSource).ClassPath, t.TempDir()
	path := filepath.Join(folder, "app.snapshot")
	record := func(argument string) []string {
		return bromoctl(t, "snapshot", "-o", path, "--runs", "3", "--", "-Dcolour=green", "-cp", classes, "Recorded", argument)
	}
	failsSaying(t, "exited with status 3", record("fail"))
	failsSaying(t, "from main", record("throw"))
	failsSaying(t, "a socket is open", record("socket"))
	failsSaying(t, "spinner", record("spin"))
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("failures left %v", left)
	}
	if got := (javatest.Command{Args: record("warm")}).Run(t); got != (javatest.Result{Stdout: "1 warm green", Stderr: "hook"}) {
		t.Fatalf("got %+v", got)
	}

	from := func(args ...string) []string { return bromo(t, append([]string{"-XX:Snapshot=" + path}, args...)...) }
	for _, c := range []struct {
		args []string
		want javatest.Result
	}{
		{from("Recorded", "real"), javatest.Result{Stdout: "4 real green", Stderr: "hook"}},
		{from("-cp", classes, "-Dcolour=red", "Recorded", "fail"), javatest.Result{Stdout: "4 fail red", Stderr: "hook", Status: 3}},
		{from("Recorded", "signal"), javatest.Result{Stderr: "hook", Status: 143}},
	} {
		if got := (javatest.Command{Args: c.args}).Run(t); got != c.want {
			t.Errorf("%q: got %+v", c.args, got)
		}
	}
	failsSaying(t, "taken with the class path "+classes, from("-cp", folder, "Recorded"))
	failsSaying(t, "taken with the class path "+classes, from("-cp", ".", "Recorded"))
	failsSaying(t, "other options for -Xint", from("-Xint", "Recorded"))
	failsSaying(t, "too much for a heap", from("-Xmx16m", "Recorded"))
	if got := (javatest.Command{Args: bromoctl(t, "check", path)}).Run(t); !strings.Contains(got.Stdout, "a sound snapshot") {
		t.Errorf("got %+v", got)
	}
	damage(t, path)
	failsSaying(t, "it is damaged", bromoctl(t, "check", path))
	check(t, os.Truncate(path, 1<<20))
	failsSaying(t, "it is cut short", from("Recorded"))
}

const onceSource = `
public class Once {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.err.print(" hook of " + args[0])));
        System.out.print(System.getenv("WHO") + " " + System.getProperty("password") + " " + System.getProperty("user.name"));
        System.out.print(" " + (ProcessHandle.current().pid() == Long.parseLong(new java.io.File("/proc/self").getCanonicalFile().getName())));
    }
}`

func TestRecordingKeepsNothingOfItsMaker(t *testing.T) {
	classes, folder := javatest.CompileText(t, "Once", onceSource).ClassPath, t.TempDir()
	path := filepath.Join(folder, "app.snapshot")
	made := javatest.Command{Args: bromoctl(t, "snapshot", "-o", path, "--runs", "2", "--", "-cp", classes, "Once", "warm-up"),
		Env: []string{"WHO=maker", "TOKEN=secret-of-the-environment", "JAVA_TOOL_OPTIONS=-Dpassword=secret-of-the-options"}}.Run(t)
	content, err := os.ReadFile(path)
	check(t, err)
	if strings.Contains(string(content), "secret-of-the") || !strings.Contains(made.Stderr, "JAVA_TOOL_OPTIONS is left out") {
		t.Errorf("the snapshot holds a secret, or nothing says why it does not: %+v", made)
	}
	// In a namespace of its own, the process has another user without needing the rights to become one.
	as := []string{"unshare", "--map-user=65534"}
	if exec.Command(as[0], as[1], "true").Run() != nil {
		as = nil
	}
	run := func(args ...string) javatest.Result {
		return javatest.Command{Args: slices.Concat(as, bromo(t, args...)), Env: []string{"WHO=user"}}.Run(t)
	}
	if got, want := run("-XX:Snapshot="+path, "Once", "real"), run("-Xshare:off", "-cp", classes, "Once", "real"); got != want || want.Status != 0 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestClosingSystemOutEndsThePipe(t *testing.T) {
	const source = `public class Question { void main() throws Exception { System.out.print("ready?"); System.out.close(); System.in.read(); } }`
	args := bromo(t, "-cp", javatest.CompileText(t, "Question", source).ClassPath, "Question")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	program := exec.CommandContext(ctx, args[0], args[1:]...)
	program.Env = append(os.Environ(), "JAVA_HOME="+javatest.Home(t))
	stdin, err := program.StdinPipe()
	check(t, err)
	stdout, err := program.StdoutPipe()
	check(t, errors.Join(err, program.Start()))
	question, err := io.ReadAll(stdout)
	check(t, errors.Join(err, stdin.Close(), program.Wait()))
	if string(question) != "ready?" {
		t.Errorf("got %q", question)
	}
}
