package thread

// How profilers and tools look at a running thread. None of it is in generated code, and the library has no signal
// handler, so a thread is asked through its requests and answers itself, at its next poll or runtime routine.

import (
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Observers are those who look at a world's threads. Each may be nil.
type Observers struct {
	CPU atomic.Pointer[CPUObserver]
	// A profile and a flight recording may both want allocations.
	Allocation, RecordedAllocation atomic.Pointer[AllocationObserver]
}

func (o *Observers) watchAllocation() bool {
	return o.Allocation.Load() != nil || o.RecordedAllocation.Load() != nil
}

// CPUObserver is told, on a running thread, of time that Charge put on it. The routine is the one that the thread
// has just run, or zero if it was running Java code.
type CPUObserver func(t *Thread, routine int, charged Charges)

// AllocationObserver is told, on a running thread, of an object that holds a sampled byte. It must not touch the heap.
type AllocationObserver func(t *Thread, c *object.Class, size uint64)

// BytesPerSample is the mean distance between sampled bytes.
const BytesPerSample = 512 << 10

// Charges are a thread's times since its last sample.
type Charges struct {
	Running  time.Duration
	Stopping time.Duration // with the world stopped on its behalf, mostly to collect
}

type sampling struct {
	charges   Charges // guarded by Thread.mu
	isAsked   bool    // likewise
	wasProbed bool
	hidden    uint64 // the bytes of the allocation buffer from its sampled byte on
}

// Count is the number of threads. Any goroutine may call it.
func (w *World) Count() int { return int(w.count.Load()) }

// Busy appends the threads that have a processor or want one. Any goroutine may call it.
func (w *World) Busy(threads []*Thread) []*Thread {
	w.byID.Range(func(_, value any) bool {
		t := value.(*Thread)
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.Block != nil && t.State.Load() != Safe {
			threads = append(threads, t)
		}
		return true
	})
	return threads
}

// Charge asks the thread for a sample that stands for some time. Any goroutine may call it.
func (t *Thread) Charge(d time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Block == nil {
		return
	}
	if t.World.stopper.Load() == t {
		t.sampling.charges.Stopping += d
	} else {
		t.sampling.charges.Running += d
	}
	t.request(requestSample)
}

// AskSample has the thread announce Events.Sampled at its next poll. Any goroutine may call it.
func (t *Thread) AskSample() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Block != nil {
		t.sampling.isAsked = true
		t.request(requestSample)
	}
}

// Probe has the thread's next Poll note that it was asked where it is. Any goroutine may call it.
func (t *Thread) Probe() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Block != nil {
		t.request(requestProbe)
	}
}

// TakeProbe reports whether a Poll has met a Probe since the last call.
func (t *Thread) TakeProbe() (wasProbed bool) {
	wasProbed, t.sampling.wasProbed = t.sampling.wasProbed, false
	return wasProbed
}

// IsObserved reports whether Sample has anything to do.
func (t *Thread) IsObserved() bool { return t.Requests.Load()&requestSample != 0 }

// Sample answers Charge. The thread's stack must be fit to walk.
func (t *Thread) Sample(routine int) {
	if !t.IsObserved() {
		return
	}
	t.mu.Lock()
	t.Requests.And(^uint32(requestSample))
	charged, wasAsked := t.sampling.charges, t.sampling.isAsked
	t.sampling.charges, t.sampling.isAsked = Charges{}, false
	t.mu.Unlock()
	if wasAsked {
		t.Announce(&t.World.Events.Sampled)
	}
	if observe := t.World.Observers.CPU.Load(); observe != nil {
		(*observe)(t, routine, charged)
	}
}

// allocateSampling is allocate while there is an AllocationObserver. It ends the buffer at the next sampled byte, so
// that generated code comes to the runtime with the object that holds it. The distance to that byte is exponential,
// which has no memory, and so may be drawn again at any time.
func (t *Thread) allocateSampling(c *object.Class, size uint64) (object.Object, error) {
	distance := func() uint64 { return uint64(rand.ExpFloat64()*BytesPerSample) &^ 7 }
	b, sampled := &t.Buffer, false
	if room := b.End - b.Top; t.sampling.hidden > 0 && b.End != 0 { // a collection takes the whole buffer away
		sampled = size > room
		b.MoveEnd(b.End + t.sampling.hidden)
	} else {
		sampled = size > room+distance()
	}
	t.sampling.hidden = 0
	o, err := t.allocate(c, size)
	b.Step = 0
	observers := &t.World.Observers
	if err != nil || !observers.watchAllocation() {
		return o, err
	}
	for _, observe := range [...]*AllocationObserver{observers.Allocation.Load(), observers.RecordedAllocation.Load()} {
		if sampled && observe != nil {
			(*observe)(t, c, size)
		}
	}
	if room, next := b.End-b.Top, distance(); next < room {
		t.sampling.hidden = room - next
		b.MoveEnd(b.Top + next)
	}
	return o, nil
}

// IsInterpreterOnly reports whether the thread enters no compiled code, because it is being stepped.
func (t *Thread) IsInterpreterOnly() bool { return t.EntryCell != 0 }

// Name is the name of the thread's java.lang.Thread, if it has one. Another thread may call it at a safepoint.
func (t *Thread) Name() string {
	self := t.Self().Get()
	if self.IsNull() {
		return ""
	}
	return self.Field(known.ThreadName).Text()
}
