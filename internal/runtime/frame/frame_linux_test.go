package frame_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/vmtest"
)

const source = `public class Stack {
	static native void look();
	static int inner(int x, long y) { int z = x * 2; look(); return (int) (x + y + z); }
	static int outer(int x) { return 1000 + inner(x, 1L << 40 | 5); }
}`

// at calls outer(7) a few times, and look in the last call.
func at(t *testing.T, options string, look func(e *binding.Env, frames []frame.Frame)) {
	calls := 0
	native := binding.Proc0(func(e *binding.Env) error {
		if calls++; calls == 5 {
			look(e, slices.Collect(frame.Walk(e.Range(), e.Anchor)))
		}
		return nil
	})
	vmtest.Program{Name: "Stack", Source: source, Options: options, Native: native}.Run(t, func(m vmtest.Main) {
		for range 5 {
			if got := m.Do("outer", object.Int(7)).Int(); got != 1026 {
				t.Errorf("outer gave %d", got)
			}
		}
	})
}

const compiling = "-Xbatch -XX:CompileThreshold=2 -XX:CompileCommand=compileonly,Stack.*"

func TestActivationsAreTheSameInEveryTier(t *testing.T) {
	for options, wantKinds := range map[string][]frame.Kind{
		"-Xint":   {frame.Interpreted, frame.Interpreted, frame.Interpreted, frame.Entry},
		compiling: {frame.Interpreted, frame.Adapter, frame.Compiled, frame.Entry},
	} {
		at(t, options, func(e *binding.Env, frames []frame.Frame) {
			var kinds []frame.Kind
			for _, f := range frames {
				kinds = append(kinds, f.Kind())
			}
			var trace []string
			for a := range frame.Activations(e.Range(), e.Anchor) {
				trace = append(trace, fmt.Sprint(a.Method.Name(), "@", a.BCI))
			}
			if !slices.Equal(kinds, wantKinds) || !slices.Equal(trace, []string{"look@0", "inner@4", "outer@7"}) {
				t.Errorf("with %s the frames are %v, and run %v", options, kinds, trace)
			}
		})
	}
}

func TestAnInterpretedFrameShowsItsSlots(t *testing.T) {
	at(t, "-Xint", func(_ *binding.Env, frames []frame.Frame) {
		inner, outer := frames[1], frames[2]
		if x, z := *frame.At[int32](inner.Local(0)), *frame.At[int32](inner.Local(3)); inner.LocalCount() != 4 || x != 7 || z != 14 {
			t.Errorf("%d locals, with x = %d and z = %d", inner.LocalCount(), x, z)
		}
		if outer.Depth() != 1 || *frame.At[int32](outer.Peek(0)) != 1000 {
			t.Errorf("the caller has %d operands under its arguments", outer.Depth())
		}
	})
}

func TestARedirectedFrameKeepsItsSiteAndItsResult(t *testing.T) {
	at(t, compiling, func(_ *binding.Env, frames []frame.Frame) {
		f := frames[2]
		site := f.Site()
		f.Redirect()
		f.Redirect()
		if !f.IsRedirected() || f.Kind() != frame.Compiled || f.Site() != site {
			t.Error("the frame has lost its site")
		}
	})
}
