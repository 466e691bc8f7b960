package build

import (
	"errors"
	"slices"

	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The limits of a method that can be compiled.
const (
	maxBytecodes = 16000
	maxLocals    = 512
	largestGraph = 40000 // in values
)

// localSet has a bit for each local variable. A long or double is named by its first slot.
type localSet []uint64

func (s localSet) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }
func (s localSet) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s localSet) remove(i int)   { s[i/64] &^= 1 << (i % 64) }

// union reports whether it added anything.
func (s localSet) union(other localSet) (changed bool) {
	for i, word := range other {
		changed = changed || word&^s[i] != 0
		s[i] |= word
	}
	return changed
}

// bytecodeBlock is a basic block. Exception handlers are not among its successors: each plan adds those that it wants.
type bytecodeBlock struct {
	start, end int
	last       int // where its last instruction starts
	succs      []int
	throwers   []int // its calls and athrows, if the method has handlers
	calls      int
	stores     localSet
}

// analysis is what the builder needs to know of a method's bytecode before it starts.
type analysis struct {
	classfile.Code
	blocks  []bytecodeBlock
	blockAt []int32 // by the index of a block's first bytecode
	words   int
	live    []uint64 // a localSet for each bytecode index: the locals that are read before they are written
	plan    plan     // from the method's start
	// catching is the plan for the handlers that had been entered when last asked.
	catching plan
	entered  []int
	held     []heldKinds // by bytecode index, if locals are kept for a debugger
	// usesVectors says that it passes or gets objects of the Vector API.
	usesVectors bool
	err         error
}

// plan is the order in which to build the blocks that one block leads to.
type plan struct {
	order []int
	// handlers are the entries of the exception table that it includes.
	handlers []int
	// changes is, for a loop's header, the locals that the loop writes, and else nil.
	changes []localSet
	// bodies is, for a loop's header, its blocks in order.
	bodies map[int][]int
	// bypassed lists the headers of the loops that can also be entered in the middle.
	bypassed []int
}

func (a *analysis) liveAt(bci int) localSet { return a.live[bci*a.words:][:a.words] }

func (a *analysis) decode(bci int) (in bc.Instruction) {
	_ = in.Decode(a.Bytes, bci) // the interpreter has decoded it already
	return in
}

// analyze decodes into a buffer that it keeps for the next method.
func analyze(m *object.Method, buffer *[]bc.Instruction) *analysis {
	a := &analysis{Code: m.Code()}
	if len(a.Bytes) > maxBytecodes || a.MaxLocals > maxLocals {
		a.err = errors.New("too large")
		return a
	}
	a.words = int(a.MaxLocals)/64 + 1
	code := (*buffer)[:0]
	defer func() { *buffer = code }()
	starts := make([]bool, len(a.Bytes)+1)
	starts[0] = true
	for bci := 0; bci < len(a.Bytes); {
		code = append(code, bc.Instruction{})
		in := &code[len(code)-1]
		_ = in.Decode(a.Bytes, bci) // the interpreter has decoded it already
		if in.Op == bc.Jsr || in.Op == bc.Ret {
			a.err = errors.New("has subroutines")
			return a
		}
		if in.Op == bc.Invokevirtual || in.Op == bc.Invokestatic {
			_, _, descriptor := m.Pool().Member(classfile.Index(in.Index))
			a.usesVectors = a.usesVectors || mentionsVectors(descriptor)
		}
		for target := range in.Targets() {
			starts[target] = true
		}
		starts[in.Next] = starts[in.Next] || in.Op.IsBranch() || !in.Op.FallsThrough()
		bci = in.Next
	}
	for h := range a.Handlers.Len() {
		starts[a.Handlers.At(h).Target] = true
	}
	a.findBlocks(code, starts)
	a.findLiveness(code)
	a.plan = a.planFrom(0, nil)
	return a
}

func (a *analysis) findBlocks(code []bc.Instruction, starts []bool) {
	a.blockAt = make([]int32, len(a.Bytes))
	count := 0
	for bci := range a.blockAt {
		if starts[bci] {
			a.blockAt[bci] = int32(count)
			count++
		}
	}
	a.blocks = make([]bytecodeBlock, count)
	stores := make(localSet, count*a.words)
	var block *bytecodeBlock
	for i := range code {
		in := &code[i]
		if starts[in.BCI] {
			block = &a.blocks[a.blockAt[in.BCI]]
			block.start, block.stores, stores = in.BCI, stores[:a.words], stores[a.words:]
		}
		block.last, block.end = in.BCI, in.Next
		if in.Op.Stored() > 0 || in.Op == bc.Iinc {
			block.stores.add(in.Index)
		}
		isCall := bc.Invokevirtual <= in.Op && in.Op <= bc.Invokedynamic
		if isCall {
			block.calls++
		}
		if a.Handlers.Len() > 0 && (in.Op == bc.Athrow || isCall) {
			block.throwers = append(block.throwers, in.BCI)
		}
		for target := range in.Targets() {
			block.succs = append(block.succs, int(a.blockAt[target]))
		}
		if in.Op.FallsThrough() && in.Next < len(a.Bytes) && starts[in.Next] {
			block.succs = append(block.succs, int(a.blockAt[in.Next]))
		}
	}
}

func isLoad(op bc.Op) bool { return bc.Iload <= op && op <= bc.Aload || op == bc.Iinc }

func (a *analysis) findLiveness(code []bc.Instruction) {
	a.live = make([]uint64, (len(a.Bytes)+1)*a.words)
	live := make(localSet, a.words)
	for again := true; again; {
		changed, goesBack := false, a.Handlers.Len() > 0
		for i := range slices.Backward(code) {
			in := &code[i]
			clear(live)
			if in.Op.FallsThrough() {
				copy(live, a.liveAt(in.Next))
			}
			if in.Op.IsBranch() {
				for target := range in.Targets() {
					live.union(a.liveAt(target))
					goesBack = goesBack || target <= in.BCI
				}
			}
			if in.Op.Stored() > 0 {
				live.remove(in.Index)
			} else if isLoad(in.Op) {
				live.add(in.Index)
			}
			for h := range a.Handlers.Len() {
				if handler := a.Handlers.At(h); int(handler.Start) <= in.BCI && in.BCI < int(handler.End) {
					live.union(a.liveAt(int(handler.Target)))
				}
			}
			changed = a.liveAt(in.BCI).union(live) || changed
		}
		again = changed && goesBack
	}
}

// successors lists where a block leads, with those of some handlers that it can throw to.
func (a *analysis) successors(b int, handlers []int) []int {
	succs := slices.Clip(a.blocks[b].succs)
	for _, i := range handlers {
		h := object.Handler{Handler: a.Handlers.At(i)}
		if slices.ContainsFunc(a.blocks[b].throwers, h.Covers) {
			succs = append(succs, int(a.blockAt[h.Target]))
		}
	}
	return succs
}

func (a *analysis) planFrom(entry int, handlers []int) plan {
	p := plan{handlers: handlers, changes: make([]localSet, len(a.blocks))}
	const open, closed = 1, 2
	seen, preds := make([]uint8, len(a.blocks)), make([][]int, len(a.blocks))
	var backEdges [][2]int
	var search func(int)
	search = func(b int) {
		seen[b] = open
		for _, next := range slices.Backward(a.successors(b, handlers)) {
			preds[next] = append(preds[next], b)
			switch seen[next] {
			case open:
				backEdges = append(backEdges, [2]int{b, next})
			case 0:
				search(next)
			}
		}
		seen[b], p.order = closed, append(p.order, b)
	}
	search(entry)
	slices.Reverse(p.order)

	if len(backEdges) > 0 {
		p.bodies = map[int][]int{}
	}
	for _, edge := range backEdges {
		header := edge[1]
		if p.changes[header] == nil {
			p.changes[header] = slices.Clone(a.blocks[header].stores)
		}
		clear(seen)
		seen[header] = closed
		for work := []int{edge[0]}; len(work) > 0; work = work[1:] {
			if b := work[0]; seen[b] == 0 {
				if b == entry {
					p.bypassed = append(p.bypassed, header)
				}
				seen[b], work = closed, append(work, preds[b]...)
				p.changes[header].union(a.blocks[b].stores)
			}
		}
		for _, b := range p.bodies[header] {
			seen[b] = closed
		}
		p.bodies[header] = slices.DeleteFunc(slices.Clone(p.order), func(b int) bool { return seen[b] == 0 })
	}
	return p
}

// kindOfLocal tells how a local that is live at a bytecode will be read.
func (a *analysis) kindOfLocal(local, bci int) classfile.Kind {
	if a.held != nil && a.held[bci][local] != 0 {
		return a.held[bci][local]
	}
	seen := make([]bool, len(a.Bytes)+1)
	for work := []int{bci}; len(work) > 0; work = work[1:] {
		at := work[0]
		if seen[at] || !a.liveAt(at).has(local) {
			continue
		}
		seen[at] = true
		in := a.decode(at)
		if isLoad(in.Op) && in.Index == local {
			return classfile.Kind("IJFDL"[min(in.Op-bc.Iload, 5)%5])
		}
		if in.Op.Stored() == 0 || in.Index != local {
			work = slices.AppendSeq(work, in.Targets())
			if in.Op.FallsThrough() {
				work = append(work, in.Next)
			}
		}
		for h := range a.Handlers.Len() {
			if handler := a.Handlers.At(h); int(handler.Start) <= at && at < int(handler.End) {
				work = append(work, int(handler.Target))
			}
		}
	}
	panic("build: a live local is never read")
}
