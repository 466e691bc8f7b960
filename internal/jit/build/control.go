package build

import (
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// end finishes the current block with a value that has no successors.
func (b *Builder) end(v ir.Value, args ...ir.ID) {
	b.add(v, args...)
	b.block = 0
}

func (b *Builder) trap(reason compiled.Reason) {
	b.end(ir.Value{Op: ir.Trap, Aux: int64(reason), State: b.stateSoFar()})
}

// fork ends the current block with an If, and builds each way from a copy of the current frame.
func (b *Builder) fork(r relation, frequencies [2]float32, yes, no func()) {
	r, holds, known := b.simplify(r)
	if !known && b.proofOf(r) != 0 {
		holds, known = true, true
	}
	if !known && b.proofOf(b.negate(r)) != 0 {
		holds, known = false, true
	}
	if known && holds {
		yes()
		return
	} else if known {
		no()
		return
	}
	from, frame, checkpoint := b.block, b.frameState, b.checkpoint
	b.add(ir.Value{Op: ir.If, Cond: r.cond}, r.x, r.y)
	b.frameState = b.copyFrame()
	copy(b.slots, frame.slots) // the operands that were popped, for the state before the instruction
	for i, way := range []func(){yes, no} {
		block := b.newBlock(from, frequencies[i])
		b.g.Connect(from, block)
		b.enterBlock(block)
		b.checkpoint = checkpoint
		b.learn(r, b.remember(b.add(ir.Value{Op: ir.Assume, Cond: r.cond}, r.x, r.y)))
		way()
		b.frameState, r = frame, b.negate(r)
	}
}

// learn notes in the frame what a proven relation says about a reference.
func (b *Builder) learn(r relation, proof ir.ID) {
	if r.cond == ir.NotEqual && r.y == b.null() {
		b.refine(r.x, proof, nonNull)
	}
	class, isConstant := b.g.Bits(r.y)
	if x, args := b.def(r.x); r.cond == ir.Equal && x.Op == ir.ClassOf && isConstant && class != 0 {
		b.learnClass(b.g.Root(args[0]), arena.Ptr[object.Class](class).In(b.t.Range()), proof)
	}
}

// learnClass gives an object its exact class wherever the frame holds it.
func (b *Builder) learnClass(root ir.ID, c *object.Class, proof ir.ID) {
	for _, v := range b.slots[:b.top] {
		if known := b.class(v); v != 0 && b.g.Root(v) == root && b.g.At(v).Flags&ir.Exact == 0 && (known == nil || c.IsSubtypeOf(known)) {
			b.refine(v, proof, exactly(c))
		}
	}
}

func (b *Builder) returnFromMethod() {
	var result []ir.ID
	if kind := b.method.Kind; kind != classfile.Void {
		result = append(b.newSlots(1)[:0], b.narrow(b.pop(), kind))
	}
	if b.method.Flags.Has(classfile.Synchronized) {
		b.unlock()
	}
	if b.locks != 0 {
		refuse("does not lock and unlock in pairs")
	}
	if b.caller == nil {
		b.end(ir.Value{Op: ir.Return}, result...)
		return
	}
	b.returns = append(b.returns, b.leaveWith(result...))
}

// leaveWith ends the current block with an edge that carries at most one value, and no frame.
func (b *Builder) leaveWith(result ...ir.ID) edge {
	e := edge{from: b.block, frameState: frameState{slots: append(b.newSlots(len(result))[:0], result...), top: len(result), memory: b.memory}}
	b.block = 0
	return e
}

// lock takes a monitor. If that must wait, the interpreter may have to go on from next.
func (b *Builder) lock(v ir.ID, next int) {
	b.locks++
	b.forgetMemory()
	b.effect(ir.Value{Op: ir.Lock, State: b.stateAt(next, b.top)}, v)
}

func (b *Builder) unlock() {
	b.locks--
	if b.locks < 0 {
		refuse("does not lock and unlock in pairs")
	}
	b.effect(ir.Value{Op: ir.Unlock})
}
