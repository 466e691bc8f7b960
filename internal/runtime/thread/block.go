package thread

import (
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Block is the part of a thread that generated code reads and writes. It lies outside Go's heap, between the
// thread's two stacks:
//
//	| red | yellow | ... frames <- | Block | lock stack -> ... |
type Block struct {
	// Limit is what method entries and loops compare the stack pointer with. It is ZoneLimit, or above every
	// address while a request waits.
	Limit     atomic.Uintptr
	ZoneLimit frame.Address
	Buffer    heap.Buffer
	Anchor    frame.Anchor

	State    atomic.Uint32
	Requests atomic.Uint32

	// Faulted is nonzero from a bad access in generated code until the thread throws for it.
	Faulted uint32

	// LockTop is the offset from the Block of the lock stack's first free entry, and LockEnd its limit.
	LockTop, LockEnd uint32

	Pending  object.Ref // the exception that CallVM is to throw, or Unwinding
	VMResult object.Ref // the reference that a runtime routine returns
	Object   object.Ref // the java.lang.Thread
	// Caught is an exception on its way from the unwinder to compiled code, which takes it before any safepoint.
	Caught object.Ref

	// Current is what Thread.currentThread gives: Object, or the virtual thread that it carries.
	Current object.Ref
	// ScopedValueCache is kept for the JDK.
	ScopedValueCache object.Ref
	// Pins counts the critical sections in which the innermost continuation must not yield.
	Pins int32
	// Critical counts the arrays to whose elements C has a pointer. Meanwhile the thread stays running, also in C.
	Critical int32

	// Identity is the thread's ID.
	Identity ID

	// Arguments and Result are the other inputs and output of a runtime routine.
	Arguments [2]uint64
	Result    uint64

	// What generated code loads its fixed registers from.
	Base, Dispatch uintptr

	// The two sides of the trampoline (rule R2).
	GoSP, GoBP, Landing          uintptr
	CallStub, Resume, ResumeLeaf uintptr
	LeafSP                       uintptr

	// JNIEnv is not zero while generated code runs beside C, and CreditForC decides when it does: see stubs/beside.go.
	JNIEnv     uintptr
	CreditForC int64

	// Shake counts down to the next deoptimization under -XX:DeoptimizeAtRandom.
	Shake int32
	// UntilSample counts down the polls of compiled code whose heat the compiler wants to know.
	UntilSample int32
	// EntryCell is the distance from Method.Entry to the cell through which a steppable interpreter calls.
	EntryCell uint32
	// Outgoing holds the arguments of a call from compiled code that find no register.
	Outgoing [MaxCompiledArguments]uint64
}

// MaxCompiledArguments is the most arguments that compiled code can pass or take.
const MaxCompiledArguments = 32

// Unwinding is the pending exception of a forced unwind. It refers to no object.
const Unwinding object.Ref = 1

// The values of Block.State.
const (
	Safe    = 0 // touches neither the heap nor its frames, so a collection need not wait for it
	Running = 1
	Polling = 2 // safe, but in a poll, so it has work to do
)

// The bits of Block.Requests.
const (
	requestSafepoint = 1 << iota
	requestAbort
	requestNudge
	requestSample
	requestProbe
)

// LockEntry is an entry of the lock stack: one monitorenter that has not been undone.
type LockEntry struct {
	Object object.Ref
	// Nested is nonzero if an entry below holds the same object, and so is the one that unlocks it.
	Nested uint32
}
