package offheap

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/vmem"
)

const testRegion = 256 << 20

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func reserve(tb testing.TB) Region {
	pages := must(vmem.Reserve(testRegion, vmem.PageSize))
	tb.Cleanup(func() { must(0, pages.Unmap()) })
	return Region{Base: pages.Start, Start: 1 << 20, End: testRegion}
}

func newMemory(r Region) *Memory { return must(New(r, policy.Guard{})) }

func TestAllocationsNeverOverlapAndAllMergeAgain(t *testing.T) {
	m, r := newMemory(reserve(t)), rand.New(rand.NewPCG(1, 2))
	empty := m.state.top
	var live [200]struct {
		a    Address
		size int
	}
	for range 20_000 {
		i := r.IntN(len(live))
		x, size := &live[i], r.IntN(1<<r.IntN(16))
		if r.IntN(300) == 0 {
			size += releaseSize
		}
		kept := x.size
		if r.IntN(2) == 0 {
			x.a, kept = m.Reallocate(x.a, int64(size)), min(kept, size)
		}
		if bytes.Count(m.Bytes(x.a, kept), []byte{byte(i)}) != kept {
			t.Fatalf("allocation %d was overwritten", i)
		}
		m.Free(x.a)
		if x.a, x.size = m.Allocate(int64(size)), size; x.a == 0 || x.a%alignment != 0 {
			t.Fatalf("address %#x", x.a)
		}
		copy(m.Bytes(x.a, size), bytes.Repeat([]byte{byte(i)}, size))
	}
	for _, x := range live {
		m.Free(x.a)
	}
	if s := m.state; s.top != empty || s.occupied != [len(s.occupied)]uint64{} {
		t.Errorf("%d bytes are left", s.top-empty)
	}
}

func TestRunningOutOfMemory(t *testing.T) {
	m := newMemory(reserve(t))
	a := m.Allocate(testRegion / 2)
	if a == 0 || m.Allocate(testRegion/2) != 0 || m.Allocate(1<<63-1) != 0 || m.Allocate(-1) != 0 || m.Reallocate(a, testRegion-1<<20) != 0 {
		t.Fatal("the region's size is not respected")
	}
	if m.Free(a); m.Allocate(testRegion/2) != a {
		t.Error("freed memory is not reused")
	}
}

func TestLargeBlocksGoBackToTheSystem(t *testing.T) {
	m := newMemory(reserve(t))
	for _, a := range []Address{m.Allocate(releaseSize), m.Allocate(releaseSize)} {
		clear(m.Bytes(a, releaseSize))
		middle := Address(roundUp(int64(a), commitStep))
		before := must(m.PagesResident(middle, 1))
		if m.Free(a); !before || must(m.PagesResident(middle, 1)) {
			t.Errorf("the pages at %#x are kept", a)
		}
	}
}

func TestACopyOfTheRegionIsACopyOfTheAllocator(t *testing.T) {
	m := newMemory(reserve(t))
	hole, kept := m.Allocate(100), m.Allocate(100)
	copy(m.Bytes(kept, 4), "kept")
	m.Free(hole)

	twin := Memory{Region: reserve(t)}
	must(0, twin.commit(twin.Start, commitStep))
	copy(twin.bytes(twin.Start, commitStep), m.Bytes(twin.Start, commitStep))
	restored := newMemory(twin.Region)
	if restored.Allocate(100) != hole || restored.Allocate(100) <= kept || string(restored.Bytes(kept, 4)) != "kept" {
		t.Error("the copy does not go on where the original stopped")
	}
}

func BenchmarkAllocateAndFree(b *testing.B) {
	m := newMemory(reserve(b))
	var live [64]Address
	for i := 0; b.Loop(); i++ {
		m.Free(live[i%len(live)])
		live[i%len(live)] = m.Allocate(int64(i % 1000))
	}
}
