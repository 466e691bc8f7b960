//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func fixturePath(t testing.TB) string {
	return javatest.Compile(t, "testdata/Fixture.java")[0].ClassPath
}

// start opens a VM with Fixture on its class path, unless the configuration has its own.
func start(t testing.TB, cfg bromo.Config) *bromo.VM {
	t.Helper()
	if cfg.JavaHome = javatest.Home(t); cfg.ClassFS == nil {
		cfg.ClassPath = append(cfg.ClassPath, fixturePath(t))
	}
	vm, err := bromo.New(t.Context(), cfg)
	check(t, err)
	t.Cleanup(func() { check(t, vm.Close()) })
	return vm
}

// notOnWindows ends a test there, or the rest of one.
func notOnWindows(t testing.TB, why string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("not on Windows: " + why)
	}
}

// lines gives a text the line ends that Java prints.
func lines(text string) string {
	if runtime.GOOS == "windows" {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// stressed collects often and checks the heap, which shows up any raw reference that is held too long.
// Two workers race even on two processors.
func stressed() bromo.Config {
	return bromo.Config{Options: []string{"-XX:GCStress=997", "-XX:+VerifyHeap", "-XX:ParallelGCThreads=2"}}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func static(t testing.TB, vm *bromo.VM, class, method string, args ...any) any {
	t.Helper()
	result, err := vm.CallStatic(t.Context(), class, method, args...)
	check(t, err)
	return result
}

func fixture(t testing.TB, vm *bromo.VM, method string, args ...any) any {
	t.Helper()
	return static(t, vm, "Fixture", method, args...)
}

func construct(t testing.TB, vm *bromo.VM, class string, args ...any) *bromo.Object {
	t.Helper()
	made, err := vm.NewObject(t.Context(), class, args...)
	check(t, err)
	return made
}

func call(t testing.TB, o any, method string, args ...any) any {
	t.Helper()
	result, err := o.(*bromo.Object).Call(t.Context(), method, args...)
	check(t, err)
	return result
}

func field(t testing.TB, vm *bromo.VM, name string) any {
	t.Helper()
	value, err := vm.StaticField(t.Context(), "Fixture", name)
	check(t, err)
	return value
}

func as[T any](t testing.TB, o any) T {
	t.Helper()
	result, err := bromo.As[T](t.Context(), o.(*bromo.Object))
	check(t, err)
	return result
}

func errOf[T any](_ T, err error) error { return err }

func failsWith(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v does not say %q", err, part)
		}
	}
}

func is(t testing.TB, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got %v, want %v", err, target)
	}
}

func threw(t testing.TB, err error, class string) {
	t.Helper()
	_ = caught(t, err, class)
}

func caught(t testing.TB, err error, class string) *bromo.Exception {
	t.Helper()
	e, ok := errors.AsType[*bromo.Exception](err)
	if !ok || e.Class != class {
		t.Fatalf("got %v, want a %s", err, class)
	}
	return e
}
