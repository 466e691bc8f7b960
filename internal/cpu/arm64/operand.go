package arm64

import "math/bits"

// Register is a general register. The instruction gives the width.
type Register uint8

// The general registers. Generated code never touches the CPU's stack pointer, which shares its number with ZR.
const (
	X0 Register = iota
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
	X16
	X17
	X18
	X19
	X20
	X21
	X22
	X23
	X24
	X25
	X26
	X27
	X28
	X29
	LR
	ZR
)

// Vector is a floating-point or vector register.
type Vector uint8

// The vector registers.
const (
	V0 Vector = iota
	V1
	V2
	V3
	V4
	V5
	V6
	V7
	V8
	V9
	V10
	V11
	V12
	V13
	V14
	V15
	V16
	V17
	V18
	V19
	V20
	V21
	V22
	V23
	V24
	V25
	V26
	V27
	V28
	V29
	V30
	V31
)

// Address is [Base + Index*Scale + Disp]. An instruction takes only those that Fit it.
type Address struct {
	Base, Index Register
	Scale       uint8 // 0 means that there is no index
	Update      Update
	Disp        int32
}

// Update says whether an access adds the displacement to its base register.
type Update uint8

// The updates, in encoding order.
const (
	NoUpdate     Update = 0
	UpdateAfter  Update = 1
	UpdateBefore Update = 3
)

// At returns [base + disp].
func At(base Register, disp int32) Address { return Address{Base: base, Disp: disp} }

// Indexed returns [base + index*scale + disp].
func Indexed(base, index Register, scale uint8, disp int32) Address {
	return Address{Base: base, Index: index, Scale: scale, Disp: disp}
}

// Before returns [base + step], and leaves that in base.
func Before(base Register, step int32) Address {
	return Address{Base: base, Update: UpdateBefore, Disp: step}
}

// After returns [base], and then adds step to base.
func After(base Register, step int32) Address {
	return Address{Base: base, Update: UpdateAfter, Disp: step}
}

// Plus returns the address disp bytes further on.
func (a Address) Plus(disp int32) Address {
	a.Disp += disp
	return a
}

// Fits reports whether a load or a store of a size can name the address.
func (a Address) Fits(size Size) bool {
	if a.Scale != 0 {
		return a.Disp == 0 && (a.Scale == 1 || a.Scale == uint8(size))
	}
	return a.isScaledOffset(size) || fitsSigned(int64(a.Disp), 9)
}

func (a Address) isScaledOffset(size Size) bool {
	return a.Update == NoUpdate && a.Disp%int32(size) == 0 && uint32(a.Disp/int32(size)) < 1<<12
}

// FitsPair is Fits for two registers of that size.
func (a Address) FitsPair(size Size) bool {
	return a.Scale == 0 && a.Disp%int32(size) == 0 && fitsSigned(int64(a.Disp/int32(size)), 7)
}

// Imm is an immediate. Below 64 bits it may be given signed or unsigned.
type Imm int64

// Signed is the immediate as an operation of a size reads it.
func (i Imm) Signed(size Size) Imm {
	if size < S64 {
		return Imm(int32(i))
	}
	return i
}

// Shift is a way to move bits.
type Shift uint8

// The shifts, in encoding order.
const (
	LSL Shift = iota
	LSR
	ASR
	ROR
)

// Shifted is a register that an instruction shifts as it reads it.
type Shifted struct {
	Register Register
	Shift    Shift
	Count    uint8
}

// Left is r << count.
func Left(r Register, count uint8) Shifted { return Shifted{r, LSL, count} }

// Right is r >> count, with zeroes coming in.
func Right(r Register, count uint8) Shifted { return Shifted{r, LSR, count} }

// Operand is a Register, a Vector, an Address, an Imm or a Shifted. The encoder only switches on its type, so that
// none escapes to the heap.
type Operand interface{ isOperand() }

func (Register) isOperand() {}
func (Vector) isOperand()   {}
func (Address) isOperand()  {}
func (Imm) isOperand()      {}
func (Shifted) isOperand()  {}

// Size is an operand's width in bytes. For floating point, S32 is single precision and S64 double.
type Size uint8

// The operand widths.
const (
	S8   Size = 1
	S16  Size = 2
	S32  Size = 4
	S64  Size = 8
	S128 Size = 16
)

func (s Size) log() uint32 { return uint32(bits.TrailingZeros8(uint8(s))) }

func (s Size) bits() uint32 { return 8 * uint32(max(s, S32)) }

// wide is 1 for 64 bits. An operation on less than 32 bits works on 32.
func (s Size) wide() uint32 { return uint32(s / S64) }

// Condition is a test of the flags.
type Condition uint8

// The conditions, in encoding order. Below and Above are unsigned comparisons; Less and Greater are signed.
const (
	Equal Condition = iota
	NotEqual
	AboveEqual
	Below
	Sign
	NoSign
	Overflow
	NoOverflow
	Above
	BelowEqual
	GreaterEqual
	Less
	Greater
	LessEqual
)

// Negate returns the condition that holds exactly when c does not.
func (c Condition) Negate() Condition { return c ^ 1 }
