package opt

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
)

// removePhis replaces each phi that merges one value with itself.
func removePhis(g *ir.Graph, _ *Options) {
	for changed := true; changed; {
		changed = false
		for _, b := range g.Order {
			for _, phi := range g.Block(b).Values {
				if op := g.At(phi).Op; op != ir.Phi && op != ir.Alias {
					break
				} else if op == ir.Phi {
					if only := onlyInput(g, phi); only != 0 {
						g.Replace(phi, only)
						changed = true
					}
				}
			}
		}
	}
	g.Clean()
}

func onlyInput(g *ir.Graph, phi ir.ID) (only ir.ID) {
	for _, arg := range g.Args(phi) {
		arg = g.Resolve(arg)
		if arg != phi && arg != only {
			if only != 0 {
				return 0
			}
			only = arg
		}
	}
	return only
}

// dropProofs removes the values that only tie others to the checks that they need.
func dropProofs(g *ir.Graph, o *Options) {
	for v := range each(g) {
		switch g.At(v).Op {
		case ir.Pi:
			g.Replace(v, g.Arg(v, 0))
		case ir.Assume:
			g.At(v).Op = ir.Removed
		}
	}
	removePhis(g, o)
}

// removeDead keeps the values that have effects, and whatever they need.
func removeDead(g *ir.Graph, _ *Options) {
	needed, seen := make([]bool, len(g.Values)), make([]bool, len(g.States))
	var work []ir.ID
	need := func(values []ir.ID) {
		for _, v := range values {
			if !needed[v] {
				needed[v], work = true, append(work, v)
			}
		}
	}
	for v := range each(g) {
		if g.At(v).Op.HasEffect() {
			need([]ir.ID{v})
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		need(g.Args(v))
		for s := g.At(v).State; s != 0 && !seen[s]; s = g.States[s].Caller {
			seen[s] = true
			need(g.Slots(s))
		}
	}
	for _, b := range g.Order {
		g.Block(b).Values = slices.DeleteFunc(g.Block(b).Values, func(v ir.ID) bool {
			if !needed[v] {
				g.At(v).Op = ir.Removed
			}
			return !needed[v]
		})
	}
}

// removeEntryPoll spares the poll of a method that calls nothing: it ends soon, or polls in a loop.
func removeEntryPoll(g *ir.Graph, _ *Options) {
	for v := range each(g) {
		if op := g.At(v).Op; op == ir.Call || op == ir.CallIndirect || op == ir.Count { // a survey ends by its polls
			return
		}
	}
	for _, v := range g.Block(ir.Entry).Values {
		if g.At(v).Op == ir.Poll {
			g.At(v).Op = ir.Removed
			g.Clean()
			return
		}
	}
}
