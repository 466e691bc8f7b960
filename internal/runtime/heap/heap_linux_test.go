package heap_test

import (
	"bytes"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

// newReferences makes a Reference of each kind, such as "Weak", to one object that nothing else refers to.
func newReferences(c *coretest.Core, kinds ...string) (references []object.Handle) {
	for _, kind := range kinds {
		references = append(references, c.Instance("java/lang/ref/"+kind+"Reference"))
	}
	defer c.ReleaseHandles(c.Handles())
	referent := c.Hold(c.NewString("referent"))
	for _, r := range references {
		r.Get().SetObject(c.Globals.Offsets.Referent, referent.Get())
	}
	return references
}

// states describes each reference, and takes the pending ones off their list.
func states(c *coretest.Core, references []object.Handle) (states []string) {
	var pending []object.Object
	for r := c.Heap().TakePendingReferences(); !r.IsNull(); r = r.Object(c.Globals.Offsets.ReferenceDiscovered) {
		pending = append(pending, r)
	}
	for _, r := range references {
		state := r.Get().Object(c.Globals.Offsets.Referent).Text()
		if slices.Contains(pending, r.Get()) {
			state += "+pending"
		}
		r.Get().SetObject(c.Globals.Offsets.ReferenceDiscovered, object.Object{})
		states = append(states, state)
	}
	return states
}

func TestReferenceStrengths(t *testing.T) {
	for _, test := range []struct{ kinds, want []string }{
		{[]string{"Weak", "Phantom"}, []string{"+pending", "+pending"}},
		{[]string{"Weak", "Soft", "Final"}, []string{"referent", "referent", "referent"}},
		{[]string{"Weak", "Final", "Phantom"}, []string{"+pending", "referent+pending", "referent"}},
	} {
		for name, collect := range map[string]func(*coretest.Core){"young": (*coretest.Core).Scavenge, "full": (*coretest.Core).Collect} {
			t.Run(fmt.Sprint(name, test.kinds), func(t *testing.T) {
				c := coretest.New(t, heap.Config{})
				references := newReferences(c, test.kinds...)
				collect(c)
				if got := states(c, references); !slices.Equal(got, test.want) {
					t.Errorf("%q, want %q", got, test.want)
				}
				c.Collect()
				if c.Heap().HasPendingReferences() {
					t.Error("a reference became pending twice")
				}
			})
		}
	}
}

func TestRunningOutOfMemory(t *testing.T) {
	for _, size := range []int{100, 20_000, 900_000} {
		const limit = 4 << 20
		c := coretest.New(t, heap.Config{Max: limit})
		soft := newReferences(c, "Soft")
		height, held := c.Handles(), 0
		var err error
		for ; err == nil; held += size + object.ElementsOffset {
			_, err = c.Keep(c.NewPrimitiveArray(classfile.Byte, size))
		}
		held -= size
		if !throw.Is(err, throw.OutOfMemory) || held < limit/2 || held > limit+limit/8 { // the last eden may lie beyond the limit
			t.Errorf("%v after %d bytes in arrays of %d", err, held, size)
		}
		if got := states(c, soft); got[0] != "+pending" {
			t.Errorf("at the error, the soft reference is %q", got[0])
		}
		c.ReleaseHandles(height)
		if array := c.Hold(c.NewPrimitiveArray(classfile.Byte, limit/2)); slices.Max(array.Get().Bytes()) != 0 {
			t.Error("reused memory is not zeroed")
		}
	}
}

func TestInternedStringsAreWeak(t *testing.T) {
	c := coretest.New(t, heap.Config{Max: 8 << 20})
	const count = 10_000 // enough for the table to grow
	var kept []object.Handle
	for i := range count {
		s, err := c.Intern(fmt.Sprint(i))
		c.Check(err)
		if i%2 == 0 {
			kept = append(kept, c.Handle(s))
		}
		if i%3000 == 0 {
			c.Scavenge()
		}
	}
	c.Collect()
	for i := range count {
		if got := c.Heap().Interned(fmt.Append(nil, i), object.Latin1); i%2 == 0 && got != kept[i/2].Get() || i%2 != 0 && !got.IsNull() {
			t.Fatalf("string %d is at %#x", i, got.Ref())
		}
	}
}

func TestWhatKeepsAClassLoaded(t *testing.T) {
	for name, hold := range map[string]func(*coretest.Core, *object.Class) object.Object{
		"its mirror": func(_ *coretest.Core, class *object.Class) object.Object { return class.Mirror().Get() },
		"its loader": func(_ *coretest.Core, class *object.Class) object.Object {
			return class.DefiningLoader().Object().Get()
		},
		"an instance": func(c *coretest.Core, class *object.Class) object.Object { return c.Hold(c.NewInstance(class)).Get() },
		"an empty array": func(c *coretest.Core, class *object.Class) object.Object {
			array, err := c.Loaders.ArrayOf(c.Thread, class)
			c.Check(err)
			return c.Hold(c.NewArray(array, 0)).Get()
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := coretest.New(t, heap.Config{})
			holder := hold(c, c.NewLoader(c.Loaders.Boot(), coretest.File("Guest", classgen.Object)).Class("Guest"))
			c.ReleaseHandles(0)
			c.Handle(holder)
			c.Collect()
			before := c.Heap().Usage(heap.MetadataPool).Used
			if c.Heap().Statistics().UnloadedClasses != 0 {
				t.Fatal("the class was unloaded while in use")
			}
			c.ReleaseHandles(0)
			c.Collect()
			if c.Heap().Statistics().UnloadedClasses != 1 || c.Heap().Usage(heap.MetadataPool).Used >= before {
				t.Error("the class or its metadata outlived its last use")
			}
		})
	}
}

func TestThreadsAllocateInParallel(t *testing.T) {
	c := coretest.New(t, heap.Config{Max: 16 << 20})
	arrays := c.Class("[Ljava/lang/Object;")
	for id := range 4 {
		c.Go(func(me *thread.Thread) {
			const slots = 500
			recent, err := me.Keep(me.NewArray(arrays, slots))
			for i := 0; err == nil && i < 100_000; i++ {
				if old := recent.Get().Element(i % slots); i >= slots && old.Text() != fmt.Sprint(id, i-slots) {
					err = fmt.Errorf("string %d became %q", i-slots, old.Text())
					break
				}
				var s object.Object
				s, err = me.NewString(fmt.Sprint(id, i))
				recent.Get().SetElement(i%slots, s)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	c.Join()
	if c.Heap().Statistics().Young < 3 {
		t.Error("too few collections to test anything")
	}
}

func TestObjectsCoversEverySpace(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	const class = "java/util/Random"
	var want []object.Ref
	old := c.Instance(class)
	c.Collect()
	survivor := c.Instance(class)
	c.Scavenge()
	c.Go(func(other *thread.Thread) { _, _ = other.NewString("leaves most of a buffer unused") })
	c.Join()
	c.Hold(c.NewPrimitiveArray(classfile.Byte, 70<<10))
	for _, h := range []object.Handle{old, survivor, c.Instance(class)} {
		want = append(want, h.Get().Ref())
	}
	var got []object.Ref
	for o := range c.Heap().Objects() {
		if o.Class().Name() == class {
			got = append(got, o.Ref())
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("found %x, want %x", got, want)
	}
}

func TestVerifierFindsAMissingCardMark(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	old := c.Hold(c.NewArray(c.Class("[Ljava/lang/Object;"), 1))
	c.Collect()
	young := c.Instance(classgen.Object)
	old.Get().Refs()[0] = young.Get().Ref()
	defer func() {
		if recover() == nil {
			t.Error("the stale reference went unnoticed")
		}
	}()
	c.Scavenge()
}

func resident(t *testing.T, c *coretest.Core) (size int) {
	space := c.Heap().Arena().Part(arena.YoungStart, arena.OldStart+512<<20).Bytes()
	pageSize := unix.Getpagesize() // the kernel writes a byte for each of its own pages, whatever size the VM assumes
	pages := make([]byte, len(space)/pageSize)
	if _, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&space[0])), uintptr(len(space)), uintptr(unsafe.Pointer(&pages[0]))); errno != 0 {
		t.Fatal(errno)
	}
	for _, page := range pages {
		size += int(page&1) * pageSize
	}
	return size
}

func TestRestingGivesMemoryBack(t *testing.T) {
	for _, keptMiB := range []int{4, 64} {
		c := coretest.New(t, heap.Config{Max: 512 << 20})
		const arrays, size = 64, 4 << 20 // too large for eden
		var kept []object.Handle
		all := c.Hold(c.NewArray(c.Class("[Ljava/lang/Object;"), arrays))
		for i := range arrays {
			array, err := c.NewPrimitiveArray(classfile.Byte, size)
			c.Check(err)
			copy(array.Bytes(), bytes.Repeat([]byte{byte(i + 1)}, size))
			all.Get().SetElement(i, array)
			if i%4 == 3 && len(kept)*size < keptMiB<<20 {
				kept = append(kept, c.Handle(array))
			}
		}
		c.Collect() // so that no cycle is under way
		for i := range arrays {
			all.Get().SetElement(i, object.Object{})
		}
		before, fullBefore := resident(t, c), c.Heap().Statistics().Full
		for more := c.Heap().NeedsRest(); more; time.Sleep(time.Millisecond) {
			c.StopTheWorld(func() { more = c.Heap().Rest() })
		}
		if after := resident(t, c); before < arrays*size || after > (keptMiB+48)<<20 || c.Heap().NeedsRest() {
			t.Errorf("with %d MiB alive, a rest took %d MiB to %d", keptMiB, before>>20, after>>20)
		}
		if compacted := c.Heap().Statistics().Full > fullBefore; compacted != (keptMiB == 4) {
			t.Errorf("with %d MiB alive, compacted is %t", keptMiB, compacted)
		}
		for i, array := range kept {
			if bytes.Count(array.Get().Bytes(), []byte{byte(4*i + 4)}) != size {
				t.Errorf("array %d has changed", i)
			}
		}
	}
}

func TestMemoryGoesBackToTheSystem(t *testing.T) {
	c := coretest.New(t, heap.Config{Max: 512 << 20})
	height := c.Handles()
	for range 5000 {
		c.Hold(c.NewPrimitiveArray(classfile.Byte, 50<<10))
	}
	before := resident(t, c)
	c.ReleaseHandles(height)
	for range 5 {
		c.Collect()
	}
	if after := resident(t, c); before < 240<<20 || after > 48<<20 {
		t.Errorf("%d MiB were resident with the arrays, and %d MiB without", before>>20, after>>20)
	}
}

func TestMemoryPastAnyArrayCanBeRead(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	const arrays, size = 20_000, 240 // more than fit among the survivors
	c := coretest.New(t, heap.Config{Max: 256 << 20})
	past := func(end uint64) { _ = bytes.Clone(c.Range().Bytes(end, heap.Overread)) }
	past(*(*uint64)(c.Range().At(uint64(heap.EdenEnd))))
	all := c.Hold(c.NewArray(c.Class("[Ljava/lang/Object;"), arrays))
	for i := range arrays {
		array, err := c.NewPrimitiveArray(classfile.Byte, size)
		c.Check(err)
		all.Get().SetElement(i, array)
	}
	for range 2 {
		c.Scavenge()
		for i := range arrays {
			array := all.Get().Element(i)
			past(array.Ref().Offset() + array.Size())
		}
	}
}
