package verify

import (
	"slices"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/flow"
	"github.com/bromovm/bromo/internal/testkit/classtest"
)

// trusting is an environment for reading stack maps: every class is an interface, so nothing is checked.
type trusting struct{ Type }

func (e trusting) Self() Type                { return e }
func (e trusting) Hidden() bool              { return false }
func (e trusting) Load(string) (Type, error) { return e, nil }
func (e trusting) IsInterface() bool         { return true }

// The collector's maps are made without stack maps, so javac's are an independent check of them.
func TestReferenceMapsAgreeWithTheJDKsStackMaps(t *testing.T) {
	compared := 0
	for c := range classtest.OpenJDK(t).Classes(t) {
		v := newVerifier(c, trusting{}, false)
		for _, m := range c.Methods {
			code, ok := c.Pool.Code(m.Attributes)
			if !ok {
				continue
			}
			v.begin(m, code)
			analysis, err := flow.Analyze(flow.Method{Pool: c.Pool, Code: code, Descriptor: c.Pool.UTF8(m.Descriptor), Static: m.Flags.Has(classfile.Static)})
			if err != nil || v.err != nil {
				t.Fatalf("%s.%s: %v, %v", c.Name(), v.name, err, v.err)
			}
			for _, f := range v.readStackMap() {
				compared++
				if got := analysis.References(f.bci, nil); !agrees(got, f.frame, code) {
					t.Fatalf("%s.%s at %d: references %v in %+v", c.Name(), v.name, f.bci, got, f.frame)
				}
			}
		}
	}
	if compared < 100_000 {
		t.Errorf("compared only %d frames", compared)
	}
}

// agrees reports whether slots are all of a frame's references, and besides only locals that are out of scope.
func agrees(slots []int, f frame, code classfile.Code) bool {
	for local := range int(code.MaxLocals) {
		isListed := len(slots) > 0 && slots[0] == local
		if isListed {
			slots = slots[1:]
		}
		if f.local(local) != top && isListed != f.local(local).isReference() {
			return false
		}
	}
	var stack []int
	for i, t := range f.stack {
		if t.isReference() {
			stack = append(stack, int(code.MaxLocals)+i)
		}
	}
	return slices.Equal(slots, stack)
}
