//go:build linux && (amd64 || arm64)

package native_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
	"github.com/bromovm/bromo/native"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failsWith(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v does not say %q", err, part)
		}
	}
}

const allowNative = "--enable-native-access=ALL-UNNAMED"

func classPath(t *testing.T, name string) string {
	all := javatest.Compile(t, "testdata/Functions.java", "testdata/Foreign.java", "testdata/Guest.java")
	return all[slices.IndexFunc(all, func(p javatest.Program) bool { return p.Name == name })].ClassPath
}

func start(t *testing.T, cfg bromo.Config) *bromo.VM {
	t.Helper()
	cfg.JavaHome = javatest.Home(t)
	vm, err := bromo.New(t.Context(), cfg)
	check(t, err)
	t.Cleanup(func() { check(t, vm.Close()) })
	return vm
}

// compare runs a program on HotSpot, and in this process with each set of options.
func compare(t *testing.T, name string, common, args []string, sets ...string) {
	common = append(common, allowNative, "-cp", classPath(t, name))
	want := javatest.Command{Args: slices.Concat([]string{javatest.Tool(t, "java")}, common, []string{name}, args)}.Run(t)
	if want.Status != 0 {
		t.Fatalf("the program is wrong: on HotSpot it ends with status %d\n%s%s", want.Status, want.Stdout, want.Stderr)
	}
	for _, options := range sets {
		t.Run(options, func(t *testing.T) {
			var got strings.Builder
			vm := start(t, bromo.Config{Native: native.Code(), Options: slices.Concat(common, strings.Fields(options)), Stdout: &got})
			err := vm.RunMain(t.Context(), name, args...)
			if diff := cmp.Diff(strings.Split(want.Stdout, "\n"), strings.Split(got.String(), "\n")); diff != "" || err != nil {
				t.Errorf("%v\n(-HotSpot +Bromo):\n%s", err, diff)
			}
		})
	}
}

const stressed, compiled = "-XX:GCStress=1500 -XX:+VerifyHeap", "-XX:CompileThreshold=100 -Xbatch -XX:+VerifyIR"

func TestJNI(t *testing.T) {
	library, opens := javatest.Library(t, "testdata/functions.c"), []string{"--add-opens=java.base/java.io=ALL-UNNAMED"}
	compare(t, "Functions", opens, []string{library}, compiled, stressed)
	// Checking turns the quick functions off, and must find nothing wrong.
	compare(t, "Functions", opens, []string{library, "by the rules"}, "-Xcheck:jni")
}

func TestForeignCalls(t *testing.T) {
	compare(t, "Foreign", []string{"-Dlibrary=" + javatest.Library(t, "testdata/foreign.c", "-O1")}, nil, compiled, "-XX:GCStress=9000 -XX:+VerifyHeap")
}

func guestConfig(t *testing.T) bromo.Config {
	return bromo.Config{Native: native.Code(), ClassPath: []string{classPath(t, "Guest")}, Options: []string{allowNative}}
}

func guestLibrary(t *testing.T, options ...string) string {
	return javatest.LinkedLibrary(t, "testdata/guest.c", options...)
}

func try(t *testing.T, vm *bromo.VM, method string, args ...any) error {
	_, err := vm.CallStatic(t.Context(), "Guest", method, args...)
	return err
}

func expect(t *testing.T, want string, vm *bromo.VM, method string, args ...any) {
	t.Helper()
	if got, err := vm.CallStatic(t.Context(), "Guest", method, args...); fmt.Sprint(got) != want || err != nil {
		t.Errorf("%s gives %v, %v; want %s", method, got, err, want)
	}
}

func TestOnlyAVMThatAsksGetsNativeCode(t *testing.T) {
	library, cfg := guestLibrary(t), guestConfig(t)
	cfg.Native = nil
	vm := start(t, cfg)
	failsWith(t, try(t, vm, "load", library), "UnsatisfiedLinkError", "Config.Native")
	failsWith(t, try(t, vm, "length", "four"), "UnsupportedOperationException", "Config.Native")

	cfg.Native, cfg.Sandbox = native.Code(), &bromo.Sandbox{Unsafe: true, Write: map[string]string{filepath.Dir(library): filepath.Dir(library)}}
	vm = start(t, cfg)
	failsWith(t, try(t, vm, "load", library), "the sandbox allows no native code")
	failsWith(t, try(t, vm, "length", "four"), "the sandbox allows no native code")

	cfg.Sandbox = &bromo.Sandbox{Native: true, Write: map[string]string{"/lib": filepath.Dir(library)}}
	vm = start(t, cfg)
	check(t, try(t, vm, "load", "/lib/libguest.so"))
	expect(t, "1", vm, "count")
	expect(t, "4", vm, "length", "four")
}

func TestProgramsThatDoNotAskStayStatic(t *testing.T) {
	for _, arguments := range [][]string{{"..", "../jdbc", "../maven", "../diaghttp", "../cmd/bromoctl"}, {"-tags", "bromo_static", "../cmd/bromo"}} {
		packages, err := exec.Command("go", append([]string{"list", "-deps"}, arguments...)...).Output()
		if err != nil || strings.Contains(string(packages), "purego") {
			t.Errorf("%v links C, or cannot be listed: %v", arguments, err)
		}
	}
}

func TestBadLibraries(t *testing.T) {
	whole, err := os.ReadFile(guestLibrary(t))
	check(t, err)
	const machineAt, riscV = 18, 243
	foreign := slices.Clone(whole)
	foreign[machineAt] = riscV
	vm, folder := start(t, guestConfig(t)), t.TempDir()
	for name, c := range map[string]struct {
		content []byte
		says    string
	}{
		"empty": {nil, "file too short"}, "headless": {whole[:100], "file too short"}, "half": {whole[:len(whole)/2], "file too short"},
		"text": {[]byte(strings.Repeat("text", 100)), "invalid ELF header"}, "foreign": {foreign, "can't load RISCV64 .so"},
	} {
		path := filepath.Join(folder, name+".so")
		check(t, os.WriteFile(path, c.content, 0o600))
		failsWith(t, try(t, vm, "load", path), "UnsatisfiedLinkError", path, c.says)
	}
	failsWith(t, try(t, vm, "load", folder+"/absent.so"), "UnsatisfiedLinkError", "Can't load library")
	failsWith(t, try(t, vm, "load", guestLibrary(t, "-DVERSION=7")), "UnsatisfiedLinkError", "unsupported JNI version 0x00000007")
	failsWith(t, try(t, vm, "load", filepath.Join(javatest.Home(t), "lib", "libj2pkcs11.so")), "the JDK's native libraries")
	failsWith(t, try(t, vm, "count"), "UnsatisfiedLinkError", "'int Guest.count()'")

	expect(t, "1:true 1:true ", vm, "reload", guestLibrary(t))
}

func TestEachVMHasItsOwnVariablesOfALibrary(t *testing.T) {
	library := guestLibrary(t)
	first, second := start(t, guestConfig(t)), start(t, guestConfig(t))
	for _, vm := range []*bromo.VM{first, second} {
		check(t, try(t, vm, "load", library))
	}
	for _, want := range []string{"1", "2"} {
		for _, vm := range []*bromo.VM{first, second} {
			expect(t, want, vm, "count")
			expect(t, "class Guest", vm, "remembered")
		}
	}
}

func TestSnapshots(t *testing.T) {
	library, maker := guestLibrary(t), start(t, guestConfig(t))
	expect(t, "5", maker, "add", 5)
	snapshot, err := maker.Snapshot(t.Context(), nil)
	check(t, err)
	defer snapshot.Close()
	check(t, try(t, maker, "load", library))
	_, err = maker.Snapshot(t.Context(), nil)
	failsWith(t, err, "native library "+library)

	cfg := bromo.Config{Snapshot: snapshot, Native: native.Code()}
	elsewhere := start(t, cfg)
	expect(t, "6", elsewhere, "add", 1)
	failsWith(t, try(t, elsewhere, "load", library), "only one VM at a time")

	check(t, maker.Close())
	inPlace := start(t, cfg)
	expect(t, "7", inPlace, "add", 2)
	check(t, try(t, inPlace, "load", library))
	expect(t, "1", inPlace, "count")
}

// meeting is two pipes: C reports on one, and then waits on the other.
type meeting struct{ report, gate [2]int }

func newMeeting(t *testing.T) (m meeting) {
	check(t, errors.Join(syscall.Pipe(m.report[:]), syscall.Pipe(m.gate[:])))
	t.Cleanup(func() {
		for _, fd := range slices.Concat(m.report[:], m.gate[:]) {
			check(t, syscall.Close(fd))
		}
	})
	return m
}

func (m meeting) hear(t *testing.T, want byte) {
	t.Helper()
	var news [1]byte
	if _, err := syscall.Read(m.report[0], news[:]); err != nil || news[0] != want {
		t.Errorf("C reports %q, %v; want %q", news[0], err, want)
	}
}

func (m meeting) release(t *testing.T) {
	_, err := syscall.Write(m.gate[1], []byte{0})
	check(t, err)
}

func TestAForcedUnwindReturnsThroughC(t *testing.T) {
	library := guestLibrary(t)
	for _, closes := range []bool{false, true} {
		vm, m := start(t, guestConfig(t)), newMeeting(t)
		check(t, try(t, vm, "load", library))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ended, closed := make(chan error, 1), make(chan error, 1)
		go func() {
			_, err := vm.CallStatic(ctx, "Guest", "spinInside", m.report[1], m.gate[0])
			ended <- err
		}()
		for spinning := any(false); spinning != true; time.Sleep(time.Millisecond) {
			var err error
			spinning, err = vm.StaticField(t.Context(), "Guest", "spinning")
			check(t, err)
		}
		if closes {
			go func() { closed <- vm.Close() }()
		} else {
			cancel()
		}
		m.hear(t, 'x') // and C could not clear that
		select {
		case err := <-ended:
			t.Fatalf("the call ended while C was running: %v", err)
		case err := <-closed:
			t.Fatalf("Close returned while C was running: %v", err)
		default:
		}
		m.release(t)
		if err := <-ended; closes {
			failsWith(t, err, "closed")
			check(t, <-closed)
		} else {
			failsWith(t, err, context.Canceled.Error())
			expect(t, "1", vm, "count")
		}
	}
}

func TestAThreadOfCsOutlivesItsVM(t *testing.T) {
	vm, m := start(t, guestConfig(t)), newMeeting(t)
	check(t, try(t, vm, "load", guestLibrary(t)))
	check(t, try(t, vm, "linger", m.report[1], m.gate[0]))
	m.hear(t, 'a')
	check(t, vm.Close())
	m.release(t)
	m.hear(t, 'r')
	m.release(t)
}

func TestGoCallsJavaInsideC(t *testing.T) {
	vm := start(t, guestConfig(t))
	check(t, try(t, vm, "load", guestLibrary(t)))
	check(t, try(t, vm, "around", func(lent context.Context) {
		expect(t, "1", vm, "count") // on another Java thread, and this system thread
		done := make(chan error)
		go func() { // and the other way round
			_, err := vm.CallStatic(lent, "Guest", "count")
			done <- err
		}()
		check(t, <-done)
	}, -1, -1))
	expect(t, "3", vm, "count")
}
