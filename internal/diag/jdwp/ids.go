package jdwp

import (
	"sync"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// A class's ID is its serial number. That of a method or a field is its class's, and then its index, so it outlasts a
// redefinition. An object gets a number when the debugger first hears of it.

// obsoleteMethod is the ID of any method whose code has been replaced.
const obsoleteMethod = 0

func memberID(c *object.Class, index int) uint64 { return uint64(c.Serial)<<32 | uint64(index+1) }

func methodID(m *object.Method) uint64 { return memberID(m.Class(), m.Index()) }

func fieldID(f *object.Field) uint64 {
	return memberID(f.Class(), int(uintptr(arena.PtrTo(f)-f.Class().Fields.Start)/unsafe.Sizeof(*f)))
}

// entry is an object that the debugger, or the agent, refers to. It holds the object weakly, unless it is pinned.
type entry struct {
	ref  object.Ref // zero once collected
	id   uint64
	sent int // how often, less what the debugger has given back
	// isKept is the debugger's DisableCollection, and pins are the agent's own.
	isKept bool
	pins   int
}

type idTable struct {
	mu      sync.Mutex // never held across a safepoint
	objects map[uint64]*entry
	byRef   map[object.Ref]*entry // nil after objects have moved
	last    uint64
	classes map[uint64]*object.Class
	// keepsAll is true while the whole VM is suspended, when a debugger does not expect objects to go.
	keepsAll bool
}

// find needs t.mu.
func (t *idTable) find(o object.Object) *entry {
	if t.objects == nil {
		t.objects = map[uint64]*entry{}
	}
	if t.byRef == nil {
		t.byRef = make(map[object.Ref]*entry, len(t.objects))
		for _, e := range t.objects {
			t.byRef[e.ref] = e
		}
	}
	e := t.byRef[o.Ref()]
	if e == nil {
		t.last++
		e = &entry{ref: o.Ref(), id: t.last}
		t.objects[e.id], t.byRef[e.ref] = e, e
	}
	return e
}

func (t *idTable) send(o object.Object) uint64 {
	if o.IsNull() {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.find(o)
	e.sent++
	return e.id
}

// pin keeps an object until unpin. That of null is an entry of its own.
func (t *idTable) pin(o object.Object) *entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := new(entry)
	if !o.IsNull() {
		e = t.find(o)
	}
	e.pins++
	return e
}

// unpin returns the object.
func (t *idTable) unpin(e *entry) object.Ref {
	t.mu.Lock()
	defer t.mu.Unlock()
	e.pins--
	t.dropIfUnused(e)
	return e.ref
}

func (t *idTable) dropIfUnused(e *entry) {
	if e.sent <= 0 && e.pins == 0 {
		delete(t.objects, e.id)
		delete(t.byRef, e.ref)
	}
}

// with changes the entry of an ID, and reports whether there is one.
func (t *idTable) with(id uint64, use func(*entry)) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.objects[id]
	if e != nil {
		use(e)
		t.dropIfUnused(e)
	}
	return e != nil
}

// object is zero for an ID that is unknown, or whose object has been collected.
func (t *idTable) object(id uint64) (ref object.Ref) {
	t.with(id, func(e *entry) { ref = e.ref })
	return ref
}

func (t *idTable) sendClass(c *object.Class) uint64 {
	if c == nil {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.classes == nil {
		t.classes = map[uint64]*object.Class{}
	}
	t.classes[uint64(c.Serial)] = c
	return uint64(c.Serial)
}

func (t *idTable) class(id uint64) *object.Class {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.classes[id]
}

// forget drops all that only the debugger knew.
func (t *idTable) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.classes = nil
	for _, e := range t.objects {
		e.sent, e.isKept = 0, false
		t.dropIfUnused(e)
	}
}

// The rest runs while the world is stopped.

func (t *idTable) visit(v heap.Visitor, strong bool) {
	t.byRef = nil
	for _, e := range t.objects {
		if strong == (t.keepsAll || e.isKept || e.pins > 0) {
			v.Slot(&e.ref)
		}
	}
}

// VisitRoots shows the collector the objects that the debugger keeps alive.
func (a *Agent) VisitRoots(v heap.Visitor) { a.ids.visit(v, true) }

// VisitWeakRoots shows it the others.
func (a *Agent) VisitWeakRoots(v heap.Visitor) { a.ids.visit(v, false) }

// Sweep forgets the objects that have died.
func (a *Agent) Sweep(alive func(object.Ref) bool) {
	a.ids.byRef = nil
	for id, e := range a.ids.objects {
		if !alive(e.ref) {
			e.ref = 0
			delete(a.ids.objects, id)
		}
	}
}
