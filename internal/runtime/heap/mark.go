package heap

import (
	"math"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/bromovm/bromo/internal/cpu/cache"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Marking sets a bit for every word of every live object in the old space, and takes all young objects for live.
// It traces metadata too: an object keeps its class's loader alive, and a live loader keeps what its cells hold.
// It works in steps, and may do so while the program runs (cycle.go). In a full collection, a team shares it.
// Most of the time goes to waiting for objects, so each waits in a short queue while it is being fetched.

type marker struct {
	*Heap
	live  liveMap
	found discovered
	gray  []object.Ref
	// arrays are the parts of large arrays that have yet to be scanned.
	arrays [][]object.Ref
	// fetching is a ring of objects that have left gray.
	fetching        [8]object.Ref
	oldest, waiting uint
	team            *team // nil for one who marks alone
	_               cpu.CacheLinePad
}

func (h *Heap) newMarker(live liveMap, clearSoft bool) marker {
	for l := range h.loaders {
		l.Marked = false
	}
	return marker{Heap: h, live: live, found: discovered{softBefore: h.softLimit(clearSoft)}}
}

// mark does all the marking of a full collection.
func (h *Heap) mark(clearSoft bool) liveMap {
	m := h.newMarker(make(liveMap, h.old.used()>>object.RefShift/64+1), clearSoft)
	m.markRoots()
	m.drainWith(h.workersForOld() - 1)
	h.processReferences(&m.found, &m)
	return m.live
}

// drainWith is drain with some helpers.
func (m *marker) drainWith(count int) {
	if count == 0 {
		m.drain()
		return
	}
	m.team = newTeam(nil)
	helpers := make([]marker, count)
	for i := range helpers {
		helper := &helpers[i]
		*helper = marker{Heap: m.Heap, live: m.live, found: discovered{softBefore: m.found.softBefore}, team: m.team}
		m.team.help(&helper.gray, func([]dirtyCard) { helper.drain() })
	}
	m.team.lead(&m.gray, func([]dirtyCard) { m.drain() })
	m.team = nil
	for i := range helpers {
		m.found.addAll(&helpers[i].found)
	}
}

// markRoots needs the world stopped, and eden empty.
func (m *marker) markRoots() {
	for l := range m.loaders {
		if l.Pins > 0 || l.Marked { // it may have new cells
			l.Marked = false
			m.loader(l)
		}
	}
	m.world.VisitRoots(m)
	m.Slot(&m.pending)
	for o := range m.objectsIn(m.from.start, m.from.top) {
		m.eachSlot(o, m.Slot)
		m.metadataOf(o, o.Class())
	}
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
	for _, r := range weak {
		if r >= object.FirstOld && !m.live.has(r) {
			m.revive(r)
		}
	}
}

func (m *marker) loader(l *object.Loader) {
	if l == nil || l.Marked {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	l.Marked = true // two who race here both visit the cells, which does no harm
	for cell := range l.AllCells() {
		m.Slot(cell)
	}
}

func (m *marker) metadataOf(o object.Object, c *object.Class) {
	m.Class(c)
	switch c.Shape {
	case object.MirrorShape:
		m.Class(o.Mirrored())
	case object.LoaderShape:
		m.loader(object.Metadata[object.Loader](o, m.globals.Offsets.LoaderData))
	}
}

// revive sets only the first bit. The rest follows when the object is scanned, and its header is in the cache.
func (m *marker) revive(r object.Ref) object.Ref {
	word := r - object.FirstOld
	if bit := uint64(1) << (word % 64); m.team == nil {
		m.live[word/64] |= bit
	} else if atomic.OrUint64(&m.live[word/64], bit)&bit != 0 {
		return r
	}
	m.gray = append(m.gray, r)
	return r
}

func (m *marker) isAlive(r object.Ref) bool { return r < object.FirstOld || m.live.has(r) }

func (m *marker) survivor(r object.Ref) (object.Ref, bool) { return r, m.isAlive(r) }

func (m *marker) drain() { m.trace(math.MaxInt) }

// next returns an object to scan, or null if there is none.
func (m *marker) next() object.Ref {
	const size = uint(len(m.fetching))
	for n := len(m.gray); n > 0 && m.waiting < size; n-- {
		r := m.gray[n-1]
		cache.Prefetch(r.In(m.base).At(0))
		m.fetching[(m.oldest+m.waiting)%size], m.gray = r, m.gray[:n-1]
		m.waiting++
	}
	if m.waiting == 0 {
		return 0
	}
	m.oldest++
	m.waiting--
	return m.fetching[(m.oldest-1)%size]
}

// trace scans about so many objects, and reports whether none is left.
func (m *marker) trace(budget int) bool {
	const slice = 512 // of an array
	var last *object.Class
	racing := m.team != nil
	for ; budget > 0; budget-- {
		if racing && len(m.gray) > 1 && m.team.hungry.Load() {
			m.team.share(&m.gray)
		}
		r := m.next()
		if r == 0 && len(m.arrays) == 0 {
			return true
		}
		if r == 0 {
			refs := m.arrays[len(m.arrays)-1]
			m.arrays = m.arrays[:len(m.arrays)-1]
			if len(refs) > slice {
				m.arrays, refs = append(m.arrays, refs[slice:]), refs[:slice]
			}
			m.Keep(refs)
			budget -= len(refs) / 8
			continue
		}
		o := r.In(m.base)
		c := o.Class()
		for _, at := range c.RefOffsets.Get() {
			if r := *o.Slot(at); r >= object.FirstOld && !m.live.has(r) {
				m.revive(r)
			}
		}
		if c.Shape == object.Instance {
			m.live.add(o.Ref(), uint64(c.InstanceSize)>>object.RefShift, racing)
			if c != last {
				last = c
				m.Class(c)
			}
			continue
		}
		m.live.add(o.Ref(), o.SizeAs(c)>>object.RefShift, racing)
		m.metadataOf(o, c)
		if refs := trailingRefs(o, c); len(refs) > slice {
			m.arrays = append(m.arrays, refs)
		} else {
			m.Keep(refs)
		}
		if c.Shape >= object.SoftReference && !m.discover(&m.found, o) {
			m.Slot(o.Slot(m.globals.Offsets.Referent))
		}
	}
	return false
}

// dropLiveReferences spares the pause some references whose referents are marked, and reports whether there are more.
func (m *marker) dropLiveReferences(budget int) bool {
	for shape := range m.found.byShape {
		list, checked := &m.found.byShape[shape], &m.found.checked[shape]
		for ; *checked < len(*list); budget-- {
			if budget == 0 {
				return true
			}
			if referent := *(*list)[*checked].In(m.base).Slot(m.globals.Offsets.Referent); referent < object.FirstOld || !m.live.has(referent) {
				*checked++
				continue
			}
			last := len(*list) - 1
			(*list)[*checked], *list = (*list)[last], (*list)[:last]
		}
	}
	return false
}

// loaders yields every class loader, the boot loader first.
func (h *Heap) loaders(yield func(*object.Loader) bool) {
	for l := h.globals.BootLoader.Get(); l != nil && yield(l); {
		l = l.Next.Get()
	}
}

// unloadClasses frees the loaders that marking did not reach, and counts their classes.
func (h *Heap) unloadClasses() {
	var dead []arena.Space
	for link := &h.globals.BootLoader; *link != 0; {
		l := link.Get()
		if l.Marked {
			link = &l.Next
			continue
		}
		h.world.Unload(l)
		for c := l.FirstClass.Get(); c != nil; c = c.Next.Get() {
			h.totals.UnloadedClasses++
		}
		*link = l.Next
		dead = append(dead, l.Space)
	}
	for _, space := range dead {
		h.arena.Free(space)
	}
}
