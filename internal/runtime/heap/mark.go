package heap

// Marking runs once the young space is empty, and sets a bit for every word of every live object.
// It traces metadata too: an object keeps its class's loader alive, and a live loader keeps what its cells hold.

import (
	"math/bits"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// liveMap has a bit for each word of the old space.
type liveMap []uint64

func (m liveMap) has(r object.Ref) bool {
	word := r - object.FirstOld
	return m[word/64]>>(word%64)&1 != 0
}

func (m liveMap) add(r object.Ref, words uint64) {
	for at := uint64(r - object.FirstOld); words > 0; {
		n := min(words, 64-at%64)
		m[at/64] |= ^uint64(0) >> (64 - n) << (at % 64)
		at, words = at+n, words-n
	}
}

// liveness is the state of a word, as the mask that turns its bit into a one.
type liveness uint64

const alive, dead liveness = 0, 1<<64 - 1

// next returns the first word in a state at or after r, or else the end of the map.
func (m liveMap) next(r object.Ref, state liveness) object.Ref {
	for at := uint64(r - object.FirstOld); at/64 < uint64(len(m)); at = (at/64 + 1) * 64 {
		if rest := (m[at/64] ^ uint64(state)) >> (at % 64); rest != 0 {
			return object.FirstOld + object.Ref(at) + object.Ref(bits.TrailingZeros64(rest))
		}
	}
	return object.FirstOld + object.Ref(64*len(m))
}

type marker struct {
	*Heap
	live  liveMap
	found discovered
}

func (h *Heap) mark(clearSoft bool) liveMap {
	m := &marker{Heap: h, live: make(liveMap, h.old.used()>>object.RefShift/64+1)}
	m.found.clearSoft = clearSoft
	for l := range h.loaders {
		l.Marked = false
	}
	for l := range h.loaders {
		if l.Pins > 0 {
			m.loader(l)
		}
	}
	h.world.VisitRoots(m)
	m.Slot(&h.pending)
	m.drain()
	h.processReferences(&m.found, m)
	return m.live
}

// Slot implements Visitor.
func (m *marker) Slot(slot *object.Ref) {
	if r := *slot; r >= object.FirstOld && !m.live.has(r) {
		m.revive(r)
	}
}

// Class implements Visitor.
func (m *marker) Class(c *object.Class) { m.loader(c.Loader.Get()) }

// Keep implements Visitor.
func (m *marker) Keep(weak []object.Ref) {
	for i := range weak {
		m.Slot(&weak[i])
	}
}

func (m *marker) loader(l *object.Loader) {
	if l == nil || l.Marked {
		return
	}
	l.Marked = true
	for cell := range l.AllCells() {
		m.Slot(cell)
	}
}

func (m *marker) revive(r object.Ref) object.Ref {
	word := r - object.FirstOld
	m.live[word/64] |= 1 << (word % 64) // the rest follows when the object is scanned and its header is in the cache
	m.stack = append(m.stack, r)
	return r
}

func (m *marker) survivor(r object.Ref) (object.Ref, bool) { return r, m.live.has(r) }

func (m *marker) drain() {
	offsets := &m.globals.Offsets
	var last *object.Class
	for n := len(m.stack); n > 0; n = len(m.stack) {
		o := m.stack[n-1].In(m.base)
		m.stack = m.stack[:n-1]
		c := o.Class()
		if c != last {
			last = c
			m.Class(c)
		}
		for _, at := range c.RefOffsets.Get() {
			if r := *o.Slot(at); r != 0 && !m.live.has(r) {
				m.revive(r)
			}
		}
		if c.Shape == object.Instance {
			m.live.add(o.Ref(), uint64(c.InstanceSize)>>object.RefShift)
			continue
		}
		m.live.add(o.Ref(), o.SizeAs(c)>>object.RefShift)
		refs := trailingRefs(o, c)
		for i := range refs {
			m.Slot(&refs[i])
		}
		switch {
		case c.Shape == object.MirrorShape:
			m.Class(o.Mirrored())
		case c.Shape == object.LoaderShape:
			m.loader(object.Metadata[object.Loader](o, offsets.LoaderData))
		case c.Shape >= object.SoftReference:
			if slot := o.Slot(offsets.Referent); *slot != 0 && !m.discover(&m.found, o) {
				m.Slot(slot)
			}
		}
	}
}

// loaders yields every class loader, the boot loader first.
func (h *Heap) loaders(yield func(*object.Loader) bool) {
	for l := h.globals.BootLoader.Get(); l != nil && yield(l); {
		l = l.Next.Get()
	}
}

// unloadClasses frees the loaders that marking did not reach, and counts their classes.
func (h *Heap) unloadClasses() (count int64) {
	var dead []arena.Space
	for link := &h.globals.BootLoader; *link != 0; {
		l := link.Get()
		if l.Marked {
			link = &l.Next
			continue
		}
		h.world.Unload(l)
		for c := l.FirstClass.Get(); c != nil; c = c.Next.Get() {
			count++
		}
		*link = l.Next
		dead = append(dead, l.Space)
	}
	for _, space := range dead {
		h.arena.Free(space)
	}
	return count
}
