package codegen

import (
	"iter"
	"slices"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func (e *Emitter) home(v ir.ID) Address {
	return At(FP, frame.SlotOffset(int(e.program.Homes[v])))
}

// operand is a register, an address, or the bits of a constant.
func (e *Emitter) operand(o regalloc.Operand) Operand {
	switch v := e.g.At(o.Value); {
	case o.Reg != regalloc.NoReg:
		return register(o.Reg)
	case v.Op == ir.Const:
		return Imm(v.Aux)
	case v.Op == ir.Object:
		return At(base, int32(e.blob.Objects.Start)+int32(v.Aux)*object.RefSize)
	default:
		return e.home(o.Value)
	}
}

func (e *Emitter) typeOf(o regalloc.Operand) ir.Type { return e.g.At(o.Value).Type }

func (e *Emitter) load(to regalloc.Reg, from regalloc.Operand) {
	e.move(e.typeOf(from), register(to), e.operand(from))
}

type transfer struct {
	t        ir.Type
	to, from Operand
}

// shuffle makes simultaneous moves. A move goes once no other needs what it overwrites. When only cycles are left,
// one value steps aside into floatScratch.
func (e *Emitter) shuffle(moves []transfer) {
	moves = slices.DeleteFunc(moves, func(m transfer) bool { return m.to == m.from })
	for len(moves) > 0 {
		ready := slices.IndexFunc(moves, func(m transfer) bool {
			return !slices.ContainsFunc(moves, func(other transfer) bool { return other.from == m.to })
		})
		if ready >= 0 {
			e.moveThroughFloat(moves[ready])
			moves = slices.Delete(moves, ready, ready+1)
			continue
		}
		aside := moves[0]
		e.moveThroughFloat(transfer{aside.t, floatScratch, aside.from})
		for i := range moves {
			if moves[i].from == aside.from {
				moves[i].from = floatScratch
			}
		}
	}
}

func (e *Emitter) moveThroughFloat(m transfer) {
	_, toGeneral := m.to.(Register)
	if _, fromGeneral := m.from.(Register); toGeneral && m.from == floatScratch || fromGeneral && m.to == floatScratch {
		e.macros.MoveBits(sizeOf(m.t), m.to, m.from)
	} else {
		e.move(m.t, m.to, m.from)
	}
}

// eachVector yields the register and the home of each Vector that a slow path must save.
func (e *Emitter) eachVector(in *regalloc.Instruction) iter.Seq2[Operand, Operand] {
	return func(yield func(Operand, Operand) bool) {
		for _, o := range e.program.Operands(in.Live) {
			if e.typeOf(o) == ir.Vector && !yield(register(o.Reg), e.home(o.Value)) {
				return
			}
		}
	}
}

func (e *Emitter) saveVectors(in *regalloc.Instruction) {
	for r, home := range e.eachVector(in) {
		e.move(ir.Vector, home, r)
	}
	e.leaveVectors()
}

func (e *Emitter) restoreVectors(in *regalloc.Instruction) {
	for r, home := range e.eachVector(in) {
		e.move(ir.Vector, r, home)
	}
}

func (e *Emitter) edge(b ir.BlockID) {
	var moves []transfer
	for _, m := range e.program.Blocks[b].Moves {
		moves = append(moves, transfer{e.typeOf(m.To), e.operand(m.To), e.operand(m.From)})
	}
	e.shuffle(moves)
	if to := e.g.Block(b).Succs[0]; e.g.Block(to).Index <= e.g.Block(b).Index && e.onlyTests(to) {
		// Repeating the header's test here saves each iteration a jump.
		test := &e.program.Blocks[to].Instructions[len(e.g.Phis(to))]
		e.control(test, e.program.Operands(test.Args))
	} else {
		e.jump(to)
	}
}

// onlyTests reports whether a block's whole code is a conditional branch.
func (e *Emitter) onlyTests(b ir.BlockID) bool {
	code := e.program.Blocks[b].Instructions
	return len(code) == len(e.g.Phis(b))+1 && e.g.At(e.g.End(b)).Op == ir.If && !slices.ContainsFunc(code, func(in regalloc.Instruction) bool {
		return in.Result != regalloc.NoReg && e.program.IsStoredAtBirth(in.Value)
	})
}
