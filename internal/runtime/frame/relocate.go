package frame

import "github.com/bromovm/bromo/internal/runtime/arena"

// Rebase mends a stack that comes from a range at another base. It names every slot that holds an address in the
// range (rule R3), and must follow Relocate.
func Rebase(base arena.Base, a Anchor, distance Address) {
	for f := range Walk(base, a) { // the walk reads only the offset in such an address
		*At[Address](f.Resume) += distance
		if f.IsEntry() {
			*f.word(EntryPointOffset) += distance
		} else {
			f.rebase(distance)
		}
	}
}

func (f Frame) word(offset int) *Address { return At[Address](f.FP.Plus(offset)) }

func (f Frame) rebase(distance Address) {
	switch {
	case f.Kind() == Interpreted && f.HasStarted():
		*f.word(PCOffset) += distance
	case f.IsRedirected():
		*f.word(OriginalPCOffset) += distance
	}
}

// MoveRun is Relocate and Rebase for the frames under one entry frame, which it does not touch. It returns their new anchor.
func MoveRun(base arena.Base, old Anchor, distance, baseDistance Address) Anchor {
	a := Anchor{old.SP + distance, old.FP + distance}
	for f := Top(base, a); ; f = f.Caller() {
		*At[Address](f.Resume) += baseDistance
		kind := f.Kind()
		if kind == Entry {
			return a
		}
		*f.word(LinkOffset) += distance
		if kind == Interpreted {
			*f.word(SPOffset) += distance
		}
		if baseDistance != 0 {
			f.rebase(baseDistance)
		}
	}
}

// Relocate mends a stack that has been copied by some distance, and its anchor. It names every slot that holds an
// address of the stack or of its thread block (rule R3): a compiled frame keeps none but its link across a call.
func Relocate(base arena.Base, a *Anchor, distance Address) {
	move := func(slots ...*Address) {
		for _, slot := range slots {
			if *slot != 0 {
				*slot += distance
			}
		}
	}
	move(&a.SP, &a.FP)
	for f := range Walk(base, *a) { // the walk reads a frame's links only after they have been mended
		slot := f.word
		move(slot(LinkOffset))
		switch f.Kind() {
		case Interpreted:
			move(slot(SPOffset))
		case Entry:
			move(slot(WrapperOffset), slot(ResultOffset), slot(ParametersOffset), slot(EntryThreadOffset))
			move(&f.Wrapper().Thread, &f.Wrapper().Saved.SP, &f.Wrapper().Saved.FP)
		}
	}
}
