package opt

import (
	"slices"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
)

func (s *sketch) element(kind classfile.Kind, array, index ir.ID, value ...ir.ID) ir.ID {
	if len(value) > 0 {
		return s.Append(s.at, ir.Value{Op: ir.StoreElement, Kind: kind}, array, index, value[0])
	}
	return s.Append(s.at, ir.Value{Op: ir.LoadElement, Type: ir.TypeOf(kind), Kind: kind}, array, index)
}

func (s *sketch) plus(x ir.ID, n int64) ir.ID { return s.op(ir.Add, ir.Int, x, s.Const(ir.Int, n)) }

// fold makes a variable of the current loop, whose next value is op(its last, v).
func (s *sketch) fold(op ir.Op, i, v ir.ID) {
	t, header := s.At(v).Type, s.At(i).Block
	phi := s.NewValue(ir.Value{Op: ir.Phi, Type: t, Block: header})
	s.Block(header).Values = slices.Insert(s.Block(header).Values, 0, phi)
	s.SetArgs(phi, s.Const(t, 0), s.op(op, t, phi, v))
	s.results = append(s.results, phi)
}

func (s *sketch) loopOverArrays(body func(s *sketch, a, b, i ir.ID)) {
	a, b, limit := s.op(ir.Param, ir.Ref), s.op(ir.Param, ir.Ref), s.op(ir.Param, ir.Int)
	s.count(limit, func(i ir.ID) { body(s, a, b, i) })
	s.op(ir.Return, ir.None, s.results...)
}

func TestWhichLoopsAreVectorized(t *testing.T) {
	const integer, octet = classfile.Int, classfile.Byte
	for name, c := range map[string]struct {
		lanes  int
		tested bool // whether the arrays are compared first
		body   func(s *sketch, a, b, i ir.ID)
	}{
		"a[i] = b[i] + 1":   {8, false, func(s *sketch, a, b, i ir.ID) { s.element(integer, a, i, s.plus(s.element(integer, b, i), 1)) }},
		"the same on bytes": {32, false, func(s *sketch, a, b, i ir.ID) { s.element(octet, a, i, s.plus(s.element(octet, b, i), 1)) }},
		"bytes whose high bits matter": {8, false, func(s *sketch, a, b, i ir.ID) {
			s.element(octet, a, i, s.op(ir.Ushr, ir.Int, s.element(octet, b, i), s.Const(ir.Int, 1)))
		}},
		"a[i] = a[i+1]":    {8, false, func(s *sketch, a, _, i ir.ID) { s.element(integer, a, i, s.element(integer, a, s.plus(i, 1))) }},
		"a[i+8] = a[i]":    {8, false, func(s *sketch, a, _, i ir.ID) { s.element(integer, a, s.plus(i, 8), s.element(integer, a, i)) }},
		"a[i+7] = a[i]":    {0, false, func(s *sketch, a, _, i ir.ID) { s.element(integer, a, s.plus(i, 7), s.element(integer, a, i)) }},
		"a[i+1] = b[i]":    {8, true, func(s *sketch, a, b, i ir.ID) { s.element(integer, a, s.plus(i, 1), s.element(integer, b, i)) }},
		"a[b[i]] = i":      {0, false, func(s *sketch, a, b, i ir.ID) { s.element(integer, a, s.element(integer, b, i), i) }},
		"a sum of longs":   {4, false, func(s *sketch, a, _, i ir.ID) { s.fold(ir.Add, i, s.element(classfile.Long, a, i)) }},
		"a sum of floats":  {0, false, func(s *sketch, a, _, i ir.ID) { s.fold(ir.Add, i, s.element(classfile.Float, a, i)) }},
		"a repeated shift": {0, false, func(s *sketch, a, _, i ir.ID) { s.fold(ir.Shl, i, s.element(integer, a, i)) }},
	} {
		for _, without := range []string{"", "vectors"} {
			s := newSketch()
			s.loopOverArrays(c.body)
			_, all := s.run(t, without)
			lanes := 0
			if slices.Contains(all, ir.Vectors) {
				lanes = s.VectorLoops[0].Lanes
			}
			if without == "" && (lanes != c.lanes || slices.Contains(all, ir.Select) != c.tested) || without != "" && lanes != 0 {
				t.Errorf("%s, without %q:\n%s", name, without, &s.Graph)
			}
		}
	}
}

func TestALongVectorLoopStillPolls(t *testing.T) {
	s := newSketch()
	s.loopOverArrays(func(s *sketch, a, _, i ir.ID) { s.element(classfile.Int, a, i, i) })
	s.run(t, "short")
	for v := range each(&s.Graph) {
		if s.At(v).Op == ir.Vectors {
			polls := slices.ContainsFunc(s.Block(s.At(v).Block).Values, func(v ir.ID) bool { return s.At(v).Op == ir.Poll })
			if count := s.Arg(v, 0); polls && s.At(count).Op == ir.Select && s.At(s.Arg(count, 3)).Aux == longestStrip {
				return
			}
		}
	}
	t.Errorf("want a bounded strip and a poll:\n%s", &s.Graph)
}

func TestUnrolledCopiesShareAnIndexAndAPoll(t *testing.T) {
	for without, want := range map[string][]int64{"short": {0, 1, 2, 3, 0}, "unroll": {0}} {
		s := newSketch()
		s.loopOverArrays(func(s *sketch, a, _, i ir.ID) { s.fold(ir.Add, i, s.element(classfile.Float, a, i)) })
		s.run(t, without)
		var distances []int64
		polls := 0
		for v := range each(&s.Graph) {
			if s.At(v).Op == ir.LoadElement && s.At(s.Arg(v, 1)).Op == ir.Phi {
				distances = append(distances, s.At(v).Aux)
			} else if s.At(v).Op == ir.Poll {
				polls++
			}
		}
		if !slices.Equal(distances, want) || without == "short" && polls != 2 {
			t.Errorf("without %q:\n%s", without, &s.Graph)
		}
	}
}

func TestASearchIsUnrolledUnlessItStoresFirst(t *testing.T) {
	for storesFirst, want := range map[bool]int{false: 5, true: 1} {
		s := newSketch()
		s.loopOverArrays(func(s *sketch, a, b, i ir.ID) {
			if storesFirst {
				s.element(classfile.Int, b, i, i)
			}
			found, next := s.branch(ir.Equal, s.element(classfile.Int, a, i), i, 1, 98)
			s.at = found
			s.op(ir.Return, ir.None, i)
			s.at = next
		})
		_, all := s.run(t, "")
		if loads := len(slices.DeleteFunc(all, func(op ir.Op) bool { return op != ir.LoadElement })); loads != want {
			t.Errorf("%d loads, want %d:\n%s", loads, want, &s.Graph)
		}
	}
}
