package cabi

// The System V convention for x86-64.

import (
	"slices"
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/cpu/x86"
)

// Supported reports whether C can be called on this platform.
const Supported = true

// Machine is the CPU's number in an ELF header.
const Machine = 62

// DoorSize bounds the code of a door.
const DoorSize = 16

const integerArguments, vectorArguments, integerResult = 6, 8, 6

const (
	rax, rcx, rdx, rsi, rdi = x86.RAX, x86.RCX, x86.RDX, x86.RSI, x86.RDI
	temp, target            = x86.R10, x86.R11 // carry no argument
	record, slots           = x86.RBX, x86.R13 // survive a call of C, as Base does
)

// integers are in the order of Frame.Integers. Before a variadic call, rax counts the vector registers.
func integers() []Register { return []Register{rdi, rsi, rdx, rcx, x86.R8, x86.R9, rax} }

// StorageLocation translates a VMStorage of the JDK's linker.
func StorageLocation(kind int8, index int32) (_ Location, ok bool) {
	const integer, vector, stack, placeholder = 0, 1, 3, 4
	switch kind {
	case integer:
		i := slices.Index(integers(), Register(index))
		return Location{Integer, int32(i)}, i >= 0
	case vector:
		return Location{Vector, index}, index < vectorArguments
	case stack:
		return Location{Stack, index}, true
	default:
		return Location{Placeholder, index}, kind == placeholder
	}
}

// RegisterSize is the room that a result takes in a buffer.
func RegisterSize(c Class) int32 {
	if c == Vector {
		return 16
	}
	return wordSize
}

// StartAt starts with a va_list that was passed as an argument.
func (v *Variadic) StartAt(address uintptr) {
	const vectorsAt, vectorSize = integerArguments * wordSize, 16
	list := *(**struct {
		integer, vector uint32
		stack, saved    uintptr
	})(unsafe.Pointer(&address))
	v.integers, v.stack = run{list.saved + uintptr(list.integer), list.saved + vectorsAt, wordSize}, list.stack
	v.vectors = run{list.saved + uintptr(list.vector), list.saved + vectorsAt + vectorArguments*vectorSize, vectorSize}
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
	a.Enter()
	for _, r := range kept {
		a.Push(r)
	}
	a.Move(S64, record, rdi)
	a.Move(S64, slots, At(record, unsafe.Offsetof(c.Slots)))
	a.Move(S64, Base, At(record, unsafe.Offsetof(c.Base)))
	d.reserveStack(a)
	a.Move(S64, At(record, unsafe.Offsetof(c.SP)), SP)
	d.call(a)
	a.Move(S64, At(record, unsafe.Offsetof(c.SP)), Imm(0))
	a.Move(S64, At(record, unsafe.Offsetof(c.Integer)), rax)
	a.MoveFloat(S64, At(record, unsafe.Offsetof(c.Vector)), x86.X0)
	for i, r := range kept {
		a.Move(S64, r, At(FP, -wordSize*(i+1)))
	}
	a.Leave()
	a.Return()
}

// EmitInPlace writes a stub that compiled code calls, and that runs C on the Java stack. There is no Call, so the slots
// are given. The result is left where Java expects it, and the caller writes the return.
func (d *Downcall) EmitInPlace(a *Assembler, first Address) {
	a.Enter()
	a.LoadAddress(S64, slots, first)
	d.reserveStack(a)
	d.call(a)
	a.Leave()
}

// reserveStack leaves two words for the result, above the arguments.
func (d *Downcall) reserveStack(a *Assembler) {
	a.Compute(Sub, S64, SP, Imm(d.stackBytes()+2*wordSize))
	a.Compute(And, S64, SP, Imm(-16))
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
			a.Move(S64, At(SP, m.To.Index), temp)
		}
	}
	if d.Function.Form == Absent {
		a.CallTo(At(record, unsafe.Offsetof(Call{}.Function)))
	} else {
		d.Function.load(a, target)
		a.CallTo(target)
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
		a.Move(S64, integer, rax)
		a.MoveFloat(S64, vector, x86.X0)
		callAddress(a, d.ErrnoLocation)
		a.Move(S32, rax, At(rax, 0))
		d.Errno.load(a, temp)
		a.Move(S32, At(temp, 0), rax)
		a.Move(S64, rax, integer)
		a.MoveFloat(S64, x86.X0, vector)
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
	a.CallTo(target)
}

func (t Threads) find(a *Assembler) {
	a.Move(S32, rdi, Imm(t.Key))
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
			return At(SP, int32(unsafe.Offsetof(f.Vectors))+wordSize*l.Index)
		}
		return At(SP, int32(unsafe.Offsetof(f.Integers))+wordSize*l.Index)
	}
	a.Enter()
	a.Compute(Sub, S64, SP, Imm((unsafe.Sizeof(f)+15)&^15))
	for class, count := range []int32{Integer: integerArguments, Vector: vectorArguments} {
		for i := range count {
			l := Location{Class(class), i}
			a.MoveAny(saved(l), l.register())
		}
	}
	a.Move(S64, At(SP, unsafe.Offsetof(f.Door)), target)
	a.LoadAddress(S64, temp, At(FP, 2*wordSize))
	a.Move(S64, At(SP, unsafe.Offsetof(f.Stack)), temp)
	t.find(a)
	a.Move(S64, At(SP, unsafe.Offsetof(f.Thread)), rax)

	a.Move(S64, rdi, Imm(t.serveAddress()))
	a.Move(S64, rsi, SP)
	a.Move(S32, rcx, Imm(0)) // no context for tracebacks
	callAddress(a, t.CrossCall)
	for _, l := range []Location{{Integer, integerResult}, {Integer, int32(slices.Index(integers(), rdx))}, {Vector, 0}, {Vector, 1}} {
		a.MoveAny(l.register(), saved(l))
	}
	a.Leave()
	a.Return()
}

// Emit writes the handler.
func (h *CrashHandler) Emit(a *Assembler) {
	const signal, info, context = rdi, rsi, rdx
	const code, faultAddress = 8, 16                                               // in siginfo_t
	const savedRDI, savedRSI, savedRDX, savedSP, savedPC = 104, 112, 136, 160, 168 // in ucontext_t
	pass, sp := a.NewLabel(), At(rax, unsafe.Offsetof(Call{}.SP))
	a.Branch(LessEqual, S32, At(info, code), Imm(0), pass) // sent by a process
	arguments := []Register{signal, info, context}
	for _, r := range arguments {
		a.Push(r)
	}
	h.find(a)
	for _, r := range slices.Backward(arguments) {
		a.Pop(r)
	}
	a.Branch(Equal, S64, rax, Imm(0), pass)
	a.Branch(Equal, S64, sp, Imm(0), pass)

	copyTo := func(saved int, from Operand) {
		a.Move(S64, temp, from)
		a.Move(S64, At(context, saved), temp)
	}
	copyTo(savedRDI, signal)
	copyTo(savedRSI, At(context, savedPC))
	copyTo(savedRDX, At(info, faultAddress))
	copyTo(savedPC, Imm(h.Door))
	copyTo(savedSP, sp)
	a.Compute(Sub, S64, At(context, savedSP), Imm(wordSize)) // as after a call
	a.Move(S64, sp, Imm(0))
	a.Return()

	a.Bind(pass)
	a.Move(S32, signal, signal)
	a.Move(S64, temp, Imm(h.Previous))
	a.JumpTo(Indexed(temp, signal, wordSize, 0))
}

// LeafRegisters are this platform's.
func LeafRegisters() Leaf {
	return Leaf{Arguments: [5]Register(integers()), Result: rax, Temp: x86.R9, Other: x86.R11, Float: x86.X0}
}

// EmitCall has a leaf call a C function, which destroys every register but one.
func EmitCall(a *Assembler, function uintptr, kept Register) {
	a.Push(kept)
	callAddress(a, function)
	a.Pop(kept)
}

// EmitReturn ends a leaf.
func EmitReturn(a *Assembler) { a.Return() }

// EmitKeepingRegisters writes a whole C function, whose body may destroy every register but the stack pointer.
func EmitKeepingRegisters(a *Assembler, body func()) {
	kept := []Register{x86.RBP, x86.RBX, x86.R12, x86.R13, x86.R14, x86.R15, rdi} // the last aligns the stack
	for _, r := range kept {
		a.Push(r)
	}
	body()
	for _, r := range slices.Backward(kept) {
		a.Pop(r)
	}
	a.Return()
}

// EmitInvoke is Invoke for generated code that runs inside such a function. Two words say where that function's stack
// pointer was, and where the Java stack's is.
func EmitInvoke(a *Assembler, stub, call Register, systemSP, javaSP Address) {
	a.Move(S64, rdi, call)
	a.Move(S64, SP, systemSP)
	a.CallTo(stub)
	a.Move(S64, SP, javaSP)
}
