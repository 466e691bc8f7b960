package interp

// An interpreter spends most of its time on dispatch, so frequent sequences get one template, which the generator
// puts together from the templates of their parts. Fusing changes only the first instruction's operation. The others
// stay as they were, so a branch may land among them, and each still has its own bytecode index.

import (
	"sync/atomic"

	bc "github.com/bromovm/bromo/internal/format/bytecode"
)

const longestFusion = 4

func ops(bytecodes ...bc.Op) []Op {
	result := make([]Op, len(bytecodes))
	for i, op := range bytecodes {
		result[i] = Op(op)
	}
	return result
}

func or(choices ...[]Op) (result []Op) {
	for _, choice := range choices {
		result = append(result, choice...)
	}
	return result
}

// fusionPatterns lists the sequences, each as the operations allowed at each position. Their prefixes are fused too.
func fusionPatterns() [][][]Op {
	var calls []Op
	for kind := CallStatic; kind <= CallInterface; kind++ {
		calls = append(calls, callOp(kind, void), callOp(kind, word))
	}
	var (
		load, constant, store = ops(bc.Iload), ops(bc.Sipush), ops(bc.Istore)
		operand               = or(load, constant)
		field                 = []Op{fieldOp(false, get, accessInt)}
		otherFields           = []Op{fieldOp(false, get, accessByte), fieldOp(false, get, accessLong), fieldOp(false, get, accessDouble)}
		puts                  = []Op{fieldOp(false, put, accessInt), fieldOp(false, put, accessReference)}
		static                = []Op{fieldOp(true, get, accessInt)}
		sums                  = ops(bc.Iadd, bc.Isub)
		intOps                = or(sums, ops(bc.Imul, bc.Iand, bc.Ior, bc.Ixor, bc.Ishl, bc.Ishr, bc.Iushr))
		longOps, longShifts   = ops(bc.Ladd, bc.Lsub, bc.Lmul, bc.Land, bc.Lor, bc.Lxor), ops(bc.Lshl, bc.Lshr, bc.Lushr)
		doubleOps             = ops(bc.Dadd, bc.Dsub, bc.Dmul, bc.Ddiv)
		ifs                   = ops(bc.Ifeq, bc.Ifne, bc.Iflt, bc.Ifge, bc.Ifgt, bc.Ifle)
		compares              = ops(bc.IfIcmpeq, bc.IfIcmpne, bc.IfIcmplt, bc.IfIcmpge, bc.IfIcmpgt, bc.IfIcmple)
		elements              = ops(bc.Iaload, bc.Baload, bc.Caload, bc.Laload, bc.Daload)
		length, result        = ops(bc.Arraylength), ops(bc.Ireturn)
		lload, dload          = ops(bc.Lload), ops(bc.Dload)
		jumps                 = []Op{Op(bc.Goto), opGotoLoop}
	)
	return [][][]Op{
		{operand, or(intOps, compares, elements, puts, calls, result, store)},
		{load, operand, or(intOps, compares, elements, puts, load)},
		{load, operand, sums, store},
		{load, load, or(field, calls, constant)},
		{load, load, length, ops(bc.IfIcmpge)},
		{load, load, load, or(load, calls)},
		{load, or(ifs, otherFields, length, lload, dload, []Op{opCheckcast, opInstanceof})},
		{load, field, or(ifs, compares, calls, operand, field, length, result, store, sums)},
		{load, field, load, or(elements, field, calls)},
		{load, ops(bc.Dup), field},
		{load, otherFields[:1], ifs[:2]},
		{constant, or(load, jumps)},
		{constant, {opToBoolean}, result},
		{{opToBoolean}, result},
		{ops(bc.I2b, bc.I2c), result},
		{store, or(constant, jumps, ops(bc.Iinc))},
		{store, load, or(operand, field, ifs[:2])},
		{sums, or(store, result, puts[:1], elements[:2], load)},
		{elements[:1], or(store, load)},
		{ops(bc.Iinc), or(jumps, load)},
		{or(ifs[:2], puts), load},
		{puts, ops(bc.Return)},
		{static, load},
		{{opNew}, ops(bc.Dup), load},
		{{opCheckcast}, store},
		{{opInstanceof}, ifs[:2]},
		{ops(bc.Dup), or(store, field)},
		{ops(bc.Lcmp, bc.Dcmpl, bc.Dcmpg), ifs},
		{or(lload, []Op{opLong}), longOps},
		{lload, or(lload, load, []Op{opLong})},
		{lload, constant, longShifts},
		{constant, longShifts},
		{ops(bc.Lstore), lload},
		{or(dload, []Op{opDouble}), doubleOps},
		{dload, or(dload, []Op{opDouble}), doubleOps},
		{doubleOps, ops(bc.Dstore)},
		{ops(bc.Dstore), or(dload, load)},
	}
}

func (in *Interpreter) addFusions() {
	for _, pattern := range fusionPatterns() {
		for _, first := range pattern[0] {
			in.extend(first, []Op{first}, pattern[1:])
		}
	}
}

func (in *Interpreter) extend(prefix Op, parts []Op, rest [][]Op) {
	if len(rest) == 0 {
		return
	}
	for _, next := range rest[0] {
		if in.templates[prefix].followedBy == nil {
			in.templates[prefix].followedBy = new([opFused]Op)
		}
		fused := in.templates[prefix].followedBy[next]
		if fused == 0 {
			fused = Op(len(in.templates))
			in.templates[prefix].followedBy[next] = fused
			in.templates = append(in.templates, template{parts: append(parts[:len(parts):len(parts)], next)})
		}
		in.extend(fused, in.templates[fused].parts, rest[1:])
	}
}

// parts returns the templates of which an operation consists, or nil if there is no such operation.
func (in *Interpreter) parts(op Op) (parts []*template) {
	if in.templates[op].generate != nil {
		return []*template{&in.templates[op]}
	}
	for _, part := range in.templates[op].parts {
		parts = append(parts, &in.templates[part])
	}
	return parts
}

// unfused is the instruction's own operation, whatever it has been fused with.
func (in *Interpreter) unfused(word uint32) Op {
	if op := Op(word); op >= opFused {
		return in.templates[op].parts[0]
	}
	return Op(word)
}

// fuse gives the instruction at start the longest operation that covers it and those after it.
// Other threads may be running the code, and may be changing it too: any outcome is right, if not the fastest.
func (in *Interpreter) fuse(words []uint32, start int) {
	old := atomic.LoadUint32(&words[start])
	if word := in.fused(words, start, old); word != old {
		atomic.CompareAndSwapUint32(&words[start], old, word)
	}
}

// fused is what fuse makes of the word old, which stands at start.
func (in *Interpreter) fused(words []uint32, start int, old uint32) uint32 {
	last := in.unfused(old)
	op := last
	for at := start; in.templates[op].followedBy != nil; {
		at += in.templates[last].words
		if at >= len(words) {
			break
		}
		last = in.unfused(atomic.LoadUint32(&words[at]))
		longer := in.templates[op].followedBy[last]
		if longer == 0 {
			break
		}
		op = longer
	}
	return old&^0xffff | uint32(op)
}
