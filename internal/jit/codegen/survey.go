package codegen

// The counters of a survey. Threads race on them, since they are only hints.

import (
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/jit/survey"
)

func (e *Emitter) counter(w survey.Word) Address {
	return At(base, int32(e.blob.Counters.Start)+4*int32(w))
}

func (e *Emitter) count(w survey.Word) { e.macros.Compute(Add, S32, e.counter(w), Imm(1)) }

// countClass counts a class in the first row of a table that has it or is free. Null's class is not counted.
func (e *Emitter) countClass(table survey.Word, class Register) {
	found, done := e.NewLabel(), e.NewLabel()
	e.macros.Branch(Equal, S32, class, Imm(0), done)
	e.macros.LoadAddress(S64, scratch, e.counter(table))
	e.macros.Branch(NotEqual, S32, class, At(scratch, 0), e.later(func() {
		for range survey.TableRows {
			e.macros.Branch(Equal, S32, class, At(scratch, 0), found)
			e.macros.Branch(Equal, S32, At(scratch, 0), Imm(0), found)
			e.macros.Compute(Add, S64, scratch, Imm(8))
		}
		e.count(table + 2*survey.TableRows)
		e.macros.Jump(done)
	}))
	e.Bind(found)
	e.macros.Move(S32, At(scratch, 0), class)
	e.macros.Compute(Add, S32, At(scratch, 4), Imm(1))
	e.Bind(done)
}
