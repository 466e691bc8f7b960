package regalloc

import (
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// SiteWriter writes down where an allocated program has its values, in the form that package compiled reads.
type SiteWriter struct {
	g       *ir.Graph
	program *Program
	blob    *compiled.Blob
	words   []compiled.Location
	numbers []uint64
	tooBig  bool

	live     []Operand // of the current site
	virtuals []ir.ID   // likewise
}

// Reset starts on a program.
func (w *SiteWriter) Reset(g *ir.Graph, p *Program, blob *compiled.Blob) {
	w.g, w.program, w.blob, w.words, w.numbers, w.tooBig = g, p, blob, w.words[:0], w.numbers[:0], false
}

// reserve makes room for a record, and returns a function that fills it in.
func reserve[T any](w *SiteWriter) func(T) {
	var record T
	at := len(w.words)
	w.words = append(w.words, make([]compiled.Location, unsafe.Sizeof(record)/4)...)
	return func(record T) { *(*T)(unsafe.Pointer(&w.words[at])) = record }
}

// Write describes an instruction that has a state, and returns the description's distance from the first.
func (w *SiteWriter) Write(site compiled.Site, in *Instruction) uint32 {
	g, start, state := w.g, len(w.words), w.g.At(in.Value).State
	fill := reserve[compiled.Site](w)
	w.live, w.virtuals = w.program.Operands(in.Live), w.virtuals[:0]
	first := len(w.words)
	for _, o := range w.live {
		if g.At(o.Value).Type != ir.Ref {
			continue
		}
		for _, holder := range w.program.holders(o) {
			if holder.Reg != NoReg {
				w.words = append(w.words, compiled.At(compiled.InRegister, int(holder.Reg)))
			} else {
				w.words = append(w.words, compiled.At(compiled.InSlot, int(w.program.Homes[o.Value])))
			}
		}
	}
	site.Blob, site.References = arena.PtrTo(w.blob), uint16(len(w.words)-first)

	if len(g.Layouts) > 0 {
		g.EachInState(state, func(v ir.ID) {
			if g.At(v).Op == ir.Virtual && !slices.Contains(w.virtuals, v) {
				w.virtuals = append(w.virtuals, v)
			}
		})
	}
	for _, v := range w.virtuals {
		fill := reserve[compiled.Object](w)
		layout := g.Layouts[g.At(v).Aux]
		fill(compiled.Object{Class: g.At(v).Class, Length: uint16(layout.Length), Values: uint16(w.values(g.Args(v), layout.Offsets))})
	}
	for site.Virtuals = uint8(len(w.virtuals)); state != 0; state = g.States[state].Caller {
		fill, s := reserve[compiled.Scope](w), &g.States[state]
		fill(compiled.Scope{Method: s.Method, Word: s.Word, BCI: s.BCI, Depth: s.Depth, Locks: w.realLocks(state), Values: uint16(w.values(g.Slots(state), nil))})
		site.Scopes++
	}
	fill(site)
	w.tooBig = w.tooBig || len(w.virtuals) > math.MaxUint8
	return uint32(start * 4)
}

func (w *SiteWriter) realLocks(state ir.StateID) uint16 {
	s, slots := w.g.States[state], w.g.Slots(state)
	count := s.Locks
	for i := len(slots) - int(s.Locks); s.ListsLocks && i < len(slots); i++ {
		if slots[i] != 0 {
			count--
		}
	}
	return count
}

// values writes those that are not dead or zero, and counts them. Each fills the slot at its position, or its offset.
func (w *SiteWriter) values(values []ir.ID, offsets []int32) (count int) {
	for i, v := range values {
		if value := w.g.At(v); v != 0 && (value.Op != ir.Const || value.Aux != 0) {
			if offsets != nil {
				i = int(offsets[i])
			}
			if value.Type == ir.Vector { // a word of it
				slot := int(w.program.Homes[v]) - (i-object.ElementsOffset)/8
				w.words = append(w.words, compiled.At(compiled.InSlot, slot).Filling(i, true))
			} else {
				w.words = append(w.words, w.locate(v).Filling(i, value.Type.IsWide()))
			}
			w.tooBig = w.tooBig || i > compiled.MaxSlot
			count++
		}
	}
	return count
}

func (w *SiteWriter) locate(v ir.ID) compiled.Location {
	switch value := w.g.At(v); value.Op {
	case ir.Const:
		i := slices.Index(w.numbers, uint64(value.Aux))
		if i < 0 {
			i, w.numbers = len(w.numbers), append(w.numbers, uint64(value.Aux))
		}
		return compiled.At(compiled.InNumbers, i)
	case ir.Object:
		return compiled.At(compiled.InObjects, int(value.Aux))
	case ir.Virtual:
		return compiled.At(compiled.Virtual, slices.Index(w.virtuals, v))
	}
	for _, o := range w.live {
		if o.Value == v && o.Reg != NoReg {
			return compiled.At(compiled.InRegister, int(o.Reg))
		}
	}
	if w.program.Homes[v] == NoHome {
		panic("regalloc: a state's value is nowhere")
	}
	return compiled.At(compiled.InSlot, int(w.program.Homes[v]))
}

// Store puts the descriptions in the blob's space, and returns the offset of the first.
func (w *SiteWriter) Store(a *arena.Arena) (uint32, error) {
	if w.tooBig || len(w.numbers) > compiled.MaxIndex {
		return 0, errors.New("has too large a frame state")
	}
	w.blob.Numbers = arena.SpanOf(arena.Copy(a, &w.blob.Space, w.numbers))
	return uint32(arena.SpanOf(arena.Copy(a, &w.blob.Space, w.words)).Start), nil
}
