package interp

// Templates for constants, local variables, the operand stack and arithmetic.

import (
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func (g *generator) smallConstant() { g.SignExtend(S32, S16, Tos, g.operand()) }

func constant(s state) func(*generator) {
	return func(g *generator) { g.load(s, Tos, FloatTos, g.word(1)) }
}

func (g *generator) reference() { g.Move(S32, Tos, stubs.Metadata(g.loadWord(Tos, 1), 0)) }

func loadLocal(s state) func(*generator) {
	return func(g *generator) { g.load(s, Tos, FloatTos, g.local()) }
}

func storeLocal(s state) func(*generator) {
	return func(g *generator) {
		if s.isFloat() {
			g.MoveFloat(s.size(), g.local(), FloatTos)
		} else {
			g.Move(s.size(), g.local(), Tos)
		}
	}
}

func (g *generator) increment() { g.Compute(Add, S32, g.local(), g.loadWord(Tos, 1)) }

// shuffle rearranges slots, which are lettered from the lowest.
func shuffle(before, after string) func(*generator) {
	return func(g *generator) {
		slots := []Register{Tos, T0, T1, T2}
		for i := range len(before) {
			g.Move(S64, slots[i], At(SP, (len(before)-1-i)*object.SlotSize))
		}
		g.Compute(Add, S64, SP, Imm(len(before)*object.SlotSize))
		for _, letter := range after {
			g.Push(slots[letter-'a'])
		}
	}
}

func arithmetic(op Operator, s state) func(*generator) {
	return func(g *generator) {
		commutes := op == Add || op == Mul || op == And || op == Or || op == Xor
		switch {
		case s.isFloat():
			g.floatArithmetic(op, s)
		case commutes:
			g.popUnder(s, heldWord)
			g.Compute(op, s.size(), Tos, heldWord)
		default:
			g.Move(S64, T1, Tos)
			g.popUnder(s, Tos)
			if op == Div || op == Rem {
				g.Branch(Equal, s.size(), T1, Imm(0), g.thrower(stubs.ThrowDivideByZero))
			}
			g.Compute(op, s.size(), Tos, T1)
		}
	}
}

func (g *generator) floatArithmetic(op Operator, s state) {
	g.popUnder(s, heldWord)
	switch {
	case op != Rem:
		g.ComputeFloat(op, s.size(), F1, FloatTos)
		g.MoveFloat(s.size(), FloatTos, F1)
	case s == float:
		g.CallVMLeaf(stubs.FloatRemainder, F1, FloatTos)
	default:
		g.CallVMLeaf(stubs.DoubleRemainder, F1, FloatTos)
	}
}

func negate(s state) func(*generator) {
	return func(g *generator) {
		if s.isFloat() {
			g.NegateFloat(s.size(), FloatTos)
		} else {
			g.Negate(s.size(), Tos)
		}
	}
}

func convert(from, to state) func(*generator) {
	return func(g *generator) {
		switch {
		case from.isFloat() && to.isFloat():
			g.FloatToFloat(to.size(), FloatTos)
		case from.isFloat():
			g.FloatToInteger(to.size(), from.size(), Tos, FloatTos)
		case to.isFloat():
			g.IntegerToFloat(to.size(), from.size(), FloatTos, Tos)
		case to == long:
			g.SignExtend(S64, S32, Tos, Tos)
		default:
			g.Move(S32, Tos, Tos)
		}
	}
}

func narrow(a access) func(*generator) {
	return func(g *generator) {
		if a == accessBoolean {
			g.Compute(And, S32, Tos, Imm(1))
		} else {
			g.extend(a, Tos)
		}
	}
}

// extend loads Tos with a byte, char or short.
func (g *generator) extend(a access, from Operand) {
	if a == accessChar {
		g.ZeroExtend(S16, Tos, from)
	} else {
		g.SignExtend(S32, Size(a.kind().Size()), Tos, from)
	}
}

func compare(s state, unordered int) func(*generator) {
	return func(g *generator) {
		g.popUnder(s, heldWord)
		if s.isFloat() {
			g.OrderFloats(s.size(), Tos, F1, FloatTos, unordered)
		} else {
			g.Order(S64, Tos, heldWord, Tos)
		}
	}
}
