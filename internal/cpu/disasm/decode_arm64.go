package disasm

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/bromovm/bromo/internal/cpu/arm64"
	"github.com/bromovm/bromo/internal/cpu/masm"
)

type decoded = arm64asm.Inst

// Decode decodes A64 code that lives at origin. An address that was put together in a register which holds no value of
// the program is given whole, as the macro-assembler was asked for it.
func Decode(code []byte, origin uint32) (list []Instruction) {
	built := builtAddresses{}
	for i, word := range slices.Collect(slices.Chunk(code, arm64.InstructionSize)) {
		in := Instruction{Offset: origin + uint32(i*arm64.InstructionSize), Bytes: word}
		if inst, err := arm64asm.Decode(word); err == nil {
			in.inst = inst
		}
		for _, arg := range in.inst.Args {
			if distance, ok := arg.(arm64asm.PCRel); ok && !in.IsSiteMark() && !in.PreparesCall() {
				in.Target = in.Offset + uint32(distance)
			}
		}
		in.Operands = built.operands(in)
		list = append(list, in)
	}
	return list
}

func (in Instruction) word() uint32 { return binary.LittleEndian.Uint32(in.Bytes) }

// builtAddresses has what registers are known to hold. A constant is an address whose base is ZR.
type builtAddresses map[arm64.Register]arm64.Address

func (b builtAddresses) operands(in Instruction) (operands []masm.Operand) {
	w := in.word()
	d, n, m := arm64.Register(w&31), arm64.Register(w>>5&31), arm64.Register(w>>16&31)
	var result *arm64.Address
	access := func(at arm64.Address) {
		if operands = []masm.Operand{d, at}; w&(1<<26) != 0 {
			operands[0] = nil
		}
		if in.isStore() {
			slices.Reverse(operands)
		}
	}
	compute := func(at arm64.Address) { operands, result = []masm.Operand{d, at}, &at }
	constant := func(n int64) {
		operands, result = []masm.Operand{d, masm.Imm(n)}, &arm64.Address{Base: arm64.ZR, Disp: int32(n)}
	}
	switch size, half := uint8(1)<<(w>>30), int64(w>>5&0xffff)<<(w>>21&3*16); {
	case w&0x3b000000 == 0x39000000: // an unsigned offset
		access(b.of(n).Plus(int32(w>>10&0xfff) * int32(size)))
	case w&0x3b200000 == 0x38000000: // a signed one
		access(b.of(n).Plus(int32(w) << 11 >> 23))
	case w&0x3b200c00 == 0x38200800: // an index
		access(b.indexed(n, m, max(1, size*uint8(w>>12&1))))
	case w&0x3f000000 == 0x08000000, w&0x3b200c00 == 0x38200000: // ordered or atomic
		access(b.of(n))
	case w&0xff800000 == 0x91000000: // add a constant
		compute(b.of(n).Plus(int32(w>>10&0xfff) << (w >> 22 & 1 * 12)))
	case w&0xffe0e000 == 0x8b000000: // add a register, shifted left
		compute(b.indexed(n, m, 1<<(w>>10&7)))
	case w&0x7fe0ffe0 == 0x2a0003e0: // mov
		operands = []masm.Operand{d, m}
	case w&0x7f800000 == 0x52800000: // movz
		constant(half)
	case w&0x7f800000 == 0x12800000: // movn
		constant(^half)
	case w&0x7f800000 == 0x72800000 && b[d].Base == arm64.ZR: // movk
		constant(int64(b[d].Disp) | half)
	default:
		if _, isGeneral := in.inst.Args[0].(arm64asm.Reg); isGeneral && in.Target == 0 && d != arm64.ZR {
			operands = []masm.Operand{d}
		}
	}
	if len(operands) > 0 && operands[0] == d {
		delete(b, d)
		if isTemporary := d > arm64.X15 && d != masm.SP; result != nil && (isTemporary || result.Base == arm64.ZR) {
			b[d] = *result
		}
	}
	if in.IsCall() || !in.FallsThrough() {
		clear(b)
	}
	return operands
}

func (b builtAddresses) of(r arm64.Register) arm64.Address {
	if at, isKnown := b[r]; isKnown {
		return at
	}
	if r == masm.Elements {
		return arm64.At(masm.Base, masm.ElementsOffset)
	}
	return arm64.At(r, 0)
}

func (b builtAddresses) indexed(base, index arm64.Register, scale uint8) arm64.Address {
	at := b.of(base)
	switch known := b.of(index); {
	case known.Base == arm64.ZR && index > arm64.X15:
		return at.Plus(known.Disp * int32(scale))
	case at.Scale != 0:
		return arm64.Indexed(base, index, scale, 0)
	default:
		return arm64.Indexed(at.Base, index, scale, at.Disp)
	}
}

// Text is the instruction in GNU syntax. name gives the label of an offset, or "" if it has none.
func (in Instruction) Text(name func(offset uint32) string) string {
	if in.inst.Op == 0 {
		return in.atomicText()
	}
	text := strings.TrimSpace(arm64asm.GNUSyntax(in.inst))
	if before, _, isRelative := strings.Cut(text, " .+"); isRelative && in.Target != 0 {
		if label := name(in.Target); label != "" {
			return before + " " + label
		}
		return fmt.Sprintf("%s %#x", before, in.Target)
	}
	return text
}

// atomicText prints what the decoder does not know.
func (in Instruction) atomicText() string {
	const registersAndWidth = 1<<30 | 31<<16 | 31<<5 | 31
	w := in.word()
	name := map[arm64.Ordered]string{arm64.Casal: "casal", arm64.Ldaddal: "ldaddal", arm64.Swpal: "swpal",
		arm64.Ldseta: "ldseta"}[arm64.Ordered(w&^registersAndWidth^1<<31)]
	if name == "" {
		return fmt.Sprintf(".word %#08x", w)
	}
	return fmt.Sprintf("%s %c%d, %[2]c%[4]d, [x%d]", name, "wx"[w>>30&1], w>>16&31, w&31, w>>5&31)
}

func (in Instruction) isStore() bool { return strings.HasPrefix(in.inst.Op.String(), "ST") }

// IsMove reports whether the instruction copies its second operand to its first.
func (in Instruction) IsMove() bool { return len(in.Operands) == 2 && !in.OnlyComputesAddress() }

// IsPadding reports whether the instruction only aligns what follows.
func (in Instruction) IsPadding() bool { return in.inst.Op == arm64asm.NOP || in.word() == 0 }

// IsSiteMark reports whether the instruction is one for masm.WordAfterCall, if it follows a call.
func (in Instruction) IsSiteMark() bool {
	return in.inst.Op == arm64asm.ADR && in.inst.Args[0] == arm64asm.XZR
}

// PreparesCall reports whether the instruction is one of those that push a call's return address.
func (in Instruction) PreparesCall() bool {
	return in.inst.Args[0] == arm64asm.X30 && (in.inst.Op == arm64asm.ADR || in.IsPush())
}

// IsPush reports whether the instruction pushes its operand.
func (in Instruction) IsPush() bool { return in.word()&^31 == 0xf81f8c00|uint32(masm.SP)<<5 }

// FallsThrough reports whether the next instruction can follow this one.
func (in Instruction) FallsThrough() bool {
	_, isConditional := in.inst.Args[0].(arm64asm.Cond)
	return isConditional || in.inst.Op != arm64asm.B && in.inst.Op != arm64asm.BR && in.inst.Op != arm64asm.RET
}

// IsCall reports whether the instruction is a call.
func (in Instruction) IsCall() bool { return in.inst.Op == arm64asm.BL || in.inst.Op == arm64asm.BLR }

// OnlyComputesAddress reports whether the instruction's address is arithmetic, and reaches no memory.
func (in Instruction) OnlyComputesAddress() bool { return in.inst.Op == arm64asm.ADD }

// Written is the general register that the instruction names and changes, if there is one.
func (in Instruction) Written() (r masm.Register, ok bool) {
	if len(in.Operands) > 0 {
		r, ok = in.Operands[0].(masm.Register)
	}
	return r, ok
}

// RegisterName names a register by its number in compiled code's sites: the general ones, then the floating-point ones.
func RegisterName(number int) string {
	const general = 16
	if number >= general {
		return fmt.Sprintf("v%d", number-general)
	}
	return GeneralName(masm.Register(number))
}

// GeneralName names any general register.
func GeneralName(r masm.Register) string { return fmt.Sprintf("x%d", r) }
