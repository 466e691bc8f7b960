//go:build linux || darwin || windows

package natives

import (
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/census"
	"github.com/bromovm/bromo/internal/testkit/classtest"
)

func TestBindingsMatchTheJDK(t *testing.T) {
	declared, err := census.Take(classtest.OpenJDK(t).Image, "")
	if err != nil {
		t.Fatal(err)
	}
	natives, unmatched := All(), map[binding.Name]binding.Function{}
	for name, function := range natives.All() {
		if _, twice := unmatched[name]; twice {
			t.Errorf("%s is bound twice", name)
		}
		unmatched[name] = function
	}
	for _, m := range declared {
		function, bound := unmatched[m.Name]
		delete(unmatched, m.Name)
		switch reason := WhyUnbound(m.Name); {
		case bound && reason != "":
			t.Errorf("%s is bound, yet listed as unbound: %s", m.Name, reason)
		case bound:
			if err := function.Check(m.Descriptor, m.Static); err != nil {
				t.Errorf("%s: %v", m.Name, err)
			}
		case reason == "" && m.Module == "java.base":
			t.Errorf("%s is not bound, and no reason is given", m.Name)
		}
	}
	for name := range unmatched {
		if !slices.Contains(ofSomeUpdates(), name.String()) && !natives.IsOfOtherJDK(name) {
			t.Errorf("%s is bound, but the JDK has no such native method", name)
		}
	}
	for _, want := range ofSomeUpdates() {
		bound := false
		for name := range All().All() {
			bound = bound || name.String() == want
		}
		if !bound {
			t.Errorf("%s is not bound", want)
		}
	}
	for _, g := range gaps() {
		for _, prefix := range g.prefixes {
			if !slices.ContainsFunc(declared, func(m census.Method) bool { return strings.HasPrefix(m.String(), prefix) }) {
				t.Errorf("no native method starts with %s", prefix)
			}
		}
	}
}

// The methods in a snapshot remember their natives by number.
func TestBindingsHaveOneOrder(t *testing.T) {
	order := func() (names []string) {
		for name := range All().All() {
			names = append(names, name.String())
		}
		return names
	}
	first := order()
	for range 50 { // a loop over a small map often repeats its order
		for i, name := range order() {
			if name != first[i] {
				t.Fatalf("native %d is %s, and was %s", i, name, first[i])
			}
		}
	}
}
