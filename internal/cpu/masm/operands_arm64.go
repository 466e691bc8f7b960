package masm

import "github.com/bromovm/bromo/internal/cpu/arm64"

// The operands.
type (
	// Register is a general register.
	Register = arm64.Register
	// Float is a floating-point register.
	Float = arm64.Vector
	// Address is base + index*scale + displacement.
	Address = arm64.Address
	// Imm is a constant.
	Imm = arm64.Imm
	// Operand is any of those.
	Operand = arm64.Operand
	// Size is an operation's width in bytes. A 32-bit result clears the upper half of its register.
	Size = arm64.Size
	// Label is a place in the code.
	Label = arm64.Label
	// Condition is the relation that a branch tests.
	Condition = arm64.Condition
)

// The sizes. For floating point, S32 is float and S64 is double.
const (
	S8  = arm64.S8
	S16 = arm64.S16
	S32 = arm64.S32
	S64 = arm64.S64
)

// The conditions. Below and Above are unsigned.
const (
	Equal        = arm64.Equal
	NotEqual     = arm64.NotEqual
	Less         = arm64.Less
	LessEqual    = arm64.LessEqual
	Greater      = arm64.Greater
	GreaterEqual = arm64.GreaterEqual
	Below        = arm64.Below
	BelowEqual   = arm64.BelowEqual
	Above        = arm64.Above
	AboveEqual   = arm64.AboveEqual
)

type encoder = arm64.Assembler

func newEncoder(origin uint32) *encoder { return arm64.New(origin) }

// Over lets code that writes instructions itself use macros among them.
func Over(cpu *arm64.Assembler, thread ThreadLayout) *Assembler {
	return &Assembler{cpu: cpu, thread: thread}
}

// CPU is the opposite of Over.
func (a *Assembler) CPU() *arm64.Assembler { return a.cpu }
