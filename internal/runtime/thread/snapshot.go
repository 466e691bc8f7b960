package thread

// A snapshot saves a waiting thread as suspend.go packs one, and it comes back suspended: it costs the new VM no
// goroutine and no stack until it is woken.

import (
	"cmp"
	"slices"
	"time"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Saved is a thread in a snapshot.
type Saved struct {
	ID        ID
	StackSize uint64
	// Stack holds the frames, the Block and the lock stack. The Block starts Below bytes in.
	Stack []byte
	Below uintptr
	// Block is the address that the Block had.
	Block frame.Address

	Timeout time.Duration // what is left of it
	Permit  bool
	Awaited object.Ref // by Object.wait
	Hashes  uint32
}

// SavedWorld is the threads of a snapshot, those of each wait set in their order.
type SavedWorld struct {
	Threads []Saved
	Virtual SavedVirtual
	LastID  ID
}

// CanSave reports whether the thread waits in a way that another VM could take up. The world must be stopped.
func (t *Thread) CanSave() bool {
	return (t.restartable || t.Suspending) && t.hasOnlyJavaFrames() && t.Aborted() == nil && (t.awaited == nil || t.inWaitSet) &&
		(t.awaited != nil || t.LastFrame().Method().Class() != t.Globals.Classes.Object.Get()) // notified, and about to run
}

// Save describes threads that CanSave. The world must be stopped.
func (w *World) Save(threads []*Thread) SavedWorld {
	place := func(t *Thread) int {
		if t.awaited == nil {
			return 0
		}
		return slices.Index(t.awaited.waiting, contender{thread: t})
	}
	saved := SavedWorld{Virtual: w.monitors.saveVirtual(), LastID: ID(w.lastID.Load())}
	for _, t := range slices.SortedStableFunc(slices.Values(threads), func(a, b *Thread) int { return cmp.Compare(place(a), place(b)) }) {
		below, size := t.extent()
		awaited, _ := t.Awaited()
		s := Saved{ID: t.ID, StackSize: t.stack.size, Below: below, Block: frame.AddressOf(t.Block),
			Stack:   slices.Clone(unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(t.Block), -below)), size)),
			Timeout: Forever, Permit: t.permit.Load(), Awaited: awaited.Ref(), Hashes: t.hashes}
		if !t.deadline.IsZero() {
			s.Timeout = time.Until(t.deadline)
		}
		saved.Threads = append(saved.Threads, s)
	}
	return saved
}

// Restore adds the threads of a snapshot to a world that has none. Each is ready for its Runtime, and then for
// ResumeAsSuspended.
func (w *World) Restore(saved SavedWorld) (threads []*Thread) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lastID.Store(int64(saved.LastID))
	for _, s := range saved.Threads {
		packed := make([]uint64, len(s.Stack)/8+1)
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&packed[0])), len(s.Stack)), s.Stack)
		block := (*Block)(unsafe.Pointer(&packed[s.Below/8]))
		oldBase, distance := block.Base, frame.AddressOf(block)-s.Block

		t := w.add(s.ID, block, stack{size: s.StackSize})
		frame.Relocate(t.base, &t.Anchor, distance)
		frame.Rebase(t.base, t.Anchor, frame.Address(t.Base-oldBase))
		t.ZoneLimit += distance
		t.Requests.Store(0)
		t.resetLimit()
		t.packed, t.hashes, t.Nesting, t.MaySuspend = packed, s.Hashes, 1, true
		t.setDeadline(s.Timeout)
		if s.Awaited != 0 {
			w.monitors.enterWaitSet(t, s.Awaited.In(t.base))
		}
		t.permit.Store(s.Permit)
		if s.Permit || t.IsInterrupted() {
			t.Wake()
		}
		if w.closed != nil {
			t.Abort(w.closed.Cause)
		}
		threads = append(threads, t)
	}
	w.restoreVirtual(saved.Virtual)
	return threads
}

// ResumeAsSuspended leaves a restored thread as ErrSuspended does, and returns its state before its call into Java.
func (t *Thread) ResumeAsSuspended() Checkpoint {
	t.startSuspending()
	return Checkpoint{locks: firstLock}
}
