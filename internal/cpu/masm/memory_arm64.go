package masm

// An instruction of this CPU carries only small constants, and few reach memory. The operations here make up for that
// in three registers that hold nothing between one operation and the next.

import (
	"math/bits"

	"github.com/bromovm/bromo/internal/cpu/arm64"
)

const addressTemp, valueTemp = arm64.X16, arm64.X17

func (a *Assembler) constantTemp() Register {
	if a.CalledByC {
		return arm64.X15
	}
	return arm64.X27
}

func scaled(at Address) arm64.Shifted {
	return arm64.Left(at.Index, uint8(bits.TrailingZeros8(at.Scale)))
}

// addConstant leaves the flags alone.
func (a *Assembler) addConstant(size Size, dst, src Register, i Imm) {
	switch i = i.Signed(size); {
	case i == 0 && dst == src && size == S64:
	case arm64.FitsArithmetic(i):
		a.cpu.Add(size, dst, src, i)
	case -1<<24 < i && i < 1<<24:
		a.cpu.Add(size, dst, src, i-i%(1<<12))
		a.cpu.Add(size, dst, dst, i%(1<<12))
	default:
		a.cpu.Mov(size, a.constantTemp(), i)
		a.cpu.Add(size, dst, src, a.constantTemp())
	}
}

// LoadAddress computes an address.
func (a *Assembler) LoadAddress(size Size, dst Register, src Address) {
	if src.Scale != 0 {
		a.cpu.Add(size, dst, src.Base, scaled(src))
		src.Base = dst
	}
	if src.Disp != 0 || src.Scale == 0 {
		a.addConstant(size, dst, src.Base, Imm(src.Disp))
	}
}

// Reach returns the same place in a form that an access of a size can name. It is good until the next operation.
func (a *Assembler) Reach(size Size, at Address) Address {
	near, low := At(addressTemp, at.Disp), At(addressTemp, at.Disp&0xfff)
	switch {
	case at.Fits(size):
		return at
	case at.Scale != 0 && near.Fits(size):
		a.cpu.Add(S64, addressTemp, at.Base, scaled(at))
		return near
	case at.Scale == 1 || at.Scale == uint8(size):
		a.addConstant(S64, addressTemp, at.Base, Imm(at.Disp))
		return Indexed(addressTemp, at.Index, at.Scale, 0)
	case low.Fits(size) && arm64.FitsArithmetic(Imm(at.Disp-low.Disp)):
		a.LoadAddress(S64, addressTemp, at.Plus(-low.Disp))
		return low
	case at.Scale == 0:
		a.cpu.Mov(S64, addressTemp, Imm(at.Disp))
		return Indexed(at.Base, addressTemp, 1, 0)
	default:
		a.LoadAddress(S64, addressTemp, at)
		return At(addressTemp, 0)
	}
}

// Prefetch starts to load a line that is to be written.
func (a *Assembler) Prefetch(at Address) { a.cpu.Prefetch(a.Reach(S64, at)) }

// pointer returns a register that holds an address.
func (a *Assembler) pointer(at Address) Register {
	if at.Scale == 0 && at.Disp == 0 {
		return at.Base
	}
	a.LoadAddress(S64, addressTemp, at)
	return addressTemp
}

// inRegister returns a register that holds an operand, which is temp if that had to be loaded.
func (a *Assembler) inRegister(size Size, o Operand, temp Register) Register {
	if r, isRegister := o.(Register); isRegister {
		return r
	}
	a.Move(size, temp, o)
	return temp
}

// stored is inRegister for an instruction that can name ZR.
func (a *Assembler) stored(size Size, o Operand) Register {
	if o == Imm(0) {
		return arm64.ZR
	}
	return a.inRegister(size, o, valueTemp)
}

// Move copies an integer.
func (a *Assembler) Move(size Size, dst, src Operand) {
	if to, isMemory := dst.(Address); isMemory {
		r := a.stored(size, src)
		a.cpu.Store(size, r, a.Reach(size, to))
	} else if from, isMemory := src.(Address); isMemory {
		a.cpu.Load(size, dst, a.Reach(size, from))
	} else {
		a.cpu.Mov(size, dst.(Register), src)
	}
}

// MoveFloat copies between floating-point registers and memory.
func (a *Assembler) MoveFloat(size Size, dst, src Operand) {
	if to, isMemory := dst.(Address); isMemory {
		a.cpu.Store(size, src, a.Reach(size, to))
	} else if from, isMemory := src.(Address); isMemory {
		a.cpu.Load(size, dst, a.Reach(size, from))
	} else {
		a.cpu.Vmov(dst.(Float), src.(Float))
	}
}

// ZeroExtend widens the low 8 or 16 bits of src.
func (a *Assembler) ZeroExtend(from Size, dst Register, src Operand) {
	if r, isRegister := src.(Register); isRegister && from < S32 {
		a.cpu.Uxt(from, dst, r)
	} else {
		a.Move(from, dst, src)
	}
}

// SignExtend widens the low bits of src.
func (a *Assembler) SignExtend(to, from Size, dst Register, src Operand) {
	if r, isRegister := src.(Register); from == to {
		a.Move(to, dst, src)
	} else if isRegister {
		a.cpu.Sxt(to, from, dst, r)
	} else {
		a.cpu.LoadSigned(to, from, dst, a.Reach(from, src.(Address)))
	}
}

// Push puts 64 bits on the stack.
func (a *Assembler) Push(src Operand) { a.cpu.Store(S64, a.stored(S64, src), arm64.Before(SP, -8)) }

// Pop takes 64 bits off the stack.
func (a *Assembler) Pop(dst Register) { a.cpu.Load(S64, dst, arm64.After(SP, 8)) }

// ClearBytes zeroes the T1 bytes from T3 on, which should be many, and are whole words. It destroys both, and Tos.
func (a *Assembler) ClearBytes() {
	const line = 64
	words, done := a.NewLabel(), a.NewLabel()
	a.cpu.FmovConstant(S64, FloatScratch, 0)
	a.Branch(Below, S64, T1, Imm(line), words)
	lines := a.Here()
	a.cpu.StorePair(arm64.S128, FloatScratch, FloatScratch, At(T3, line/2))
	a.cpu.StorePair(arm64.S128, FloatScratch, FloatScratch, arm64.After(T3, line))
	a.cpu.Sub(S64, T1, T1, Imm(line))
	a.Branch(AboveEqual, S64, T1, Imm(line), lines)
	a.Bind(words)
	a.cpu.Cbz(S64, T1, done)
	a.cpu.Store(S64, arm64.ZR, arm64.After(T3, 8))
	a.cpu.Sub(S64, T1, T1, Imm(8))
	a.Jump(words)
	a.Bind(done)
}
