package codegen

import (
	"slices"

	. "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

// native is the encoder, and what the emitter knows of the CPU's state.
type native struct {
	Assembler
	frameSize int32
	literals  map[Imm]Label

	origins      origins
	originsAtEnd []origins // by block

	current ir.BlockID
	rest    []regalloc.Instruction // of that block, from the one being emitted
	// folded is the instruction before this one, if that has left its work to this.
	folded *regalloc.Instruction
}

// The alignment of the entry from compiled code, and of loops.
const entryAlignment, loopAlignment = InstructionSize, 16

func (e *Emitter) enterFrame(size int) {
	e.frameSize, e.literals = int32(size), map[Imm]Label{}
	e.originsAtEnd = slices.Grow(e.originsAtEnd[:0], len(e.g.Blocks))[:len(e.g.Blocks)]
	clear(e.originsAtEnd)
	e.StorePair(S64, masm.FP, LR, Before(masm.SP, -16))
	e.Mov(S64, masm.FP, masm.SP)
	e.macros.Compute(masm.Sub, S64, masm.SP, Imm(size))
}

func (e *Emitter) leaveFrame() {
	e.Add(S64, masm.SP, masm.FP, Imm(16))
	e.LoadPair(S64, masm.FP, LR, At(masm.FP, 0))
	e.Ret()
}

func (e *Emitter) beginBlock(b ir.BlockID) {
	e.current, e.rest, e.origins, e.folded = b, e.program.Blocks[b].Instructions, origins{}, nil
	if preds := e.g.Block(b).Preds; len(preds) == 1 { // if that is yet to be emitted, it has none
		e.origins = e.originsAtEnd[preds[0]]
	}
}

// emitted is called after each instruction, which may be a move.
func (e *Emitter) emitted(in *regalloc.Instruction) {
	if in.Value != 0 && !keepsOrigins(e.g.At(in.Value).Op) {
		e.origins = origins{}
	}
	if e.folded != in {
		e.folded = nil
	}
	e.rest, e.originsAtEnd[e.current] = e.rest[1:], e.origins
}

// siteWord emits what masm.WordAfterCall reads.
func (e *Emitter) siteWord(site uint32) {
	e.Adr(ZR, e.later(func() {
		e.Data32(0)
		e.siteWords = append(e.siteWords, patch{e.Offset(), site})
	}))
}

// aimCall makes the call that ends some code lead a distance from its end.
func aimCall(code []byte, distance uint32) {
	PutBl(code[len(code)-InstructionSize:], int32(distance)+InstructionSize)
}
