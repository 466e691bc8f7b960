package interp

// Templates for branches. A target is a distance in bytes from the start of the instruction.

import (
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
)

// advance moves PC by the distance in a word.
func (g *generator) advance(distance Address) {
	g.SignExtend(S64, S32, T0, distance)
	g.LoadAddress(S64, PC, Indexed(PC, T0, 1, g.at))
}

func (g *generator) jump() {
	g.advance(g.word(1))
	g.dispatch(void, 0)
}

// jumpToLoop does the work of the opLoop that it leads to, and skips it.
func (g *generator) jumpToLoop() {
	g.advance(g.word(1))
	header := g.later(func() { g.dispatch(void, 0) })
	g.Poll(SP, header)
	if g.profiling {
		g.countIteration(At(PC, loopCountdown*wordSize), header)
	}
	g.dispatch(void, g.loop*wordSize)
}

func (g *generator) loopHeader() {
	done := g.NewLabel()
	g.Poll(SP, g.later(func() {
		g.callPoll()
		g.Jump(done)
	}))
	if g.profiling {
		g.countIteration(g.word(loopCountdown), g.later(func() { g.hotLoop(done) }))
	}
	g.Bind(done)
}

func (g *generator) branchIf(c Condition, x, y Operand) {
	g.Branch(c, S32, x, y, g.later(func() {
		g.count(branchTaken)
		g.jump()
	}))
	g.count(branchNotTaken)
}

func ifZero(c Condition) func(*generator) {
	return func(g *generator) { g.branchIf(c, Tos, Imm(0)) }
}

func ifCompare(c Condition) func(*generator) {
	return func(g *generator) {
		g.popUnder(word, heldWord)
		g.branchIf(c, heldWord, Tos)
	}
}

// A switch is its default target in word 1 and its number of cases in word 2. Then a tableswitch has its lowest
// key and the targets, and a lookupswitch has pairs of key and target, sorted by key.
const (
	switchCount = 2
	switchCases = 3
)

func (g *generator) tableSwitch() {
	g.Compute(Sub, S32, Tos, g.word(switchCases))
	g.Branch(AboveEqual, S32, Tos, g.word(switchCount), g.later(g.jump))
	g.advance(Indexed(PC, Tos, wordSize, g.at+(switchCases+1)*wordSize))
	g.dispatch(void, 0)
}

func (g *generator) lookupSwitch() {
	const first, count, half, middle = T1, T2, T3, T4
	key := func(i Register) Address { return Indexed(PC, i, 2*wordSize, g.at+switchCases*wordSize) }
	missing, narrowed := g.later(g.jump), g.NewLabel()
	g.Branch(Equal, S32, g.loadWord(count, switchCount), Imm(0), missing)
	g.Move(S32, first, Imm(0))
	again := g.Here() // a binary search for the last key that is not greater
	g.Branch(Equal, S32, count, Imm(1), narrowed)
	g.Move(S32, half, count)
	g.Compute(Ushr, S32, half, Imm(1))
	g.LoadAddress(S32, middle, Indexed(first, half, 1, 0))
	g.MoveIf(GreaterEqual, S32, Tos, key(middle), first, middle)
	g.Compute(Sub, S32, count, half)
	g.Jump(again)
	g.Bind(narrowed)
	g.Branch(NotEqual, S32, Tos, key(first), missing)
	g.advance(key(first).Plus(wordSize))
	g.dispatch(void, 0)
}

// returnFromSubroutine is ret. A jsr is translated into a constant, the bytecode index to return to, and a goto.
func (g *generator) returnFromSubroutine() {
	g.Move(S32, Tos, g.local())
	g.callVM(stubs.Subroutine, Tos)
	g.dispatch(void, g.at)
}

func (g *generator) throwTos() {
	g.checkNull(Tos)
	g.abandonOperands()
	g.Move(S32, stubs.PendingException(), Tos)
	g.Call(g.Label(g.Stubs.ForwardException))
}

// handlerEntry resumes a frame that the runtime has moved to a handler.
func (g *generator) handlerEntry() arena.Code {
	at := g.Start("exception handler")
	g.Move(S64, SP, At(FP, frame.SPOffset))
	g.restoreState()
	g.dispatch(word, 0)
	return at
}
