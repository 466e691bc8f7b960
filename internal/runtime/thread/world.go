package thread

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// World is all the threads of a VM.
type World struct {
	Heap   *heap.Heap
	Events Events
	// HeapWasFull is true once an allocation has found no room.
	HeapWasFull atomic.Bool
	// Tainted is true once Java code was stopped by force, while the VM lived on.
	Tainted   atomic.Bool
	Observers Observers

	// mu guards threads and closed, and is held while the world is stopped. Only a safe thread may wait for it.
	mu      sync.Mutex
	threads []*Thread
	closed  *throw.Unwind
	resumed atomic.Pointer[chan struct{}] // closed when the current safepoint ends
	stopper atomic.Pointer[Thread]        // whose safepoint it is

	allocatedByDetached uint64 // guarded by mu

	byID     sync.Map     // of ID to *Thread
	count    atomic.Int32 // of threads, for those who cannot take mu
	lastID   atomic.Int64
	alone    atomic.Int32 // the threads that run with no processor of Go's
	napping  atomic.Int32 // the threads that sleep in the kernel
	stacks   stackPool
	monitors monitorTable
	maps     frame.Maps
	raceWord atomic.Uint32
}

// Attach makes a thread, in the safe state. The caller must not be a running thread.
func (w *World) Attach(stackSize uint64) (*Thread, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed != nil {
		return nil, w.closed
	}
	s, err := w.stacks.take(stackSize)
	if err != nil {
		return nil, throw.New(throw.OutOfMemory, "unable to create native thread: %v", err)
	}
	t := w.add(ID(w.lastID.Add(1)), s.block(), s)
	t.LockTop, t.LockEnd = firstLock, uint32(s.Size-s.size-blockInPage-uint64(unsafe.Sizeof(LockEntry{})))
	t.RearmYellowZone(t.StackTop(), 0)
	return t, nil
}

// add needs w.mu.
func (w *World) add(id ID, block *Block, s stack) *Thread {
	base := w.Heap.Arena().Base()
	t := &Thread{Block: block, ID: id, World: w, Globals: object.GlobalsOf(base), base: base, stack: s, index: len(w.threads)}
	t.hashes = uint32(t.ID)*0x9e3779b9 | 1
	t.usage.born = time.Now()
	t.wake = make(chan struct{}, 1)
	t.Base, t.Identity = uintptr(base.Pointer), id
	w.threads = append(w.threads, t)
	w.byID.Store(t.ID, t)
	w.count.Add(1)
	return t
}

// Detach ends a thread that is in the safe state and has no frames.
func (t *Thread) Detach() {
	w := t.World
	w.byID.Delete(t.ID)
	w.count.Add(-1)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.allocatedByDetached += t.Buffer.Allocated()
	last := w.threads[len(w.threads)-1]
	w.threads[t.index], last.index = last, t.index
	w.threads = slices.Delete(w.threads, len(w.threads)-1, len(w.threads))
	t.mu.Lock()
	t.Block = nil
	t.mu.Unlock()
	w.stacks.give(t.stack)
}

// Find returns the thread of a java.lang.Thread, or nil if it is not alive. Unless the world is stopped, the thread
// may end at any moment, so only the methods that any goroutine may call are safe.
func (w *World) Find(javaThread object.Object) *Thread {
	offsets := &object.GlobalsOf(w.Heap.Arena().Base()).Offsets
	found, _ := w.byID.Load(ID(object.Get[int64](javaThread, offsets.ThreadEetop)))
	t, _ := found.(*Thread)
	return t
}

// Threads lists all threads. The world must be stopped.
func (w *World) Threads() []*Thread { return w.threads }

// Abort unwinds every thread, and refuses new ones. The caller must not be a running thread.
func (w *World) Abort(cause error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.abortLocked(cause)
}

func (w *World) abortLocked(cause error) {
	if w.closed == nil {
		w.closed = &throw.Unwind{Cause: cause}
	}
	for _, t := range w.threads {
		t.Abort(w.closed.Cause)
	}
}

// Close releases the stacks. No thread may run any more.
func (w *World) Close() error { return w.stacks.close() }

// VisitRoots shows the collector what the threads hold.
func (w *World) VisitRoots(v heap.Visitor) {
	for _, t := range w.threads {
		t.visitRoots(v)
	}
	w.monitors.visitRoots(v)
}

// VisitBuffers passes each thread's allocation buffer to visit.
func (w *World) VisitBuffers(visit func(*heap.Buffer)) {
	for _, t := range w.threads {
		visit(&t.Buffer)
	}
}

// Unload implements heap.World.
func (w *World) Unload(l *object.Loader) {
	w.maps.Forget()
	for _, t := range w.threads {
		t.Maps.Forget()
	}
	for _, hear := range w.Events.Unloading.All() {
		hear(l)
	}
}

// BeforeMarking implements heap.World.
func (w *World) BeforeMarking(lastResort bool) {
	for _, hear := range w.Events.Marking.All() {
		hear(lastResort)
	}
}

// Collected implements heap.World.
func (w *World) Collected(c heap.Collection) {
	for _, hear := range w.Events.Collected.All() {
		hear(c)
	}
}

// CountRunning samples how many threads are running, or ready to. The caller must not be a running thread.
func (w *World) CountRunning() (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range w.threads {
		if w.closed == nil && t.packed == nil && t.State.Load() != Safe {
			n++
		}
	}
	return n
}
