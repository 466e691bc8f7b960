package thread

import "github.com/bromovm/bromo/internal/cpu/order"

// A thread that serves the Go program lies on a shelf between calls. Taking it and leaving the safe state would each
// need an atomic exchange, which is a quarter of a short call, so the first does for both: a safepoint also waits
// for a thread that is being taken, and the taker looks at its requests after the exchange. The word is in Go's
// heap, because a call may try for it while the VM is unmapped.

// The values of Thread.shelf.
const (
	taken = iota
	shelved
	beingTaken
)

// Shelve makes the thread safe, and free for any goroutine to Take.
func (t *Thread) Shelve() {
	t.EnterSafe()
	order.StoreRelease(&t.shelf, shelved)
}

// IsShelved reports whether Take might succeed. Any goroutine may call it.
func (t *Thread) IsShelved() bool { return t.shelf.Load() == shelved }

// Take makes a shelved thread the caller's, and running. Any goroutine may call it.
func (t *Thread) Take() bool {
	if !t.shelf.CompareAndSwap(shelved, beingTaken) {
		return false
	}
	if t.Requests.Load()&requestSafepoint != 0 {
		t.shelf.Store(taken)
		t.LeaveSafe()
		return true
	}
	order.StoreRelease(&t.State, Running)
	order.StoreRelease(&t.shelf, taken)
	t.Synchronize()
	return true
}

// isStopped reports whether a thread that was asked for a safepoint has reached it.
func (t *Thread) isStopped() bool { return t.shelf.Load() != beingTaken && t.State.Load() != Running }
