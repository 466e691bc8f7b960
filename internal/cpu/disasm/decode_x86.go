//go:build !arm64

package disasm

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"github.com/bromovm/bromo/internal/cpu/x86"
)

type decoded = x86asm.Inst

// Decode decodes x86-64 code that lives at origin.
func Decode(code []byte, origin uint32) (list []Instruction) {
	for offset := origin; len(code) > 0; {
		in := Instruction{Offset: offset, Bytes: code[:1]}
		if inst, err := x86asm.Decode(code, 64); err == nil && inst.Op != 0 {
			in.Bytes, in.inst = code[:inst.Len], inst
		}
		code, offset = code[len(in.Bytes):], offset+uint32(len(in.Bytes))
		for _, arg := range in.inst.Args {
			if distance, ok := arg.(x86asm.Rel); ok {
				in.Target = offset + uint32(distance)
			}
			if arg != nil {
				in.Operands = append(in.Operands, operand(arg))
			}
		}
		list = append(list, in)
	}
	return list
}

func operand(arg x86asm.Arg) x86.Operand {
	switch arg := arg.(type) {
	case x86asm.Imm:
		return x86.Imm(arg)
	case x86asm.Reg:
		for _, first := range []x86asm.Reg{x86asm.AX, x86asm.EAX, x86asm.RAX} {
			if first <= arg && arg <= first+x86asm.Reg(x86.R15) {
				return x86.Register(arg - first)
			}
		}
	case x86asm.Mem:
		if base, ok := operand(arg.Base).(x86.Register); ok {
			if index, ok := operand(arg.Index).(x86.Register); ok {
				return x86.Indexed(base, index, arg.Scale, int32(arg.Disp))
			}
			return x86.At(base, int32(arg.Disp))
		}
	}
	return nil
}

// Text is the instruction in Intel syntax. name gives the label of an offset, or "" if it has none.
func (in Instruction) Text(name func(offset uint32) string) string {
	if in.inst.Op == 0 {
		return fmt.Sprintf(".byte %#02x", in.Bytes[0])
	}
	return x86asm.IntelSyntax(in.inst, uint64(in.Offset), func(address uint64) (string, uint64) { return name(uint32(address)), address })
}

// IsMove reports whether the instruction copies its second operand to its first.
func (in Instruction) IsMove() bool { return in.inst.Op == x86asm.MOV }

// IsPadding reports whether the instruction only aligns what follows.
func (in Instruction) IsPadding() bool { return in.inst.Op == x86asm.NOP || in.Bytes[0] == 0 }

// IsSiteMark reports whether the instruction is one for masm.WordAfterCall, if it follows a call.
func (in Instruction) IsSiteMark() bool { return in.inst.Op == x86asm.NOP && len(in.Bytes) == 7 }

// PreparesCall reports whether the instruction is one of those that push a call's return address. A call does that here.
func (in Instruction) PreparesCall() bool { return false }

// IsPush reports whether the instruction pushes its operand.
func (in Instruction) IsPush() bool { return in.inst.Op == x86asm.PUSH }

// FallsThrough reports whether the next instruction can follow this one.
func (in Instruction) FallsThrough() bool {
	return in.inst.Op != x86asm.JMP && in.inst.Op != x86asm.RET
}

// IsCall reports whether the instruction is a call.
func (in Instruction) IsCall() bool { return in.inst.Op == x86asm.CALL }

// OnlyComputesAddress reports whether the instruction's address is arithmetic, and reaches no memory.
func (in Instruction) OnlyComputesAddress() bool {
	return in.inst.Op == x86asm.LEA || in.inst.Op == x86asm.NOP
}

// Written is the general register that the instruction names and changes, if there is one.
func (in Instruction) Written() (r x86.Register, ok bool) {
	if len(in.Operands) > 0 && !slices.Contains([]x86asm.Op{x86asm.CMP, x86asm.TEST, x86asm.PUSH, x86asm.JMP}, in.inst.Op) {
		r, ok = in.Operands[0].(x86.Register)
	}
	return r, ok
}

// RegisterName names a register by its number in compiled code's sites: the general ones, then the floating-point ones.
func RegisterName(number int) string {
	const general = int(x86.R15) + 1
	if number >= general {
		return fmt.Sprintf("xmm%d", number-general)
	}
	return GeneralName(x86.Register(number))
}

// GeneralName names any general register.
func GeneralName(r x86.Register) string {
	return strings.ToLower((x86asm.RAX + x86asm.Reg(r)).String())
}
