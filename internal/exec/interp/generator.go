package interp

import (
	"strings"
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const wordSize = 4

// generator emits templates. Tos, FloatTos, PC and Table carry over from one instruction to the next, and every
// other register that masm names is a temporary.
type generator struct {
	*stubs.Generator
	lengths
	profiling bool
	// at is how far the current instruction lies beyond PC, which moves only at the end of a fused sequence.
	at int
	// held says that the value under the top of the stack is in heldWord or F1, not in memory.
	held      bool
	outOfLine []func()
}

const heldWord = T2

// template emits a sequence of operations as one, with an entry for each state in which it can be reached.
func (g *generator) template(parts []*template, entries *[states]arena.Code) {
	var names []string
	for _, part := range parts {
		names = append(names, part.name)
	}
	g.Start(strings.Join(names, "; "))
	g.at = 0
	var s state
	for i, part := range parts {
		// When one operation only pushes and the next takes two values, the lower one need not go to memory.
		wanted := part.in
		holds := i+1 < len(parts) && part.onlyPushes && parts[i+1].under != void && parts[i+1].in == part.out
		if holds {
			wanted = parts[i+1].under
		}
		if i == 0 {
			g.entries(wanted, entries)
		} else {
			g.transition(s, wanted)
		}
		if holds {
			g.hold(wanted)
		}
		part.generate(g)
		s = part.out
		g.at += part.words * wordSize
	}
	if s != leaves {
		g.dispatch(s, g.at)
	}
	g.flush()
}

// entries emits the conversions into a state, and leaves the code in that state.
func (g *generator) entries(wanted state, entries *[states]arena.Code) {
	body := g.NewLabel()
	likeliest := word // falls through
	if wanted != void {
		likeliest = void
	}
	for from := range states {
		if from != wanted && from != likeliest {
			g.later(func() {
				entries[from] = g.Place()
				g.transition(from, wanted)
				g.Jump(body)
			})
		}
	}
	entries[likeliest] = g.Place()
	g.transition(likeliest, wanted)
	g.Bind(body)
	entries[wanted] = g.Place()
}

func (s state) size() Size {
	if s == long || s == double {
		return S64
	}
	return S32
}

func (s state) isFloat() bool { return s == float || s == double }

// transition changes the stack's state.
func (g *generator) transition(from, to state) {
	switch {
	case from == to:
	case from == void || to == void || from.size() != to.size():
		g.push(from)
		g.pop(to, Tos, FloatTos)
	case to.isFloat():
		g.MoveBits(to.size(), FloatTos, Tos)
	default:
		g.MoveBits(to.size(), Tos, FloatTos)
	}
}

// push moves the top of the stack to memory. Only the low half of a word's slot means anything.
func (g *generator) push(s state) {
	switch s {
	case word:
		g.Push(Tos)
	case long:
		g.Push(Tos)
		g.Push(Tos)
	case float, double:
		g.Compute(Sub, S64, SP, Imm(2*s.size()))
		g.MoveFloat(s.size(), At(SP, 0), FloatTos)
	}
}

func (g *generator) pop(s state, r Register, f Float) {
	if s != void {
		g.load(s, r, f, At(SP, 0))
		g.Compute(Add, S64, SP, Imm(2*s.size()))
	}
}

func (g *generator) load(s state, r Register, f Float, from Address) {
	if s.isFloat() {
		g.MoveFloat(s.size(), f, from)
	} else {
		g.Move(s.size(), r, from)
	}
}

func (g *generator) hold(s state) {
	g.held = true
	if s.isFloat() {
		g.MoveFloat(s.size(), F1, FloatTos)
	} else {
		g.Move(s.size(), heldWord, Tos)
	}
}

// popUnder takes the value under the top of the stack into r, or into F1.
func (g *generator) popUnder(s state, r Register) {
	if !g.held {
		g.pop(s, r, F1)
	} else if !s.isFloat() && r != heldWord {
		g.Move(s.size(), r, heldWord)
	}
	g.held = false
}

// dispatch moves PC on by some bytes, and jumps to the template there.
func (g *generator) dispatch(s state, advance int) {
	g.LoadAcquire(S16, Method, At(PC, advance)) // a quick operation is stored after its operands
	if advance != 0 {
		g.Compute(Add, S64, PC, Imm(advance))
	}
	g.JumpTo(Indexed(Table, Method, 8, int(s)*maxOps*8))
}

// operand is the small operand of the current instruction.
func (g *generator) operand() Address { return At(PC, g.at+2) }

// word is a word of the current instruction.
func (g *generator) word(i int) Address { return At(PC, g.at+i*wordSize) }

func (g *generator) loadWord(dst Register, i int) Register {
	g.Move(S32, dst, g.word(i))
	return dst
}

// later returns a label for code that is emitted after the template, out of the way of its usual path.
func (g *generator) later(emit func()) Label {
	label, at := g.NewLabel(), g.at
	g.outOfLine = append(g.outOfLine, func() {
		g.Bind(label)
		g.at = at
		emit()
	})
	return label
}

// detour is later for code that comes back to where the returned function is called.
func (g *generator) detour(emit func()) (Label, func()) {
	back := g.NewLabel()
	return g.later(func() {
		emit()
		g.Jump(back)
	}), func() { g.Bind(back) }
}

func (g *generator) flush() {
	for i := 0; i < len(g.outOfLine); i++ {
		g.outOfLine[i]()
	}
	g.outOfLine, g.at = g.outOfLine[:0], 0
}

// saveState records in the frame the current instruction, and the top of what remains of the operand stack.
func (g *generator) saveState(sp Register) {
	if g.at != 0 {
		g.Compute(Add, S64, PC, Imm(g.at))
	}
	g.Move(S64, At(FP, frame.PCOffset), PC)
	g.Move(S64, At(FP, frame.SPOffset), sp)
}

func (g *generator) restoreState() {
	g.Move(S64, PC, At(FP, frame.PCOffset))
	if g.at != 0 {
		g.Compute(Sub, S64, PC, Imm(g.at))
	}
	g.loadTable()
}

func (g *generator) loadTable() {
	g.Move(S64, Table, At(Thread, unsafe.Offsetof(thread.Block{}.Dispatch)))
}

// callVM calls a routine from a template. The collector sees the operands that are still in memory.
func (g *generator) callVM(r Routine, args ...Operand) {
	g.saveState(SP)
	g.CallVM(r, args...)
	g.restoreState()
}

func (g *generator) callPoll() {
	g.saveState(SP)
	g.Call(g.Label(g.Stubs.Poll))
	g.restoreState()
}

// thrower returns a label that calls a routine which always throws.
func (g *generator) thrower(r Routine, args ...Operand) Label {
	return g.later(func() {
		g.abandonOperands()
		g.CallVM(r, args...)
	})
}

func (g *generator) abandonOperands() {
	g.LoadAddress(S64, SP, At(FP, -frame.FixedSize))
	g.saveState(SP)
}

func (g *generator) checkNull(ref Register) {
	g.Branch(Equal, S32, ref, Imm(0), g.thrower(stubs.ThrowNullPointer))
}

// local is the address of the variable that the small operand names, counting from the last. It destroys T0.
func (g *generator) local() Address {
	g.ZeroExtend(S16, T0, g.operand())
	return Indexed(FP, T0, object.SlotSize, frame.LocalsOffset)
}
