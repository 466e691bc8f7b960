package vm

// What a run has used of each class, and what an application's snapshot makes of that (see routines.Anticipate).

import (
	"maps"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Usage has a bit for each method of a class that was called, and then for each constant that was resolved. It is only a hint.
type Usage []byte

// UsageOf is nil if none of a class's code has run. The class may be in use.
func UsageOf(c *object.Class) (u Usage) {
	methods, resolved := c.Methods.Get(), c.Version().Resolved.Get()
	for i := range methods {
		if atomic.LoadUint32(&methods[i].Calls) > 0 {
			u.set(i)
		}
	}
	for i := 0; u != nil && i < len(resolved); i++ {
		if atomic.LoadUint32(&resolved[i]) != 0 {
			u.set(len(methods) + i)
		}
	}
	return u
}

func (u *Usage) set(bit int) {
	for len(*u) <= bit/8 {
		*u = append(*u, 0)
	}
	(*u)[bit/8] |= 1 << (bit % 8)
}

func (u Usage) has(bit int) bool { return bit/8 < len(u) && u[bit/8]>>(bit%8)&1 != 0 }

// anticipation serves the classes before those of the application turn dormant.
type anticipation struct {
	*binding.Env
	application *object.Loader
	written     pageSet // by the next run, if it is like the last
}

func (a *anticipation) serve(c *object.Class, u Usage) error {
	if c.State() == object.Loaded && !c.Is(object.Preverified|object.SkipVerifier) {
		return nil
	}
	methods := c.Methods.Get()
	foresight := routines.Foresight{
		WasResolved: func(index classfile.Index) bool { return u.has(len(methods) + int(index)) },
		// A dormant class wakes only if its supertypes have. Any other may sleep on.
		IsSettled: func(other *object.Class) bool { return other.DefiningLoader() != a.application || c.IsSubtypeOf(other) },
	}
	for i := range methods {
		if m := &methods[i]; u.has(i) && m.Entry < a.Globals.FirstCompiled {
			if err := routines.Anticipate(a.Env, m, foresight); err != nil {
				return err
			}
			a.written.add(uint64(arena.PtrTo(m)), uint64(unsafe.Sizeof(*m)))
			a.written.add(uint64(m.Threaded.Start), uint64(len(m.Threaded.Get()))*uint64(unsafe.Sizeof(uint32(0))))
		}
	}
	if c.State() != object.Initialized {
		a.written.add(uint64(arena.PtrTo(c)), uint64(unsafe.Sizeof(*c)))
	}
	return nil
}

// pageSet holds offsets of pages.
type pageSet map[uint64]bool

func (s pageSet) add(start, size uint64) {
	for page := start &^ (vmem.PageSize - 1); page < start+size; page += vmem.PageSize {
		s[page] = true
	}
}

func (s pageSet) extents() (all []arena.Extent) {
	for _, page := range slices.Sorted(maps.Keys(s)) {
		if s[page-vmem.PageSize] {
			all[len(all)-1].Size += vmem.PageSize
		} else {
			all = append(all, arena.Extent{Start: page, Size: vmem.PageSize})
		}
	}
	return all
}

// copyAhead has another goroutine take the faults for the pages of a snapshot that are likely to be written.
func (vm *VM) copyAhead(written []arena.Extent) {
	vm.copying.Go(func() {
		for _, e := range written {
			vm.arena.Part(e.Start, e.Start+e.Size).PrepareForWrites()
		}
	})
}
