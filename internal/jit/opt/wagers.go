package opt

// A wager is a check that stands for later ones, and can fail where they would not: before a loop that does not run, or
// that ends early. The interpreter then finds out whether and when the failure is real. That is always right, and only slow
// if it keeps happening. So losses are counted for each place, and the next compilation risks less there, and only there.

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Wager is named by where the interpreter would go on, and why.
type Wager struct {
	Method arena.Ptr[object.Method]
	BCI    uint16
	Reason compiled.Reason
}

// MostLosses is after how many no wager is made.
const MostLosses = 2

func (o *Options) lossesAt(g *ir.Graph, s ir.StateID, reason compiled.Reason) int {
	return o.Losses(Wager{g.States[s].Method, g.States[s].BCI, reason})
}

func (l loop) losses(o *Options) int { return o.lossesAt(l.Graph, l.Block(l.header).State, l.wager) }

// blocksToWagerOn lists those whose checks may go before the loop: the usual ones, and after a loss those that every
// iteration runs.
func (l loop) blocksToWagerOn(o *Options) []ir.BlockID {
	switch losses := l.losses(o); {
	case losses == 0:
		return l.usualBlocks()
	case losses >= MostLosses:
		return nil
	}
	dominators := l.Dominators()
	return slices.DeleteFunc(l.usualBlocks(), func(b ir.BlockID) bool {
		return slices.ContainsFunc(l.Block(l.header).Preds[1:], func(latch ir.BlockID) bool { return !dominators.Dominates(b, latch) })
	})
}
