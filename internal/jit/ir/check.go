package ir

import (
	"fmt"
	"slices"
)

// Check reports the first way in which the graph is malformed. Analyze must have run.
func (g *Graph) Check() error {
	dominators := g.Dominators()
	position := make([]int, len(g.Values)) // in its block, from 1
	for _, b := range g.Order {
		for i, v := range g.Blocks[b].Values {
			position[v] = i + 1
		}
	}
	var problem error
	complain := func(b BlockID, v ID, format string, args ...any) {
		if problem == nil {
			problem = fmt.Errorf("b%d, v%d: %s", b, v, fmt.Sprintf(format, args...))
		}
	}
	for _, b := range g.Order {
		block := &g.Blocks[b]
		g.checkEdges(b, complain)
		for i, v := range block.Values {
			value := &g.Values[v]
			use := func(arg ID, in BlockID, before int) {
				def := &g.Values[arg]
				if def.Op.IsConstant() || def.Op == Virtual {
					return
				}
				if position[arg] == 0 || !dominators.Dominates(def.Block, in) || def.Block == in && position[arg] > before {
					complain(b, v, "v%d is not defined where it is used", arg)
				}
			}
			for j, arg := range g.Args(v) {
				if value.Op != Phi {
					use(arg, b, i)
				} else if j < len(block.Preds) {
					use(arg, block.Preds[j], len(g.Values))
				}
			}
			g.EachInState(value.State, func(arg ID) { use(arg, b, i) })
			switch {
			case value.Block != b || value.Op <= Virtual:
				complain(b, v, "does not belong here")
			case value.Op == Phi && (i >= len(g.Phis(b)) || len(g.Args(v)) != len(block.Preds)):
				complain(b, v, "misplaced phi, or one that does not match the predecessors")
			case value.Op >= Jump != (i == len(block.Values)-1):
				complain(b, v, "only the last value of a block must end it")
			case !g.typesAgree(v):
				complain(b, v, "has arguments of the wrong type")
			}
		}
	}
	return problem
}

func (g *Graph) checkEdges(b BlockID, complain func(BlockID, ID, string, ...any)) {
	block := &g.Blocks[b]
	for _, next := range block.Succs {
		if preds := g.Blocks[next].Preds; !slices.Contains(preds, b) {
			complain(b, 0, "is not a predecessor of its successor b%d", next)
		} else if len(block.Succs) > 1 && len(preds) > 1 {
			complain(b, 0, "the edge to b%d is critical", next)
		}
	}
	for _, pred := range block.Preds {
		if g.Blocks[pred].Index < 0 || !slices.Contains(g.Blocks[pred].Succs, b) {
			complain(b, 0, "b%d is not really a predecessor", pred)
		}
	}
	if len(block.Values) == 0 {
		complain(b, 0, "is empty")
	}
}

func (g *Graph) typesAgree(v ID) bool {
	value, args := &g.Values[v], g.Args(v)
	switch op := value.Op; {
	case op == Phi || Add <= op && op <= Xor:
		return !slices.ContainsFunc(args, func(arg ID) bool { return g.Values[arg].Type != value.Type })
	case op == If || op == Guard || op == Test || op == Order || op == Select:
		return g.Values[args[0]].Type == g.Values[args[1]].Type
	case op == ClassOf || op == Length || op == Load || op == Store || op == LoadElement || op == StoreElement || op == Lock:
		return g.Values[args[0]].Type == Ref
	default:
		return true
	}
}
