package opt

import (
	"slices"
	"testing"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

func occurrences(ops []ir.Op, op ir.Op) int {
	return len(slices.DeleteFunc(slices.Clone(ops), func(other ir.Op) bool { return other != op }))
}

func TestEachLossLeavesMoreChecksInALoop(t *testing.T) {
	for losses, want := range []int{0, 1, 2} {
		s := newSketch()
		s.losses = map[compiled.Reason]int{compiled.OutOfRange: losses}
		limit, always, sometimes := s.op(ir.Param, ir.Int), s.op(ir.Param, ir.Int), s.op(ir.Param, ir.Int)
		s.count(limit, func(i ir.ID) {
			s.guard(ir.Below, i, always)
			yes, no := s.branch(ir.Less, i, sometimes, 60, 39)
			join := s.NewBlock(99)
			s.at = yes
			s.guard(ir.Below, i, sometimes)
			s.jump(join)
			s.at = no
			s.jump(join)
		})
		s.op(ir.Return, ir.None)
		if inLoops, _ := s.run(t, "unroll"); occurrences(inLoops, ir.Guard) != want {
			t.Errorf("after %d losses the loop has %v, want %d guards", losses, inLoops, want)
		}
	}
}

func TestAnIteratorsLoopIsCounted(t *testing.T) {
	for without, want := range map[string]int{"unroll": 0, "counters": 2} {
		s := newSketch()
		size, length, iterator := s.op(ir.Param, ir.Int), s.op(ir.Param, ir.Int), s.op(ir.New, ir.Ref)
		header := s.NewBlock(100)
		s.Block(header).State = s.state(iterator)
		s.jump(header)
		cursor := s.field(ir.Load, ir.Int, iterator)
		inside, after := s.branch(ir.NotEqual, cursor, size, 99, 1)
		s.at = inside
		s.guard(ir.Less, cursor, size)
		s.guard(ir.Below, cursor, length)
		s.field(ir.Store, ir.None, iterator, s.op(ir.Add, ir.Int, cursor, s.Const(ir.Int, 1)))
		s.Append(s.at, ir.Value{Op: ir.Poll, State: s.state(iterator)})
		s.jump(header)
		s.at = after
		s.op(ir.Return, ir.None)
		inLoops, _ := s.run(t, without)
		if occurrences(inLoops, ir.Guard) != want || slices.Contains(inLoops, ir.Poll) != (want > 0) {
			t.Errorf("without %s the loop has %v", without, inLoops)
		}
	}
}

func TestARemainderSharesItsDivision(t *testing.T) {
	for _, order := range [][2]ir.Op{{ir.Div, ir.Rem}, {ir.Rem, ir.Div}} {
		s := newSketch()
		x, y := s.op(ir.Param, ir.Int), s.op(ir.Param, ir.Int)
		s.op(ir.Return, ir.None, s.op(ir.Xor, ir.Int, s.op(order[0], ir.Int, x, y), s.op(order[1], ir.Int, x, y)))
		if _, all := s.run(t, ""); occurrences(all, ir.Div) != 1 || slices.Contains(all, ir.Rem) {
			t.Errorf("%v gives %v", order, all)
		}
	}
}

func TestOnlyACounterThatCannotWrapHasNoSign(t *testing.T) {
	for _, canWrap := range []bool{false, true} {
		s := newSketch()
		holder := s.op(ir.Param, ir.Ref)
		s.count(s.op(ir.Param, ir.Int), func(i ir.ID) {
			s.field(ir.Store, ir.None, holder, s.op(ir.Shr, ir.Int, i, s.Const(ir.Int, 31)))
			if canWrap {
				s.At(s.End(s.At(i).Block)).Cond = ir.LessEqual
			}
		})
		s.op(ir.Return, ir.None)
		if _, all := s.run(t, ""); slices.Contains(all, ir.Shr) != canWrap {
			t.Errorf("a counter that can wrap (%t) gives %v", canWrap, all)
		}
	}
}

func TestAColumnsChecksLeaveItsLoopUntilALoss(t *testing.T) {
	for losses, want := range []int{0, 1} {
		s := newSketch()
		s.losses = map[compiled.Reason]int{compiled.OutOfRange: losses}
		width, column, length := s.op(ir.Param, ir.Int), s.op(ir.Param, ir.Int), s.op(ir.Param, ir.Int)
		s.count(s.op(ir.Param, ir.Int), func(row ir.ID) {
			s.guard(ir.Below, s.op(ir.Add, ir.Int, column, s.op(ir.Mul, ir.Int, width, row)), length)
		})
		s.op(ir.Return, ir.None)
		if inLoops, _ := s.run(t, "unroll"); occurrences(inLoops, ir.Guard) != want {
			t.Errorf("after %d losses the loop has %v, want %d guards", losses, inLoops, want)
		}
	}
}
