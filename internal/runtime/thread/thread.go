// Package thread holds Java threads: their stacks, handles, allocation, monitors, blocking and safepoints.
//
// A Java thread is a goroutine with a Java stack. It is either running, when it may touch the heap, or safe.
// Go code reached from Java is running, and must become safe around anything that blocks: see [Thread.Blocking].
package thread

import (
	"iter"
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// ID names a thread within its VM, and is never reused. Thread.eetop holds it.
type ID int64

// Runtime is what generated code reaches through CallVM.
type Runtime interface {
	// Serve runs a routine that may allocate, block, throw or call Java.
	Serve(routine int)
	// ServeLeaf runs a routine that does none of these.
	ServeLeaf(routine int)
}

// FaultMode tells whether faults have been made to panic, and how they were before.
type FaultMode uint8

// The modes.
const (
	FaultsUntouched FaultMode = iota
	FaultsWereFatal
	FaultsPanicked
)

// Thread is a Java thread. Unless a method says otherwise, only the thread itself may call it.
type Thread struct {
	*Block
	ID      ID
	World   *World
	Globals *object.Globals
	Runtime Runtime
	// Embedder is nil until the Go program runs on the thread.
	Embedder Embedder
	// Tether is nil until the thread calls C.
	Tether Tether

	// Nesting counts the calls from Go into Java that are in progress.
	Nesting int
	// Failures counts the exceptions that the VM is making, each because making the one before failed.
	Failures int
	// Faults is what the innermost of those calls has done to its goroutine's debug.SetPanicOnFault.
	Faults FaultMode

	base    arena.Base
	stack   stack
	handles handleStack
	hashes  uint32 // the generator of identity hashes
	index   int    // in World.threads

	looseLocks []object.Ref // see native.go

	waiter
	carrier
	Suspension
	shelf    atomic.Uint32
	usage    usage
	sampling sampling
	abort    atomic.Pointer[throw.Unwind]
	mu       sync.Mutex // guards what follows, and the Block against release while another goroutine aborts
	cancellation
}

// Range is the base of the VM's address range.
func (t *Thread) Range() arena.Base { return t.base }

// Heap is the VM's heap.
func (t *Thread) Heap() *heap.Heap { return t.World.Heap }

// Self is the thread's java.lang.Thread.
func (t *Thread) Self() object.Handle { return object.HandleAt(t.base, &t.Object) }

// LastFrame is the Java frame that called into Go.
func (t *Thread) LastFrame() frame.Frame { return frame.Top(t.base, t.Anchor) }

// Activations yields the thread's Java methods, innermost first. Another thread may call it at a safepoint.
func (t *Thread) Activations() iter.Seq[frame.Activation] { return frame.Activations(t.base, t.Anchor) }

// Status is a value of Thread.FieldHolder.threadStatus, in the bits of JVMTI.
type Status int32

// The statuses.
const (
	Terminated   Status = 0x002
	Runnable     Status = 0x005
	Sleeping     Status = 0x0e1
	Waiting      Status = 0x191
	TimedWaiting Status = 0x1a1
	Parked       Status = 0x291
	TimedParked  Status = 0x2a1
	Blocked      Status = 0x401
)

// SetStatus sets what Thread.getState reports. Any running thread may call it.
func (t *Thread) SetStatus(s Status) {
	if self := t.Self().Get(); !self.IsNull() {
		if holder := self.Object(t.Globals.Offsets.ThreadHolder); !holder.IsNull() {
			object.Set(holder, t.Globals.Offsets.HolderStatus, int32(s))
		}
	}
}

// Status reads it. A thread that has no java.lang.Thread yet is runnable.
func (t *Thread) Status() Status {
	self := t.Self().Get()
	if self.IsNull() || self.Object(t.Globals.Offsets.ThreadHolder).IsNull() {
		return Runnable
	}
	return Status(object.Get[int32](self.Object(t.Globals.Offsets.ThreadHolder), t.Globals.Offsets.HolderStatus))
}

// IdentityHash returns an object's identity hash, giving it one if need be.
func (t *Thread) IdentityHash(o object.Object) int32 {
	for {
		mark := o.Mark().Load()
		if hash := mark >> object.HashShift; hash != 0 {
			return int32(hash)
		}
		t.hashes ^= t.hashes << 13 // Marsaglia's xorshift
		t.hashes ^= t.hashes >> 17
		t.hashes ^= t.hashes << 5
		o.Mark().CompareAndSwap(mark, mark|t.hashes<<object.HashShift)
	}
}

func (t *Thread) visitRoots(v heap.Visitor) {
	if t.Pending != Unwinding {
		v.Slot(&t.Pending)
	}
	v.Slot(&t.VMResult)
	v.Slot(&t.Object)
	v.Slot(&t.Current)
	v.Slot(&t.ScopedValueCache)
	locks := t.locks()
	for i := range locks {
		v.Slot(&locks[i].Object)
	}
	t.visitLooseLocks(v)
	for i := range t.handles.height {
		v.Slot(t.handles.slot(i))
	}
	t.World.maps.VisitRoots(t.base, t.Anchor, v)
}
