package routines_test

import (
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/testkit/vmtest"
)

const source = `public class Routines {
	static native void act();
	static final Object LOCK = new Object();
	static class Pair { int a; long b; }

	static long removed(int x) {
		Pair pair = new Pair();
		synchronized (pair) {
			pair.a = x;
			pair.b = x * 1000L;
			act();
			return pair.a + pair.b;
		}
	}
	static void locked() { synchronized (LOCK) { act(); } }
	static String caught() {
		try {
			locked();
			return "nothing";
		} catch (Throwable e) {
			return Thread.holdsLock(LOCK) + " " + e;
		}
	}
}`

// warmedUp runs a method often enough to compile it, and then once more with a native that acts.
func warmedUp(t *testing.T, options, method string, act func(*binding.Env) error, check func(object.Value), args ...object.Value) {
	isWarm := false
	native := binding.Proc0(func(e *binding.Env) error {
		if isWarm {
			return act(e)
		}
		return nil
	})
	vmtest.Program{Name: "Routines", Source: source, Options: options, Native: native}.Run(t, func(m vmtest.Main) {
		for range 10 {
			m.Do(method, args...)
		}
		isWarm = true
		height := m.LockTop
		check(m.Do(method, args...))
		if m.LockTop != height {
			t.Errorf("with %s a lock is still held", options)
		}
	})
}

const compiling = "-Xbatch -XX:CompileThreshold=4 -XX:CompileCommand=compileonly,Routines*"

func TestDeoptimizationMakesAndLocksWhatWasRemoved(t *testing.T) {
	removed := 0
	warmedUp(t, compiling, "removed", func(e *binding.Env) error {
		for f := range frame.Walk(e.Range(), e.Anchor) {
			if f.Kind() == frame.Compiled {
				removed += int(f.Site().Virtuals)
				f.Redirect()
			}
		}
		return nil
	}, func(result object.Value) {
		if result.Long() != 7007 || removed != 1 {
			t.Errorf("got %d, with %d objects removed", result.Long(), removed)
		}
	}, object.Int(7))
}

func TestAFailureInGoUnwindsToTheHandler(t *testing.T) {
	for want, act := range map[string]func(*binding.Env) error{
		"false java.lang.IllegalArgumentException: no":  func(*binding.Env) error { return throw.New(throw.IllegalArgument, "no") },
		"false java.lang.InternalError: Go panic: oops": func(*binding.Env) error { panic("oops") },
	} {
		for _, options := range []string{"-Xint", compiling} {
			warmedUp(t, options, "caught", act, func(result object.Value) {
				if got := result.Handle.Text(); !strings.HasPrefix(got, want) {
					t.Errorf("with %s, got %q, want %q", options, got, want)
				}
			})
		}
	}
}
