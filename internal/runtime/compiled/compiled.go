// Package compiled describes compiled methods to the rest of the VM: where each frame keeps its references, and how
// to turn it back into interpreted frames. All of it lives in the range.
package compiled

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Blob is the outcome of one compilation.
type Blob struct {
	Space  arena.Space // holds the Blob itself and its tables
	Method arena.Ptr[object.Method]
	// LoopBCI is the loop at which the code takes over an interpreted frame, or NoLoop.
	LoopBCI int32
	Start   arena.Code // the entry from the interpreter
	Entry   arena.Code // the entry from compiled code
	Size    uint32
	// Objects are the objects that the code uses as constants, and the mirrors of the classes that it relies on.
	// They are held weakly unless the code is running: when one dies, so does the code.
	Objects arena.Span[object.Ref]
	// Methods are those that the code runs, inlines or calls directly. They are kept loaded by the Objects.
	Methods arena.Span[arena.Ptr[object.Method]]
	// Numbers are the constants that frame states name.
	Numbers arena.Span[uint64]
	// Counters are those of the code's survey, if it takes one.
	Counters arena.Span[uint32]
	// KeeperSlot refers weakly to an array of the Objects, which each frozen frame of the code holds. While the array
	// lives, so does the code.
	KeeperSlot object.Ref
	// IsInvalid says that an assumption has failed, so a frame that is thawed must not go on.
	IsInvalid bool
	// ChecksSession says that the code reads whether a memory session is open, and may remember that across a poll.
	ChecksSession bool
}

// Keeper reads the KeeperSlot while threads run.
func (b *Blob) Keeper() object.Ref { return object.Ref(atomic.LoadUint32((*uint32)(&b.KeeperSlot))) }

// OfferKeeper fills it, and reports false if another thread has done so.
func (b *Blob) OfferKeeper(keeper object.Ref) bool {
	return atomic.CompareAndSwapUint32((*uint32)(&b.KeeperSlot), 0, uint32(keeper))
}

// NoLoop is the LoopBCI of code that runs a whole method.
const NoLoop = -1

// Location is where a frame has a value at a Site.
type Location uint32

// Place is a kind of Location.
type Place uint32

// The places, each with an index.
const (
	InRegister Place = iota // saved below the frame's return address: see frame.RegisterOffset
	InSlot
	InNumbers
	InObjects
	// Virtual is an object that the compiler removed, by its position among the Site's Virtuals.
	Virtual
)

// The layout of a Location. In a scope it also names the interpreter's slot that it fills.
const (
	indexBits = 16
	placeBits = 3
	wideBit   = 1 << (indexBits + placeBits)
	slotShift = indexBits + placeBits + 1

	// MaxIndex and MaxSlot are the limits of that layout.
	MaxIndex = 1<<indexBits - 1
	MaxSlot  = 1<<(32-slotShift) - 1
)

// At makes a Location.
func At(p Place, index int) Location { return Location(p)<<indexBits | Location(index) }

// Filling says which slot of an interpreted frame the value belongs in, and whether it takes the next one too.
func (l Location) Filling(slot int, wide bool) Location {
	if wide {
		l |= wideBit
	}
	return l | Location(slot)<<slotShift
}

// Place is the kind of the location.
func (l Location) Place() Place { return Place(l >> indexBits & (1<<placeBits - 1)) }

// Index tells which register, slot or constant.
func (l Location) Index() int { return int(l & MaxIndex) }

// Slot numbers the locals and then the operands. For a field of a Virtual it is the field's offset.
func (l Location) Slot() int { return int(l >> slotShift) }

// IsWide reports whether the value is a long or a double.
func (l Location) IsWide() bool { return l&wideBit != 0 }

// Reason says why compiled code left a Site for the interpreter.
type Reason uint8

// The reasons.
const (
	// NoTrap marks a Site that is a call, and leaves only if its code is invalidated or an exception is to be caught.
	NoTrap Reason = iota
	// RareCase is something that the interpreter does on the code's behalf, such as throwing.
	RareCase
	// Unexpected is a path, a receiver or a handler that the profile had not seen.
	Unexpected
	// The next four are wagers: checks that stand for later ones, which might never have failed.
	// Hoisted is one that no iteration of a loop changes, and OutOfRange that of an index at the loop's ends.
	Hoisted
	OutOfRange
	// LongLoop is a loop that would run too long with no poll.
	LongLoop
	// Neighbours is the check of the ends of several indexes.
	Neighbours
	// Breakpoint is where a debugger wants to see the frame.
	Breakpoint
	firstGuess
)

// Guess is the reason for the failure of a compilation's guess of some index.
func Guess(index int) Reason { return firstGuess + Reason(index%(math.MaxUint8-int(firstGuess))) }

// IsWager reports whether a reason is one of the four.
func (r Reason) IsWager() bool { return Hoisted <= r && r <= Neighbours }

// IsGuess reports whether a reason is one of those.
func (r Reason) IsGuess() bool { return r >= firstGuess }

// Resumption says how the interpreter goes on in the innermost scope.
type Resumption uint8

// The resumptions.
const (
	// Again runs the scope's bytecode.
	Again Resumption = iota
	// AfterCall goes on after it, with the result of the call.
	AfterCall
	// Locking is Again, for a state that counts a lock which is held only if no exception was thrown.
	Locking
	// Entering is Again, for a method that has not begun: an exception is its caller's.
	Entering
)

// Site is a return address in compiled code. Its tables follow it: References Locations, the Virtuals, and the Scopes.
//
// The instruction at the return address does nothing, and leads to the Site's offset: see masm.WordAfterCall.
type Site struct {
	Blob       arena.Ptr[Blob]
	References uint16
	Scopes     uint8
	Virtuals   uint8
	Reason     Reason
	Resumption Resumption
	Result     uint8 // the classfile.Kind of an AfterCall's result
	// Catches says that the code after the call looks for an exception in the thread's block.
	Catches bool
}

// Scope is one method's part of a frame state, and is followed by the Locations of its live slots.
// A Site's scopes run from the innermost inlined method outwards.
type Scope struct {
	Method arena.Ptr[object.Method]
	Word   uint32 // the instruction in the threaded code
	BCI    uint16
	Depth  uint16 // of the operand stack, without the arguments of a call in progress
	// Locks counts those on the lock stack. An elided lock is a Location whose slot lies past the operands, by the
	// lock's position among all that the method holds.
	Locks  uint16
	Values uint16
}

// Object describes a Virtual, and is followed by the Locations of its fields that are not zero.
type Object struct {
	Class  arena.Ptr[object.Class]
	Length uint16 // of an array
	Values uint16
}

// RealObject is the offset of a field that no object has. If it is not null, it is the object that the Virtual stands
// for: paths have merged, and this one did not allocate.
const RealObject = 0

func after[T any](record *T, n int) ([]Location, unsafe.Pointer) {
	first := unsafe.Add(unsafe.Pointer(record), unsafe.Sizeof(*record))
	return unsafe.Slice((*Location)(first), n), unsafe.Add(first, 4*n)
}

// Refs are the places that hold references.
func (s *Site) Refs() []Location {
	refs, _ := after(s, int(s.References))
	return refs
}

// Objects yields the removed objects that the state refers to, with their fields.
func (s *Site) Objects(yield func(*Object, []Location) bool) {
	_, next := after(s, int(s.References))
	for range s.Virtuals {
		o := (*Object)(next)
		var fields []Location
		fields, next = after(o, int(o.Values))
		if !yield(o, fields) {
			return
		}
	}
}

// HeldLocks counts the entries of the lock stack that are the frame's.
func (s *Site) HeldLocks(throwing bool) (count uint32) {
	for scope := range s.State {
		count += uint32(scope.Locks)
	}
	if throwing && s.Resumption == Locking {
		count--
	}
	return count
}

// Innermost is the first of the site's scopes.
func (s *Site) Innermost() *Scope {
	next := unsafe.Add(unsafe.Pointer(s), unsafe.Sizeof(*s)+4*uintptr(s.References))
	for range s.Virtuals {
		next = unsafe.Add(next, unsafe.Sizeof(Object{})+4*uintptr((*Object)(next).Values))
	}
	return (*Scope)(next)
}

// Outer is the scope after s, if the site has one more.
func (s *Scope) Outer() *Scope {
	return (*Scope)(unsafe.Add(unsafe.Pointer(s), unsafe.Sizeof(*s)+4*uintptr(s.Values)))
}

// State yields the scopes with their values.
func (s *Site) State(yield func(*Scope, []Location) bool) {
	for scope, left := s.Innermost(), s.Scopes; left > 0; scope, left = scope.Outer(), left-1 {
		if values, _ := after(scope, int(scope.Values)); !yield(scope, values) {
			return
		}
	}
}
