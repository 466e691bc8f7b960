package flow

import (
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// BlockID is a position in [Analysis.Blocks].
type BlockID int32

// Block is a run of instructions that is entered only at its start, and is
// covered throughout by the same exception handlers.
type Block struct {
	Start, End int
	Successors []BlockID
	Catches    []Catch

	fallsOff bool     // control can run past the end of the code
	accesses []access // in order
	context  context  // only in methods with subroutines
}

// Catch is an edge to an exception handler.
type Catch struct {
	Block BlockID
	Class classfile.Index // 0 catches everything
}

// access is an aload, a ret, or a store to one local.
type access struct {
	bci, local uint16
	op         bytecode.Op
}

type graph struct {
	blocks         []Block
	hasSubroutines bool
	workLimit      int64
	copies         map[int][]BlockID // by starting bci, once subroutines are expanded
}

// What the builder knows of each position in the code.
const (
	startsInstruction = 1 << iota
	startsBlock
)

type builder struct {
	graph
	code     classfile.Code
	marks    []uint8
	accesses []access
	blockAt  []BlockID // by starting bci
}

// buildGraph splits code into blocks, in order. A jsr leads both to its
// subroutine and to the next instruction, and a ret leads nowhere.
func buildGraph(code classfile.Code) (*graph, error) {
	if n := len(code.Bytes); n == 0 || n > classfile.MaxCodeSize {
		return nil, &Error{0, "Illegal code length"}
	}
	b := &builder{code: code, marks: make([]uint8, len(code.Bytes)+1)}
	for _, step := range [...]func() error{b.markInstructions, b.markHandlers, b.split, b.linkHandlers} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	b.linkBranches()
	b.workLimit = workLimit(code, b.hasSubroutines)
	g := b.graph // let go of the builder's tables
	return &g, nil
}

func (b *builder) markInstructions() error {
	code := b.code.Bytes
	b.marks[0] = startsBlock
	b.marks[len(code)] = startsBlock | startsInstruction
	for bci := 0; bci < len(code); {
		in, err := bytecode.Decode(code, bci)
		if err != nil {
			return &Error{bci, "Illegal instruction: " + err.Error()}
		}
		b.marks[bci] |= startsInstruction
		if in.Op.IsBranch() || !in.Op.FallsThrough() {
			b.marks[in.Next] |= startsBlock
		}
		for target := range in.Targets() {
			if target < 0 || target >= len(code) {
				return &Error{bci, "Illegal target of jump or branch"}
			}
			b.marks[target] |= startsBlock
		}
		b.hasSubroutines = b.hasSubroutines || in.Op == bytecode.Jsr || in.Op == bytecode.Ret
		locals := in.Op.Stored()
		if in.Op == bytecode.Aload || in.Op == bytecode.Ret {
			locals = 1
		}
		for local := in.Index; local < in.Index+locals; local++ {
			if local >= int(b.code.MaxLocals) {
				return &Error{bci, "Illegal local variable number"}
			}
			b.accesses = append(b.accesses, access{uint16(bci), uint16(local), in.Op})
		}
		bci = in.Next
	}
	return nil
}

func (b *builder) markHandlers() error {
	for i := range b.code.Handlers.Len() {
		h := b.code.Handlers.At(i)
		if size := len(b.code.Bytes); h.Start >= h.End || int(h.End) > size || int(h.Target) >= size {
			return &Error{int(h.Start), "Illegal exception table range"}
		}
		b.marks[h.Start] |= startsBlock
		b.marks[h.End] |= startsBlock
		b.marks[h.Target] |= startsBlock
	}
	return nil
}

// split makes the blocks. Where there are subroutines each instruction is a
// block, so that return addresses stay put within one.
func (b *builder) split() error {
	boundary := uint8(startsBlock)
	if b.hasSubroutines {
		boundary = startsInstruction
	}
	count := 0
	for bci, mark := range b.marks[1:] {
		if mark == startsBlock {
			return &Error{bci + 1, "Illegal target of jump or branch"}
		}
		if mark&boundary != 0 {
			count++
		}
	}
	b.blocks = make([]Block, 0, count)
	b.blockAt = make([]BlockID, len(b.marks))
	start, rest := 0, b.accesses
	for end := 1; end < len(b.marks); end++ {
		if b.marks[end]&boundary == 0 {
			continue
		}
		n := 0
		for n < len(rest) && int(rest[n].bci) < end {
			n++
		}
		b.blocks = append(b.blocks, Block{Start: start, End: end, accesses: rest[:n]})
		b.blockAt[end] = BlockID(len(b.blocks))
		start, rest = end, rest[n:]
	}
	return nil
}

func (b *builder) linkHandlers() error {
	edges := 0
	for i := range b.code.Handlers.Len() {
		h := b.code.Handlers.At(i)
		covered := b.blocks[b.blockAt[h.Start]:b.blockAt[h.End]]
		edges += len(covered)
		if edges > maxGraphSize {
			return &Error{int(h.Start), "Exception handlers overlap beyond this VM's limit"}
		}
		for j := range covered {
			covered[j].Catches = append(covered[j].Catches, Catch{b.blockAt[h.Target], h.Catch})
		}
	}
	return nil
}

func (b *builder) linkBranches() {
	edges := make([]BlockID, 0, 2*len(b.blocks))
	for i := range b.blocks {
		block, first := &b.blocks[i], len(edges)
		last := block.End - 1
		for b.marks[last]&startsInstruction == 0 {
			last--
		}
		in := decodeAgain(b.code, last)
		for target := range in.Targets() {
			edges = append(edges, b.blockAt[target])
		}
		if in.Op.FallsThrough() || in.Op == bytecode.Jsr {
			block.fallsOff = i+1 == len(b.blocks)
			if !block.fallsOff {
				edges = append(edges, BlockID(i+1))
			}
		}
		block.Successors = edges[first:]
	}
}

// decodeAgain decodes an instruction that is known to be well formed.
func decodeAgain(code classfile.Code, bci int) bytecode.Instruction {
	in, _ := bytecode.Decode(code.Bytes, bci)
	return in
}

// worklist is a set of blocks to visit, the last added first.
type worklist struct {
	pending []BlockID
	listed  []bool
}

func newWorklist(blocks int) worklist {
	return worklist{make([]BlockID, 0, blocks), make([]bool, blocks)}
}

func (w *worklist) add(id BlockID) {
	if !w.listed[id] {
		w.listed[id] = true
		w.pending = append(w.pending, id)
	}
}

func (w *worklist) take() (BlockID, bool) {
	last := len(w.pending) - 1
	if last < 0 {
		return 0, false
	}
	id := w.pending[last]
	w.pending, w.listed[id] = w.pending[:last], false
	return id, true
}
