package x86

import "math/bits"

// An instruction with a register-or-memory operand is laid out as
//
//	[66] [mandatory prefix] [REX] [escape] opcode ModRM [SIB] [disp] [imm]
//
//	REX    0100 W R X B          W: 64 bits; R, X, B: bit 3 of reg, index, base
//	ModRM  mod:2 reg:3 rm:3      mod 3: rm is a register; 0, 1, 2: no, 8-bit, 32-bit disp
//	SIB    scale:2 index:3 base:3
//
// Two values of rm are taken. 4 announces a SIB, so RSP and R12 need one to be
// a base. 5 with mod 0 means RIP-relative, so RBP and R13 need a displacement.

// An opcode packs, from the high byte down, a mandatory prefix, up to two escape
// bytes and the opcode byte. Zero stands for an absent prefix or escape.
type opcode uint32

const (
	prefix66 opcode = 0x66 << 24
	prefixF2 opcode = 0xf2 << 24
	prefixF3 opcode = 0xf3 << 24
)

const (
	rex  = 0x40
	rexW = 0x08
	rexR = 0x04
	rexX = 0x02
	rexB = 0x01

	operandSizePrefix = 0x66

	modDisp8    = 0x40
	modDisp32   = 0x80
	modRegister = 0xc0
	rmSIB       = 4
	rmRIP       = 5
)

// A field is what goes in ModRM.reg: a register, or an extension of the opcode.
type field struct {
	number uint8
	rex    uint8 // The REX prefix that the field calls for, or 0.
}

// A place is what goes in ModRM.rm: memory, or the register numbered Base.
type place struct {
	Address
	memory bool
	rex    uint8 // The REX prefix that the place calls for, or 0.
}

// rexFor returns the REX prefix that gives bit 3 of a register's number.
func rexFor(number, bit uint8) uint8 {
	if number >= 8 {
		return rex | bit
	}
	return 0
}

// rexForByte returns the empty REX prefix that turns AH, CH, DH and BH into the
// low bytes of RSP, RBP, RSI and RDI.
func rexForByte(size Size, r Register) uint8 {
	if size == S8 && r >= RSP {
		return rex
	}
	return 0
}

func extension(digit uint8) field { return field{number: digit} }

func (r Register) field(size Size) field {
	return field{uint8(r), rexFor(uint8(r), rexR) | rexForByte(size, r)}
}

func (x XMM) field() field { return field{uint8(x), rexFor(uint8(x), rexR)} }

func (r Register) place(size Size) place {
	return place{Address: Address{Base: r}, rex: rexFor(uint8(r), rexB) | rexForByte(size, r)}
}

func (a Address) place() place {
	p := place{Address: a, memory: true, rex: rexFor(uint8(a.Base), rexB)}
	if a.Scale != 0 {
		if a.Index == RSP || a.Scale > 8 || a.Scale&(a.Scale-1) != 0 {
			panic("x86: an index is not RSP, and its scale is 1, 2, 4 or 8")
		}
		p.rex |= rexFor(uint8(a.Index), rexX)
	}
	return p
}

func integerPlace(size Size, operand Operand) place {
	switch o := operand.(type) {
	case Register:
		return o.place(size)
	case Address:
		return o.place()
	}
	panic("x86: operand must be a Register or an Address")
}

func floatPlace(operand Operand) place {
	switch o := operand.(type) {
	case XMM:
		return Register(o).place(S64)
	case Address:
		return o.place()
	}
	panic("x86: operand must be an XMM or an Address")
}

func (p place) isAccumulator() bool { return !p.memory && p.Base == RAX }

// emit encodes an instruction up to its immediate. Size selects only the
// operand-size prefix and REX.W, so S32 asks for neither.
func (a *Assembler) emit(size Size, op opcode, reg field, rm place) {
	if a.AvoidsSSE && a.scalarAsAVX(size, op, reg, rm) {
		return
	}
	a.head(size, op, reg.rex|rm.rex)
	a.modRM(reg, rm)
}

// emitSized is emit for the families whose byte form is op, and wider forms op+1.
func (a *Assembler) emitSized(size Size, op opcode, reg field, rm place) {
	a.emit(size, op.sized(size), reg, rm)
}

// emitWide is emit for the instructions that have no byte form.
func (a *Assembler) emitWide(size Size, op opcode, dst Register, src Operand) {
	if size == S8 {
		panic("x86: instruction has no byte form")
	}
	a.emit(size, op, dst.field(size), integerPlace(size, src))
}

// emitShort encodes an instruction whose opcode holds the register.
func (a *Assembler) emitShort(size Size, op opcode, r Register) {
	a.head(size, op+opcode(r&7), r.place(size).rex)
}

func (op opcode) sized(size Size) opcode {
	if size == S8 {
		return op
	}
	return op + 1
}

// head emits the prefixes and the opcode.
func (a *Assembler) head(size Size, op opcode, rexPrefix uint8) {
	code := a.Code
	switch size {
	case S8, S32:
	case S16:
		code = append(code, operandSizePrefix)
	case S64:
		rexPrefix |= rex | rexW
	default:
		panic("x86: invalid Size")
	}
	for _, b := range [...]byte{byte(op >> 24), rexPrefix, byte(op >> 16), byte(op >> 8)} {
		if b != 0 {
			code = append(code, b)
		}
	}
	a.Code = append(code, byte(op))
}

func (a *Assembler) modRM(reg field, rm place) {
	modRM, base := reg.number&7<<3, uint8(rm.Base&7)
	if !rm.memory {
		a.bytes(modRegister | modRM | base)
		return
	}
	var disp Size
	switch {
	case rm.Disp == 0 && base != rmRIP:
	case fitsInt8(int64(rm.Disp)):
		modRM, disp = modRM|modDisp8, S8
	default:
		modRM, disp = modRM|modDisp32, S32
	}
	switch {
	case rm.Scale != 0:
		a.bytes(modRM|rmSIB, uint8(bits.TrailingZeros8(rm.Scale))<<6|uint8(rm.Index&7)<<3|base)
	case base == rmSIB:
		a.bytes(modRM|rmSIB, uint8(RSP)<<3|base) // RSP as the index means none.
	default:
		a.bytes(modRM | base)
	}
	if disp != 0 {
		a.immediate(disp, int64(rm.Disp))
	}
}

func (a *Assembler) bytes(b ...byte) { a.Code = append(a.Code, b...) }

// immediate emits the immediate of an operation of the given size. That of a
// 64-bit operation has 32 bits.
func (a *Assembler) immediate(size Size, value int64) {
	switch size {
	case S8:
		a.bytes(byte(value))
	case S16:
		a.bytes(byte(value), byte(value>>8))
	default:
		a.Data32(uint32(value))
	}
}

// signed returns the immediate as an operation of the given size sees it.
func (i Imm) signed(size Size) int64 {
	value := int64(i)
	if size == S64 {
		if !fitsInt32(value) {
			panic("x86: immediate does not fit in 32 signed bits")
		}
		return value
	}
	width := 8 * size
	if value < -1<<(width-1) || value >= 1<<width {
		panic("x86: immediate does not fit the operand size")
	}
	return value << (64 - width) >> (64 - width)
}

func fitsInt8(value int64) bool  { return value == int64(int8(value)) }
func fitsInt32(value int64) bool { return value == int64(int32(value)) }
