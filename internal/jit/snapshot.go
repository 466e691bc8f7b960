package jit

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Saved is what a broker keeps outside the range.
type Saved struct {
	Routines map[backend.Name]backend.Routine
	Units    []savedUnit
	Code     []savedCode
}

type savedUnit struct {
	Method                       arena.Ptr[object.Method]
	LoopBCI, Locks, Compilations int
	Refused                      bool
}

type savedCode struct {
	Blob      arena.Ptr[compiled.Blob]
	Retired   bool
	Methods   []arena.Ptr[object.Method]
	CallSites []int
}

// IsIdle reports whether nothing is queued or being compiled. The world must be stopped.
func (b *Broker) IsIdle() bool {
	if len(b.queue) > 0 || !b.compiling.TryLock() {
		return false
	}
	b.compiling.Unlock()
	return true
}

// Save describes an idle broker, just after a full collection. The world must be stopped.
func (b *Broker) Save() *Saved {
	b.thaw()
	b.postponeCompiling()
	s := &Saved{Routines: b.routines}
	for _, r := range b.methods {
		for _, u := range append(slices.Collect(maps.Values(r.loops)), &r.whole) {
			s.Units = append(s.Units, savedUnit{arena.PtrTo(u.method), u.loopBCI, u.locks, u.compilations, u.refused})
		}
	}
	for blob, c := range b.all {
		saved := savedCode{Blob: arena.PtrTo(blob), Retired: c.isRetired(), CallSites: c.callSites}
		for _, m := range c.methods {
			saved.Methods = append(saved.Methods, arena.PtrTo(m))
		}
		s.Code = append(s.Code, saved)
	}
	return s
}

// CompileAhead compiles some methods on the calling thread, for a VM in which all the classes will be defined.
func (b *Broker) CompileAhead(t *thread.Thread, classes []*object.Class, methods []*object.Method) {
	for _, c := range classes {
		b.classDefined(t, c)
	}
	for _, m := range methods {
		b.lock()
		b.advance(b.unitOf(m, compiled.NoLoop), first)
		b.mu.Unlock()
		for b.compileNext(t) {
		}
	}
}

// ThawSoon spares the program's threads that work, in a VM that is sure to need the compiler.
func (b *Broker) ThawSoon() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if read := b.frozen; read != nil {
		b.frozen, b.startingThread = sync.OnceValue(read), true
		read = b.frozen
		b.stopped.Go(func() {
			read()
			b.work()
		})
	}
}

// postponeCompiling keeps every short-lived VM from compiling the methods that were a few calls short of it.
func (b *Broker) postponeCompiling() {
	room := uint64(b.thresholds().Calls)
	for c := range b.Loaders.Classes {
		methods := c.Methods.Get()
		for i := range methods {
			if m := &methods[i]; m.Calls > 0 {
				m.CallLimit = uint32(min(max(uint64(m.CallLimit), uint64(m.Calls)+room), math.MaxUint32))
			}
		}
	}
}

// Restore stands in for Generate in a range that comes from a snapshot.
func (b *Broker) Restore(in *interp.Interpreter, read func() *Saved) {
	b.interpreter, b.frozen = in, read
}

// lock takes b.mu, for whoever needs the records or the code.
func (b *Broker) lock() {
	b.mu.Lock()
	b.thaw()
}

// thaw needs b.mu, or a stopped world.
func (b *Broker) thaw() {
	if b.frozen == nil {
		return
	}
	saved, base := b.frozen(), b.World.Heap.Arena().Base()
	b.routines = saved.Routines
	b.frozen, b.methods, b.all = nil, make(map[*object.Method]*record, len(saved.Units)), make(map[*compiled.Blob]*code, len(saved.Code))
	for _, s := range saved.Units {
		r := b.methods[s.Method.In(base)]
		if r == nil {
			r = &record{}
			b.methods[s.Method.In(base)] = r
		}
		u := &r.whole
		if s.LoopBCI != compiled.NoLoop {
			u = r.loop(s.LoopBCI)
		}
		*u = unit{record: r, method: s.Method.In(base), loopBCI: s.LoopBCI, locks: s.Locks, compilations: s.Compilations, refused: s.Refused}
	}
	for _, s := range saved.Code {
		blob := s.Blob.In(base)
		c := &code{blob: blob, unit: b.unitOf(blob.Method.Get(), int(blob.LoopBCI)), callSites: s.CallSites}
		for _, m := range s.Methods {
			c.methods = append(c.methods, m.In(base))
		}
		b.add(c)
		if !s.Retired {
			c.unit.code = c
		}
	}
}
