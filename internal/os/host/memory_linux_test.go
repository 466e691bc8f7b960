package host

import (
	"bytes"
	"math/rand/v2"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAllocationsNeverOverlapAndAllMergeAgain(t *testing.T) {
	h, r := newHost(t, Config{}), rand.New(rand.NewPCG(1, 2))
	empty := h.memory.state.top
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
			x.a, kept = h.Reallocate(x.a, int64(size)), min(kept, size)
		}
		if bytes.Count(h.Bytes(x.a, kept), []byte{byte(i)}) != kept {
			t.Fatalf("allocation %d was overwritten", i)
		}
		h.Free(x.a)
		if x.a, x.size = h.Allocate(int64(size)), size; x.a == 0 || x.a%alignment != 0 {
			t.Fatalf("address %#x", x.a)
		}
		copy(h.Bytes(x.a, size), bytes.Repeat([]byte{byte(i)}, size))
	}
	for _, x := range live {
		h.Free(x.a)
	}
	if s := h.memory.state; s.top != empty || s.occupied != [len(s.occupied)]uint64{} {
		t.Errorf("%d bytes are left", s.top-empty)
	}
}

func TestRunningOutOfMemory(t *testing.T) {
	h := newHost(t, Config{})
	a := h.Allocate(testRegion / 2)
	if a == 0 || h.Allocate(testRegion/2) != 0 || h.Allocate(1<<63-1) != 0 || h.Allocate(-1) != 0 || h.Reallocate(a, testRegion-1<<20) != 0 {
		t.Fatal("the region's size is not respected")
	}
	if h.Free(a); h.Allocate(testRegion/2) != a {
		t.Error("freed memory is not reused")
	}
}

func TestLargeBlocksGoBackToTheSystem(t *testing.T) {
	h := newHost(t, Config{})
	for _, a := range []Address{h.Allocate(releaseSize), h.Allocate(releaseSize)} {
		clear(h.Bytes(a, releaseSize))
		middle := Address(roundUp(int64(a), commitStep))
		before := must(h.PagesResident(middle, 1))
		if h.Free(a); !before || must(h.PagesResident(middle, 1)) {
			t.Errorf("the pages at %#x are kept", a)
		}
	}
}

func TestACopyOfTheRegionIsACopyOfTheAllocator(t *testing.T) {
	h := newHost(t, Config{})
	hole, kept := h.Allocate(100), h.Allocate(100)
	copy(h.Bytes(kept, 4), "kept")
	h.Free(hole)

	twin := memory{Region: reserve(t)}
	check(unix.Mprotect(twin.bytes(twin.Start, commitStep), unix.PROT_READ|unix.PROT_WRITE))
	copy(twin.bytes(twin.Start, commitStep), h.Bytes(twin.Start, commitStep))
	restored := newHost(t, Config{Memory: twin.Region})
	if restored.Allocate(100) != hole || restored.Allocate(100) <= kept || string(restored.Bytes(kept, 4)) != "kept" {
		t.Error("the copy does not go on where the original stopped")
	}
}

func TestMappings(t *testing.T) {
	h := newHost(t, Config{})
	for size, inside := range map[int64]bool{5000: true, testRegion: false} {
		check(os.WriteFile(h.Dir()+"/f", []byte("mapped"), 0o600))
		check(os.Truncate(h.Dir()+"/f", size))
		a, got, err := h.MapFile("f")
		check(err)
		if got != size || string(h.Bytes(a, 6)) != "mapped" || (0 < a && a < testRegion) != inside {
			t.Errorf("%d bytes at %#x", got, a)
		}
		check(h.Unmap(a))
		if h.Unmap(a) == nil {
			t.Error("unmapped twice")
		}
		if again, _, err := h.MapFile("f"); err != nil || inside && again != a {
			t.Errorf("the place is not reused: %#x, %v", again, err)
		}
		check(os.Remove(h.Dir() + "/f"))
	}
}

func BenchmarkAllocateAndFree(b *testing.B) {
	h := newHost(b, Config{})
	var live [64]Address
	for i := 0; b.Loop(); i++ {
		h.Free(live[i%len(live)])
		live[i%len(live)] = h.Allocate(int64(i % 1000))
	}
}
