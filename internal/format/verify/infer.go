package verify

import (
	"errors"
	"slices"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/flow"
)

// inferrer verifies a method that has no usable stack map (JVMS 4.10.2). It
// sweeps the blocks, merging each one's last frame into its successors' first,
// until no frame changes.
//
// Subroutines need no rules here: package flow gives each call its own copy.
type inferrer struct {
	*verifier
	blocks  []flow.Block
	entries []*frame // nil until the block is reached
	pending []bool
}

func (v *verifier) inferTypes() {
	for bci := 0; bci < len(v.code.Bytes) && v.err == nil; bci = v.in.Next {
		v.decode(bci)
		v.checkOperands()
	}
	if v.err != nil {
		return
	}
	blocks := v.analyze()
	if v.err != nil {
		return
	}
	n := inferrer{v, blocks, make([]*frame, len(blocks)), make([]bool, len(blocks))}
	n.reach(0, nil)
	for v.err == nil && slices.Contains(n.pending, true) {
		v.spend(len(blocks))
		for id := range blocks {
			if n.pending[id] && v.err == nil {
				n.pending[id] = false
				n.visit(id)
			}
		}
	}
}

// analyze returns the method's graph, and has package flow check its branches, stack depths and subroutines.
func (v *verifier) analyze() []flow.Block {
	const blockWork, edgeWork = 256, 32
	analysis, err := flow.Analyze(flow.Method{Pool: v.pool, Code: v.code, Descriptor: v.descriptor, Static: v.static})
	if fault, ok := errors.AsType[*flow.Error](err); ok {
		v.in.BCI = fault.BCI
		v.fail(fault.Reason)
		return nil
	}
	blocks := analysis.Blocks()
	for i := range blocks {
		v.spend(blockWork + edgeWork*len(blocks[i].Catches))
	}
	return blocks
}

func (n *inferrer) visit(id int) {
	const instructionWork = 16
	b := &n.blocks[id]
	n.adopt(n.entries[id])
	n.changed(0, 1) // the handlers must be reached even if there are no locals
	for bci := b.Start; bci < b.End && n.err == nil; bci = n.in.Next {
		n.spend(instructionWork)
		n.decode(bci)
		n.reachHandlers(b)
		n.execute()
		if n.in.Op == bytecode.Invokespecial {
			n.reachHandlers(b) // a constructor that throws may have done any part of its work
		}
	}
	for _, to := range b.Successors {
		n.reach(to, n.stack)
	}
}

func (n *inferrer) reachHandlers(b *flow.Block) {
	if n.changedLow == n.changedHigh {
		return
	}
	n.changedLow, n.changedHigh = 0, 0
	for _, c := range b.Catches {
		n.reach(c.Block, []vtype{n.caught(c.Class)})
	}
}

// reach merges the current locals, and a stack, into the first frame of a block.
func (n *inferrer) reach(id flow.BlockID, stack []vtype) {
	const edgeWork = 16
	n.spend(edgeWork)
	if n.err != nil {
		return
	}
	f := n.entries[id]
	if f == nil {
		n.entries[id], n.pending[id] = &frame{n.keepLocals(), n.clone(stack), n.unconstructed}, true
		return
	}
	var localsChanged, stackChanged bool
	f.locals, localsChanged = n.mergeSlots(f.locals, n.locals)
	f.stack, stackChanged = n.mergeSlots(f.stack, stack)
	if stackChanged && slices.Contains(f.stack, top) {
		n.fail("Mismatched stack types")
	}
	if localsChanged || stackChanged || n.unconstructed && !f.unconstructed {
		f.unconstructed = f.unconstructed || n.unconstructed
		n.pending[id] = true
	}
}

// mergeSlots merges slots into old, which may be shared and so is not written to.
func (n *inferrer) mergeSlots(old, slots []vtype) (merged []vtype, changed bool) {
	merged, changed = old[:min(len(old), len(slots))], len(slots) < len(old)
	if sameSlots(old, slots) {
		return merged, changed
	}
	n.spend(len(merged))
	copied := false
	for i, was := range merged {
		if was == slots[i] || was == top {
			continue
		}
		if t := n.merge(was, slots[i]); t != was {
			if !copied {
				merged, copied = n.clone(merged), true
			}
			merged[i] = t
		}
	}
	return merged, changed || copied
}
