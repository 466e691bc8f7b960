package ir

import "slices"

// Analyze finds the reachable blocks, their order and their loops. The graph must be reducible.
//
// A depth-first search gives a reverse postorder, in which a likelier successor comes first. Each edge that goes
// backwards in it closes a loop, whose body is what reaches that edge without passing the header. The final order
// is the same but that each loop's body is drawn together.
func (g *Graph) Analyze() {
	for b := range g.Blocks {
		g.Blocks[b].Index, g.Blocks[b].Loop, g.Blocks[b].Outer = -1, 0, 0
	}
	g.Order = g.Order[:0]
	g.postorder(Entry)
	slices.Reverse(g.Order)
	for i, b := range g.Order {
		g.Blocks[b].Index = int32(i)
	}
	hasLoops := false
	for _, header := range slices.Backward(g.Order) { // inner loops first
		for _, latch := range g.Blocks[header].Preds {
			if g.Blocks[latch].Index >= g.Blocks[header].Index {
				g.Blocks[header].Loop, hasLoops = header, true
				g.addToLoop(latch, header)
			}
		}
	}
	if hasLoops {
		order := slices.Clone(g.Order)
		g.Order = g.Order[:0]
		g.place(order, 0)
	}
}

func (g *Graph) postorder(b BlockID) {
	block := &g.Blocks[b]
	block.Index = 0
	succs := block.Succs
	if len(succs) == 2 && g.Blocks[succs[0]].Frequency > g.Blocks[succs[1]].Frequency {
		succs = []BlockID{succs[1], succs[0]}
	}
	for _, next := range succs {
		if g.Blocks[next].Index < 0 {
			g.postorder(next)
		}
	}
	g.Order = append(g.Order, b)
}

func (g *Graph) addToLoop(b, header BlockID) {
	if b == Entry {
		panic("ir: a loop has two entries")
	}
	if inner := g.Blocks[b].Loop; inner == 0 {
		g.Blocks[b].Loop = header
	} else {
		for b = inner; g.Blocks[b].Outer != 0; {
			b = g.Blocks[b].Outer
		}
		if b == header {
			return
		}
		g.Blocks[b].Outer = header
	}
	for _, pred := range g.Blocks[b].Preds {
		g.addToLoop(pred, header)
	}
}

// place appends the blocks of a loop, less its header, or those of the whole graph.
func (g *Graph) place(order []BlockID, loop BlockID) {
	for i, b := range order {
		block := &g.Blocks[b]
		isHeader := block.Loop == b
		if isHeader && block.Outer == loop || !isHeader && block.Loop == loop {
			block.Index = int32(len(g.Order))
			g.Order = append(g.Order, b)
			if isHeader {
				g.place(order[i+1:], b)
				block.Last = int32(len(g.Order) - 1)
			}
		}
	}
}

// InLoop reports whether a block lies in the loop of a header, at any depth.
func (g *Graph) InLoop(b, header BlockID) bool {
	return b != 0 && g.Blocks[header].Index <= g.Blocks[b].Index && g.Blocks[b].Index <= g.Blocks[header].Last
}

// Body lists the blocks of a loop, from its header.
func (g *Graph) Body(header BlockID) []BlockID {
	return g.Order[g.Blocks[header].Index : g.Blocks[header].Last+1]
}

// Dominators returns each reachable block's immediate dominator.
func (g *Graph) Dominators() Dominators {
	d := Dominators{g, make([]BlockID, len(g.Blocks))}
	for _, b := range g.Order[1:] {
		var common BlockID
		for _, pred := range g.Blocks[b].Preds {
			if g.Blocks[pred].Index >= g.Blocks[b].Index {
				continue
			}
			for common != 0 && common != pred {
				if g.Blocks[common].Index > g.Blocks[pred].Index {
					common = d.parent[common]
				} else {
					pred = d.parent[pred]
				}
			}
			common = pred
		}
		d.parent[b] = common
	}
	return d
}

// Dominators is a graph's dominator tree.
type Dominators struct {
	g      *Graph
	parent []BlockID
}

// Dominates reports whether every path to b passes a.
func (d Dominators) Dominates(a, b BlockID) bool {
	for b != 0 && d.g.Blocks[b].Index > d.g.Blocks[a].Index {
		b = d.parent[b]
	}
	return a == b
}
