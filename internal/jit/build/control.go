package build

import (
	"slices"

	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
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
}

// leastEvidence is how often a branch must have run before a way that it never took is left out.
const leastEvidence = 20

func (b *Builder) branch(in *bc.Instruction) {
	var r relation
	switch op := in.Op; {
	case op <= bc.Ifle:
		r = relation{ir.Cond(op - bc.Ifeq), b.pop(), b.integer(0)}
	case op >= bc.Ifnull:
		r = relation{ir.Cond(op - bc.Ifnull), b.pop(), b.null()}
	default:
		r.cond = ir.Cond(op-bc.IfIcmpeq) % 6
		r.x, r.y = b.pop2()
	}
	taken, notTaken := b.site().Branch()
	total := float32(taken) + float32(notTaken)
	_, _, known := b.simplify(r)
	if !known && b.request.Prune && total >= leastEvidence && (taken == 0 || notTaken == 0) {
		target := in.Target
		if taken == 0 {
			r, target = b.negate(r), in.Next
		}
		if b.mayTestCounter(r) { // as a branch, it lets the passes see how far the loop can go
			b.stateSoFar()
			b.fork(r, [2]float32{b.frequency(), 0}, func() { b.goTo(target) }, func() { b.trap(compiled.Unexpected) })
		} else {
			b.learn(r, b.guard(r, compiled.Unexpected))
			b.goTo(target)
		}
		return
	}
	// The counts say how often a loop runs. Elsewhere only their ratio is trusted, since other callers share them.
	frequency := b.frequency()
	if b.inLoop() || b.request.LoopBCI != compiled.NoLoop && b.caller == nil {
		frequency = max(total*b.scale, b.scale)
	}
	share := (float32(taken) + 0.1) / (total + 0.2)
	b.fork(r, [2]float32{frequency * share, frequency * (1 - share)}, func() { b.goTo(in.Target) }, func() { b.goTo(in.Next) })
}

// mayTestCounter reports whether a relation orders a phi of the loop whose header is being built.
func (b *Builder) mayTestCounter(r relation) bool {
	isCounter := func(v ir.ID) bool {
		root, args := b.def(v)
		return root.Op == ir.Phi && root.Type == ir.Int && root.Block == b.block && len(args) == 0
	}
	return r.cond > ir.NotEqual && (isCounter(r.x) || isCounter(r.y))
}

func (b *Builder) inLoop() bool {
	return slices.ContainsFunc(b.loops, func(l *loop) bool { return l != nil })
}

type switchCase struct {
	key    int32
	target int
}

func (b *Builder) switchOn(in *bc.Instruction) {
	key := b.pop()
	known, isConstant := b.constant(key)
	var cases []switchCase
	for k, target := range in.Cases() {
		if target != in.Target && (!isConstant || int64(k) == known) {
			cases = append(cases, switchCase{k, target})
		}
	}
	b.search(key, cases, in.Target)
}

// search decides among sorted cases by halving them, until they are few or dense.
func (b *Builder) search(key ir.ID, cases []switchCase, otherwise int) {
	const fewestInTable, sparsest = 5, 4
	n, frequency := len(cases), b.frequency()
	if n == 0 {
		b.goTo(otherwise)
		return
	}
	first, span := int64(cases[0].key), int64(cases[n-1].key)-int64(cases[0].key)+1
	switch {
	case n < fewestInTable:
		share := 1 / float32(n+1)
		b.fork(relation{ir.Equal, key, b.integer(first)}, [2]float32{frequency * share, frequency * (1 - share)},
			func() { b.goTo(cases[0].target) }, func() { b.search(key, cases[1:], otherwise) })
	case span <= sparsest*int64(n):
		index := b.apply(ir.Sub, key, first)
		b.fork(relation{ir.Below, index, b.integer(span)}, [2]float32{frequency * 0.8, frequency * 0.2},
			func() { b.jumpTable(index, cases, int(span), otherwise) }, func() { b.goTo(otherwise) })
	default:
		b.fork(relation{ir.Less, key, b.integer(int64(cases[n/2].key))}, [2]float32{frequency / 2, frequency / 2},
			func() { b.search(key, cases[:n/2], otherwise) }, func() { b.search(key, cases[n/2:], otherwise) })
	}
}

func (b *Builder) jumpTable(index ir.ID, cases []switchCase, span, otherwise int) {
	table, targets := make([]int32, span), []int{otherwise}
	for _, c := range cases {
		at := slices.Index(targets, c.target)
		if at < 0 {
			at, targets = len(targets), append(targets, c.target)
		}
		table[c.key-cases[0].key] = int32(at)
	}
	from, frequency := b.block, b.frequency()/float32(len(targets))
	b.add(ir.Value{Op: ir.Switch, Aux: int64(len(b.g.Tables))}, index)
	b.g.Tables = append(b.g.Tables, table)
	for _, target := range targets {
		b.enterBlock(b.newBlock(from, frequency))
		b.g.Connect(from, b.block)
		b.goTo(target)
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
