package build

// The abstract frame, and how frames meet at merges and loops.

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// frameState is an interpreted frame with a value in each slot. A long or double is followed by an empty slot.
type frameState struct {
	slots  []ir.ID // the locals, then the operand stack
	top    int
	locks  int
	memory []memoryFact // never changed in place, so that frames can share it
}

// edge is a block that is still open, on its way to a merge.
type edge struct {
	from ir.BlockID
	frameState
	checkpoint ir.StateID // to go on with if no other edge joins this one; usually zero
}

func (b *Builder) newSlots(n int) []ir.ID {
	if cap(b.spare)-len(b.spare) < n {
		b.spare = make([]ir.ID, 0, max(2*cap(b.spare), n, 4096))
	}
	b.spare = b.spare[:len(b.spare)+n]
	slots := b.spare[len(b.spare)-n : len(b.spare) : len(b.spare)]
	clear(slots)
	return slots
}

func (b *Builder) copyFrame() frameState {
	f := b.frameState
	f.slots = b.newSlots(len(f.slots))
	copy(f.slots, b.slots[:b.top])
	return f
}

func (b *Builder) width(v ir.ID) int {
	if b.typeOf(v).IsWide() {
		return 2
	}
	return 1
}

func (b *Builder) push(v ir.ID) {
	b.slots[b.top] = v
	b.top += b.width(v)
	if b.width(v) == 2 {
		b.slots[b.top-1] = 0
	}
}

// pop leaves the value in its slot, so that the state before the instruction can still be made.
func (b *Builder) pop() ir.ID {
	b.top--
	if b.slots[b.top] == 0 {
		b.top--
	}
	return b.slots[b.top]
}

func (b *Builder) pop2() (x, y ir.ID) {
	y = b.pop()
	return b.pop(), y
}

// stateAt is the current frame as it would be at a bytecode, with the stack up to top.
func (b *Builder) stateAt(bci, top int) ir.StateID {
	locals := int(b.code.MaxLocals)
	s := b.g.NewState(ir.State{Caller: b.callerState, Method: arena.PtrTo(b.method), BCI: uint16(bci),
		Word: uint32(b.Interpreter.SiteAt(b.method, bci).Word()), Depth: uint16(top - locals), Locks: uint16(b.locks)}, b.slots[:top])
	b.dropDead(b.g.Slots(s), bci)
	return s
}

func (b *Builder) dropDead(slots []ir.ID, bci int) {
	live := b.code.liveAt(bci)
	for local := range int(b.code.MaxLocals) {
		if !live.has(local) {
			slots[local] = 0
		}
	}
}

// stateHere is the state just before the current instruction.
func (b *Builder) stateHere() ir.StateID {
	b.checkpoint = b.stateAt(b.bci, b.startTop)
	return b.checkpoint
}

// stateSoFar is any state from which the interpreter would get here with no effect repeated.
func (b *Builder) stateSoFar() ir.StateID {
	if b.checkpoint == 0 {
		return b.stateHere()
	}
	return b.checkpoint
}

// goTo ends the current block with a transfer to a bytecode.
func (b *Builder) goTo(bci int) {
	index, f := b.code.blockAt[bci], b.copyFrame()
	b.dropDead(f.slots, bci)
	if l := b.loops[index]; l == nil {
		b.pending[index] = append(b.pending[index], edge{from: b.block, frameState: f})
	} else {
		if f.locks != l.locks {
			refuse("does not lock and unlock in pairs")
		}
		b.add(ir.Value{Op: ir.Poll, State: b.stateAt(bci, b.top)})
		b.jump(b.block, l.header)
		l.latches = append(l.latches, f.slots)
	}
	b.block = 0
}

func (b *Builder) jump(from, to ir.BlockID) {
	b.g.Append(from, ir.Value{Op: ir.Jump})
	b.g.Connect(from, to)
}

// merge continues from where some edges meet.
func (b *Builder) merge(edges []edge) {
	first := edges[0]
	b.frameState, b.checkpoint = first.frameState, 0
	if len(edges) == 1 {
		b.enterBlock(first.from)
		b.checkpoint = first.checkpoint
		return
	}
	dominator, frequency := first.from, float32(0)
	for _, e := range edges {
		if e.locks != first.locks {
			refuse("does not lock and unlock in pairs")
		}
		dominator, frequency = b.commonDominator(dominator, e.from), frequency+b.g.Block(e.from).Frequency
		b.memory = commonFacts(b.memory, e.memory)
	}
	block := b.newBlock(dominator, frequency)
	for _, e := range edges {
		b.jump(e.from, block)
	}
	b.enterBlock(block)
	inputs := b.newSlots(len(edges))
	for i := range b.top {
		for j, e := range edges {
			inputs[j] = e.slots[i]
		}
		b.slots[i] = b.join(inputs)
	}
}

// join is the value that stands for several at a merge.
func (b *Builder) join(inputs []ir.ID) ir.ID {
	if slices.Contains(inputs, 0) {
		return 0
	}
	common := inputs[0]
	for _, v := range inputs[1:] {
		common = b.lessRefined(common, v)
		if common == 0 {
			break
		}
	}
	if common != 0 {
		return common
	}
	phi, first := ir.Value{Op: ir.Phi, Type: b.typeOf(inputs[0]), Flags: ir.NonNull | ir.Exact}, true
	for _, input := range inputs {
		v := b.g.At(input)
		if input == b.null() {
			phi.Flags &^= ir.NonNull
		} else if phi.Flags &= v.Flags; first || v.Class == phi.Class {
			phi.Class, first = v.Class, false
		} else {
			phi.Class, phi.Flags = 0, phi.Flags&^ir.Exact
		}
	}
	if phi.Class == 0 {
		phi.Flags &^= ir.Exact
	}
	return b.add(phi, inputs...)
}

// lessRefined finds a value that both x and y are, or are Pis of. It looks past a cast only to the other of the two,
// whose own path shows that the code to come needs no more.
func (b *Builder) lessRefined(x, y ir.ID) ir.ID {
	for u := x; ; u = b.g.Arg(u, 0) {
		for v := y; ; v = b.g.Arg(v, 0) {
			if u == v && (u == x || u == y || b.g.At(u).Class == b.g.At(x).Class || b.g.At(u).Class == b.g.At(y).Class) {
				return u
			}
			if b.g.At(v).Op != ir.Pi {
				break
			}
		}
		if b.g.At(u).Op != ir.Pi {
			return 0
		}
	}
}

// loop is a loop whose phis wait for their back edges.
type loop struct {
	header  ir.BlockID
	locks   int
	entry   []ir.ID   // the slots on the way in
	phis    []ir.ID   // by slot
	latches [][]ir.ID // the slots at each back edge
}

// headerFrequency is how often the branch that ends a loop's header has run, or else a guess that stands until the first
// branch in the loop tells better.
func (b *Builder) headerFrequency(header *bytecodeBlock) float32 {
	const assumedIterations = 8
	if in := b.code.decode(header.last); in.Op.IsBranch() && in.Op.FallsThrough() {
		if taken, notTaken, scale := b.branchCounts(header.last, in.Target, in.Next); taken+notTaken > 0 && scale > 0 {
			return max((taken+notTaken)*scale, b.frequency())
		}
	}
	return b.frequency() * assumedIterations
}

func (b *Builder) openLoop(changes localSet, frequency float32) *loop {
	l := &loop{locks: b.locks, entry: b.copyFrame().slots, phis: b.newSlots(b.top)}
	state := b.stateHere()
	b.opened++
	l.header = b.newBlock(b.block, frequency)
	b.jump(b.block, l.header)
	b.enterBlock(l.header)
	b.g.Block(l.header).State, b.checkpoint = state, 0
	b.forgetMemory()
	for i, v := range b.slots[:b.top] {
		if v != 0 && (i >= int(b.code.MaxLocals) || changes.has(i)) {
			l.phis[i] = b.add(ir.Value{Op: ir.Phi, Type: b.typeOf(v)})
			b.slots[i] = l.phis[i]
		}
	}
	return l
}

func (b *Builder) closeLoop(l *loop) {
	inputs := b.newSlots(1 + len(l.latches))
	for i, phi := range l.phis {
		if phi != 0 {
			inputs[0] = l.entry[i]
			for j, slots := range l.latches {
				inputs[1+j] = slots[i]
			}
			b.g.SetArgs(phi, inputs...)
		}
	}
	header := b.g.Block(l.header)
	header.Frequency = 0
	for _, pred := range header.Preds {
		header.Frequency += b.g.Block(pred).Frequency
	}
}
