//go:build !arm64

package codegen

import (
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

func xmm(o regalloc.Operand) XMM { return XMM(o.Reg - firstFloat) }

// literal is a place that holds a floating-point constant.
func (e *Emitter) literal(bits Imm) Address {
	if _, exists := e.literals[bits]; !exists {
		word := arena.Make[Imm](e.Arena, &e.blob.Space)
		*word, e.literals[bits] = bits, At(base, int32(arena.PtrTo(word)))
	}
	return e.literals[bits]
}

// move copies between any two places, and leaves the flags alone. It may destroy scratch.
func (e *Emitter) move(t ir.Type, to, from Operand) {
	size := sizeOf(t)
	_, toFloat := to.(XMM)
	_, fromFloat := from.(XMM)
	_, toMemory := to.(Address)
	_, fromMemory := from.(Address)
	constant, isConstant := from.(Imm)
	switch {
	case to == from:
	case t == ir.Vector:
		e.moveVector(to, from)
	case toFloat && isConstant && constant == 0:
		e.Xorps(to.(XMM), to)
	case toFloat && isConstant:
		e.Movs(size, to, e.literal(constant))
	case toFloat || fromFloat:
		e.Movs(size, to, from)
	case toMemory && (fromMemory || isConstant && constant != Imm(int32(constant))):
		e.Mov(size, scratch, from)
		e.Mov(size, to, scratch)
	default:
		e.Mov(size, to, from)
	}
}
