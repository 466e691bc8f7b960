package trace

import (
	"iter"
	"math"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func bindThreads(r *binding.Registry) {
	c := r.Class("java/lang/Thread")
	c.Bind("getStackTrace0", "()"+anyObject, binding.Func1(stackTrace))
	c.Bind("dumpThreads", "([Ljava/lang/Thread;)[["+anElement, binding.Func1(dumpThreads))
	c.Bind("findScopedValueBindings", "()"+anyObject, binding.Func0(scopedValueBindings))
	r.Class("jdk/internal/misc/VM").Bind("latestUserDefinedLoader0", "()Ljava/lang/ClassLoader;", binding.Func0(latestUserLoader))
}

// Capture copies the innermost frames of a thread while the world is stopped. New handles keep their classes loaded.
func Capture(e *binding.Env, activations iter.Seq[frame.Activation], limit int, withHidden bool) []frame.Activation {
	stack := []frame.Activation{}
	for a := range activations {
		if len(stack) == limit {
			break
		}
		if withHidden || !a.Method.Is(object.HiddenFrame) {
			stack = append(stack, a)
			e.Handle(a.Method.Class().Mirror().Get())
		}
	}
	return stack
}

// elementsIfAlive is null for the nil stack of a thread that is not alive.
func elementsIfAlive(e *binding.Env, stack []frame.Activation) (object.Object, error) {
	if stack == nil {
		return object.Object{}, nil
	}
	return NewElements(e, stack)
}

func stackTrace(e *binding.Env, this object.Handle) (object.Object, error) {
	var stack []frame.Activation
	e.StopTheWorld(func() {
		if IsOnContinuation(this.Get()) {
			stack = Capture(e, VirtualActivations(e.World, this.Get()), e.Settings.TraceDepth, e.Settings.ShowHiddenFrames)
		} else if t := e.World.Find(this.Get()); t != nil {
			stack = Capture(e, t.PlatformActivations(), e.Settings.TraceDepth, e.Settings.ShowHiddenFrames)
		}
	})
	return elementsIfAlive(e, stack)
}

func dumpThreads(e *binding.Env, threads object.Handle) (object.Object, error) {
	stacks := make([][]frame.Activation, threads.Get().Length())
	e.StopTheWorld(func() {
		for i := range stacks {
			if t := e.World.Find(threads.Get().Element(i)); t != nil {
				stacks[i] = Capture(e, t.PlatformActivations(), math.MaxInt, true)
			}
		}
	})
	return binding.NewArrayOf(e, "["+anElement, stacks, func(stack []frame.Activation) (object.Object, error) {
		return elementsIfAlive(e, stack)
	})
}

// scopedValueBindings recovers the bindings that a StackOverflowError made the thread forget. They are the first
// argument of the innermost runWith, which keeps them live with a reachability fence, and is never compiled.
func scopedValueBindings(e *binding.Env) (object.Object, error) {
	for f := range frame.Walk(e.Range(), e.Anchor) {
		if f.Kind() != frame.Interpreted || f.Method().Name() != "runWith" {
			continue
		}
		if holder := f.Method().Class().Name(); holder == "java/lang/Thread" || holder == "java/lang/ScopedValue$Carrier" {
			if bindings := f.Handle(f.Local(1)); !bindings.IsNull() {
				return bindings.Get(), nil
			}
		}
	}
	return object.Object{}, nil
}

// latestUserLoader is the loader of the innermost method that is not the boot or platform loader's.
func latestUserLoader(e *binding.Env) (object.Object, error) {
	for a := range e.Activations() {
		l := a.Method.Class().DefiningLoader().Object()
		if !l.IsNull() && l.Class().Name() != "jdk/internal/loader/ClassLoaders$PlatformClassLoader" {
			return l.Get(), nil
		}
	}
	return object.Object{}, nil
}
