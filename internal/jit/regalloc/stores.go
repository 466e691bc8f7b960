package regalloc

// When a value is written to its home. Most are written once, at birth, and the home stays good for their whole life.
// But a value that only leaves its register on a rare path, to make room for a call there, is written each time that it
// leaves. Its home is then good only while it is in no register, and the collector is not told of it meanwhile.

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
)

// IsStoredAtBirth reports whether a value has a home that is good for all its life.
func (p *Program) IsStoredAtBirth(v ir.ID) bool { return p.Homes[v] != NoHome && !p.storedLate.has(v) }

// holders lists all the places that hold a value which is in some place.
func (p *Program) holders(o Operand) []Operand {
	places := []Operand{o, {o.Value, NoReg}}
	if o.Reg != NoReg && p.IsStoredAtBirth(o.Value) {
		return places
	}
	return places[:1]
}

func (in Instruction) isStore() bool { return in.Value == 0 && in.Result == NoReg }

func (m Move) isStore() bool { return m.To.Value == m.From.Value && m.To.Reg == NoReg }

// noteLeaving adds to what it would cost to store a value late.
func (a *Allocator) noteLeaving(v ir.ID, b ir.BlockID) { a.leavings[v] += a.g.Block(b).Frequency }

// placeStores chooses for each value. The program has all the late stores so far, and loses those that are not needed.
func (a *Allocator) placeStores() {
	const margin = 0.6 // several stores make more code than one
	for v := range a.spilled.each {
		born := a.g.At(v).Block
		startsAtHome := a.g.At(v).Op == ir.Phi && !slices.Contains(a.atStart[born][:], v)
		if !startsAtHome && a.leavings[v] < margin*a.g.Block(born).Frequency {
			a.storedLate.add(v)
		}
	}
	for _, b := range a.g.Order {
		block := &a.Blocks[b]
		block.Instructions = slices.DeleteFunc(block.Instructions, func(in Instruction) bool {
			return in.isStore() && !a.storedLate.has(a.Operands(in.Args)[0].Value)
		})
		block.Moves = slices.DeleteFunc(block.Moves, func(m Move) bool { return m.isStore() && !a.storedLate.has(m.To.Value) })
	}
}
