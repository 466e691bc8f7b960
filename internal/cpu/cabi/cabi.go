// Package cabi is all that Bromo knows of C's calling convention: where arguments lie, and the code that passes from
// Go to C and back.
//
//	Go --Invoke--> downcall stub --> C --> door --> thunk --> a Go function, which gets a Frame
//
// This file describes calls in the same terms for every platform. A port supplies what unsupported.go lists.
package cabi

import (
	"runtime"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/masm"
)

// Class is a kind of place for a value.
type Class uint8

// The classes.
const (
	Integer Class = iota
	Vector
	Stack
	// Placeholder is what the JDK's linker calls an input of the stub itself, such as the function's address.
	Placeholder
)

// Location is where C has an argument or a result. A register's Index is its place in a Frame, and the stack's an offset.
type Location struct {
	Class Class
	Index int32
}

// Assigner gives the scalar parameters of a function their locations, in order.
type Assigner struct{ integers, vectors, stack int32 }

// What sets Microsoft's convention apart, beside its registers.
const (
	// byPosition says that an argument uses up a register of each class.
	byPosition = runtime.GOOS == "windows"
	// HasLeaves says that a C function may be a Leaf, and may run on a Java stack. Windows knows the bounds of a thread's
	// stack, and a function with a large frame goes by them.
	HasLeaves = !byPosition
)

// FirstFloat is the register of a function's first floating-point argument, after so many integers.
func FirstFloat(integers int) int {
	if byPosition {
		return integers
	}
	return 0
}

// Next locates one more parameter.
func (a *Assigner) Next(isFloat bool) Location {
	if byPosition {
		position := max(a.integers, a.vectors)
		a.integers, a.vectors = position, position
	}
	switch {
	case isFloat && a.vectors < vectorArguments:
		a.vectors++
		return Location{Vector, a.vectors - 1}
	case !isFloat && a.integers < integerArguments:
		a.integers++
		return Location{Integer, a.integers - 1}
	default:
		a.stack += wordSize
		return Location{Stack, a.stack - wordSize}
	}
}

const wordSize = 8

// Call is the input and the output of a downcall stub. If C may call back, it must not lie on a goroutine's stack.
type Call struct {
	Function uintptr
	// Slots is what the offsets of a Downcall count from, and Base is that of the references there.
	Slots, Base uintptr
	Words       [4]uintptr

	Integer, Vector uint64 // the result
	// SP is the stack pointer from which C was called, and zero while the thread is not in C.
	SP uintptr
}

// Form is a way to make one of C's arguments.
type Form uint8

// The forms.
const (
	Absent Form = iota
	Int         // a slot's low half
	Bits        // a whole slot
	Handle      // a slot's address, or zero if it holds null
	Inside      // the address of the object in a slot, or zero, plus the slot at Extra
	Word        // one of Call.Words, by index
)

// Source says where a stub finds a value.
type Source struct {
	Form      Form
	At, Extra int32
}

// Move is an argument.
type Move struct {
	From Source
	To   Location
}

// Downcall describes a stub that calls C.
type Downcall struct {
	Function  Source // if it is absent, Call.Function
	Arguments []Move
	// Results are stored one after another at the address in Buffer, each as wide as its register.
	Results []Location
	Buffer  Source
	// Errno, unless it is absent, is where the value at ErrnoLocation() goes straight after the call.
	Errno         Source
	ErrnoLocation uintptr
	// LastError, if set, is Windows's function of that name. Its result goes there first, twice: Winsock's is the same.
	LastError uintptr
}

// stackBytes is the room for the arguments on the stack, which stays aligned.
func (d *Downcall) stackBytes() (size int32) {
	for _, m := range d.Arguments {
		if m.To.Class == Stack {
			size = max(size, m.To.Index+wordSize)
		}
	}
	return (shadowSpace + size + 15) &^ 15
}

// Invoke runs a downcall stub on the system thread's own stack, while Go's scheduler goes on without the goroutine.
// It returns the low half of an integer result.
func Invoke(stub uintptr, c *Call) int32 { return cgocall(stub, unsafe.Pointer(c)) }

// The runtime promises to keep this name.
//
//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(function uintptr, argument unsafe.Pointer) int32

// Frame is a call from C, as the thunk has saved it on C's stack. The thunk takes the results from it too.
type Frame struct {
	Integers [9]uint64
	Vectors  [8]uint64
	Stack    uintptr // the address of the first argument that found no register
	Door     uintptr // the number of the door that C called
	Thread   uintptr // the system thread's value for Thunk.Key
	// Scratch is for the callee.
	Scratch [8]uint64
}

// At finds an argument, or the place of a result.
func (f *Frame) At(l Location) *uint64 {
	switch l.Class {
	case Integer:
		return &f.Integers[l.Index]
	case Vector:
		return &f.Vectors[l.Index]
	default:
		return wordAt(f.Stack + uintptr(l.Index))
	}
}

// Return gives a scalar result of any type.
func (f *Frame) Return(bits uint64) { f.Integers[integerResult], f.Vectors[0] = bits, bits }

func wordAt(address uintptr) *uint64 { return *(**uint64)(unsafe.Pointer(&address)) }

// run is the saved registers of one class that are yet to be read.
type run struct{ next, end, step uintptr }

// Variadic reads the arguments that stand for a function's "...". A float among them has become a double.
type Variadic struct {
	integers, vectors run
	stack             uintptr
}

// StartAfter starts with a frame, after some fixed arguments that are integers.
func (v *Variadic) StartAfter(f *Frame, fixed int) {
	integers, vectors := uintptr(unsafe.Pointer(&f.Integers)), uintptr(unsafe.Pointer(&f.Vectors))
	v.integers = run{integers + uintptr(fixed)*wordSize, integers + integerArguments*wordSize, wordSize}
	v.vectors, v.stack = run{vectors, vectors + vectorArguments*wordSize, wordSize}, f.Stack
}

// Next reads one.
func (v *Variadic) Next(isFloat bool) uint64 {
	r := &v.integers
	if isFloat && !byPosition { // where the caller has put it in both registers
		r = &v.vectors
	}
	if r.next < r.end {
		r.next += r.step
		return *wordAt(r.next - r.step)
	}
	v.stack += wordSize
	return *wordAt(v.stack - wordSize)
}

// Threads locates the Call of the system thread, which is its value for a key.
type Threads struct {
	Key         uint32
	GetSpecific uintptr // pthread_getspecific
}

// Thunk describes the code to which all doors lead.
type Thunk struct {
	Threads
	CrossCall uintptr // the runtime's way in from C
	Serve     func(*Frame)
}

// CrashHandler describes a signal handler. If the thread is in C, it drops C's frames and calls Door with the signal,
// the instruction's address and the address that faulted. Otherwise it goes on to the signal's entry of Previous.
type CrashHandler struct {
	Threads
	Door, Previous uintptr
}

// Leaf names the registers of a C function, with at most five integer parameters, that is written with the macro-assembler.
type Leaf struct {
	Arguments [5]masm.Register
	// Result is free too, until it is set.
	Result, Temp, Other masm.Register
	// Float is the first floating-point argument, and such a result.
	Float masm.Float
}
