package opt

import (
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// sketch builds a graph in a few lines.
type sketch struct {
	ir.Graph
	at      ir.BlockID
	results []ir.ID
	losses  map[compiled.Reason]int
}

func newSketch() *sketch {
	s := &sketch{}
	s.Reset()
	s.at = s.NewBlock(1)
	return s
}

func (s *sketch) op(op ir.Op, t ir.Type, args ...ir.ID) ir.ID {
	return s.Append(s.at, ir.Value{Op: op, Type: t}, args...)
}

func (s *sketch) state(slots ...ir.ID) ir.StateID { return s.NewState(ir.State{}, slots) }

func (s *sketch) guard(c ir.Cond, x, y ir.ID) ir.ID {
	return s.Append(s.at, ir.Value{Op: ir.Guard, Cond: c, State: s.state()}, x, y)
}

func (s *sketch) field(op ir.Op, t ir.Type, args ...ir.ID) ir.ID {
	return s.Append(s.at, ir.Value{Op: op, Type: t, Kind: classfile.Int, Aux: 1<<32 | 8}, args...)
}

func (s *sketch) jump(to ir.BlockID) {
	s.op(ir.Jump, ir.None)
	s.Connect(s.at, to)
	s.at = to
}

func (s *sketch) branch(c ir.Cond, x, y ir.ID, yesFrequency, noFrequency float32) (yes, no ir.BlockID) {
	s.Append(s.at, ir.Value{Op: ir.If, Cond: c}, x, y)
	yes, no = s.NewBlock(yesFrequency), s.NewBlock(noFrequency)
	s.Connect(s.at, yes)
	s.Connect(s.at, no)
	return yes, no
}

// count makes for (i = 0; i < limit; i++) body(i), and goes on after it.
func (s *sketch) count(limit ir.ID, body func(i ir.ID)) {
	header := s.NewBlock(100)
	s.Block(header).State = s.state()
	s.jump(header)
	i := s.op(ir.Phi, ir.Int)
	inside, after := s.branch(ir.Less, i, limit, 99, 1)
	s.at = inside
	body(i)
	s.SetArgs(i, s.Const(ir.Int, 0), s.op(ir.Add, ir.Int, i, s.Const(ir.Int, 1)))
	s.Append(s.at, ir.Value{Op: ir.Poll, State: s.state()})
	s.jump(header)
	s.at = after
}

// choose makes x < y ? 1 : 0.
func (s *sketch) choose(x, y ir.ID) ir.ID {
	yes, no := s.branch(ir.Less, x, y, 0.5, 0.5)
	join := s.NewBlock(1)
	for _, s.at = range []ir.BlockID{yes, no} {
		s.jump(join)
	}
	return s.op(ir.Phi, ir.Int, s.Const(ir.Int, 1), s.Const(ir.Int, 0))
}

// run returns the operations inside loops, and all of them.
func (s *sketch) run(t *testing.T, without string) (inLoops, all []ir.Op) {
	t.Helper()
	err := Run(&s.Graph, Options{Losses: func(w Wager) int { return s.losses[w.Reason] }, CanRun: func(*ir.VectorLoop) bool { return true },
		HasField: func(arena.Ptr[object.Class], arena.Ptr[object.Field]) bool { return true },
		Without:  func(name string) bool { return name == without },
		After:    func(string) error { return s.Check() }})
	if err != nil {
		t.Fatalf("%v\n%s", err, &s.Graph)
	}
	for v := range each(&s.Graph) {
		all = append(all, s.At(v).Op)
		if s.Block(s.At(v).Block).Loop != 0 {
			inLoops = append(inLoops, s.At(v).Op)
		}
	}
	return inLoops, all
}

func TestEachPassRemovesItsOperation(t *testing.T) {
	fill := func(s *sketch) {
		array, limit := s.op(ir.Param, ir.Ref), s.op(ir.Param, ir.Int)
		s.count(limit, func(i ir.ID) {
			checked := s.op(ir.Pi, ir.Ref, array, s.guard(ir.NotEqual, array, s.Const(ir.Ref, 0)))
			index := s.op(ir.Pi, ir.Int, i, s.guard(ir.Below, i, s.op(ir.Length, ir.Int, checked)))
			s.Append(s.at, ir.Value{Op: ir.StoreElement, Kind: classfile.Int}, checked, index, i)
		})
		s.op(ir.Return, ir.None)
	}
	for _, c := range []struct {
		pass      string
		gone      ir.Op
		fromLoops bool
		build     func(*sketch)
	}{
		{"hoist", ir.Length, true, fill},
		{"ranges", ir.Guard, true, fill},
		{"short", ir.Poll, true, fill},
		{"carry", ir.Load, true, func(s *sketch) {
			limit, sum := s.op(ir.Param, ir.Int), s.op(ir.Param, ir.Ref)
			s.count(limit, func(i ir.ID) { s.field(ir.Store, ir.None, sum, s.op(ir.Add, ir.Int, s.field(ir.Load, ir.Int, sum), i)) })
			s.op(ir.Return, ir.None)
		}},
		{"accesses", ir.Add, false, func(s *sketch) {
			index := s.op(ir.Add, ir.Int, s.op(ir.Param, ir.Int), s.Const(ir.Int, -1))
			s.op(ir.Return, ir.None, s.op(ir.LoadElement, ir.Int, s.op(ir.Param, ir.Ref), index))
		}},
		{"escape", ir.New, false, func(s *sketch) {
			limit, sum := s.op(ir.Param, ir.Int), s.op(ir.New, ir.Ref)
			s.count(limit, func(i ir.ID) { s.field(ir.Store, ir.None, sum, s.op(ir.Add, ir.Int, s.field(ir.Load, ir.Int, sum), i)) })
			s.op(ir.Return, ir.None, s.field(ir.Load, ir.Int, sum))
		}},
		{"select", ir.If, false, func(s *sketch) {
			s.op(ir.Return, ir.None, s.choose(s.op(ir.Param, ir.Int), s.op(ir.Param, ir.Int)))
		}},
		{"polls", ir.Poll, false, func(s *sketch) {
			s.Append(s.at, ir.Value{Op: ir.Poll, State: s.state()})
			s.op(ir.Return, ir.None)
		}},
	} {
		t.Run(c.pass, func(t *testing.T) {
			for _, without := range []string{"", c.pass} {
				s := newSketch()
				c.build(s)
				inLoops, left := s.run(t, without)
				if c.fromLoops {
					left = inLoops
				}
				if slices.Contains(left, c.gone) != (without != "") {
					t.Errorf("without %q, %v is wrongly there or missing:\n%s", without, c.gone, &s.Graph)
				}
			}
		})
	}
}

func TestANullCheckGoesOnlyIfTheNextFailsForNull(t *testing.T) {
	length := func(s *sketch, array ir.ID) {
		s.guard(ir.Below, s.op(ir.Param, ir.Int), s.op(ir.Length, ir.Int, array))
	}
	for why, c := range map[string]struct {
		next func(*sketch, ir.ID)
		left int
	}{
		"bounds":      {length, 1},
		"a class":     {func(s *sketch, x ir.ID) { s.guard(ir.Equal, s.op(ir.ClassOf, ir.Int, x), s.Const(ir.Int, 4096)) }, 1},
		"not a class": {func(s *sketch, x ir.ID) { s.guard(ir.NotEqual, s.op(ir.ClassOf, ir.Int, x), s.Const(ir.Int, 4096)) }, 2},
		"a store between": {func(s *sketch, x ir.ID) {
			s.field(ir.Store, ir.None, x, s.Const(ir.Int, 1))
			length(s, x)
		}, 2},
	} {
		s := newSketch()
		x := s.op(ir.Param, ir.Ref)
		check := s.guard(ir.NotEqual, x, s.Const(ir.Ref, 0))
		s.At(check).Aux = int64(compiled.RareCase)
		state := s.At(check).State
		c.next(s, x)
		s.op(ir.Return, ir.None)
		s.run(t, "")
		guards := slices.DeleteFunc(slices.Collect(each(&s.Graph)), func(v ir.ID) bool { return s.At(v).Op != ir.Guard })
		if len(guards) != c.left || s.At(guards[0]).State != state {
			t.Errorf("%s: want %d guards, the first in the null check's state:\n%s", why, c.left, &s.Graph)
		}
	}
}

func TestNeighbouringBoundsChecksBecomeTwo(t *testing.T) {
	s := newSketch()
	i, length := s.op(ir.Param, ir.Int), s.op(ir.Length, ir.Int, s.op(ir.Param, ir.Ref))
	for _, offset := range []int64{1, -2, 5, 3} {
		check := s.guard(ir.Below, s.op(ir.Add, ir.Int, i, s.Const(ir.Int, offset)), length)
		s.At(check).Aux = int64(compiled.RareCase)
	}
	s.op(ir.Return, ir.None)
	s.run(t, "")
	var checked []int64
	for v := range each(&s.Graph) {
		if s.At(v).Op == ir.Guard {
			_, offset := splitIndex(&s.Graph, s.Arg(v, 0))
			checked = append(checked, offset)
		}
	}
	if !slices.Equal(checked, []int64{-2, 5}) {
		t.Errorf("the offsets %v are checked:\n%s", checked, &s.Graph)
	}
}

func TestALoadStaysInItsLoop(t *testing.T) {
	for why, body := range map[string]func(s *sketch, holder, other, i ir.ID) ir.ID{
		"a store may change it": func(s *sketch, holder, other, i ir.ID) ir.ID {
			s.field(ir.Store, ir.None, other, i)
			return holder
		},
		"another holder may be the same": func(s *sketch, holder, other, i ir.ID) ir.ID {
			s.field(ir.Store, ir.None, holder, i)
			s.field(ir.Store, ir.None, other, s.Const(ir.Int, 0))
			return holder
		},
		"a call may change it": func(s *sketch, holder, _, _ ir.ID) ir.ID {
			s.Append(s.at, ir.Value{Op: ir.Call, State: s.state()})
			return holder
		},
		"a branch makes it safe": func(s *sketch, holder, _, _ ir.ID) ir.ID {
			return s.op(ir.Pi, ir.Ref, holder, s.op(ir.Assume, ir.None))
		},
	} {
		s := newSketch()
		holder, other, limit := s.op(ir.Param, ir.Ref), s.op(ir.Param, ir.Ref), s.op(ir.Param, ir.Int)
		s.count(limit, func(i ir.ID) { s.op(ir.Keep, ir.None, s.field(ir.Load, ir.Int, body(s, holder, other, i))) })
		s.op(ir.Return, ir.None)
		if inLoops, _ := s.run(t, ""); !slices.Contains(inLoops, ir.Load) {
			t.Errorf("%s, but it was hoisted:\n%s", why, &s.Graph)
		}
	}
}

func TestAStateKeepsTheFieldsOfARemovedObject(t *testing.T) {
	s := newSketch()
	x, box := s.op(ir.Param, ir.Int), s.op(ir.New, ir.Ref)
	s.field(ir.Store, ir.None, box, x)
	s.Append(s.at, ir.Value{Op: ir.Trap, State: s.state(box, box)})
	s.run(t, "")
	slots := s.Slots(s.At(s.End(ir.Entry)).State)
	if slots[0] != slots[1] || s.At(slots[0]).Op != ir.Virtual || !slices.Equal(s.Args(slots[0]), []ir.ID{x}) {
		t.Errorf("want one virtual object that holds v%d:\n%s", x, &s.Graph)
	}
}

func TestTheCheckerFindsAUseThatItsDefinitionDoesNotDominate(t *testing.T) {
	s := newSketch()
	x := s.op(ir.Param, ir.Int)
	yes, no := s.branch(ir.Less, x, x, 0.5, 0.5)
	s.at = yes
	negated := s.op(ir.Neg, ir.Int, x)
	for _, s.at = range []ir.BlockID{yes, no} {
		s.op(ir.Return, ir.None, negated)
	}
	s.Analyze()
	if err := s.Check(); err == nil || !strings.Contains(err.Error(), "not defined") {
		t.Errorf("got %v", err)
	}
}
