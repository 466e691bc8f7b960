package ffi

// The wrapper of a native method does in generated code what nativeCall.call does in Go. The native entry calls it in place of
// CallVM while the thread runs beside C (stubs/beside.go). Whatever is unusual before C runs, it leaves to the routine
// CallNative, and afterwards to FinishNative. It keeps its state where compiled code would save registers:
//
//	sp      the return address into the native entry, where the thread's anchor points
//	sp-8    left free for a call
//	sp-16   the env
//	sp-24   where the caller's local references start
//	sp-32   the landing point   \
//	sp-40   Go's sp              ) which a call back into Java overwrites
//	sp-48   Go's fp             /

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// RunBesideC implements thread.Tether.
func (x *env) RunBesideC(resume uintptr) (routine int) {
	t := x.Thread
	t.JNIEnv = addressOf(x)
	c := cabi.Call{Words: [4]uintptr{addressOf(t.Block), resume, uintptr(NeverPreempted())}}
	routine = int(cabi.Invoke(process.resume, &c))
	t.JNIEnv = 0
	return routine
}

// emitResume writes the C function that goes on with generated code, and returns its next request.
func emitResume(a *Assembler) {
	r, takeLanding := cabi.LeafRegisters(), a.NewLabel()
	word := func(i uintptr) Address {
		return At(r.Arguments[0], unsafe.Offsetof(cabi.Call{}.Words)+i*object.SlotSize)
	}
	cabi.EmitKeepingRegisters(a, func() {
		a.SetThread(word(0))
		a.Move(S64, Goroutine, word(2))
		a.Move(S64, r.Temp, word(1))
		a.CallLinked(takeLanding)
		a.Move(S64, r.Result, Scratch)
	})
	a.Bind(takeLanding)
	a.TakeLanding()
	a.JumpTo(r.Temp)
}

// wrapper writes one. While they are needed, the env and its thread's cabi.Call are in two registers.
type wrapper struct {
	*stubs.Generator
	*nativeCall
}

const theEnv, theCall = T4, T5

func inBlock(offset uintptr) Address { return At(Thread, offset) }
func inEnv(offset uintptr) Address   { return At(theEnv, offset) }
func inCall(offset uintptr) Address  { return At(theCall, offset) }
func kept(i int) Address             { return At(SP, -(i+2)*object.SlotSize) }
func keptEnv() Address               { return kept(0) }
func keptStart() Address             { return kept(1) }
func localsStart() Address           { return inEnv(startOffset) }
func localsUsed() Address            { return inEnv(usedOffset) }
func threadState() Address           { return inBlock(unsafe.Offsetof(thread.Block{}.State)) }
func threadEnv() Address             { return inBlock(unsafe.Offsetof(thread.Block{}.JNIEnv)) }

// goSide are the words of the block that lead back to Go.
func goSide() []Address {
	var b thread.Block
	return []Address{inBlock(unsafe.Offsetof(b.Landing)), inBlock(unsafe.Offsetof(b.GoSP)), inBlock(unsafe.Offsetof(b.GoBP))}
}

func (w wrapper) emit() {
	ordinary, finish, wake, unlocked := w.NewLabel(), w.NewLabel(), w.NewLabel(), w.NewLabel()
	w.Move(S64, theEnv, threadEnv())
	w.branchIfUnusual(ordinary)
	if w.synchronized {
		w.loadMonitor(T2)
		w.Lock(T2, T1, ordinary, func(func()) (Label, func()) { return ordinary, func() {} }) // Go sees to a lock that is held
	}
	w.enter()
	w.callC()
	w.Move(S32, threadState(), Imm(thread.Running))
	w.Fence(Full)
	w.Branch(NotEqual, S32, inBlock(unsafe.Offsetof(thread.Block{}.Requests)), Imm(0), finish)
	w.Fence(Acquire)
	w.Branch(NotEqual, S32, inBlock(unsafe.Offsetof(thread.Block{}.Critical)), Imm(0), finish)
	w.branchIfUnusual(finish)
	w.Move(S64, inBlock(unsafe.Offsetof(thread.Block{}.Anchor)+unsafe.Offsetof(frame.Anchor{}.SP)), Imm(0))
	if w.synchronized {
		w.UnlockLast(T2, T1, wake)
	}
	w.Bind(unlocked)
	w.loadResult()
	w.copyWord(localsUsed(), localsStart())
	w.copyWord(localsStart(), keptStart())
	w.Return()

	w.Bind(ordinary)
	w.Request(stubs.CallNative)
	w.JumpTo(w.callVM())

	w.Bind(finish)
	w.Move(S32, threadState(), Imm(thread.Safe))
	w.copyWord(inBlock(unsafe.Offsetof(thread.Block{}.Arguments)), keptStart())
	w.Request(stubs.FinishNative)
	w.JumpTo(w.callVM())

	w.Bind(wake)
	w.Move(S64, inBlock(unsafe.Offsetof(thread.Block{}.Arguments)), T2)
	w.Request(stubs.WakeContender)
	w.CallTo(w.callVM())
	w.Move(S64, theEnv, keptEnv())
	w.Jump(unlocked)
}

// callVM loads the stub's address, since the wrapper does not know its own.
func (w wrapper) callVM() Register {
	w.LoadAddress(S64, Tos, At(Base, uint32(w.Globals.CallVM)))
	return Tos
}

func (w wrapper) copyWord(to, from Address) {
	w.Move(S64, T1, from)
	w.Move(S64, to, T1)
}

func (w wrapper) branchIfUnusual(target Label) {
	w.Branch(NotEqual, S32, inEnv(unsafe.Offsetof(env{}.pending)), Imm(0), target)
	w.Branch(NotEqual, S8, inEnv(irregularOffset), Imm(0), target)
}

func (w wrapper) firstArgument() Address {
	return At(FP, frame.LocalsOffset-object.SlotSize+int(w.argumentBytes))
}

func (w wrapper) loadMonitor(dst Register) {
	if w.mirror != 0 {
		w.Move(S32, dst, At(Base, uint32(w.mirror)))
	} else {
		w.Move(S32, dst, w.firstArgument())
	}
}

// enter fills the cabi.Call, starts a frame of local references, and makes the thread safe.
func (w wrapper) enter() {
	var c cabi.Call
	w.Move(S64, theCall, inEnv(unsafe.Offsetof(env{}.system)))
	w.Move(S64, T1, Imm(w.function))
	w.Move(S64, inCall(unsafe.Offsetof(c.Function)), T1)
	w.LoadAddress(S64, T1, w.firstArgument())
	w.Move(S64, inCall(unsafe.Offsetof(c.Slots)), T1)
	w.Move(S64, inCall(unsafe.Offsetof(c.Words)), theEnv)
	if w.mirror != 0 {
		w.LoadAddress(S64, T1, At(Base, uint32(w.mirror)|classKind))
		w.Move(S64, inCall(unsafe.Offsetof(c.Words)+object.SlotSize), T1)
	}
	w.Move(S64, keptEnv(), theEnv)
	w.copyWord(keptStart(), localsStart())
	w.copyWord(localsStart(), localsUsed())
	for i, word := range goSide() {
		w.copyWord(kept(2+i), word)
	}
	w.Move(S64, threadEnv(), Imm(0))
	w.Compute(Add, S64, inBlock(unsafe.Offsetof(thread.Block{}.CreditForC)), Imm(creditPerCall))
	w.SetLastJavaFrame()
	w.Fence(Release)
	w.Move(S32, threadState(), Imm(thread.Safe))
}

func (w wrapper) callC() {
	var b thread.Block
	w.Move(S64, Tos, Imm(w.stub))
	cabi.EmitInvoke(w.Assembler, Tos, theCall, inBlock(unsafe.Offsetof(b.GoSP)), inBlock(unsafe.Offsetof(b.Anchor)+unsafe.Offsetof(b.Anchor.SP)))
	for i, word := range goSide() {
		w.copyWord(word, kept(2+i))
	}
	w.Move(S64, theEnv, keptEnv())
	w.Move(S64, threadEnv(), theEnv)
}

// loadResult is resultOf.
func (w wrapper) loadResult() {
	integer, vector := inCall(unsafe.Offsetof(cabi.Call{}.Integer)), inCall(unsafe.Offsetof(cabi.Call{}.Vector))
	w.Move(S64, theCall, inEnv(unsafe.Offsetof(env{}.system)))
	switch kind := w.result; kind {
	case classfile.Void:
	case classfile.Boolean:
		w.SetIf(NotEqual, S8, Tos, integer, Imm(0))
	case classfile.Byte, classfile.Short:
		w.SignExtend(S32, Size(kind.Size()), Tos, integer)
	case classfile.Char:
		w.ZeroExtend(S16, Tos, integer)
	case classfile.Float, classfile.Double:
		w.MoveFloat(Size(kind.Size()), FloatTos, vector)
	case classfile.Reference:
		null := w.NewLabel()
		w.Move(S64, Tos, integer)
		w.Branch(Equal, S64, Tos, Imm(0), null)
		w.Compute(And, S64, Tos, Imm(^kindMask))
		w.Move(S32, Tos, At(Tos, 0))
		w.Bind(null)
	default:
		w.Move(Size(kind.Size()), Tos, integer)
	}
}
