package heap_test

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

// Every other object dies, and leaves a gap that is too small to use. Between the pauses, references to the rest move around.
func TestCycleClosesSmallGapsInSteps(t *testing.T) {
	const count, size = 600_000, 176
	c := coretest.New(t, heap.Config{Max: 512 << 20, Workers: 2})
	arrays, random := c.Class("[Ljava/lang/Object;"), rand.New(rand.NewPCG(1, 2))
	all := c.Hold(c.NewArray(arrays, count))
	for i := range count {
		array, err := c.NewPrimitiveArray(classfile.Byte, size)
		c.Check(err)
		binary.LittleEndian.PutUint32(array.Bytes(), uint32(i))
		all.Get().SetElement(i, array)
	}
	c.Collect()
	for i := 1; i < count; i += 2 {
		all.Get().SetElement(i, object.Object{})
	}
	before, usedBefore := c.Heap().Statistics(), c.Heap().Old().Used

	// A box holds an object in its place. It is young at first, and is promoted or not by the time that the object moves.
	for more := true; more; time.Sleep(time.Millisecond) {
		for range 200 {
			box, err := c.NewArray(arrays, 1)
			c.Check(err)
			i := random.IntN(count/2) * 2
			box.SetElement(0, all.Get().Element(i))
			all.Get().SetElement(i, box)
		}
		c.StopTheWorld(func() { more = c.Heap().Rest() })
	}

	after, used := c.Heap().Statistics(), c.Heap().Old().Used
	if after.Full != before.Full || after.Evacuations < 2 || used > usedBefore*2/3 {
		t.Errorf("%d full collections and %d evacuations took %d MiB to %d", after.Full-before.Full, after.Evacuations, usedBefore>>20, used>>20)
	}
	for i := 0; i < count; i += 2 {
		o := all.Get().Element(i)
		for o.Class() == arrays {
			o = o.Element(0)
		}
		if got := binary.LittleEndian.Uint32(o.Bytes()); got != uint32(i) {
			t.Fatalf("object %d has become %d", i, got)
		}
	}
}
