package heap_test

import (
	"testing"
	"time"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

// No pause can meet the goal here, so how long each takes does not matter.
func TestAHeapThatFillsHasASmallEdenAndNoFullCollection(t *testing.T) {
	const count, size = 200_000, 1000
	c := coretest.New(t, heap.Config{Initial: 64 << 20, Max: 1 << 30, Workers: 2, PauseGoal: time.Nanosecond})
	all := c.Hold(c.NewArray(c.Class("[Ljava/lang/Object;"), count))
	for i := range count {
		array, err := c.NewPrimitiveArray(classfile.Byte, size)
		c.Check(err)
		array.Bytes()[0] = byte(i)
		all.Get().SetElement(i, array)
	}
	if totals, young := c.Heap().Statistics(), c.Heap().Young().Committed; totals.Full > 0 || totals.Cycles == 0 || young > 3<<20 {
		t.Errorf("%d full collections and %d cycles left a young space of %d KiB", totals.Full, totals.Cycles, young>>10)
	}
	for i := range count {
		if got := all.Get().Element(i).Bytes()[0]; got != byte(i) {
			t.Fatalf("object %d has become %d", i, got)
		}
	}
}
