//go:build linux && amd64

package bromo_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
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
		equal(t, out.String(), "[first, "+name+"]\n")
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
	equal(t, len(draws[0]), 17)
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
	info, err := os.Stat(path)
	check(t, err)
	equal(t, info.Mode(), os.FileMode(0o600))

	s, err := bromo.OpenSnapshot(path)
	check(t, err)
	vm := restore(t, s, bromo.Config{})
	check(t, s.Close())
	equal(t, static(t, vm, "Warm", "next"), int32(2))
	equal(t, call(t, construct(t, vm, "Warm$Square"), "sides"), int32(4)) // a class that the origin had not loaded

	whole, err := os.ReadFile(path)
	check(t, err)
	flipped := func(at int) []byte {
		changed := bytes.Clone(whole)
		changed[at] ^= 1
		return changed
	}
	const buildAt = 16
	for _, bad := range []struct {
		content []byte
		mode    os.FileMode
		message string
	}{
		{nil, 0o600, "not a snapshot"},
		{whole[:100], 0o600, "cut short"},
		{whole[:len(whole)-1], 0o600, "cut short"},
		{flipped(buildAt), 0o600, "another build"},
		{flipped(100), 0o600, "damaged"},
		{flipped(len(whole) / 2), 0o600, "damaged"},
		{flipped(len(whole) - 1), 0o600, "damaged"},
		{whole, 0o620, "other users can change it"},
	} {
		other := filepath.Join(t.TempDir(), "bad")
		check(t, os.WriteFile(other, bad.content, 0o600))
		check(t, os.Chmod(other, bad.mode))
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
	for folder, want := range map[string]int{home: 0, cache: 1} {
		entries, err := os.ReadDir(folder)
		check(t, err)
		equal(t, len(entries), want)
	}
}
