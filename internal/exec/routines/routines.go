// Package routines is what generated code reaches through CallVM: resolution, allocation, locking, native calls
// and exceptions.
package routines

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/continuation"
	"github.com/bromovm/bromo/internal/exec/elementary"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Code is a VM's generated code.
type Code struct {
	Stubs       *stubs.Stubs
	Interpreter *interp.Interpreter
	Compiler    Compiler // nil under -Xint
	// ShakeRate is -XX:DeoptimizeAtRandom.
	ShakeRate int
	Debugger  Debugger // usually nil
	// Controller is the Debugger, if it is one.
	Controller Controller
	Amendments Amendments
}

// Compiler hears of code that is hot, or that traps.
type Compiler interface {
	// HotMethod reports whether the method has compiled code now.
	HotMethod(*thread.Thread, *object.Method) bool
	// HotLoop returns code that can take over the frame, or zero.
	HotLoop(*thread.Thread, frame.Frame) arena.Code
	// Trapped reaches no safepoint. If it asks for it, Serve must follow once the stack can be walked.
	Trapped(*compiled.Site, compiled.Reason) (needsServing bool)
	// Sampled is like Trapped, for code whose poll found Block.UntilSample run out. It returns that word's next value.
	Sampled(*compiled.Blob) (countdown int32, outdated, needsServing bool)
	// Probed answers Thread.Probe, and reaches no safepoint.
	Probed(*compiled.Blob)
	Serve(*thread.Thread)
}

// Runtime serves one thread.
type Runtime struct {
	binding.Env
	code  *Code
	shaky bool // -XX:DeoptimizeAtRandom
	// leftBreakpoint says that the debugger has heard of the next bytecode already, from compiled code.
	leftBreakpoint bool
	// While there is a debugger: the innermost routine that is under way, and what it has done to the frames.
	routine atomic.Int32
	move    move

	// Deoptimization's, kept for their capacity.
	scopes []scope
	slots  []uint64
}

// Attach readies a new thread to run Java.
func Attach(t *thread.Thread, services *binding.Services, code *Code) *binding.Env {
	r := &Runtime{Env: binding.Env{Thread: t, Services: services}, code: code, shaky: code.ShakeRate > 0}
	t.Runtime = r
	code.Stubs.Prepare(t)
	code.Interpreter.Attach(t)
	return &r.Env
}

// Serve runs a routine, and makes its error, or its panic, the pending exception.
func (r *Runtime) Serve(routine int) {
	height := r.Handles()
	r.Result = 0
	if err := r.guard(masm.Routine(routine)); err != nil {
		r.setPending(err)
	}
	r.ReleaseHandles(height)
}

func (r *Runtime) guard(routine masm.Routine) (err error) {
	returned := false
	defer func() {
		if !returned {
			err = PanicError(recover())
		}
	}()
	if r.IsObserved() || r.code.Debugger != nil {
		err = r.runObserved(routine)
	} else {
		err = r.run(routine)
	}
	if r.IsObserved() {
		r.sampleAfter(routine)
	}
	returned = true
	return err
}

// PanicError is the exception that stands for a panic of Go code which Java has called.
func PanicError(value any) error {
	if unwind, ok := value.(*throw.Unwind); ok {
		return unwind
	}
	if err, ok := value.(error); ok && errors.Is(err, arena.ErrFull) {
		return throw.New(throw.OutOfMemory, "Metaspace")
	}
	if _, isFault := value.(interface{ Addr() uintptr }); isFault { // see debug.SetPanicOnFault
		return throw.Fault()
	}
	return throw.New(throw.Internal, "Go panic: %v\n%s", value, debug.Stack())
}

func (r *Runtime) setPending(err error) {
	exception := r.Calls.Exception(r.Thread, err)
	r.Result, r.VMResult, r.Pending = 0, 0, exception.Get().Ref()
	if exception.IsNull() {
		if unwind, ok := errors.AsType[*throw.Unwind](err); ok {
			r.Abort(unwind.Cause)
		} else {
			r.Abort(fmt.Errorf("cannot throw %w", err))
		}
		r.Pending = thread.Unwinding
	}
}

func (r *Runtime) class(argument int) *object.Class {
	return arena.Ptr[object.Class](r.Arguments[argument]).In(r.Range())
}

func (r *Runtime) method(argument int) *object.Method {
	return arena.Ptr[object.Method](r.Arguments[argument]).In(r.Range())
}

func (r *Runtime) object(argument int) object.Object {
	return object.Ref(r.Arguments[argument]).In(r.Range())
}

// give returns an object to generated code through the slot that the collector can see.
func (r *Runtime) give(o object.Object, err error) error {
	r.VMResult = o.Ref()
	return err
}

// run does the work of each routine that package stubs describes.
func (r *Runtime) run(routine masm.Routine) error {
	t, f := r.Thread, r.LastFrame()
	switch routine {
	case stubs.FinishNative:
		return r.finishNative(f)
	case stubs.CallNative:
		if r.shaky {
			r.shakeFrames()
		}
		return r.callNative(f)
	case stubs.Poll:
		err := t.Poll()
		if err == nil && r.UntilSample < 0 && f.Kind() == frame.Compiled {
			r.sampleHeat(f)
		} else if t.TakeProbe() && err == nil {
			r.answerProbe(f)
		}
		return err
	case stubs.Unwind:
		r.unwind(f)
		return nil
	case stubs.Prepare:
		return r.code.Interpreter.Prepare(f.Method())
	case stubs.Resolve:
		return r.resolve(f)
	case stubs.SelectMethod, stubs.SelectInherited:
		return r.selectMethod(routine == stubs.SelectInherited || isAt(f, bytecode.Invokevirtual))
	case stubs.CheckStack:
		if !t.HasRoom(f.FP.Plus(-int(f.Method().FrameBytes))) {
			return throw.Bare(throw.StackOverflow)
		}
		return nil
	case stubs.Subroutine:
		f.SetWord(interp.WordOf(f.Method(), int(r.Arguments[0])))
		return nil

	case stubs.Thaw:
		return continuation.Thaw(t)

	case stubs.HotMethod:
		r.Result = object.Bool(r.code.Compiler.HotMethod(t, f.Method())).Bits
		return nil
	case stubs.HotLoop:
		if code := r.code.Compiler.HotLoop(t, f); code != 0 {
			r.Result = uint64(code.Address(t.Range()))
		}
		return nil
	case stubs.Deoptimize:
		return r.deoptimize(f)

	case stubs.NewInstance:
		return r.give(r.newInstance(r.class(0)))
	case stubs.NewArray:
		return r.give(t.NewArray(r.class(0), int32(r.Arguments[1])))
	case stubs.NewMultiArray:
		lengths := make([]int32, r.Arguments[1])
		for i := range lengths {
			lengths[i] = *frame.At[int32](f.Peek(len(lengths) - 1 - i))
		}
		return r.give(t.NewMultiArray(r.class(0), lengths))
	case stubs.NewMultiArrayOf:
		return r.give(t.NewMultiArray(r.class(0), slices.Clone(object.Elements[int32](r.object(1)))))
	case stubs.RegisterFinalizer:
		return r.RegisterFinalizer(f.Handle(f.Local(0)))
	case stubs.Observe:
		return r.Natives.Observe(&r.Env, f)

	case stubs.MonitorEnter:
		return continuation.Lock(&r.Env, t.Handle(r.object(0)))
	case stubs.MonitorExit:
		return t.UnlockAbove(f.LockTop(), r.object(0))
	case stubs.WakeContender:
		t.WakeContender(r.object(0))
		return nil
	case stubs.ReleaseFrame:
		return r.releaseFrame(f)
	default:
		return r.describe(routine)
	}
}

// sampleHeat tells the compiler where the thread spends its time. A frame that stays in a loop of outdated code leaves
// for the interpreter, which takes it on to the new code.
func (r *Runtime) sampleHeat(f frame.Frame) {
	site := f.Site()
	countdown, outdated, needsServing := r.code.Compiler.Sampled(site.Blob.Get())
	r.UntilSample = countdown
	if outdated && site.Resumption != compiled.Entering {
		f.Redirect()
	}
	if needsServing {
		r.code.Compiler.Serve(r.Thread)
	}
}

// answerProbe names the caller too if a method is just being entered, since the time before that was the caller's.
func (r *Runtime) answerProbe(f frame.Frame) {
	if f.Kind() != frame.Compiled {
		return
	}
	site := f.Site()
	r.code.Compiler.Probed(site.Blob.Get())
	if caller := f.Caller(); site.Resumption == compiled.Entering && caller.Kind() == frame.Compiled {
		r.code.Compiler.Probed(caller.Site().Blob.Get())
	}
}

// isAt reports whether an interpreted frame stands at such an instruction.
func isAt(f frame.Frame, op bytecode.Op) bool {
	return f.HasStarted() && bytecode.Op(f.Method().Code().Bytes[f.BCI()]) == op
}

func (r *Runtime) selectMethod(throughClass bool) error {
	choose := r.Resolver.Select
	if throughClass {
		choose = r.Resolver.SelectInherited
	}
	selected, err := choose(r.class(0), r.method(1))
	r.Result = uint64(arena.PtrTo(selected))
	return err
}

// newInstance serves code that fills a new object with no write barrier. A large one is born old, and so needs its
// cards marked beforehand.
func (r *Runtime) newInstance(c *object.Class) (object.Object, error) {
	o, err := r.NewInstance(c)
	if err == nil {
		o.MarkCards(0, uint64(c.InstanceSize))
	}
	return o, err
}

// describe returns the exception of a routine that always throws.
func (r *Runtime) describe(routine masm.Routine) error {
	switch routine {
	case stubs.ThrowNullPointer:
		return throw.Bare(throw.NullPointer)
	case stubs.ThrowIndex:
		return throw.New(throw.ArrayIndexOutOfBounds, "Index %d out of bounds for length %d", int32(r.Arguments[1]), r.object(0).Length())
	case stubs.ThrowArrayStore:
		return throw.New(throw.ArrayStore, "%s", r.class(0))
	case stubs.ThrowClassCast:
		from, to := r.class(0), r.class(1)
		return throw.New(throw.ClassCast, "class %s cannot be cast to class %s (%s)", from, to, loader.WhereBoth(from, to))
	case stubs.ThrowDivideByZero:
		return throw.New(throw.Arithmetic, "/ by zero")
	case stubs.ThrowAbstractMethod:
		return link.AbstractError(r.class(0), r.resolvedCallee(), r.method(1))
	case stubs.ThrowWrongReceiver:
		return wrongReceiver(r.LastFrame(), r.class(0), r.class(1))
	case stubs.ThrowFault:
		return r.TakeFault()
	default:
		return throw.New(throw.Internal, "no routine %d", routine)
	}
}

// resolvedCallee is the method that the innermost call names, for an error about the abstract one that it selected.
func (r *Runtime) resolvedCallee() *object.Method {
	selected := r.method(1)
	for a := range r.Activations() {
		call, err := bytecode.Decode(a.Method.Code().Bytes, a.BCI)
		if err == nil && call.Op == bytecode.Invokevirtual {
			resolved := link.Resolved[object.Method](a.Method.Version(), classfile.Index(call.Index))
			if resolved != nil && resolved.Signature == selected.Signature {
				return resolved
			}
		}
		break
	}
	return selected
}

// ServeLeaf runs a routine that cannot allocate, block or throw.
func (r *Runtime) ServeLeaf(routine int) {
	x, y := object.Value{Bits: r.Arguments[0]}, object.Value{Bits: r.Arguments[1]}
	switch masm.Routine(routine) {
	case stubs.FloatRemainder: // exact, so the detour through double changes nothing
		r.Result = object.Float(float32(remainder(float64(x.Float()), float64(y.Float())))).Bits
	case stubs.DoubleRemainder:
		r.Result = object.Double(remainder(x.Double(), y.Double())).Bits
	case stubs.NanoTime:
		r.Result = uint64(r.Settings.NanoTime())
	case stubs.WallTime:
		r.Result = uint64(time.Now().UnixMilli())
	case stubs.Exp, stubs.Log, stubs.Pow:
		tables := (*elementary.Tables)(r.Range().At(uint64(r.Globals.ElementaryTables.Load())))
		r.Result = object.Double(tables.Evaluate(elementary.Exp+elementary.Function(routine-int(stubs.Exp)), x.Double(), y.Double())).Bits
	}
}

// remainder is Java's %, which is C's fmod. math.Mod takes a step for each bit of the quotient.
func remainder(x, y float64) float64 {
	if quotient := math.Trunc(x / y); math.Abs(quotient) < 1<<52 && !math.IsInf(y, 0) {
		// The rounded quotient is exact or one too large, and then the rest has the wrong sign.
		if rest := math.FMA(-quotient, y, x); rest == 0 || rest < 0 == (x < 0) {
			return math.Copysign(rest, x)
		}
	}
	return math.Mod(x, y)
}

func (r *Runtime) callNative(f frame.Frame) error {
	m := f.Method()
	function, err := r.Natives.Lookup(m)
	if err != nil {
		if function, err = r.findForeign(m, err); err != nil {
			return err
		}
	}
	first := f.FP.Plus(frame.LocalsOffset - object.SlotSize + int(m.ArgBytes))
	if m.Flags.Has(classfile.Synchronized) {
		lock := m.Class().Mirror()
		if !m.IsStatic() {
			lock = f.Handle(first)
		}
		defer r.UnlockTo(r.LockTop)
		if err := r.Lock(lock); err != nil {
			return err
		}
	}
	return function.Call(&r.Env, first)
}

func (r *Runtime) finishNative(f frame.Frame) error {
	r.LeaveSafe()
	if f.Method().Flags.Has(classfile.Synchronized) {
		r.UnlockTo(r.LockTop - thread.LockEntrySize)
	}
	return r.Natives.Foreign.Finish(&r.Env, f.Method())
}

// findForeign looks in the VM's libraries for a native that Go lacks.
func (r *Runtime) findForeign(m *object.Method, missing error) (*binding.Function, error) {
	if m.Is(object.Deleted) {
		return nil, throw.Bare(throw.NoSuchMethod)
	}
	function, err := r.Natives.Foreign.Find(&r.Env, m)
	if function == nil && err == nil {
		r.ReportMissing(m)
		return nil, missing
	}
	return function, err
}
