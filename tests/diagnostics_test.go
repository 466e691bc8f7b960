package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const watchedSource = `
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

public class Watched {
    static Object sink;

    static void churn() {
        for (int i = 0; i < 1_000_000; i++) sink = new int[20];
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "churn" -> {
                churn();
                System.gc();
                System.exit(7);
            }
            case "exhaust" -> {
                for (int i = 0; i < 2; i++) {
                    try {
                        for (;;) sink = new Object[] {sink};
                    } catch (OutOfMemoryError e) {
                        sink = null;
                        System.out.println("survived");
                    }
                }
            }
            case "map" -> {
                churn();
                var map = java.nio.file.Path.of("/tmp/perf-" + ProcessHandle.current().pid() + ".map");
                var mappings = java.nio.file.Files.readAllLines(java.nio.file.Path.of("/proc/self/maps"));
                for (String line : java.nio.file.Files.readAllLines(map)) {
                    long at = Long.parseLong(line.split(" ")[0], 16);
                    for (String mapping : mappings) {
                        String[] words = mapping.split("[- ]+", 3);
                        if (Long.parseUnsignedLong(words[0], 16) <= at && at < Long.parseUnsignedLong(words[1], 16)) {
                            System.out.println(line + " in " + words[2]);
                        }
                    }
                }
                java.nio.file.Files.delete(map);
            }
            case "dump" -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap("bean.hprof", true);
        }
    }
}`

// watch runs a command line in a folder, and expects a status and a match in its output.
func watch(t *testing.T, folder, line string, status int, pattern string) {
	t.Helper()
	classes := javatest.CompileText(t, "Watched", watchedSource).ClassPath
	got := javatest.Command{Args: bromo(t, strings.Fields(line)...), Dir: folder, Env: []string{"CLASSPATH=" + classes}}.Run(t)
	if got.Status != status || !regexp.MustCompile(pattern).MatchString(got.Stdout+got.Stderr) {
		t.Errorf("%s: got %+v, want status %d and a match of %s", line, got, status, pattern)
	}
}

// readOne reads the only file that a pattern matches.
func readOne(t *testing.T, folder, pattern string) []byte {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, pattern))
	if err != nil || len(paths) != 1 {
		t.Fatalf("%s matches %q: %v", pattern, paths, err)
	}
	data, err := os.ReadFile(paths[0])
	check(t, err)
	return data
}

func TestProfileFlagsWriteAtExit(t *testing.T) {
	folder := t.TempDir()
	watch(t, folder, "-XX:CPUProfile=cpu-%p.pprof -XX:AllocationProfile=allocs.pprof Watched churn", 7, "^$")
	cpu, err := profile.ParseData(readOne(t, folder, "cpu-[0-9]*.pprof"))
	check(t, err)
	allocations, err := profile.ParseData(readOne(t, folder, "allocs.pprof"))
	check(t, err)
	if cpu.PeriodType.Type != "cpu" || !strings.Contains(allocations.String(), "Watched.churn Watched.java:9") {
		t.Errorf("got\n%s\n%s", cpu, allocations)
	}
	watch(t, folder, "-XX:CPUProfile=gone/cpu.pprof Watched churn", 1, "cannot write the profile: .*gone/cpu.pprof: no such file")
}

func TestGCLog(t *testing.T) {
	const collections = `(?s)^\[\d+\.\d{3}s\]\[info\]\[gc\] GC\(0\) Pause Young \d+M->\d+M\(\d+M\) \d+\.\d{3}ms\n.* Pause Full `
	folder := t.TempDir()
	watch(t, folder, "-Xmx16m -Xlog:gc Watched churn", 7, collections)
	watch(t, folder, `-Xmx16m -Xlog:gc*:file="a:b.log":uptime,l,tags Watched churn`, 7, "^$")
	if log := readOne(t, folder, "a:b.log"); !regexp.MustCompile(collections).Match(log) {
		t.Errorf("the file holds %q", log)
	}
	watch(t, folder, "-Xlog:gc:gone/gc.log Watched churn", 1, "cannot write the log gone/gc.log")

	for range 2 {
		watch(t, folder, "-Xmx16m -Xlog:gc:ring-%hn.log:pid:filecount=2,filesize=100 Watched churn", 7, "^$")
	}
	ring, _ := filepath.Glob(filepath.Join(folder, "ring-*"))
	if len(ring) != 3 || strings.Contains(ring[0], "%") {
		t.Fatalf("the files of the log are %q", ring)
	}
	if log := readOne(t, folder, "ring-*.log.1"); len(log) > 200 || !regexp.MustCompile(`^\[\d+\] GC\(`).Match(log) {
		t.Errorf("an older file holds %q", log)
	}
}

func TestHeapDumpFlags(t *testing.T) {
	const (
		flag    = "-Xmx16m -XX:+HeapDumpOnOutOfMemoryError "
		dumping = `^java.lang.OutOfMemoryError: Java heap space\nDumping heap to \S+ \.\.\.\n`
		created = dumping + `Heap dump file created \[\d+ bytes in [\d.]+ secs\]\n`
	)
	folder := t.TempDir()
	check(t, os.Mkdir(filepath.Join(folder, "dumps"), 0o755))
	watch(t, folder, flag+"Watched exhaust", 0, created+"survived\nsurvived\n$")
	watch(t, folder, flag+"-XX:HeapDumpPath=dumps -XX:+ExitOnOutOfMemoryError Watched exhaust", 3, created+"Terminating")
	watch(t, folder, "Watched dump", 0, "^$")
	watch(t, folder, "Watched dump", 1, "java.io.IOException: .*file exists")
	watch(t, folder, flag+"-XX:HeapDumpPath=bean.hprof Watched exhaust", 0, dumping+"Unable to create bean.hprof: .*file exists\nsurvived")
	for _, pattern := range []string{"java_pid*.hprof", "dumps/java_pid*.hprof", "bean.hprof"} {
		if dump := string(readOne(t, folder, pattern)); !strings.HasPrefix(dump, "JAVA PROFILE 1.0.2\x00") || !strings.Contains(dump, "Watched.java") {
			t.Errorf("%s is no heap dump of the program", pattern)
		}
	}
}

// perf reads the map only for executable memory that has no file, which Linux calls /dev/zero if it is shared.
func TestPerfMapNamesAnonymousCode(t *testing.T) {
	const anonymous = ` in (r-xs .* /dev/zero.*|r-xp \w+ 00:00 0 *)\n`
	watch(t, t.TempDir(), "-Xbatch -XX:+DumpPerfMapAtExit Watched map", 0, `^\w+ \w+ \[call stub\]`+anonymous+
		`(?s:.*)\n\w+ \w+ \[iadd\]`+anonymous+`(?s:.*)\w+ \w+ Watched.churn\(\)V from the loop at 2`+anonymous)
}
