package opt

// An iterator's loop is a counted one only after escape has turned its fields into variables, so the passes for counted loops
// then run again. They need the state in which each loop is entered, which a Checkpoint carries through escape.

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

func addCheckpoints(g *ir.Graph, _ *Options) {
	for l := range loops(g) {
		l.hoist(g.NewValue(ir.Value{Op: ir.Checkpoint, State: g.Block(l.header).State}))
	}
}

func removeCheckpoints(g *ir.Graph, _ *Options) {
	for id := range each(g) {
		if v := g.At(id); v.Op == ir.Checkpoint {
			g.Block(g.Block(v.Block).Succs[0]).State, v.Op = v.State, ir.Removed
		}
	}
	g.Clean()
}

// afterEscape is a pass that runs only if escape has removed an object.
func afterEscape(run func(*ir.Graph, *Options)) func(*ir.Graph, *Options) {
	return func(g *ir.Graph, o *Options) {
		if o.replaced {
			run(g, o)
		}
	}
}

// orderCounters makes a counted loop of one that steps by one until it equals a limit, on the wager that it starts short of that.
func orderCounters(g *ir.Graph, o *Options) {
	for l := range loops(g) {
		l.wager = compiled.OutOfRange
		end, succs := l.End(l.header), g.Block(l.header).Succs
		test := *g.At(end)
		if test.Op != ir.If || test.Cond > ir.NotEqual || l.losses(o) > 0 {
			continue
		}
		orders, differs := []ir.Cond{ir.Less, ir.Greater}, succs[0]
		if test.Cond == ir.Equal {
			orders, differs = []ir.Cond{ir.GreaterEqual, ir.LessEqual}, succs[1]
		}
		var c counter
		isCounted := l.InLoop(differs, l.header) && slices.ContainsFunc(orders, func(order ir.Cond) (ok bool) {
			g.At(end).Cond = order
			c, ok = l.counter()
			return ok && max(c.step, -c.step) == 1
		})
		switch {
		case !isCounted:
			g.At(end).Cond = test.Cond
		case c.step > 0:
			l.require(ir.LessEqual, c.first, c.limit)
		default:
			l.require(ir.GreaterEqual, c.first, c.limit)
		}
	}
}
