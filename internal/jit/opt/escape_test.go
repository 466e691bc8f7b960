package opt

import (
	"slices"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

const someClass = 64

func (s *sketch) instance(op ir.Op) ir.ID {
	return s.Append(s.at, ir.Value{Op: op, Type: ir.Ref, Class: someClass, Flags: ir.NonNull | ir.Exact})
}

func (s *sketch) box(v ir.ID) ir.ID {
	box := s.instance(ir.New)
	s.field(ir.Store, ir.None, box, v)
	return box
}

// merge makes x < 0 ? first() : a new box of x.
func (s *sketch) merge(x ir.ID, first func() ir.ID) ir.ID {
	yes, no := s.branch(ir.Less, x, s.Const(ir.Int, 0), 0.9, 0.1)
	join := s.NewBlock(1)
	s.at = yes
	one := first()
	s.jump(join)
	s.at = no
	other := s.box(x)
	s.jump(join)
	return s.op(ir.Phi, ir.Ref, one, other)
}

func (s *sketch) final(holder ir.ID) ir.ID {
	load := s.field(ir.Load, ir.Int, holder)
	s.At(load).Flags = ir.Immutable
	return load
}

func (s *sketch) array(length int64) ir.ID {
	return s.Append(s.at, ir.Value{Op: ir.NewArray, Type: ir.Ref, Aux: 2, Flags: ir.Exact}, s.Const(ir.Int, someClass), s.Const(ir.Int, length))
}

func TestWhichObjectsAreRemoved(t *testing.T) {
	for name, c := range map[string]struct {
		by    string // the part that removes them, if any does
		build func(s *sketch, x ir.ID) (result ir.ID)
	}{
		"an array with constant indexes": {"arrays", func(s *sketch, x ir.ID) ir.ID {
			array := s.array(2)
			s.element(classfile.Int, array, s.Const(ir.Int, 1), x)
			return s.element(classfile.Int, array, s.Const(ir.Int, 1))
		}},
		"an array with a variable index": {"", func(s *sketch, x ir.ID) ir.ID { return s.element(classfile.Int, s.array(2), x) }},
		"an array that is overrun":       {"", func(s *sketch, _ ir.ID) ir.ID { return s.element(classfile.Int, s.array(2), s.Const(ir.Int, 2)) }},
		"two new objects that merge": {"merges", func(s *sketch, x ir.ID) ir.ID {
			return s.field(ir.Load, ir.Int, s.merge(x, func() ir.ID { return s.box(s.plus(x, 1)) }))
		}},
		"a final field of a new or an old object": {"merges", func(s *sketch, x ir.ID) ir.ID {
			old := s.instance(ir.Param)
			return s.final(s.merge(x, func() ir.ID { return old }))
		}},
		"a changing field of a new or an old object": {"", func(s *sketch, x ir.ID) ir.ID {
			old := s.instance(ir.Param)
			return s.field(ir.Load, ir.Int, s.merge(x, func() ir.ID { return old }))
		}},
		"an object that a state holds beside its phi": {"", func(s *sketch, x ir.ID) ir.ID {
			first := s.box(x)
			phi := s.merge(x, func() ir.ID { return first })
			s.Append(s.at, ir.Value{Op: ir.Call, State: s.state(first, phi)})
			return s.final(phi)
		}},
		"a locked object": {"locks", func(s *sketch, x ir.ID) ir.ID {
			box := s.box(x)
			s.op(ir.Lock, ir.None, box)
			s.guard(ir.Equal, s.op(ir.LastLocked, ir.Ref), box)
			s.op(ir.Unlock, ir.None)
			return s.final(box)
		}},
	} {
		for _, without := range []string{"", c.by} {
			s := newSketch()
			s.op(ir.Return, ir.None, c.build(s, s.op(ir.Param, ir.Int)))
			_, all := s.run(t, without)
			remains := slices.ContainsFunc(all, func(op ir.Op) bool { return op == ir.New || op == ir.NewArray || op == ir.Lock || op == ir.Unlock })
			if remains != (without == c.by) {
				t.Errorf("%s, without %q:\n%s", name, without, &s.Graph)
			}
		}
	}
}

func TestABranchOnARemovedFieldIsFolded(t *testing.T) {
	for _, without := range []string{"", "constants"} {
		s := newSketch()
		x, flag := s.op(ir.Param, ir.Int), s.field(ir.Load, ir.Int, s.box(s.Const(ir.Int, 1)))
		yes, no := s.branch(ir.Equal, s.plus(flag, 1), s.Const(ir.Int, 2), 0.5, 0.5)
		s.at = yes
		s.op(ir.Return, ir.None, x)
		s.at = no
		s.op(ir.Return, ir.None, s.op(ir.Neg, ir.Int, x))
		if _, all := s.run(t, without); slices.Contains(all, ir.Neg) != (without != "") {
			t.Errorf("without %q:\n%s", without, &s.Graph)
		}
	}
}

func TestAStateListsItsElidedLocks(t *testing.T) {
	s := newSketch()
	shared, box := s.op(ir.Param, ir.Ref), s.instance(ir.New)
	s.op(ir.Lock, ir.None, shared)
	s.op(ir.Lock, ir.None, box)
	s.Append(s.at, ir.Value{Op: ir.Trap, State: s.NewState(ir.State{Locks: 2}, nil)})
	s.run(t, "")
	if slots := s.Slots(s.At(s.End(ir.Entry)).State); len(slots) != 2 || slots[0] != 0 || s.At(slots[1]).Op != ir.Virtual {
		t.Errorf("want a real lock under an elided one:\n%s", &s.Graph)
	}
}

func TestAStateKeepsTheOldObjectOfAMerge(t *testing.T) {
	s := newSketch()
	x, old := s.op(ir.Param, ir.Int), s.instance(ir.Param)
	phi := s.merge(x, func() ir.ID { return old })
	trap := s.Append(s.at, ir.Value{Op: ir.Trap, State: s.state(phi)})
	s.run(t, "select")
	virtual := s.Slots(s.At(trap).State)[0]
	at := slices.Index(s.Layouts[s.At(virtual).Aux].Offsets, compiled.RealObject)
	if !slices.Equal(s.Args(s.Arg(virtual, at)), []ir.ID{old, s.Const(ir.Ref, 0)}) {
		t.Errorf("want v%d on one path, and null on the other:\n%s", old, &s.Graph)
	}
}
