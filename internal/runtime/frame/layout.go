// Package frame lays out the frames of a Java stack, and walks them.
//
// A Java stack grows down. Every frame starts with its return address and its caller's frame pointer, and the
// address at which a frame will resume tells what kind it is.
package frame

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Address is an absolute address on a Java stack or in a thread block.
type Address uintptr

// Plus moves an address by a number of bytes.
func (a Address) Plus(bytes int) Address { return a + Address(bytes) }

// At views the memory at an address. A suspended thread's frames lie in Go's heap, where the thread keeps them alive,
// and where -race would refuse a pointer that was made by arithmetic.
func At[T any](a Address) *T { return *(**T)(unsafe.Pointer(&a)) }

// AddressOf is the reverse of At.
func AddressOf[T any](p *T) Address { return Address(unsafe.Pointer(p)) }

// Every frame:
//
//	fp+8  return address
//	fp+0  the caller's fp
const (
	ReturnAddressOffset = 8
	LinkOffset          = 0
)

// An interpreted frame. A native method has one too, with no locals but its arguments, and no pc.
//
//	       local 0           \  the caller pushed these as its arguments
//	       ...               /
//	fp+16  the last local       a long or double is in the lower of its two slots
//	fp+8   return address
//	fp+0   the caller's fp
//	fp-4   lock top             the lock stack's height on entry, if the method takes locks
//	fp-8   method
//	fp-16  pc                \  saved by each call; sp is above the arguments
//	fp-24  sp                /  of a Java call, which belong to the callee
//	fp-32  operand stack
//	       ...
const (
	LocalsOffset  = 16
	LockTopOffset = -4
	MethodOffset  = -8
	PCOffset      = -16
	SPOffset      = -24
	FixedSize     = 24 // below fp
)

// An entry frame, which the call stub builds below the wrapper and the parameters that JavaCalls wrote.
//
//	       call wrapper         with the result, and the anchor of the Java frames above
//	       parameters
//	fp+8   0
//	fp+0   0
//	fp-8   call wrapper's address
//	fp-16  result's address
//	fp-24  result type
//	fp-32  method
//	fp-40  entry point
//	fp-48  parameters' address
//	fp-56  parameter count
//	fp-64  thread
//	fp-72  arguments            the callee's first locals
//	       ...
const (
	WrapperOffset        = -8
	ResultOffset         = -16
	ResultTypeOffset     = -24
	EntryMethodOffset    = -32
	EntryPointOffset     = -40
	ParametersOffset     = -48
	ParameterCountOffset = -56
	EntryThreadOffset    = -64
	EntrySize            = 64 // below fp
)

// Anchor locates a thread's last Java frame while the thread is in Go. SP points at the address where that frame
// will resume. A zero SP means that there is no such frame.
type Anchor struct{ SP, FP Address }

// CallWrapper describes one call from Go into Java, and links its run of Java frames to the one before.
type CallWrapper struct {
	Thread   Address
	Saved    Anchor
	Result   uint64
	Handles  int // the height of the thread's handles: those of the call's own runtime routines lie above
	Callee   arena.Ptr[object.Method]
	Receiver object.Ref
}
