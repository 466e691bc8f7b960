package codegen

import "github.com/bromovm/bromo/internal/jit/regalloc"

// This CPU has no ir.Lanewise, so no graph has a value of type Vector.

func (e *Emitter) onLanes(*regalloc.Instruction, []regalloc.Operand) {
	panic("codegen: no code for lanes")
}

func (e *Emitter) leaveVectors() {}
