//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func warmPath(t testing.TB) string { return javatest.Compile(t, "testdata/Warm.java")[0].ClassPath }

func startWarm(t testing.TB, cfg bromo.Config) *bromo.VM {
	t.Helper()
	cfg.ClassPath = append(cfg.ClassPath, warmPath(t))
	return start(t, cfg)
}

func take(t testing.TB, vm *bromo.VM, objects map[string]*bromo.Object) *bromo.Snapshot {
	t.Helper()
	s, err := vm.Snapshot(t.Context(), objects)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func restore(t testing.TB, s *bromo.Snapshot, cfg bromo.Config) *bromo.VM {
	t.Helper()
	cfg.Snapshot, cfg.JavaHome = s, javatest.Home(t)
	vm, err := bromo.New(t.Context(), cfg)
	check(t, err)
	t.Cleanup(func() { check(t, vm.Close()) })
	return vm
}

func TestSnapshotVMsAreIsolated(t *testing.T) {
	origin := startWarm(t, bromo.Config{Properties: map[string]string{"kept": "old", "changed": "old"}})
	list := construct(t, origin, "java.util.ArrayList")
	call(t, list, "add", "first")
	static(t, origin, "Warm", "next")
	static(t, origin, "java.lang.System", "getenv")
	s := take(t, origin, map[string]*bromo.Object{"list": list})
	equal(t, static(t, origin, "Warm", "next"), int32(2))
	check(t, origin.Close())

	for _, name := range []string{"one", "two"} {
		var out bytes.Buffer
		dir := t.TempDir()
		vm := restore(t, s, bromo.Config{Stdout: &out, Dir: dir, Env: []string{"NAME=" + name}, Properties: map[string]string{"changed": name},
			Options: stressed().Options})
		equal(t, static(t, vm, "Warm", "next"), int32(2))
		own, err := vm.Saved(t.Context(), "list")
		check(t, err)
		call(t, own, "add", name)
		static(t, vm, "java.lang.System", "gc")
		stream, err := vm.StaticField(t.Context(), "java.lang.System", "out")
		check(t, err)
		call(t, stream, "println", own)
		equal(t, out.String(), lines("[first, "+name+"]\n"))
		equal(t, static(t, vm, "java.lang.System", "getenv", "NAME"), name)
		equal(t, static(t, vm, "java.lang.System", "getProperty", "kept"), "old")
		equal(t, static(t, vm, "java.lang.System", "getProperty", "changed"), name)
		equal(t, call(t, construct(t, vm, "java.io.File", "file"), "getAbsolutePath"), filepath.Join(dir, "file"))
		failsWith(t, errOf(vm.Saved(t.Context(), "other")), `"other"`)
	}
}

func TestSnapshotKeepsCompiledCodeAndItsAssumptions(t *testing.T) {
	var log bytes.Buffer
	options := []string{"-Xbatch", "-XX:+PrintCompilation"}
	origin := startWarm(t, bromo.Config{Stdout: &log, Options: options})
	heat := func(vm *bromo.VM, class string) (sum any) {
		shape := construct(t, vm, class)
		for range 3000 {
			sum = static(t, vm, "Warm", "sum", shape, 10)
		}
		return sum
	}
	heat(origin, "Warm$Shape")
	if !strings.Contains(log.String(), "sum") {
		t.Fatalf("the method was not compiled:\n%s", &log)
	}
	s := take(t, origin, nil)

	var later bytes.Buffer
	vm := restore(t, s, bromo.Config{Stdout: &later, Options: options})
	equal(t, heat(vm, "Warm$Shape"), int64(30))
	if strings.Contains(later.String(), "sum") {
		t.Errorf("the method was compiled again:\n%s", &later)
	}
	equal(t, heat(vm, "Warm$Square"), int64(40))
	if !strings.Contains(later.String(), "overridden") {
		t.Errorf("the snapshot's code did not hear of the new class:\n%s", &later)
	}

	// A snapshot of a restored VM is as good as any.
	equal(t, heat(restore(t, take(t, vm, nil), bromo.Config{}), "Warm$Square"), int64(40))
}

func TestSnapshotVMsShareOnlySeededRandomness(t *testing.T) {
	origin := startWarm(t, bromo.Config{})
	static(t, origin, "Warm", "makeGenerators")
	s := take(t, origin, nil)
	var draws [][]string
	for _, vm := range []*bromo.VM{origin, restore(t, s, bromo.Config{}), restore(t, s, bromo.Config{})} {
		draws = append(draws, strings.Split(strings.TrimSpace(static(t, vm, "Warm", "draw").(string)), "\n"))
	}
	equal(t, len(draws[0]), 53)
	for i, line := range draws[0] {
		alike := map[string]bool{line: true, draws[1][i]: true, draws[2][i]: true}
		if want := map[bool]int{true: 1, false: 3}[strings.HasPrefix(line, "seeded")]; len(alike) != want {
			t.Errorf("three VMs drew %v, want %d different", alike, want)
		}
	}
}

func TestSnapshotKeepsTheClockMonotonic(t *testing.T) {
	origin := start(t, bromo.Config{})
	before := static(t, origin, "java.lang.System", "nanoTime").(int64)
	vm := restore(t, take(t, origin, nil), bromo.Config{})
	if after := static(t, vm, "java.lang.System", "nanoTime").(int64); after <= before {
		t.Errorf("nanoTime went from %d to %d", before, after)
	}
	now := time.Now().UnixMilli()
	if millis := static(t, vm, "java.lang.System", "currentTimeMillis").(int64); millis < now {
		t.Errorf("the wall clock is at %d, before %d", millis, now)
	}
}

func TestSnapshotResumesWaitingThreads(t *testing.T) {
	origin := startWarm(t, bromo.Config{})
	static(t, origin, "Warm", "startThreads")
	s := take(t, origin, nil)
	untouched := restore(t, s, bromo.Config{})
	for _, vm := range []*bromo.VM{restore(t, s, stressed()), restore(t, take(t, untouched, nil), bromo.Config{}), origin} {
		equal(t, static(t, vm, "Warm", "wakeThreads"), "WAITING TIMED_WAITING notified interrupted interrupted 2")
	}
}

func TestSnapshotNamesWhatItCannotKeep(t *testing.T) {
	path := filepath.Join(t.TempDir(), "written.txt")
	for what, name := range map[string]string{"socket": "a socket is open on port", "process": "child process", "output": path,
		"spinner": `thread "spinner"`, "Go value": "Java holds a Go value"} {
		t.Run(what, func(t *testing.T) {
			vm := startWarm(t, bromo.Config{})
			if what == "Go value" {
				static(t, vm, "Warm", "hold", strings.NewReader(""))
			} else {
				static(t, vm, "Warm", "open", what, path)
			}
			failsWith(t, errOf(vm.Snapshot(t.Context(), nil)), name)
			equal(t, static(t, vm, "Warm", "next"), int32(1))
		})
	}
}

func TestSnapshotReopensAndChecksFiles(t *testing.T) {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS(warmPath(t))))
	data, jar := filepath.Join(folder, "data"), filepath.Join(folder, "library.jar")
	check(t, os.WriteFile(data, []byte{1, 2}, 0o600))
	check(t, os.WriteFile(jar, append([]byte("PK\x05\x06"), make([]byte, 18)...), 0o600))
	origin := start(t, bromo.Config{ClassPath: []string{jar, folder}})
	static(t, origin, "Warm", "open", "input", data)
	static(t, origin, "Warm", "read")
	s := take(t, origin, nil)
	for range 2 {
		equal(t, static(t, restore(t, s, bromo.Config{}), "Warm", "read"), int32(2))
	}
	refuses := func(cfg bromo.Config, parts ...string) {
		t.Helper()
		cfg.Snapshot, cfg.JavaHome = s, javatest.Home(t)
		failsWith(t, errOf(bromo.New(t.Context(), cfg)), parts...)
	}
	refuses(bromo.Config{ClassPath: []string{folder}}, "taken with the class path", jar)
	refuses(bromo.Config{Options: []string{"-ea"}}, "assertions")
	for _, path := range []string{data, filepath.Join(folder, "Warm.class"), jar} { // in the reverse of the order of the checks
		check(t, os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
		refuses(bromo.Config{}, path, "has changed")
	}
	notOnWindows(t, "a jar that is open cannot be removed")
	check(t, os.Remove(jar))
	refuses(bromo.Config{}, jar, "no such file")
	check(t, s.Close())
	refuses(bromo.Config{}, "closed")
}

func TestSnapshotFile(t *testing.T) {
	origin := start(t, bromo.Config{ClassFS: os.DirFS(warmPath(t))})
	static(t, origin, "Warm", "next")
	path := filepath.Join(t.TempDir(), "warm.snapshot")
	check(t, take(t, origin, nil).Save(path))
	checkPrivate(t, path)

	s, err := bromo.OpenSnapshot(path)
	check(t, err)
	vm := restore(t, s, bromo.Config{})
	check(t, s.Close())
	whole, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, make([]byte, len(whole)), 0o600)) // in place, under the VM
	equal(t, static(t, vm, "Warm", "next"), int32(2))
	equal(t, call(t, construct(t, vm, "Warm$Square"), "sides"), int32(4)) // a class that the origin had not loaded

	flipped := func(at int) []byte {
		changed := bytes.Clone(whole)
		changed[at] ^= 1
		return changed
	}
	const buildAt = 16
	for _, bad := range []struct {
		content []byte
		isOpen  bool // to other users
		message string
	}{
		{nil, false, "not a snapshot"},
		{whole[:100], false, "cut short"},
		{whole[:len(whole)-1], false, "cut short"},
		{flipped(buildAt), false, "another build"},
		{flipped(100), false, "damaged"},
		{flipped(len(whole) / 2), false, "damaged"},
		{flipped(len(whole) - 1), false, "damaged"},
		{whole, true, "other users can change it"},
	} {
		other := filepath.Join(t.TempDir(), "bad")
		check(t, os.WriteFile(other, bad.content, 0o600))
		if bad.isOpen {
			letOthersWrite(t, other)
		}
		failsWith(t, errOf(bromo.OpenSnapshot(other)), other, bad.message)
	}
}

func TestLibraryCachesOnlyWhereItIsTold(t *testing.T) {
	path, home, cache := fixturePath(t), t.TempDir(), filepath.Join(t.TempDir(), "cache")
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	for _, cfg := range []bromo.Config{{}, {CacheDir: cache}, {CacheDir: cache, Options: []string{"-XX:+RequireBootSnapshot"}}} {
		cfg.ClassFS = os.DirFS(path)
		equal(t, call(t, static(t, start(t, cfg), "java.lang.Class", "forName", "Fixture"), "getName"), "Fixture")
	}
	for pattern, want := range map[string]int{home + "/*": 0, cache + "/*.snapshot": 1} {
		entries, err := filepath.Glob(pattern)
		check(t, err)
		equal(t, len(entries), want)
	}
}

func TestLibraryCachesAnApplicationsClasses(t *testing.T) {
	cfg := bromo.Config{ClassPath: []string{javatest.H2(t)}, CacheDir: filepath.Join(t.TempDir(), "cache")}
	run := func() (vm *bromo.VM, loading string) {
		var output bytes.Buffer
		cfg.Stdout = &output
		vm = start(t, cfg)
		bean := static(t, vm, "java.lang.management.ManagementFactory", "getClassLoadingMXBean")
		call(t, bean, "setVerbose", true)
		connection := static(t, vm, "java.sql.DriverManager", "getConnection", "jdbc:h2:mem:")
		call(t, bean, "setVerbose", false)
		equal(t, call(t, connection, "isClosed"), false)
		return vm, output.String()
	}
	const woken = "org.h2.engine.Database source: the application's snapshot"
	first, loading := run()
	check(t, first.Close())
	equal(t, strings.Contains(loading, woken), false)

	second, _ := run() // which builds in the background
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		lists, err := filepath.Glob(filepath.Join(cfg.CacheDir, "applications", "*.list"))
		if check(t, err); len(lists) > 0 || time.Now().After(deadline) {
			break
		}
	}
	check(t, second.Close())
	third, loading := run()
	equal(t, strings.Contains(loading, woken), true)

	// A snapshot of such a VM can still load the classes that had not woken.
	snapshot, err := third.Snapshot(t.Context(), nil)
	check(t, err)
	cfg.Snapshot = snapshot
	restored := start(t, cfg)
	equal(t, call(t, static(t, restored, "java.sql.DriverManager", "getConnection", "jdbc:h2:mem:other"), "isClosed"), false)
}

func TestSnapshotLeavesTheWarmUpsShutdownWork(t *testing.T) {
	file := filepath.Join(t.TempDir(), "output")
	origin := startWarm(t, bromo.Config{Stdout: io.Discard})
	static(t, origin, "Warm", "run", "warm-up", file)
	var out bytes.Buffer
	vm := restore(t, take(t, origin, nil), bromo.Config{Stdout: &out})
	check(t, os.WriteFile(file, nil, 0o600))
	static(t, vm, "Warm", "run", "real", file+".other")
	check(t, vm.Close())
	equal(t, slices.Sorted(strings.FieldsSeq(out.String())), []string{"initializer", "real", "remembered"})
	check(t, errOf(os.Stat(file)))
}

func TestSnapshotHoldsNoSecretThatTheProgramDropped(t *testing.T) {
	origin := startWarm(t, bromo.Config{Env: []string{"UNREAD=password-of-the-machine", "KEPT=setting-of-the-program"}})
	for _, size := range []int{100, 100_000, 3 << 20} {
		static(t, origin, "Warm", "useKey", size)
	}
	static(t, origin, "Warm", "keepVariable", "KEPT")
	s, path := take(t, origin, nil), filepath.Join(t.TempDir(), "snapshot")
	check(t, s.Save(path))
	content, err := os.ReadFile(path)
	check(t, err)
	equal(t, bytes.Contains(content, []byte("password-of-the-machine")), false)
	equal(t, bytes.Contains(content, bytes.Repeat([]byte{0xa7}, 16)), false)
	equal(t, static(t, origin, "java.lang.System", "getenv", "UNREAD"), "password-of-the-machine")
	equal(t, static(t, restore(t, s, bromo.Config{}), "Warm", "held"), "setting-of-the-program")
}

func TestSnapshotTakesTheNewSurroundings(t *testing.T) {
	notOnWindows(t, "the environment sets neither the locale nor the time zone")
	origin := startWarm(t, bromo.Config{Env: []string{"LC_ALL=en_US.UTF-8", "TZ=UTC"}})
	equal(t, static(t, origin, "Warm", "surroundings"), "en_US UTC 0.5")
	bean := func(vm *bromo.VM) any {
		return static(t, vm, "java.lang.management.ManagementFactory", "getRuntimeMXBean")
	}
	bean(origin)
	s, german := take(t, origin, nil), bromo.Config{Env: []string{"LC_ALL=de_DE.UTF-8", "TZ=Asia/Jakarta"}}
	before := time.Now().UnixMilli()
	vm := restore(t, s, german)
	equal(t, static(t, vm, "Warm", "surroundings"), static(t, startWarm(t, german), "Warm", "surroundings"))
	equal(t, call(t, bean(vm), "getStartTime").(int64) >= before, true)
	given := bromo.Config{Properties: map[string]string{"user.language": "fr", "user.country": "FR", "user.timezone": "Europe/Paris"}}
	equal(t, static(t, restore(t, s, given), "Warm", "surroundings"), "fr_FR Europe/Paris 0,5")

	// What the program chose stays.
	static(t, origin, "java.util.Locale", "setDefault", static(t, origin, "java.util.Locale", "of", "id"))
	static(t, origin, "java.util.TimeZone", "setDefault", static(t, origin, "java.util.TimeZone", "getTimeZone", "Asia/Tokyo"))
	equal(t, static(t, restore(t, take(t, origin, nil), german), "Warm", "surroundings"), "id Asia/Tokyo 0,5")
}

func TestSnapshotsClockGoesOnButItsTasksWait(t *testing.T) {
	const rest = 300 * time.Millisecond
	origin := startWarm(t, bromo.Config{})
	static(t, origin, "Warm", "tickEvery", time.Hour.Milliseconds())
	now, due := static(t, origin, "java.lang.System", "nanoTime").(int64), static(t, origin, "Warm", "nextTick").(int64)
	s := take(t, origin, nil)
	time.Sleep(rest)
	vm := restore(t, s, bromo.Config{})
	equal(t, static(t, vm, "java.lang.System", "nanoTime").(int64)-now >= int64(rest), true)
	equal(t, static(t, vm, "Warm", "nextTick").(int64)-due >= int64(rest/2), true)
}

func TestSnapshotNoticesOtherCode(t *testing.T) {
	compile := func(answer string) []byte {
		source := `public class Answer { public static String get() { return "` + answer + `"; } }`
		class, err := os.ReadFile(filepath.Join(javatest.CompileText(t, "Answer", source).ClassPath, "Answer.class"))
		check(t, err)
		return class
	}
	older, newer := compile("old"), compile("new")
	write := func(path string, data []byte) {
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, data, 0o600))
		check(t, os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
	}
	jar := func(name string, content []byte) []byte {
		var data bytes.Buffer
		w := zip.NewWriter(&data)
		check(t, w.AddFS(fstest.MapFS{name: {Data: content}}))
		check(t, w.Close())
		return data.Bytes()
	}
	manifest := jar("META-INF/MANIFEST.MF", []byte("Manifest-Version: 1.0\nClass-Path: patch.jar classes/\n"))
	for _, c := range []struct {
		name, changed string
		content       []byte
		cfg           bromo.Config
	}{
		{"same size and time", "classes/Answer.class", newer, bromo.Config{ClassPath: []string{"classes"}}},
		{"shadowed", "empty/Answer.class", newer, bromo.Config{ClassPath: []string{"empty", "classes"}}},
		{"in a manifest's folder", "classes/Answer.class", newer, bromo.Config{ClassPath: []string{"app.jar"}}},
		{"a manifest's jar appears", "patch.jar", jar("Answer.class", newer), bromo.Config{ClassPath: []string{"app.jar"}}},
		{"a module appears", "modules/more.jar", manifest, bromo.Config{ClassPath: []string{"classes"}, Options: []string{"--module-path=modules"}}},
		{"a module changes", "modules/first.jar", jar("b", nil), bromo.Config{ClassPath: []string{"classes"}, Options: []string{"--module-path=modules"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			for name, content := range map[string][]byte{"classes/Answer.class": older, "app.jar": manifest, "empty/note": nil, "modules/first.jar": jar("a", nil)} {
				write(filepath.Join(dir, name), content)
			}
			c.cfg.Dir = dir
			origin := start(t, c.cfg)
			equal(t, static(t, origin, "Answer", "get"), "old")
			s := take(t, origin, nil)
			write(filepath.Join(dir, "classes/Answer.class"), older) // as a copy of the tree would
			restore(t, s, bromo.Config{Dir: dir})

			write(filepath.Join(dir, c.changed), c.content)
			failsWith(t, errOf(bromo.New(t.Context(), bromo.Config{Snapshot: s, Dir: dir})), filepath.Join(dir, strings.TrimSuffix(c.changed, "/more.jar")))
		})
	}
}
