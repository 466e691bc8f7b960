// Package roots keeps Java objects alive for as long as the Go program can reach them.
//
// Each [Root] owns a slot that Java's collector visits, and the slot points back to it weakly. Once Go's collector
// has run, a sweep frees the slots whose Roots it found dead. There are no finalizers, so that when Java's heap is
// short of room, runtime.GC and a sweep release all that can be released, at once.
package roots

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Root refers to a Java object. The zero Root is null. It must not be copied.
type Root struct{ slot atomic.Pointer[slot] }

type slot struct {
	ref   object.Ref
	owner weak.Pointer[Root]
}

// Get returns the object, or null after Release. The caller must be a running thread.
func (r *Root) Get(base arena.Base) object.Object {
	if s := r.slot.Load(); s != nil {
		// The second look keeps r alive, and shows that Release had not given the slot away.
		if ref := object.Ref(atomic.LoadUint32((*uint32)(&s.ref))); r.slot.Load() == s {
			return ref.In(base)
		}
	}
	return object.Object{}
}

// Table holds the roots of one VM. The zero Table is ready.
type Table struct {
	mu     sync.Mutex // never held across a safepoint
	blocks []*[256]slot
	free   []*slot
	used   int
	swept  uint64 // how many collections Go had finished at the last sweep
	// nextPrompt is the earliest time at which Go's collector is worth another run.
	nextPrompt time.Time
}

// Set makes a null Root refer to o. The caller must be a running thread.
func (t *Table) Set(r *Root, o object.Object) {
	owner := weak.Make(r)
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.free) == 0 {
		t.sweepIfCollected()
	}
	if len(t.free) == 0 {
		block := new([256]slot)
		t.blocks = append(t.blocks, block)
		for i := range block {
			t.free = append(t.free, &block[i])
		}
	}
	s := t.free[len(t.free)-1]
	t.free, s.owner = t.free[:len(t.free)-1], owner
	t.used++
	atomic.StoreUint32((*uint32)(&s.ref), uint32(o.Ref()))
	r.slot.Store(s)
}

// Release makes a Root null. Any goroutine may call it, at any time.
func (t *Table) Release(r *Root) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := r.slot.Swap(nil); s != nil {
		t.vacate(s)
	}
}

func (t *Table) vacate(s *slot) {
	atomic.StoreUint32((*uint32)(&s.ref), 0)
	s.owner = weak.Pointer[Root]{}
	t.free = append(t.free, s)
	t.used--
}

func (t *Table) occupied(yield func(*slot) bool) {
	for _, block := range t.blocks {
		for i := range block {
			if block[i].ref != 0 && !yield(&block[i]) {
				return
			}
		}
	}
}

func (t *Table) sweepIfCollected() {
	sample := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(sample)
	if cycles := sample[0].Value.Uint64(); cycles != t.swept {
		t.swept = cycles
		t.sweep()
	}
}

func (t *Table) sweep() {
	for s := range t.occupied {
		if s.owner.Value() == nil {
			t.vacate(s)
		}
	}
}

// Len is the number of roots that Go's collector has not found dead.
func (t *Table) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sweepIfCollected()
	return t.used
}

// Visit shows the roots to Java's collector.
func (t *Table) Visit(v heap.Visitor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.used > 0 {
		t.sweepIfCollected()
	}
	for s := range t.occupied {
		v.Slot(&s.ref)
	}
}

// Prompt runs Go's collector, because Java's heap is filling up. Unless it is urgent, that may take at most a tenth
// of the time: Go's heap may be far larger than Java's.
func (t *Table) Prompt(urgent bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	start := time.Now()
	if t.used == 0 || !urgent && start.Before(t.nextPrompt) {
		return
	}
	runtime.GC()
	t.sweep()
	t.nextPrompt = start.Add(10 * time.Since(start))
}
