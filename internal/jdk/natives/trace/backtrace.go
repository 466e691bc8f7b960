package trace

// Most exceptions are never printed, so a throwable keeps only a long[] with a word for each frame:
//
//	bits 0-31  method      32-47  bytecode index      48  a hidden frame was above this one
//
// If some of the methods could be unloaded, the backtrace is instead an Object[] of that long[] and their mirrors.

import (
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/flow"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const throwableClass = "java/lang/Throwable"

const (
	bciShift    = 32
	belowHidden = 1 << 48
)

func pack(a frame.Activation) int64 { return int64(arena.PtrTo(a.Method)) | int64(a.BCI)<<bciShift }

func unpack(e *binding.Env, word int64) frame.Activation {
	return frame.Activation{Method: arena.Ptr[object.Method](word).In(e.Range()), BCI: int(uint16(word >> bciShift))}
}

func fillInStackTrace(e *binding.Env, this object.Handle, _ int32) (object.Object, error) {
	const usualDepth, usualClasses = 48, 4
	if e.Settings.NoThrowableTraces {
		return this.Get(), nil
	}
	words, mortal := make([]int64, 0, usualDepth), make([]*object.Class, 0, usualClasses)
	class, filling, constructing, mark := this.Class(), true, true, int64(0)
	for a := range e.CurrentActivations {
		m := a.Method
		if filling = filling && m.Name() == "fillInStackTrace" && class.IsSubtypeOf(m.Class()); filling {
			continue
		}
		if constructing = constructing && m.IsConstructor() && class.IsSubtypeOf(m.Class()); constructing {
			continue
		}
		if m.Is(object.HiddenFrame) && !e.Settings.ShowHiddenFrames {
			mark = belowHidden
			continue
		}
		words, mark = append(words, pack(a)|mark), 0
		if c := m.Class(); c.Loader.Get().Pins == 0 && !slices.Contains(mortal, c) {
			mortal = append(mortal, c)
		}
		if len(words) == e.Settings.TraceDepth {
			break
		}
	}
	backtrace, err := newBacktrace(e, words, mortal)
	if err != nil {
		// With no room for a trace, the exception matters more than the OutOfMemoryError.
		backtrace, words = object.Object{}, nil
	}
	throwable := this.Get()
	throwable.SetObject(e.Globals.Offsets.Backtrace, backtrace)
	object.Set(throwable, e.Globals.Offsets.BacktraceDepth, int32(len(words)))
	return throwable, nil
}

// newBacktrace relies on the thread's stack to keep the classes alive meanwhile.
func newBacktrace(e *binding.Env, words []int64, mortal []*object.Class) (object.Object, error) {
	frames, err := e.NewPrimitiveArray(classfile.Long, len(words))
	if err != nil {
		return object.Object{}, err
	}
	copy(object.Elements[int64](frames), words)
	if len(mortal) == 0 {
		return frames, nil
	}
	holders := []object.Handle{e.Handle(frames)}
	for _, c := range mortal {
		holders = append(holders, c.Mirror())
	}
	return e.Resolver.NewArrayOf(e.Thread, e.Globals.Classes.Object.Get(), holders)
}

// wordsOf views a backtrace's frames. The slice is as short-lived as a raw reference.
func wordsOf(backtrace object.Object) []int64 {
	switch {
	case backtrace.IsNull():
		return nil
	case backtrace.Class().Shape == object.ObjectArray:
		return object.Elements[int64](backtrace.Element(0))
	default:
		return object.Elements[int64](backtrace)
	}
}

func initElements(e *binding.Env, elements, backtrace object.Handle, depth int32) error {
	if elements.IsNull() || backtrace.IsNull() {
		return throw.Bare(throw.NullPointer)
	}
	if elements.Get().Length() != depth {
		return throw.Bare(throw.IndexOutOfBounds)
	}
	for i := range min(int(depth), len(wordsOf(backtrace.Get()))) {
		if err := describe(e, e.Handle(elements.Get().Element(i)), unpack(e, wordsOf(backtrace.Get())[i])); err != nil {
			return err
		}
	}
	return nil
}

// nullMessage explains the null at the top of the trace, if that is where the exception was raised.
func nullMessage(e *binding.Env, this object.Handle) (object.Object, error) {
	words := wordsOf(this.Get().Object(e.Globals.Offsets.Backtrace))
	if len(words) == 0 || words[0]&belowHidden != 0 || !e.Settings.Flags.IsOn("ShowCodeDetailsInExceptionMessages") {
		return object.Object{}, nil
	}
	top := unpack(e, words[0])
	if top.Method.IsNative() {
		return object.Object{}, nil
	}
	message, found := flow.NullMessage(frame.FlowMethod(top.Method), top.BCI)
	if !found {
		return object.Object{}, nil
	}
	return e.NewStringOfChars(mutf8.Decode(message))
}
