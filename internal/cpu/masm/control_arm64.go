package masm

// Frames keep their return addresses where x86's do. Call pushes one, since the interpreter's entries move it and
// stubs pass it on. Compiled code, whose prologue stores it with the frame pointer, uses CallLinked.

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/arm64"
)

// How far a Branch and a Call can lead.
const BranchReach, CallReach = arm64.NearReach, arm64.FarReach

// Branch jumps if x and y stand in a relation.
func (a *Assembler) Branch(c Condition, size Size, x, y Operand, target Label) {
	i, _ := y.(Imm)
	_, isPower := powerOfTwo(i)
	switch {
	case y == Imm(0) && c == Equal:
		a.cpu.Cbz(size, a.inRegister(size, x, valueTemp), target)
	case y == Imm(0) && c == NotEqual:
		a.cpu.Cbnz(size, a.inRegister(size, x, valueTemp), target)
	case c == AboveEqual && isPower && !fitsArithmetic(size, i):
		a.BranchBits(NotEqual, size, x, -i, target)
	default:
		a.Compare(size, x, y)
		a.cpu.BIf(c, target)
	}
}

// BranchNear is Branch, to a target within a few instructions.
func (a *Assembler) BranchNear(c Condition, size Size, x, y Operand, target Label) {
	a.Branch(c, size, x, y, target)
}

// BranchBits jumps if x&mask is Equal or NotEqual to zero.
func (a *Assembler) BranchBits(c Condition, size Size, x Operand, mask Imm, target Label) {
	r := a.inRegister(size, x, valueTemp)
	a.cpu.Tst(size, r, a.carried(max(size, S32), mask, arm64.FitsLogical))
	a.cpu.BIf(c, target)
}

// Jump goes to a label.
func (a *Assembler) Jump(target Label) { a.cpu.B(target) }

// JumpTo goes to the address in an operand.
func (a *Assembler) JumpTo(target Operand) { a.cpu.Br(a.inRegister(S64, target, valueTemp)) }

// Call pushes a return address and goes to a label.
func (a *Assembler) Call(target Label) {
	a.pushEndOfCall()
	a.cpu.Bl(target)
}

// CallTo pushes a return address and goes to the address in an operand.
func (a *Assembler) CallTo(target Operand) {
	r := a.inRegister(S64, target, valueTemp)
	a.pushEndOfCall()
	a.cpu.Blr(r)
}

// pushEndOfCall pushes the address after the next instruction, which links all the same for the CPU's predictor.
func (a *Assembler) pushEndOfCall() {
	a.cpu.Adr(arm64.LR, a.LabelAt(a.Offset()+3*arm64.InstructionSize))
	a.PushReturnAddress()
}

// Return pops a return address and goes there.
func (a *Assembler) Return() {
	a.PopReturnAddress()
	a.cpu.Ret()
}

// CallLinked leaves the return address where the CPU's call does, which here is the link register.
func (a *Assembler) CallLinked(target Label) { a.cpu.Bl(target) }

// PushReturnAddress makes a CallLinked look like a Call.
func (a *Assembler) PushReturnAddress() { a.Push(arm64.LR) }

// PopReturnAddress makes a Call look like a CallLinked.
func (a *Assembler) PopReturnAddress() { a.Pop(arm64.LR) }

// WordAfterCall reads the word that compiled code leaves at a return address: an adr with no effect points at it.
func WordAfterCall(returnAddress unsafe.Pointer) uint32 {
	return *(*uint32)(arm64.AdrTarget(returnAddress))
}

// Enter starts a frame.
func (a *Assembler) Enter() {
	a.Push(FP)
	a.cpu.Mov(S64, FP, SP)
}

// Leave ends a frame, up to its return address.
func (a *Assembler) Leave() {
	a.cpu.Add(S64, SP, FP, Imm(8))
	a.cpu.Load(S64, FP, At(FP, 0))
}

// Unreachable marks a place that verified bytecode never gets to.
func (a *Assembler) Unreachable() { a.cpu.Brk() }
