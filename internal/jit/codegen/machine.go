// Package codegen is the compiler's back end: what each operation asks of the register allocator, and its machine code.
//
// Layout, calls, traps, sites and moves are written once, over the macro-assembler. Files that are named for a CPU
// choose its instructions, and each CPU's files define the same few methods (rule R8).
package codegen

import (
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/jit/intrinsics"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// The allocator numbers the general registers as the CPU does, and then the floating-point ones.
const firstFloat = 16

const (
	base = Base
	self = Thread
)

// Machine is the CPU that Bromo was built for.
type Machine struct {
	// Baseline keeps to the instructions that every one has.
	Baseline bool
}

// GenerateRoutines implements backend.Target.
func (m Machine) GenerateRoutines(a *arena.Arena, s *stubs.Stubs) (map[backend.Name]backend.Routine, error) {
	return intrinsics.Generate(a, s, m.Baseline)
}

// Argument implements regalloc.Machine.
func (Machine) Argument(position int) regalloc.Reg {
	if registers := stubs.ArgumentRegisters(); position < len(registers) {
		return regalloc.Reg(registers[position])
	}
	return regalloc.NoReg
}

func resultRegister(t ir.Type) regalloc.Reg {
	if t.IsFloat() {
		return firstFloat
	}
	return regalloc.Reg(Tos)
}

func sizeOf(t ir.Type) Size {
	if t.IsWide() {
		return S64
	}
	return S32
}

func sizeOfKind(kind classfile.Kind) Size { return Size(kind.Size()) }

func register(r regalloc.Reg) Operand {
	if r >= firstFloat {
		return Float(r - firstFloat)
	}
	return Register(r)
}

func gpr(o regalloc.Operand) Register { return Register(o.Reg) }
