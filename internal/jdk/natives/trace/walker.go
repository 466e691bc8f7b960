package trace

// A StackWalker takes frames in batches, and runs Java code on top of them in between. The frames still to come do not
// change meanwhile, so their number is all the state that a walk needs. The walker's anchor field holds it, plus one,
// because a zero anchor means that the walk has not begun.

import (
	"iter"
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/continuation"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	factoryClass   = "java/lang/StackStreamFactory"
	walkerClass    = factoryClass + "$AbstractStackWalker"
	classInfoClass = "java/lang/ClassFrameInfo"
	frameInfoClass = "java/lang/StackFrameInfo"
)

// The modes of a walk.
const (
	classesOnly = 0x2
	showHidden  = 0x20
	liveFrames  = 0x100
)

// The bits that a frame's flags have above the method's modifiers, as in a MemberName.
const (
	callerSensitiveFlag = 0x100000
	hiddenFlag          = 0x400000
)

func bindWalker(r *binding.Registry) {
	r.Class(factoryClass).Bind("checkStackWalkModes", "()Z", binding.Func0(checkModes))
	c := r.Class(walkerClass)
	c.Bind("callStackWalk", "(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II["+anyObject+")"+anyObject, binding.Func8(beginWalk))
	c.Bind("fetchStackFrames", "(IJIII["+anyObject+")I", binding.Func7(continueWalk))
	bindWalker21(c.Of(known.JDK21))
	// The walker's own field says which continuation the next batch is from.
	c.Bind("setContinuation", "(J["+anyObject+"Ljdk/internal/vm/Continuation;)V",
		binding.Proc4(func(_ *binding.Env, _ object.Handle, _ int64, _, _ object.Handle) error { return nil }))
	r.Class(frameInfoClass).Bind("expandStackFrameInfo", "()V", binding.Proc1(expandFrame))
	r.Class(elementClass).Bind("initStackTraceElement", "("+anElement+"L"+frameInfoClass+";)V",
		binding.Proc2(func(e *binding.Env, element, info object.Handle) error {
			return describe(e, element, activationOf(e, info.Get()))
		}))
}

// checkModes tells whether the JDK numbers the modes as this file does.
func checkModes(e *binding.Env) (bool, error) {
	c, err := e.Loaders.LoadBoot(e.Thread, factoryClass)
	if err != nil {
		return false, err
	}
	onlyClasses := "CLASS_INFO_ONLY"
	if e.Globals.JDK == known.JDK21 {
		onlyClasses = "FILL_CLASS_REFS_ONLY"
	}
	for name, mode := range map[string]uint32{onlyClasses: classesOnly, "SHOW_HIDDEN_FRAMES": showHidden, "FILL_LIVE_STACK_FRAMES": liveFrames} {
		if f := c.DeclaredField(name, "I"); f == nil || c.Pool().Bits32(c.Pool().ConstantValue(f.Attributes)) != mode {
			return false, nil
		}
	}
	return true, nil
}

func isWalker(c *object.Class) bool {
	return c.Name() == "java/lang/StackWalker" || c.Name() == walkerClass || c.Super != 0 && c.Super.Get().Name() == walkerClass
}

// activationsFor yields what a walker walks: a continuation that the JDK holds still, or else the current thread.
func activationsFor(e *binding.Env, walker object.Object) iter.Seq[frame.Activation] {
	if frozen := walker.Field(known.AbstractStackWalkerContinuation); !frozen.IsNull() {
		return slices.Values(continuation.Inspect(frozen).Activations)
	}
	return e.CurrentActivations
}

func beginWalk(e *binding.Env, this object.Handle, mode, skip int32, _, _ object.Handle, end, start int32, buffer object.Handle) (object.Object, error) {
	if mode&liveFrames != 0 {
		return object.Object{}, throw.New(throw.UnsupportedOperation, "Bromo does not show the locals and operands of frames")
	}
	left := 0
	activations := activationsFor(e, this.Get())
	for a := range activations {
		if left > 0 || !isWalker(a.Method.Class()) {
			left++
		}
	}
	count, left, err := fillBatch(e, activations, mode, max(left-int(skip), 0), buffer, start, end)
	if err != nil {
		return object.Object{}, err
	}
	walker, err := e.Class(walkerClass)
	if err != nil {
		return object.Object{}, err
	}
	result, err := e.Calls.CallSpecial(e.Thread, walker, "doStackWalk", "(JIIII)"+anyObject,
		this.Value(), object.Long(int64(left)+1), object.Int(skip), object.Int(count), object.Int(start), object.Int(start+count))
	return result.Handle.Get(), err
}

func continueWalk(e *binding.Env, this object.Handle, mode int32, anchor int64, _, end, start int32, buffer object.Handle) (int32, error) {
	count, left, err := fillBatch(e, activationsFor(e, this.Get()), mode, int(anchor-1), buffer, start, end)
	object.SetField(this.Get(), known.AbstractStackWalkerAnchor, int64(left)+1)
	return count, err
}

// fillBatch describes in buffer[start:end] the first of the outermost left frames. It returns how many it described,
// and how many are left then.
func fillBatch(e *binding.Env, activations iter.Seq[frame.Activation], mode int32, left int, buffer object.Handle, start, end int32) (int32, int, error) {
	above := -left
	for range activations {
		above++
	}
	next := start
	for a := range activations {
		if above--; above >= 0 {
			continue
		}
		if next >= end {
			break
		}
		if left--; mode&showHidden == 0 && !e.Settings.ShowHiddenFrames && a.Method.Is(object.HiddenFrame) {
			continue
		}
		var err error
		if e.Globals.JDK == known.JDK21 {
			err = describeFrame21(e, buffer, int(next), a, mode)
		} else {
			err = describeFrame(e, e.Handle(buffer.Get().Element(int(next))), a, mode)
		}
		if err != nil {
			return 0, left, err
		}
		next++
	}
	return next - start, left, nil
}

func describeFrame(e *binding.Env, info object.Handle, a frame.Activation, mode int32) (err error) {
	subject := a.Method.Class().Mirror().Get()
	if mode&classesOnly == 0 {
		if subject, err = e.Resolver.NewResolvedMethodName(e.Thread, a.Method); err != nil {
			return err
		}
		object.SetField(info.Get(), known.StackFrameInfoBCI, int32(a.BCI))
	}
	info.Get().SetField(known.ClassFrameInfoClassOrMemberName, subject)

	flags := object.GetField[int32](info.Get(), known.ClassFrameInfoFlags) | int32(a.Method.Flags)
	if a.Method.Is(object.CallerSensitive) {
		flags |= callerSensitiveFlag
	}
	if a.Method.Is(object.HiddenFrame) {
		flags |= hiddenFlag
	}
	object.SetField(info.Get(), known.ClassFrameInfoFlags, flags)
	return nil
}

func activationOf(e *binding.Env, info object.Object) frame.Activation {
	var name object.Object
	if e.Globals.JDK == known.JDK21 {
		name = info.Field(known.StackFrameInfoMemberName).Field(known.MemberNameMethod)
	} else {
		name = info.Field(known.ClassFrameInfoClassOrMemberName)
	}
	return frame.Activation{
		Method: object.Metadata[object.Method](name, e.Globals.Offsets.MethodTarget),
		BCI:    int(object.GetField[int32](info, known.StackFrameInfoBCI)),
	}
}

// expandFrame gives a StackFrameInfo its method's name and descriptor. The JDK may have parsed the latter already.
func expandFrame(e *binding.Env, this object.Handle) error {
	m := activationOf(e, this.Get()).Method
	for field, text := range map[known.Field]string{known.StackFrameInfoName: m.Name(), known.StackFrameInfoType: m.Descriptor()} {
		s, err := e.Intern(text)
		if err != nil {
			return err
		}
		if this.Get().Field(field).IsNull() {
			this.Get().SetField(field, s)
		}
	}
	return nil
}
