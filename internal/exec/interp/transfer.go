package interp

// What lets one VM take over the work of another on the same method: its profile, and its resolved instructions.

import (
	"iter"
	"sync/atomic"

	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Sites yields the instructions of a method, which has none until it is translated. Each is good until the next.
func (in *Interpreter) Sites(m *object.Method) iter.Seq2[Site, *bc.Instruction] {
	return func(yield func(Site, *bc.Instruction) bool) {
		if m.Threaded.Len == 0 {
			return
		}
		var instruction bc.Instruction
		for code, bci := m.Code().Bytes, 0; bci < len(code); bci = instruction.Next {
			_ = instruction.Decode(code, bci) // the translator has done so before
			if !yield(in.SiteAt(m, bci), &instruction) {
				return
			}
		}
	}
}

// NeedsResolving reports whether an instruction starts without its operands.
func NeedsResolving(in *bc.Instruction, pool classfile.Pool) bool {
	switch in.Op {
	case bc.Ldc, bc.Ldc2W:
		index := classfile.Index(in.Index)
		return pool.Tag(index) == classfile.TagDynamic || pool.ConstantKind(index) == classfile.Reference
	case bc.Anewarray, bc.Multianewarray, bc.Checkcast, bc.Instanceof:
		return true
	default:
		return bc.Getstatic <= in.Op && in.Op <= bc.New
	}
}

// Unquicken has an instruction resolved again when it next runs.
func (s Site) Unquicken(op bc.Op, index classfile.Index) {
	atomic.StoreUint32(s.word(0), uint32(index)<<16)
	s.Quicken(Op(op))
}

// AdoptBranch takes the counts of a conditional branch from another VM's threaded code, and returns their sum.
func (s Site) AdoptBranch(words []uint32) uint32 {
	*s.word(branchTaken), *s.word(branchNotTaken) = words[s.at+branchTaken], words[s.at+branchNotTaken]
	return words[s.at+branchTaken] + words[s.at+branchNotTaken]
}

// AdoptReceivers does so for a call. own gives this VM's class for one of the other's, or nil.
func (s Site) AdoptReceivers(words []uint32, own func(arena.Ptr[object.Class]) *object.Class) {
	clear(s.method.Threaded.Get()[s.at+receivers : s.at+otherReceivers])
	row, others := receivers, words[s.at+otherReceivers]
	for theirs := s.at + receivers; theirs < s.at+otherReceivers; theirs += 2 {
		if c, count := own(arena.Ptr[object.Class](words[theirs])), words[theirs+1]; c == nil {
			others += count
		} else {
			*s.word(row), *s.word(row + 1) = uint32(arena.PtrTo(c)), count
			row += 2
		}
	}
	*s.word(otherReceivers) = others
}
