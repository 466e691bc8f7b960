//go:build !arm64

package codegen

import (
	"encoding/binary"

	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

// native is the encoder, and what the emitter knows of the CPU's state.
type native struct {
	Assembler
	// addressed is what scratch holds, added to the range's base.
	addressed      origin
	addressedAtEnd []origin               // by block
	rest           []regalloc.Instruction // of the block, from the one being emitted
	folded         folded
	literals       map[Imm]Address
}

// The alignment of the entry from compiled code, and of loops.
const entryAlignment, loopAlignment = 16, 32

func (e *Emitter) enterFrame(size int) {
	e.literals, e.addressedAtEnd = map[Imm]Address{}, make([]origin, len(e.g.Blocks))
	e.AvoidsSSE = len(e.g.Boxes) > 0
	e.macros.Enter()
	e.Sub(S64, RSP, Imm(size))
}

func (e *Emitter) leaveFrame() {
	e.Leave()
	e.Ret()
}

func (e *Emitter) beginBlock(b ir.BlockID) {
	e.addressed, e.rest = origin{}, e.program.Blocks[b].Instructions
	if preds := e.g.Block(b).Preds; len(preds) == 1 { // if that is yet to be emitted, it has none
		e.addressed = e.addressedAtEnd[preds[0]]
	}
}

// emitted is called after each instruction, which may be a move.
func (e *Emitter) emitted(in *regalloc.Instruction) {
	if v := e.g.At(in.Value); v.Op == ir.If {
		e.addressedAtEnd[v.Block] = e.addressed
	} else if in.Value != 0 && !e.keepsScratch(in.Value) {
		e.addressed = origin{}
	}
	if e.rest = e.rest[1:]; in.Value != e.folded.value {
		e.folded = folded{}
	}
}

// keepsScratch reports whether a value's code leaves scratch alone, other than to address an object, and reaches no
// safepoint from which it would come back.
func (e *Emitter) keepsScratch(id ir.ID) bool {
	switch v := e.g.At(id); v.Op {
	case ir.Convert:
		return !e.g.At(e.g.Arg(id, 0)).Type.IsFloat()
	case ir.Add, ir.Sub, ir.Mul, ir.Div, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr, ir.Ushr, ir.RotateLeft, ir.Min, ir.Max, ir.Narrow, ir.Select, ir.Test,
		ir.Guard, ir.ClassOf, ir.Length, ir.Metadata, ir.Load, ir.LoadElement, ir.RawLoad, ir.Keep,
		ir.LoadVector, ir.StoreVector, ir.Lanewise:
		return true
	case ir.Store, ir.StoreElement, ir.RawStore:
		return v.Kind != classfile.Reference
	default:
		return false
	}
}

// siteWord emits what masm.WordAfterCall reads.
func (e *Emitter) siteWord(site uint32) {
	e.NopWithWord()
	e.siteWords = append(e.siteWords, patch{e.Offset(), site})
}

// aimCall makes the call that ends some code lead a distance from its end.
func aimCall(code []byte, distance uint32) {
	binary.LittleEndian.PutUint32(code[len(code)-4:], distance)
}
