package opt

// An iterator's loop is a counted one only after escape has turned its fields into variables, so the passes for counted loops
// then run again. They need the state in which each loop is entered, which a Checkpoint carries through escape.

import (
	"github.com/bromovm/bromo/internal/jit/ir"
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
