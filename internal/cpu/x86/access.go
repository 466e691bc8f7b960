package x86

// An instruction with a memory operand is laid out as
//
//	prefixes | REX or VEX | escape to a map | opcode | ModRM | SIB | displacement | immediate
//
// and the opcode and ModRM decide which of the last three are there (Intel SDM, volume 2, chapter 2).

// MaxLength is the most bytes that an instruction has.
const MaxLength = 15

// Access describes an instruction that reads or writes memory.
type Access struct {
	Length int // zero if the instruction is no plain access: if it jumps, say, or uses the stack
	// Loads says that the instruction does nothing but fill the general register Target.
	Loads  bool
	Target Register
}

// The opcode maps.
const (
	oneByteMap = iota
	escapeMap  // 0F
	escape38Map
	escape3AMap
)

// DecodeAccess measures an instruction that has faulted, if it is of a kind that this package emits. A signal handler
// calls it, so it must neither grow the stack nor call the runtime.
//
//go:nosplit
//go:norace
func DecodeAccess(code *[2 * MaxLength]byte) (a Access) {
	at, wideImmediate := 0, 4
	for ; at < 4 && (code[at] == 0x66 || code[at] == 0xf0 || code[at] == 0xf2 || code[at] == 0xf3); at++ {
		if code[at] == 0x66 {
			wideImmediate = 2
		}
	}
	if code[at]&0xf0 == 0x40 { // REX, whose R bit extends the register
		a.Target = Register(code[at] & 4 << 1)
		at++
	}
	opcodeMap, isVector := oneByteMap, code[at] == 0xc4 || code[at] == 0xc5
	switch {
	case code[at] == 0xc5:
		opcodeMap, at = escapeMap, at+2
	case code[at] == 0xc4:
		opcodeMap, at = int(code[at+1]&0x1f), at+3
	case code[at] == 0x0f && code[at+1] == 0x38:
		opcodeMap, at = escape38Map, at+2
	case code[at] == 0x0f && code[at+1] == 0x3a:
		opcodeMap, at = escape3AMap, at+2
	case code[at] == 0x0f:
		opcodeMap, at = escapeMap, at+1
	}
	opcode, modRM := code[at], code[at+1]
	mod, reg, base := modRM>>6, modRM>>3&7, modRM&7
	a.Target |= Register(reg)

	immediate := 0
	switch opcodeMap {
	case oneByteMap:
		switch {
		case opcode == 0xa4 || opcode == 0xa5 || opcode == 0xaa || opcode == 0xab: // movs and stos
			return Access{Length: at + 1}
		case opcode == 0x63 || opcode == 0x8b:
			a.Loads = true
		case opcode == 0x6b || opcode == 0x80 || opcode == 0x83 || opcode == 0xc0 || opcode == 0xc1 || opcode == 0xc6 || opcode == 0xf6 && reg == 0:
			immediate = 1
		case opcode == 0x69 || opcode == 0x81 || opcode == 0xc7 || opcode == 0xf7 && reg == 0:
			immediate = wideImmediate
		case opcode < 0x40 && opcode&7 < 4, 0x84 <= opcode && opcode <= 0x8a: // arithmetic, test, xchg and mov
		default:
			return Access{}
		}
	case escapeMap:
		a.Loads = !isVector && opcode&0xf6 == 0xb6 // movzx and movsx
		if opcode == 0x70 || opcode == 0xba || opcode == 0xc2 || opcode == 0xc4 || opcode == 0xc6 {
			immediate = 1
		}
	case escape3AMap:
		immediate = 1
	}

	const registerOperand, hasSIB, noBase = 3, 4, 5
	if mod == registerOperand {
		return Access{}
	}
	at += 2
	if base == hasSIB {
		base = code[at] & 7
		at++
	}
	switch {
	case mod == 1:
		at++
	case mod == 2 || base == noBase:
		at += 4
	}
	a.Length = at + immediate
	return a
}
