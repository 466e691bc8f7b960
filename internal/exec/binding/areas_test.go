package binding

import (
	"maps"
	"slices"
	"testing"
)

// areaSample has two deferred areas that each keep a table, and notes which have been bound.
type areaSample struct {
	Registry
	bound  []string
	tables map[string]map[int]int
}

func newAreaSample() *areaSample {
	s := &areaSample{tables: map[string]map[int]int{}}
	s.Class("First").Setup("one")
	for _, class := range []string{"Second", "Third"} {
		s.Defer(func(r *Registry) {
			s.bound = append(s.bound, class)
			r.Class(class).Setup("one", "two")
			Keep(r, func() map[int]int { return s.tables[class] }, func(_ *Env, table map[int]int) { s.tables[class] = table })
		})
	}
	return s
}

func (s *areaSample) expectBound(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(s.bound, want) {
		t.Errorf("the bound areas are %q, want %q", s.bound, want)
	}
}

func TestASearchBindsOnlyAsFarAsItMust(t *testing.T) {
	s := newAreaSample()
	s.find(Name{"First", "one", "()V"})
	s.expectBound(t)
	s.find(Name{"Second", "two", "()V"})
	s.expectBound(t, "Second")
	if p := s.find(Name{"Third", "missing", "()V"}); p != 0 {
		t.Errorf("a missing native has the place %#x", p)
	}
	s.expectBound(t, "Second", "Third")
}

func TestASnapshotBindsOnlyTheAreasThatItUses(t *testing.T) {
	origin := newAreaSample()
	remembered := origin.find(Name{"Third", "two", "()V"})
	origin.tables["Second"] = map[int]int{5: 8}
	tables, err := origin.Save()
	if err != nil {
		t.Fatal(err)
	}

	s := newAreaSample()
	function := s.at(remembered)
	s.expectBound(t, "Third")
	if function != &s.area(2).functions[1] {
		t.Error("the place leads to another function")
	}

	s = newAreaSample()
	if err := s.Restore(nil, tables); err != nil {
		t.Fatal(err)
	}
	s.expectBound(t, "Second")
	if got := s.tables["Second"]; !maps.Equal(got, origin.tables["Second"]) {
		t.Errorf("the restored table is %v", got)
	}
}
