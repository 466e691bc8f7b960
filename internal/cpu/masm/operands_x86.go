//go:build !arm64

package masm

import "github.com/bromovm/bromo/internal/cpu/x86"

// The operands.
type (
	// Register is a general register.
	Register = x86.Register
	// Float is a floating-point register.
	Float = x86.XMM
	// Address is base + index*scale + displacement.
	Address = x86.Address
	// Imm is a constant.
	Imm = x86.Imm
	// Operand is any of those.
	Operand = x86.Operand
	// Size is an operation's width in bytes. A 32-bit result clears the upper half of its register.
	Size = x86.Size
	// Label is a place in the code.
	Label = x86.Label
	// Condition is the relation that a branch tests.
	Condition = x86.Condition
)

// The sizes. For floating point, S32 is float and S64 is double.
const (
	S8  = x86.S8
	S16 = x86.S16
	S32 = x86.S32
	S64 = x86.S64
)

// The conditions. Below and Above are unsigned.
const (
	Equal        = x86.Equal
	NotEqual     = x86.NotEqual
	Less         = x86.Less
	LessEqual    = x86.LessEqual
	Greater      = x86.Greater
	GreaterEqual = x86.GreaterEqual
	Below        = x86.Below
	BelowEqual   = x86.BelowEqual
	Above        = x86.Above
	AboveEqual   = x86.AboveEqual
)

type encoder = x86.Assembler

func newEncoder(origin uint32) *encoder { return x86.New(origin) }

// Over lets code that writes instructions itself use macros among them.
func Over(cpu *x86.Assembler, thread ThreadLayout) *Assembler {
	return &Assembler{cpu: cpu, thread: thread}
}
