package stack

// A slot's bits do not say what they are, and the VM itself needs to know only which slots are references. So the
// kinds are found here, by a forward pass over the blocks of package flow, until they settle.

import (
	"slices"

	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/flow"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Two kinds that only slots have.
const (
	unset classfile.Kind = 0
	// upperHalf is the first slot of a long or a double, which is in the second.
	upperHalf classfile.Kind = '^'
)

// kinds are those of a frame's locals, and then of its operands.
type kinds []classfile.Kind

func (k kinds) push(kind classfile.Kind) kinds {
	switch kind.Slots() {
	case 0:
		return k
	case 2:
		return append(k, upperHalf, kind)
	default:
		return append(k, kind)
	}
}

func (k kinds) at(slot int) classfile.Kind {
	if slot < len(k) {
		return k[slot]
	}
	return unset
}

func argumentKinds(m *object.Method) (k kinds) {
	if !m.IsStatic() {
		k = k.push(classfile.Reference)
	}
	for p := range classfile.Parameters(m.Descriptor()) {
		k = k.push(classfile.KindOf(p))
	}
	return k
}

// after changes k to what it is after an instruction.
func (k kinds) after(in bc.Instruction, pool classfile.Pool) kinds {
	if take, put := in.Op.Shuffle(); take > 0 {
		taken := slices.Clone(k[len(k)-take:])
		k = k[:len(k)-take]
		for _, i := range []byte(put) {
			k = append(k, taken[i])
		}
		return k
	}
	if n := in.Op.Stored(); n > 0 {
		copy(k[in.Index:], k[len(k)-n:])
	}
	pops, result := in.Effect(pool)
	return k[:len(k)-pops].push(result)
}

// inference holds the kinds at the start of each block of a method, or nil where nothing leads.
type inference struct {
	method  flow.Method
	blocks  []flow.Block
	entries []kinds
}

func infer(m *object.Method) *inference {
	x := &inference{method: frame.FlowMethod(m)}
	analysis, err := flow.Analyze(x.method)
	if err != nil { // only with the verifier off
		return x
	}
	locals := int(x.method.Code.MaxLocals)
	x.blocks, x.entries = analysis.Blocks(), make([]kinds, len(analysis.Blocks()))
	var work []flow.BlockID
	reach := func(id flow.BlockID, k kinds) {
		changed := x.entries[id] == nil
		if changed {
			x.entries[id] = append(kinds{}, k...)
		}
		for i, old := range x.entries[id] {
			if merged := merge(old, k[i]); merged != old {
				x.entries[id][i], changed = merged, true
			}
		}
		if changed {
			work = append(work, id)
		}
	}
	for reach(0, append(argumentKinds(m), make(kinds, locals)...)[:locals]); len(work) > 0; {
		id := work[0]
		work = work[1:]
		last := x.run(id, x.blocks[id].End, func(k kinds) {
			for _, c := range x.blocks[id].Catches {
				reach(c.Block, slices.Clip(k[:locals]).push(classfile.Reference))
			}
		})
		for _, next := range x.blocks[id].Successors {
			reach(next, last)
		}
	}
	return x
}

func merge(a, b classfile.Kind) classfile.Kind {
	isInt := func(k classfile.Kind) bool {
		return k == classfile.Int || k == classfile.Boolean || k == classfile.Byte || k == classfile.Char || k == classfile.Short
	}
	switch {
	case a == b:
		return a
	case isInt(a) && isInt(b):
		return classfile.Int
	default:
		return unset
	}
}

// run goes through a block as far as a bytecode index, and shows the kinds before each instruction.
func (x *inference) run(id flow.BlockID, end int, before func(kinds)) kinds {
	k := slices.Clone(x.entries[id])
	for bci := x.blocks[id].Start; bci < end; {
		before(k)
		in, _ := bc.Decode(x.method.Code.Bytes, bci) // flow has decoded it
		k, bci = k.after(in, x.method.Pool), in.Next
	}
	return k
}

// before gives the kinds just before the instruction at an index.
func (x *inference) before(bci int) kinds {
	for id, b := range x.blocks {
		if b.Start <= bci && bci < b.End && x.entries[id] != nil {
			return x.run(flow.BlockID(id), bci, func(kinds) {})
		}
	}
	return nil
}
