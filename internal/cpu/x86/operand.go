package x86

// Register is a general-purpose register. The instruction gives the width.
type Register uint8

// The general-purpose registers, in encoding order.
const (
	RAX Register = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
)

// XMM is an SSE register.
type XMM uint8

// The SSE registers, in encoding order.
const (
	X0 XMM = iota
	X1
	X2
	X3
	X4
	X5
	X6
	X7
	X8
	X9
	X10
	X11
	X12
	X13
	X14
	X15
)

// Address is the memory operand [Base + Index*Scale + Disp].
type Address struct {
	Base, Index Register
	Scale       uint8 // 1, 2, 4 or 8; 0 means that there is no index.
	Disp        int32
}

// At returns [base + disp].
func At(base Register, disp int32) Address {
	return Address{Base: base, Disp: disp}
}

// Indexed returns [base + index*scale + disp]. The index cannot be RSP.
func Indexed(base, index Register, scale uint8, disp int32) Address {
	return Address{Base: base, Index: index, Scale: scale, Disp: disp}
}

// Plus returns the address disp bytes further on.
func (a Address) Plus(disp int32) Address {
	a.Disp += disp
	return a
}

// Imm is an immediate. Below 64 bits it may be given signed or unsigned. At 64
// bits it must fit in 32 signed bits, except in a Mov to a register.
type Imm int64

// Operand is a Register, an XMM, an Address or an Imm.
//
// The encoder only switches on an operand's type. Calling a method on one, or
// formatting it, would make every caller's operands escape to the heap.
type Operand interface{ isOperand() }

func (Register) isOperand() {}
func (XMM) isOperand()      {}
func (Address) isOperand()  {}
func (Imm) isOperand()      {}

// Size is an operand's width in bytes. For floating point, S32 is single
// precision and S64 double.
type Size uint8

// The operand widths.
const (
	S8  Size = 1
	S16 Size = 2
	S32 Size = 4
	S64 Size = 8
)

// Condition is a test of the flags.
type Condition uint8

// The conditions, in encoding order. Below and Above are unsigned comparisons;
// Less and Greater are signed.
const (
	Overflow Condition = iota
	NoOverflow
	Below
	AboveEqual
	Equal
	NotEqual
	BelowEqual
	Above
	Sign
	NoSign
	Parity
	NoParity
	Less
	GreaterEqual
	LessEqual
	Greater
)

// Negate returns the condition that holds exactly when c does not.
func (c Condition) Negate() Condition { return c ^ 1 }
