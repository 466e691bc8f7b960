//go:build !arm64

package codegen

import (
	"github.com/bromovm/bromo/internal/cpu/masm"
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

// compare sets the flags from two integers or references, and returns the condition that stands for a relation.
func (e *Emitter) compare(cond ir.Cond, args []regalloc.Operand) Condition {
	size, x, y := sizeOf(e.typeOf(args[0])), e.source(args[0]), e.source(args[1])
	switch r, isRegister := x.(Register); {
	case e.folded.mask != nil:
		e.Test(size, x, e.folded.mask)
	case isRegister && y == Imm(0):
		e.Test(size, r, r)
	default:
		e.Cmp(size, x, y)
	}
	return [...]Condition{Equal, NotEqual, Less, GreaterEqual, Greater, LessEqual, Below, AboveEqual, Above, BelowEqual}[cond]
}

// branch jumps if a relation holds. Comparing with a NaN sets the flags of "below", "equal" and "parity" at once.
func (e *Emitter) branch(cond ir.Cond, args []regalloc.Operand, target Label) {
	t := e.typeOf(args[0])
	if !t.IsFloat() {
		e.Jcc(e.compare(cond, args), target)
		return
	}
	x, y, relation := xmm(args[0]), xmm(args[1]), cond.Relation()
	if isLess := relation == ir.Less || relation == ir.LessEqual; isLess != (cond&ir.OrUnordered != 0) {
		x, y, cond = y, x, cond.Swap()
	}
	e.Ucomis(sizeOf(t), x, y)
	switch cond {
	case ir.Equal:
		unordered := e.NewLabel()
		e.JccShort(Parity, unordered)
		e.Jcc(Equal, target)
		e.Bind(unordered)
	case ir.NotEqual | ir.OrUnordered:
		e.Jcc(NotEqual, target)
		e.Jcc(Parity, target)
	default:
		e.Jcc([...]Condition{Equal, NotEqual, Below, AboveEqual, Above, BelowEqual}[cond.Relation()], target)
	}
}

func (e *Emitter) jumpTable(v *ir.Value, index, temp Register) {
	e.LeaLabel(scratch, e.caseTable(v))
	e.Movsx(S64, S32, temp, Indexed(scratch, index, 4, 0))
	e.Add(S64, temp, scratch)
	e.JmpTo(temp)
}

// callEntry calls the code in the entry cell of the method that the Method register holds.
func (e *Emitter) callEntry(v *ir.Value) {
	cell := stubs.Metadata(masm.Method, entryCell)
	if v.Op == ir.Call {
		callee, _ := v.Callee()
		cell = At(base, int32(callee)+int32(entryCell))
	}
	e.macros.LoadAcquire(S32, RAX, cell)
	e.Add(S64, RAX, base)
	e.CallTo(RAX)
}

// countDown takes one from a word, and jumps if that leaves it negative.
func (e *Emitter) countDown(count Address, out Label) {
	e.Sub(S32, count, Imm(1))
	e.Jcc(Sign, out)
}
