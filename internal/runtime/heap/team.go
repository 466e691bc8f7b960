package heap

// How goroutines share the work of a pause.
//
// To trace a graph, each has a work list of its own. One who runs out says so, and the next to notice gives up the older
// half of its list, which leads to the larger part of the graph. The trace ends when all are out of work (after Flood,
// Detlefs, Shavit and Zhang, "Parallel Garbage Collection for Shared Memory Multiprocessors", 2001).

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/object"
)

const cardsPerBatch = 64

// team is those who trace one graph. It starts with its leader, and never waits for a helper that has not arrived.
type team struct {
	hungry atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	cards   []dirtyCard // that nobody has claimed
	spare   []object.Ref
	busy    int // zero is the end
	failure error
}

func newTeam(cards []dirtyCard) *team {
	t := &team{cards: cards, busy: 1}
	t.changed.L = &t.mu
	return t
}

// failureOf keeps a panic, which may be nil, for a goroutine whose thread can end the VM.
func failureOf(panicked any) error {
	if panicked == nil {
		return nil
	}
	return fmt.Errorf("%v\n%s", panicked, debug.Stack())
}

// lead calls drain, which must empty the list, until the whole team is out of work.
func (t *team) lead(list *[]object.Ref, drain func([]dirtyCard)) {
	if t.work(list, drain); t.failure != nil {
		panic(t.failure)
	}
}

// help is lead for another goroutine, which it starts.
func (t *team) help(list *[]object.Ref, drain func([]dirtyCard)) {
	go func() {
		if t.join() {
			t.work(list, drain)
		}
	}()
}

func (t *team) join() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.busy == 0 {
		return false
	}
	t.busy++
	return true
}

func (t *team) work(list *[]object.Ref, drain func([]dirtyCard)) {
	defer func() {
		failure := failureOf(recover())
		for more := failure != nil; more; {
			*list = nil
			_, more = t.await(list, failure)
		}
	}()
	for cards, more := []dirtyCard(nil), true; more; cards, more = t.await(list, nil) {
		drain(cards)
	}
}

// await returns some cards or fills the list, unless the trace is over.
func (t *team) await(list *[]object.Ref, failure error) (cards []dirtyCard, more bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if failure != nil {
		t.failure = failure
	}
	for t.busy--; len(t.cards)+len(t.spare) == 0; t.changed.Wait() {
		if t.busy == 0 {
			t.changed.Broadcast()
			return nil, false
		}
		t.hungry.Store(true)
	}
	t.busy++
	*list, t.spare = append(*list, t.spare...), t.spare[:0]
	n := min(len(t.cards), cardsPerBatch)
	cards, t.cards = t.cards[:n], t.cards[n:]
	return cards, true
}

// share is for one who finds the team hungry.
func (t *team) share(list *[]object.Ref) {
	half := (len(*list) + 1) / 2
	t.mu.Lock()
	t.hungry.Store(false)
	t.spare = append(t.spare, (*list)[:half]...)
	t.mu.Unlock()
	*list = slices.Delete(*list, 0, half)
	t.changed.Broadcast()
}

// inParallel has up to so many goroutines, the caller's among them, claim the parts of a job in order.
func inParallel(workers, parts int, do func(part int)) {
	var next atomic.Int64
	var failure atomic.Pointer[error]
	work := func() {
		defer func() {
			if err := failureOf(recover()); err != nil {
				failure.Store(&err)
			}
		}()
		for part := int(next.Add(1) - 1); part < parts; part = int(next.Add(1) - 1) {
			do(part)
		}
	}
	var helpers sync.WaitGroup
	for range min(workers, parts) - 1 {
		helpers.Go(work)
	}
	work()
	if helpers.Wait(); failure.Load() != nil {
		panic(*failure.Load())
	}
}

// workersForOld is how many share a full collection. One costs less than it saves from about a millisecond of work on.
func (h *Heap) workersForOld() int {
	const bytesPerWorker = 4 << 20
	if h.config.Stress > 0 {
		return max(h.config.Workers, 1)
	}
	return max(min(h.config.Workers, int(h.old.used()/bytesPerWorker)), 1)
}
