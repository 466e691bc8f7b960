//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package cabi

// The code that is the same for every convention. Each supplies its registers, and how a frame starts and ends.

import (
	"slices"
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
)

// Supported reports whether C can be called on this platform.
const Supported = true

// DoorSize bounds the code of a door.
const DoorSize = 16

// StorageLocation translates a VMStorage of the JDK's linker.
func StorageLocation(kind int8, index int32) (_ Location, ok bool) {
	const integer, vector = 0, 1
	switch kind {
	case integer:
		i := slices.Index(integers(), Register(index))
		return Location{Integer, int32(i)}, i >= 0
	case vector:
		return Location{Vector, index}, index < vectorArguments
	case stackStorage:
		return Location{Stack, index}, true
	default:
		return Location{Placeholder, index}, kind == placeholderStorage
	}
}

// RegisterSize is the room that a result takes in a buffer.
func RegisterSize(c Class) int32 {
	if c == Vector {
		return 16
	}
	return wordSize
}

func (l Location) register() Operand {
	if l.Class == Vector {
		return Float(l.Index)
	}
	return integers()[l.Index]
}

// Emit writes a stub for Invoke.
func (d *Downcall) Emit(a *Assembler) {
	var c Call
	kept := []Register{record, slots, Base}
	enterFrame(a, kept...)
	a.Move(S64, record, integers()[0])
	a.Move(S64, slots, At(record, unsafe.Offsetof(c.Slots)))
	a.Move(S64, Base, At(record, unsafe.Offsetof(c.Base)))
	d.reserveStack(a)
	a.Move(S64, At(record, unsafe.Offsetof(c.SP)), SP)
	d.call(a)
	a.Move(S64, At(record, unsafe.Offsetof(c.SP)), Imm(0))
	a.Move(S64, At(record, unsafe.Offsetof(c.Integer)), result)
	a.MoveFloat(S64, At(record, unsafe.Offsetof(c.Vector)), Float(0))
	leaveFrame(a, kept...)
	returnToC(a)
}

// reserveStack leaves two words for the result, above the arguments.
func (d *Downcall) reserveStack(a *Assembler) {
	reserve(a, d.stackBytes()+2*wordSize)
}

func (d *Downcall) call(a *Assembler) {
	for _, m := range d.Arguments {
		switch m.To.Class {
		case Integer:
			m.From.load(a, integers()[m.To.Index])
		case Vector:
			a.MoveFloat(S64, m.To.register(), At(slots, m.From.At))
		default:
			m.From.load(a, temp)
			a.Move(S64, At(SP, shadowSpace+m.To.Index), temp)
		}
	}
	if d.Function.Form == Absent {
		callC(a, At(record, unsafe.Offsetof(Call{}.Function)))
	} else {
		d.Function.load(a, target)
		callC(a, target)
	}
	if d.Buffer.Form != Absent {
		d.Buffer.load(a, temp)
		offset := int32(0)
		for _, l := range d.Results {
			a.MoveAny(At(temp, offset), l.register())
			offset += RegisterSize(l.Class)
		}
	}
	if d.Errno.Form != Absent {
		integer, vector := At(SP, d.stackBytes()), At(SP, d.stackBytes()+wordSize)
		a.Move(S64, integer, result)
		a.MoveFloat(S64, vector, Float(0))
		errnoAt := 0
		if d.LastError != 0 {
			callAddress(a, d.LastError)
			d.Errno.load(a, temp)
			for ; errnoAt < 8; errnoAt += 4 {
				a.Move(S32, At(temp, errnoAt), result)
			}
		}
		callAddress(a, d.ErrnoLocation)
		a.Move(S32, result, At(result, 0))
		d.Errno.load(a, temp)
		a.Move(S32, At(temp, errnoAt), result)
		a.Move(S64, result, integer)
		a.MoveFloat(S64, Float(0), vector)
	}
}

func (s Source) load(a *Assembler, dst Register) {
	const refScale = 8
	switch slot := At(slots, s.At); s.Form {
	case Int:
		a.SignExtend(S64, S32, dst, slot)
	case Bits:
		a.Move(S64, dst, slot)
	case Word:
		a.Move(S64, dst, At(record, unsafe.Offsetof(Call{}.Words)+wordSize*uintptr(s.At)))
	default:
		null := a.NewLabel()
		a.Move(S32, dst, slot)
		a.Branch(Equal, S32, dst, Imm(0), null)
		if s.Form == Handle {
			a.LoadAddress(S64, dst, slot)
		} else {
			a.LoadAddress(S64, dst, Indexed(Base, dst, refScale, 0))
		}
		a.Bind(null)
		if s.Form == Inside {
			a.Compute(Add, S64, dst, At(slots, s.Extra))
		}
	}
}

func callAddress(a *Assembler, function uintptr) {
	a.Move(S64, target, Imm(function))
	callC(a, target)
}

func (t Threads) find(a *Assembler) {
	a.Move(S32, integers()[0], Imm(t.Key))
	callAddress(a, t.GetSpecific)
}

// EmitDoor writes a C function that leads to the thunk.
func EmitDoor(a *Assembler, number int, thunk Label) {
	a.Move(S32, target, Imm(number))
	a.Jump(thunk)
}

// Emit writes the thunk.
func (t *Thunk) Emit(a *Assembler) {
	var f Frame
	saved := func(l Location) Address {
		if l.Class == Vector {
			return At(SP, shadowSpace+int32(unsafe.Offsetof(f.Vectors))+wordSize*l.Index)
		}
		return At(SP, shadowSpace+int32(unsafe.Offsetof(f.Integers))+wordSize*l.Index)
	}
	enterFrame(a)
	reserve(a, shadowSpace+int32(unsafe.Sizeof(f)))
	for class, count := range []int32{Integer: integerInputs, Vector: vectorArguments} {
		for i := range count {
			l := Location{Class(class), i}
			a.MoveAny(saved(l), l.register())
		}
	}
	a.Move(S64, At(SP, shadowSpace+unsafe.Offsetof(f.Door)), target)
	a.LoadAddress(S64, temp, At(FP, 2*wordSize+shadowSpace))
	a.Move(S64, At(SP, shadowSpace+unsafe.Offsetof(f.Stack)), temp)
	t.find(a)
	a.Move(S64, At(SP, shadowSpace+unsafe.Offsetof(f.Thread)), result)

	t.callGo(a)
	for _, l := range results() {
		a.MoveAny(l.register(), saved(l))
	}
	leaveFrame(a)
	returnToC(a)
}
