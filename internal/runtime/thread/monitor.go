package thread

import (
	"slices"
	"sync"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// monitor queues the threads that wait for one object. See lock.go for the protocol.
type monitor struct {
	object            object.Ref
	entering, waiting []contender
	threads           int // how many of those are threads of the VM
}

func (m *monitor) firstThreadEntering() *Thread {
	for i := 0; m.threads > 0 && i < len(m.entering); i++ {
		if t := m.entering[i].thread; t != nil {
			return t
		}
	}
	return nil
}

// contender is a thread of the VM, or else a virtual thread that has left its carrier.
type contender struct {
	thread  *Thread
	virtual object.Ref
}

// monitorTable holds the monitors that have a thread in a queue. Only running threads take its lock.
type monitorTable struct {
	mu       sync.Mutex
	byObject map[object.Ref]*monitor
	// woken are the virtual threads that the unblocker has yet to hear of: see virtual.go.
	woken     []object.Ref
	unblocker *Thread
}

func (mt *monitorTable) obtain(o object.Object) *monitor {
	m := mt.byObject[o.Ref()]
	if m == nil {
		if mt.byObject == nil {
			mt.byObject = map[object.Ref]*monitor{}
		}
		m = &monitor{object: o.Ref()}
		mt.byObject[o.Ref()] = m
	}
	return m
}

func (mt *monitorTable) remove(t *Thread) {
	t.awaited.threads--
	mt.drop(t.awaited, contender{thread: t}, t.inWaitSet)
	t.awaited, t.inWaitSet = nil, false
}

func (mt *monitorTable) drop(m *monitor, c contender, fromWaitSet bool) {
	queue := &m.entering
	if fromWaitSet {
		queue = &m.waiting
	}
	if i := slices.Index(*queue, c); i == 0 {
		*queue = (*queue)[1:]
	} else {
		*queue = slices.Delete(*queue, i, i+1)
	}
	if len(m.entering)+len(m.waiting) == 0 {
		delete(mt.byObject, m.object)
	}
}

func (mt *monitorTable) isQueued(t *Thread) bool {
	mt.mu.Lock()
	defer mt.mu.Unlock()
	return t.awaited != nil
}

func (mt *monitorTable) leave(t *Thread) {
	mt.mu.Lock()
	defer mt.mu.Unlock()
	if t.awaited != nil {
		mt.remove(t)
	}
}

func (mt *monitorTable) enqueueIfLocked(t *Thread, o object.Object) {
	mt.mu.Lock()
	defer mt.mu.Unlock()
	if contendIfLocked(o) {
		t.awaited = mt.obtain(o)
		t.awaited.threads++
		t.awaited.entering = append(t.awaited.entering, contender{thread: t})
	}
}

func contendIfLocked(o object.Object) bool {
	mark := o.Mark().Load()
	return mark&object.Locked != 0 && o.Mark().CompareAndSwap(mark, mark|object.Contended)
}

// markContended makes the owner's unlock wake the next thread, if there is one.
func (mt *monitorTable) markContended(o object.Object) {
	mt.mu.Lock()
	defer mt.mu.Unlock()
	if m := mt.byObject[o.Ref()]; m != nil && len(m.entering) > 0 {
		o.Mark().Or(object.Contended)
	}
}

func (mt *monitorTable) wakeOne(o object.Object) {
	mt.mu.Lock()
	defer mt.mu.Unlock()
	m := mt.byObject[o.Ref()]
	if m == nil || len(m.entering) == 0 {
		return
	}
	first := m.entering[0]
	if first.thread == nil {
		mt.drop(m, first, false)
		mt.wakeVirtual(first.virtual.In(arena.BaseOf(o.Class())))
		// It may find no carrier, because all are pinned in this very queue.
		first = contender{thread: m.firstThreadEntering()}
	}
	if first.thread != nil {
		mt.remove(first.thread)
		first.thread.Wake()
	}
}

func (mt *monitorTable) enterWaitSet(t *Thread, o object.Object) {
	mt.mu.Lock()
	defer mt.mu.Unlock()
	t.awaited, t.inWaitSet = mt.obtain(o), true
	t.awaited.threads++
	t.awaited.waiting = append(t.awaited.waiting, contender{thread: t})
}

// leaveWaitSet reports false if a notification had taken the thread out already.
func (mt *monitorTable) leaveWaitSet(t *Thread) bool {
	mt.mu.Lock()
	defer mt.mu.Unlock()
	waiting := t.inWaitSet
	if waiting {
		mt.remove(t)
	}
	return waiting
}

// notify moves threads to the entry queue. They sleep on until the notifier unlocks.
func (mt *monitorTable) notify(o object.Object, all bool) {
	mt.mu.Lock()
	defer mt.mu.Unlock()
	m := mt.byObject[o.Ref()]
	for more := m != nil; more && len(m.waiting) > 0; more = all {
		c := m.waiting[0]
		m.waiting, m.entering = m.waiting[1:], append(m.entering, c)
		if c.thread == nil {
			notifyVirtual(c.virtual.In(arena.BaseOf(o.Class())))
		} else {
			c.thread.inWaitSet = false
			c.thread.SetStatus(Blocked)
		}
		o.Mark().Or(object.Contended)
	}
}

// Awaited is the object whose monitor the thread is queued on, and whether it is in wait rather than at the entry.
// The world must be stopped.
func (t *Thread) Awaited() (o object.Object, waiting bool) {
	if t.awaited == nil {
		return object.Object{}, false
	}
	return t.awaited.object.In(t.base), t.inWaitSet
}

func (mt *monitorTable) visitRoots(v heap.Visitor) {
	for i := range mt.woken {
		v.Slot(&mt.woken[i])
	}
	if len(mt.byObject) == 0 {
		return
	}
	moved := make(map[object.Ref]*monitor, len(mt.byObject))
	for _, m := range mt.byObject {
		v.Slot(&m.object)
		for _, queue := range [][]contender{m.entering, m.waiting} {
			for i := range queue {
				v.Slot(&queue[i].virtual)
			}
		}
		moved[m.object] = m
	}
	mt.byObject = moved
}
