package codegen

import (
	. "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

func condition(c ir.Cond) Condition {
	return [...]Condition{Equal, NotEqual, Less, GreaterEqual, Greater, LessEqual, Below, AboveEqual, Above, BelowEqual}[c]
}

// compare sets the flags from two integers or references, and returns the condition that stands for a relation.
func (e *Emitter) compare(cond ir.Cond, args []regalloc.Operand) Condition {
	size := sizeOf(e.typeOf(args[0]))
	if e.folded != nil {
		masked := e.program.Operands(e.folded.Args)
		e.Tst(size, gpr(masked[0]), e.operand(masked[1]))
	} else {
		e.macros.Compare(size, gpr(args[0]), e.operand(args[1]))
	}
	return condition(cond)
}

// branch jumps if a relation holds.
func (e *Emitter) branch(cond ir.Cond, args []regalloc.Operand, target Label) {
	switch t := e.typeOf(args[0]); {
	case t.IsFloat():
		e.Fcmp(sizeOf(t), vector(args[0]), vector(args[1]))
		e.branchOnFloats(cond, target)
	case e.folded != nil:
		e.BIf(e.compare(cond, args), target)
	default:
		e.macros.Branch(condition(cond), sizeOf(t), gpr(args[0]), e.operand(args[1]), target)
	}
}

func (e *Emitter) branchOnFloats(cond ir.Cond, target Label) {
	switch {
	case cond == ir.NotEqual:
		e.BIf(Below, target)
		e.BIf(Greater, target)
	case cond == ir.Equal|ir.OrUnordered:
		e.BIf(Equal, target)
		e.BIf(Overflow, target)
	case cond&ir.OrUnordered != 0:
		e.BIf([...]Condition{ir.NotEqual: NotEqual, Less, AboveEqual, Above, LessEqual}[cond.Relation()], target)
	default:
		e.BIf([...]Condition{ir.Equal: Equal, ir.Less: Below, GreaterEqual, Greater, BelowEqual}[cond], target)
	}
}

func (e *Emitter) jumpTable(v *ir.Value, index, temp Register) {
	e.Adr(scratch, e.caseTable(v))
	e.LoadSigned(S64, S32, temp, Indexed(scratch, index, 4, 0))
	e.Add(S64, temp, temp, scratch)
	e.Br(temp)
}

// callEntry calls the code in the entry cell of the method that the Method register holds.
func (e *Emitter) callEntry(*ir.Value) {
	e.macros.LoadAcquire(S32, scratch, stubs.Metadata(masm.Method, entryCell))
	e.Add(S64, scratch, scratch, base)
	e.Blr(scratch)
}

// countDown takes one from a word, and jumps if that leaves it negative.
func (e *Emitter) countDown(count Address, out Label) {
	e.macros.Compute(masm.Sub, S32, count, Imm(1))
	e.macros.Branch(Less, S32, count, Imm(0), out)
}
