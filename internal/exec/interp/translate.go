package interp

import (
	"math"
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/classes/link"
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// translator turns one method's bytecode into threaded code. Its slices are kept from method to method.
type translator struct {
	templates  []template
	thresholds Thresholds
	method     *object.Method
	code       classfile.Code
	decoded    []bc.Instruction
	isLoop     []bool // by bytecode index
	wordOf     []int  // by bytecode index
	words      []uint32
	bcis       []uint16
	starts     []int // of the instructions
	branches   []branch
}

// branch is a word that is to hold the distance from the instruction at start to a bytecode.
type branch struct{ word, start, target int }

func (in *Interpreter) translate(m *object.Method) error {
	t := &in.translator
	if err := t.scan(m); err != nil {
		return throw.New(throw.Verify, "%s: %v", m, err)
	}
	for i := range t.decoded {
		instruction := &t.decoded[i]
		t.wordOf[instruction.BCI] = len(t.words)
		if t.isLoop[instruction.BCI] {
			t.emit(opLoop, 0, []uint32{t.thresholds.Iterations}[:t.templates[opLoop].words-1]...)
		}
		t.instruction(instruction)
		for len(t.bcis) < len(t.words) {
			t.bcis = append(t.bcis, uint16(instruction.BCI))
		}
	}
	for _, b := range t.branches {
		t.words[b.word] = uint32((t.wordOf[b.target] - b.start) * wordSize)
	}
	for _, start := range t.starts {
		t.words[start] = in.fused(t.words, start, t.words[start])
	}

	n := len(t.words)
	stored := unsafe.Slice((*uint32)(in.arena.Allocate(&m.Class().Loader.Get().Space, uint64(n)*(wordSize+2))), n)
	copy(stored, t.words)
	m.Threaded = arena.SpanOf(stored)
	copy(m.BCIs(), t.bcis)
	if count := t.code.Handlers.Len(); count > 0 {
		handlers := arena.MakeSlice[object.Handler](in.arena, &m.Class().Loader.Get().Space, count)
		for i := range handlers {
			h := t.code.Handlers.At(i)
			handlers[i] = object.Handler{Handler: h, Word: uint32(t.wordOf[h.Target])}
		}
		m.Handlers = arena.SpanOf(handlers)
	}
	m.CallLimit = t.thresholds.Calls
	m.LocalBytes = uint32(t.code.MaxLocals)*object.SlotSize - m.ArgBytes
	const spare = 2 // for an appendix, and the return address of a call
	m.FrameBytes = m.LocalBytes + frame.LocalsOffset + frame.FixedSize + (uint32(t.code.MaxStack)+spare)*object.SlotSize
	return nil
}

// scan decodes a method, and finds its loops and whether it takes locks.
func (t *translator) scan(m *object.Method) error {
	t.method, t.code = m, m.Code()
	size := len(t.code.Bytes)
	t.decoded, t.words, t.bcis, t.starts, t.branches = t.decoded[:0], t.words[:0], t.bcis[:0], t.starts[:0], t.branches[:0]
	t.isLoop, t.wordOf = slices.Grow(t.isLoop[:0], size)[:size], slices.Grow(t.wordOf[:0], size)[:size]
	clear(t.isLoop)
	jump := func(from, to int) { t.isLoop[to] = t.isLoop[to] || to <= from }
	locks := m.Flags.Has(classfile.Synchronized)
	for bci := 0; bci < size; {
		t.decoded = append(t.decoded, bc.Instruction{})
		in := &t.decoded[len(t.decoded)-1]
		if err := in.Decode(t.code.Bytes, bci); err != nil {
			return err
		}
		switch {
		case in.Op == bc.Tableswitch || in.Op == bc.Lookupswitch:
			for _, target := range in.Cases() {
				jump(bci, target)
			}
			jump(bci, in.Target)
		case in.Op.IsBranch():
			jump(bci, in.Target)
			if in.Op == bc.Jsr && in.Next < size {
				t.isLoop[in.Next] = true // a ret may lead backwards
			}
		case in.Op == bc.Monitorenter || in.Op == bc.Monitorexit:
			locks = true
		}
		bci = in.Next
	}
	for i := range t.code.Handlers.Len() {
		h := t.code.Handlers.At(i)
		jump(int(h.End)-1, int(h.Target))
	}
	if locks {
		m.Marks |= object.TakesLocks
	}
	return nil
}

func (t *translator) emit(op Op, operand int, more ...uint32) {
	t.starts = append(t.starts, len(t.words))
	t.words = append(append(t.words, uint32(op)|uint32(operand)<<16), more...)
}

// emitTarget adds a word for a branch target to the last instruction.
func (t *translator) emitTarget(target int) {
	t.branches = append(t.branches, branch{len(t.words), t.starts[len(t.starts)-1], target})
	t.words = append(t.words, 0)
}

func (t *translator) emitConstant(kind classfile.Kind, bits uint64) {
	op, words := constantWords(kind, bits)
	t.emit(op, 0, words...)
}

func constantWords(kind classfile.Kind, bits uint64) (Op, []uint32) {
	switch kind {
	case classfile.Long:
		return opLong, []uint32{uint32(bits), uint32(bits >> 32)}
	case classfile.Double:
		return opDouble, []uint32{uint32(bits), uint32(bits >> 32)}
	default:
		return opWord, []uint32{uint32(bits)}
	}
}

// local numbers a variable from the last, which is how a frame finds it.
func (t *translator) local(index, slots int) int { return int(t.code.MaxLocals) - index - slots }

func (t *translator) instruction(in *bc.Instruction) {
	op, pool := sameAs(in.Op), t.method.Pool()
	switch op {
	case bc.Sipush:
		t.emit(Op(op), int(in.Value))
	case bc.Lconst0, bc.Lconst1:
		t.emitConstant(classfile.Long, uint64(op-bc.Lconst0))
	case bc.Fconst0, bc.Fconst1, bc.Fconst2:
		t.emitConstant(classfile.Float, uint64(math.Float32bits(float32(op-bc.Fconst0))))
	case bc.Dconst0, bc.Dconst1:
		t.emitConstant(classfile.Double, math.Float64bits(float64(op-bc.Dconst0)))
	case bc.Iload, bc.Fload, bc.Istore, bc.Fstore, bc.Ret:
		t.emit(Op(op), t.local(in.Index, 1))
	case bc.Lload, bc.Dload, bc.Lstore, bc.Dstore:
		t.emit(Op(op), t.local(in.Index, 2))
	case bc.Iinc:
		t.emit(Op(op), t.local(in.Index, 1), uint32(in.Value))
	case bc.Goto, bc.Jsr:
		if op == bc.Jsr {
			t.emitConstant(classfile.Int, uint64(in.Next))
		}
		if op == bc.Goto && in.Target <= in.BCI {
			t.emit(opGotoLoop, 0)
		} else {
			t.emit(Op(bc.Goto), 0)
		}
		t.emitTarget(in.Target)
	case bc.Tableswitch, bc.Lookupswitch:
		t.emitSwitch(in)
	case bc.Ireturn, bc.Lreturn, bc.Freturn, bc.Dreturn, bc.Return:
		t.emitReturn(op)
	case bc.Newarray:
		const firstTypeCode, kinds = 4, "ZCFDBSIJ"
		class := object.GlobalsOf(arena.BaseOf(t.method)).PrimitiveArray(classfile.Kind(kinds[in.Index-firstTypeCode]))
		t.emit(Op(op), 0, uint32(arena.PtrTo(class)), uint32(class.ElementShift))
	case bc.Multianewarray:
		t.emit(Op(op), in.Index, 0, uint32(in.Value))
	default:
		index := classfile.Index(in.Index)
		switch {
		case op.IsBranch():
			t.emitBlank(Op(op), 0)
			start := t.starts[len(t.starts)-1]
			t.branches = append(t.branches, branch{start + 1, start, in.Target})
		case (op == bc.Ldc || op == bc.Ldc2W) && pool.Tag(index) != classfile.TagDynamic && pool.ConstantKind(index) != classfile.Reference:
			t.emitConstant(pool.ConstantKind(index), link.Number(pool, index).Bits)
		default:
			t.emitBlank(Op(op), in.Index)
		}
	}
}

// emitBlank adds an instruction whose other words start as zero.
func (t *translator) emitBlank(op Op, operand int) {
	t.emit(op, operand)
	t.words = append(t.words, make([]uint32, t.templates[op].words-1)...)
}

func (t *translator) emitSwitch(in *bc.Instruction) {
	t.emit(Op(in.Op), 0)
	t.emitTarget(in.Target)
	t.words = append(t.words, uint32(in.CaseCount()))
	if in.Op == bc.Tableswitch {
		t.words = append(t.words, uint32(in.Value))
	}
	for key, target := range in.Cases() {
		if in.Op == bc.Lookupswitch {
			t.words = append(t.words, uint32(key))
		}
		t.emitTarget(target)
	}
}

func (t *translator) emitReturn(op bc.Op) {
	if t.method.Flags.Has(classfile.Synchronized) {
		t.emit(opRelease, int(thread.LockEntrySize))
	} else if t.method.Is(object.TakesLocks) {
		t.emit(opRelease, 0)
	}
	switch t.method.Kind {
	case classfile.Boolean:
		t.emit(opToBoolean, 0)
	case classfile.Byte:
		t.emit(Op(bc.I2b), 0)
	case classfile.Char:
		t.emit(Op(bc.I2c), 0)
	case classfile.Short:
		t.emit(Op(bc.I2s), 0)
	}
	t.emit(Op(op), 0)
}

// WordOf is the index in a method's threaded code at which a bytecode starts.
func WordOf(m *object.Method, bci int) int {
	word, _ := slices.BinarySearch(m.BCIs(), uint16(bci))
	return word
}
