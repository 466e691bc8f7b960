// Package opt holds the passes that run between building a graph and allocating its registers.
package opt

import (
	"fmt"
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Options steer the passes.
type Options struct {
	// Losses tells how often a wager has been lost.
	Losses func(Wager) int
	// CanRun, if set, reports whether the CPU can run a loop on vectors.
	CanRun func(*ir.VectorLoop) bool
	// HasField reports whether the instances of a class have a field.
	HasField func(arena.Ptr[object.Class], arena.Ptr[object.Field]) bool
	// Metadata reads what an ir.Metadata would.
	Metadata func(offset int64) int32
	// Without reports whether an optional pass is switched off.
	Without func(name string) bool
	// After, if set, sees the graph after each pass, and can stop the compilation.
	After func(name string) error

	replaced bool // whether escape has removed any object
}

type pass struct {
	name     string
	run      func(*ir.Graph, *Options)
	required bool
}

// passes is the pipeline. Each pass leaves the graph analyzed and clean.
func passes() []pass {
	return []pass{
		{"order", func(g *ir.Graph, _ *Options) { g.Analyze() }, true},
		{"phis", removePhis, true},
		{"hoist", hoistInvariants, false},
		{"carry", carryVariables, false}, // after hoist, which makes holders invariant
		{"counters", findCounters, false},
		{"ranges", predicateRanges, false}, // after hoist, which makes lengths invariant
		{"short", unpollShortLoops, false},
		{"hoist", hoistInvariants, false}, // the checks that those two have put before inner loops
		{"proofs", dropProofs, true},      // from here on nothing may move up
		{"neighbours", mergeBoundsChecks, false},
		{"checkpoints", addCheckpoints, true},
		{"dead", removeDead, true}, // so that only real uses make an object escape
		{"escape", replaceScalars, false},
		{"constants", afterEscape(foldConstants), false},
		{"checkpoints", removeCheckpoints, true},
		{"counters", afterEscape(findCounters), false},
		{"ranges", afterEscape(predicateRanges), false},
		{"short", afterEscape(unpollShortLoops), false},
		{"dead", removeDead, true},
		{"divisions", simplifyDivisions, false},
		{"boxes", lowerBoxes, true},
		{"select", convertDiamonds, false},
		{"skip", skipIdleLoops, false},
		{"vectors", vectorize, false}, // after select, which straightens loops
		{"unroll", unroll, false},
		{"accesses", simplifyAccesses, false}, // after vectors, which needs to see the cuts
		{"polls", removeEntryPoll, false},
		{"nulls", mergeNullChecks, false},
		{"dead", removeDead, true},
	}
}

// IsOptional reports whether a pass, or a part of one, of that name can be switched off.
func IsOptional(name string) bool {
	parts := []string{"arrays", "merges", "locks"} // of escape
	return slices.Contains(parts, name) || slices.ContainsFunc(passes(), func(p pass) bool { return p.name == name && !p.required })
}

// Run optimizes a graph.
func Run(g *ir.Graph, o Options) error {
	for _, p := range passes() {
		if !p.required && o.Without(p.name) {
			continue
		}
		p.run(g, &o)
		if o.After != nil {
			if err := o.After(p.name); err != nil {
				return fmt.Errorf("after pass %s: %w", p.name, err)
			}
		}
	}
	return nil
}

// each yields every value that is in a block, in order.
func each(g *ir.Graph) func(yield func(ir.ID) bool) {
	return func(yield func(ir.ID) bool) {
		for _, b := range g.Order {
			for _, v := range g.Block(b).Values {
				if !yield(v) {
					return
				}
			}
		}
	}
}
