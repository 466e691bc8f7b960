package frame

import (
	"iter"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Frame is one frame of a stack that is not running.
type Frame struct {
	FP Address
	// Resume is the slot that holds the address at which the frame will go on.
	Resume Address
	base   arena.Base
}

// Top is the frame that an anchor locates.
func Top(base arena.Base, a Anchor) Frame { return Frame{a.FP, a.SP, base} }

// Kind is what built a frame.
type Kind int

// The kinds.
const (
	Interpreted Kind = iota
	Compiled
	Adapter
	Entry
)

func (f Frame) resumesAt() arena.Code { return arena.Code(*At[uintptr](f.Resume)) }

// Kind tells what built f.
func (f Frame) Kind() Kind {
	switch g, at := object.GlobalsOf(f.base), f.resumesAt(); {
	case at >= g.FirstCompiled || at == g.Redirected:
		return Compiled
	case at == g.AdapterReturn:
		return Adapter
	case at == g.CallStubReturn:
		return Entry
	default:
		return Interpreted
	}
}

// IsEntry reports whether the call stub built f.
func (f Frame) IsEntry() bool { return f.Kind() == Entry }

// Caller is the frame above f, which must not be an entry frame.
func (f Frame) Caller() Frame {
	return Frame{*At[Address](f.FP + LinkOffset), f.FP + ReturnAddressOffset, f.base}
}

// Wrapper is the call wrapper of an entry frame.
func (f Frame) Wrapper() *CallWrapper { return At[CallWrapper](*At[Address](f.FP.Plus(WrapperOffset))) }

// Walk yields the frames from an anchor up, crossing each entry frame through its wrapper's saved anchor.
func Walk(base arena.Base, a Anchor) iter.Seq[Frame] { return WalkBelow(base, a, ^Address(0)) }

// WalkBelow is Walk for the frames that lie below an address.
func WalkBelow(base arena.Base, a Anchor, end Address) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		for f := Top(base, a); f.isBelow(end) && yield(f); {
			f = f.outer()
		}
	}
}

func (f Frame) isBelow(end Address) bool { return f.Resume != 0 && f.FP < end }

func (f Frame) outer() Frame {
	if f.IsEntry() {
		return Top(f.base, f.Wrapper().Saved)
	}
	return f.Caller()
}

// Activation is a Java method at some point in its run, as a stack trace shows it.
type Activation struct {
	Method *object.Method
	BCI    int
}

// Activations yields the running Java methods, inlined ones too, from an anchor up.
func Activations(base arena.Base, a Anchor) iter.Seq[Activation] {
	return func(yield func(Activation) bool) { EachActivation(base, a, ^Address(0), yield) }
}

// EachActivation is Activations for the frames that lie below an address. It is a plain function, so that a loop over
// it allocates nothing, however it is wrapped: every exception walks the stack.
func EachActivation(base arena.Base, a Anchor, end Address, yield func(Activation) bool) {
	for f := Top(base, a); f.isBelow(end); {
		switch f.Kind() {
		case Entry:
			f = Top(base, f.Wrapper().Saved)
			continue
		case Interpreted:
			if !yield(Activation{f.Method(), f.BCI()}) {
				return
			}
		case Compiled:
			site := f.Site()
			for scope, left := site.Innermost(), site.Scopes; left > 0; scope, left = scope.Outer(), left-1 {
				if !yield(Activation{scope.Method.In(base), int(scope.BCI)}) {
					return
				}
			}
		}
		f = f.Caller()
	}
}

// Method is the method of an interpreted frame.
func (f Frame) Method() *object.Method {
	return At[arena.Ptr[object.Method]](f.FP.Plus(MethodOffset)).In(f.base)
}

// HasStarted reports whether the frame runs bytecode, rather than a native method or its method's preparation.
func (f Frame) HasStarted() bool { return *At[Address](f.FP.Plus(PCOffset)) != 0 }

// Word is the index of the current instruction in the method's threaded code.
func (f Frame) Word() int {
	return int(uint32(*At[Address](f.FP.Plus(PCOffset)))-uint32(f.Method().Threaded.Start)) / 4
}

// SetWord makes the frame go on at another instruction.
func (f Frame) SetWord(word int) {
	*At[Address](f.FP.Plus(PCOffset)) = AddressOf(&f.Method().Threaded.Get()[word])
}

// BCI is the index of the current bytecode.
func (f Frame) BCI() int {
	if !f.HasStarted() {
		return 0
	}
	return int(f.Method().BCIs()[f.Word()])
}

// LockTop is the height that the lock stack had on entry to a method that takes locks.
func (f Frame) LockTop() uint32 { return *At[uint32](f.FP.Plus(LockTopOffset)) }

// SetLockTop changes it, for a frame that moves to another lock stack.
func (f Frame) SetLockTop(height uint32) { *At[uint32](f.FP.Plus(LockTopOffset)) = height }

// LocalCount is the number of local slots that the frame has.
func (f Frame) LocalCount() int {
	m := f.Method()
	if !f.HasStarted() {
		return m.ArgSlots()
	}
	return int(m.ArgBytes+m.LocalBytes) / object.SlotSize
}

// Local is the address of a local variable.
func (f Frame) Local(i int) Address {
	return f.FP.Plus(LocalsOffset + (f.LocalCount()-1-i)*object.SlotSize)
}

// Depth is the number of slots on the operand stack.
func (f Frame) Depth() int {
	return int(f.FP.Plus(-FixedSize)-*At[Address](f.FP.Plus(SPOffset))) / object.SlotSize
}

// Operand is the address of a slot of the operand stack, counted from the bottom.
func (f Frame) Operand(i int) Address { return f.FP.Plus(-FixedSize - (i+1)*object.SlotSize) }

// Peek is the address of a slot of the operand stack, counted from the top.
func (f Frame) Peek(i int) Address { return f.Operand(f.Depth() - 1 - i) }

// DropOperands empties the operand stack.
func (f Frame) DropOperands() { *At[Address](f.FP.Plus(SPOffset)) = f.FP.Plus(-FixedSize) }

// Handle refers to the object in a slot that is live in the frame.
func (f Frame) Handle(slot Address) object.Handle {
	return object.HandleAt(f.base, At[object.Ref](slot))
}
