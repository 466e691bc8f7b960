// Package flow finds which slots of an interpreted frame hold live references.
//
//  1. The code is split into blocks, joined by branches and exception handlers (graph.go).
//  2. If it has subroutines, each is copied for every call, so that a ret has one target (subroutines.go).
//  3. A forward pass finds the shape of the operand stack before each instruction (stack.go).
//  4. A backward pass finds the locals that an aload may yet read (liveness.go).
//  5. A forward pass adds those that still hold a reference which nothing will read (held.go).
//
// Locals need no types: in code that verifies, a local that can reach an aload
// unchanged holds a reference. For other code the answers are meaningless, but
// nothing here panics.
package flow

import (
	"slices"
	"sort"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// Method is the code to analyze.
type Method struct {
	Pool       classfile.Pool
	Code       classfile.Code
	Descriptor string
	Static     bool
}

// Error is a fault in a method's code, or a limit that it exceeds.
type Error struct {
	BCI    int
	Reason string
}

func (e *Error) Error() string { return e.Reason }

// Analysis holds the results for one method. It is immutable.
type Analysis struct {
	maxLocals int
	graph     *graph
	stacks    *stacks
	live      *liveness
	held      *holdings // may be nil
}

// Analyze analyzes a method. Its errors are of type [*Error]; a method of a
// verified class has none.
func Analyze(m Method) (*Analysis, error) {
	g, err := buildGraph(m.Code)
	if err != nil {
		return nil, err
	}
	if g.hasSubroutines {
		if err := g.expandSubroutines(m); err != nil {
			return nil, err
		}
	}
	stacks, err := findStacks(m, g)
	if err != nil {
		return nil, err
	}
	live, err := findLiveness(g, bytecode.Aload)
	if err != nil {
		return nil, err
	}
	return &Analysis{int(m.Code.MaxLocals), g, stacks, live, findHoldings(m, g)}, nil
}

// HasSubroutines reports whether the method uses jsr or ret, in which case
// [Analysis.References] depends on the frame as well as on the bci.
func (a *Analysis) HasSubroutines() bool { return a.graph.hasSubroutines }

// Blocks returns the control-flow graph, whose entry is the first block. Some
// blocks may be unreachable. The caller must not change them.
func (a *Analysis) Blocks() []Block { return a.graph.blocks }

// References returns, in ascending order, the slots that hold live references
// just before the instruction at bci, or nil if it cannot be reached. The locals
// come first, then the operand stack from its bottom.
//
// A local counts if an aload may read it, or if it holds a reference on every path to the instruction.
//
// slot reads the low 32 bits of a slot, where jsr leaves the bci of the next
// instruction. It is called only if the method has subroutines, and must return 0
// for operands that the frame has dropped on its way to an exception handler.
func (a *Analysis) References(bci int, slot func(i int) uint32) []int {
	stack := a.stacks.before(bci)
	if stack == unreached {
		return nil
	}
	top := a.maxLocals + a.stacks.depth(stack)
	id, found := a.runningBlock(bci, top, slot)
	if !found {
		return a.referencesOfHandlers(bci, slot)
	}
	b := &a.graph.blocks[id]
	slots := a.live.before(b, bci)
	if a.held != nil {
		slots = append(slots, a.held.before(id, b, bci)...)
		slices.Sort(slots)
		slots = slices.Compact(slots)
	}
	locals := len(slots)
	for ; stack != empty; stack = a.stacks.below(stack) {
		top--
		if a.stacks.topIsReference(stack) {
			slots = append(slots, top)
		}
	}
	slices.Reverse(slots[locals:])
	return slots
}

// runningBlock returns the block that holds bci, in the copy that the frame is running.
func (a *Analysis) runningBlock(bci, top int, slot func(int) uint32) (_ BlockID, found bool) {
	g := a.graph
	if !g.hasSubroutines {
		return BlockID(sort.Search(len(g.blocks), func(i int) bool { return g.blocks[i].End > bci })), true
	}
	for _, id := range g.copies[bci] {
		if g.blocks[id].context.matches(top, slot) {
			return id, true
		}
	}
	return 0, false
}

// referencesOfHandlers serves a frame that has dropped a return address with its
// operands. It can only go on to a handler, which needs just the addresses in locals.
func (a *Analysis) referencesOfHandlers(bci int, slot func(int) uint32) []int {
	for _, id := range a.graph.copies[bci] {
		if b := &a.graph.blocks[id]; b.context.inLocals().matches(0, slot) {
			return a.live.before(&Block{Catches: b.Catches}, bci)
		}
	}
	return nil
}
