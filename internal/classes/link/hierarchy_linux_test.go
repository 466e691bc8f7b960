package link_test

import (
	"fmt"
	"testing"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

// There are 2^100 paths from the class to the top of the ladder, so a failure here is a hang.
func TestALadderOfDiamonds(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	l := c.NewLoader(c.Loaders.Boot())
	var above []string
	for i := range 100 {
		rung := []string{fmt.Sprint("Left", i), fmt.Sprint("Right", i)}
		l.Add(coretest.InterfaceFile(rung[0], above...), coretest.InterfaceFile(rung[1], above...))
		above = rung
	}
	l.Add(coretest.File("Base", classgen.Object).Field(classfile.Public, "f:I"), coretest.File("Bottom", "Base", above...))
	bottom := l.Class("Bottom")
	c.Check(c.Resolver.Initialize(c.Thread, bottom))
	if f := link.LookUpField(bottom, "f", "I"); f == nil || f.Class() != l.Class("Base") || bottom.State() != object.Initialized {
		t.Errorf("found %v, in state %d", f, bottom.State())
	}
}
