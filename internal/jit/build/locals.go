package build

import (
	"slices"

	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// A debugger shows locals that the code will not read again. So with one, a local is live wherever it holds the same
// kind of value on every path.

// heldKinds has the kind of each local, or zero. A long or double is named by its first slot.
type heldKinds []classfile.Kind

func (k heldKinds) store(local int, kind classfile.Kind) {
	if local > 0 && k[local-1] != 0 && k[local-1].Slots() == 2 {
		k[local-1] = 0
	}
	k[local+kind.Slots()-1] = 0
	k[local] = kind
}

// meet reports whether k has lost any.
func (k heldKinds) meet(other heldKinds) (changed bool) {
	for i := range k {
		if k[i] != 0 && k[i] != other[i] {
			k[i], changed = 0, true
		}
	}
	return changed
}

func argumentKinds(m *object.Method, locals int) heldKinds {
	kinds, next := make(heldKinds, locals), 0
	if !m.IsStatic() {
		kinds[0], next = classfile.Reference, 1
	}
	for p := range classfile.Parameters(m.Descriptor()) {
		kind := classfile.KindOf(p)
		if kind.Size() < classfile.Int.Size() {
			kind = classfile.Int
		}
		kinds[next] = kind
		next += kind.Slots()
	}
	return kinds
}

func (a *analysis) keepHeldLocals(m *object.Method) {
	a.held = make([]heldKinds, len(a.Bytes)+1)
	var work []int
	flowTo := func(bci int, kinds heldKinds) {
		if a.held[bci] == nil {
			a.held[bci], work = slices.Clone(kinds), append(work, bci)
		} else if a.held[bci].meet(kinds) {
			work = append(work, bci)
		}
	}
	for flowTo(0, argumentKinds(m, int(a.MaxLocals))); len(work) > 0; {
		in := a.decode(work[len(work)-1])
		work = work[:len(work)-1]
		kinds := slices.Clone(a.held[in.BCI])
		for h := range a.Handlers.Len() {
			if handler := a.Handlers.At(h); int(handler.Start) <= in.BCI && in.BCI < int(handler.End) {
				flowTo(int(handler.Target), kinds)
			}
		}
		if in.Op.Stored() > 0 {
			kinds.store(in.Index, classfile.Kind("IJFDL"[in.Op-bc.Istore]))
		}
		for target := range in.Targets() {
			flowTo(target, kinds)
		}
		if in.Op.FallsThrough() {
			flowTo(in.Next, kinds)
		}
	}
	for bci, kinds := range a.held {
		for local, kind := range kinds {
			if kind != 0 {
				a.liveAt(bci).add(local)
			}
		}
	}
}
