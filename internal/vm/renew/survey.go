package renew

import (
	"crypto/rand"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Patches list the places in a snapshot's heap that each new VM changes, so that it need not search for them.
type Patches struct {
	// Random is filled from the system.
	Random []arena.Extent
	// Deadlines are those of scheduled tasks. Like a waiting thread, a task keeps what was left of its delay: otherwise
	// one with a fixed rate would make up for every run that it missed in the file.
	Deadlines []uint64
}

// Survey looks through a heap that was just collected. The world must be stopped.
func Survey(e *binding.Env) (p Patches) {
	const task = "java/util/concurrent/ScheduledThreadPoolExecutor$ScheduledFutureTask"
	for o := range e.Heap().Objects() {
		if o.Class().Shape == object.MirrorShape && o.Mirrored().Is(object.Trusted) {
			p.surveySeeders(o)
		}
		if o.Class().Name() == task {
			p.Deadlines = append(p.Deadlines, placeOf(o, o.Class().OffsetOf(known.ScheduledFutureTaskTime)))
		}
		for c := o.Class(); c != nil; c = c.Super.Get() {
			if c.Is(object.Trusted) {
				p.surveyGenerator(o, c)
			}
		}
	}
	surveyShutdownHooks(e)
	return p
}

// Apply changes a new VM's range, some nanoseconds after the snapshot was taken.
func (p Patches) Apply(base arena.Base, elapsed int64) {
	for _, e := range p.Random {
		rand.Read(base.Bytes(e.Start, e.Size))
	}
	for _, at := range p.Deadlines {
		*(*int64)(base.At(at)) += elapsed
	}
}

func placeOf(o object.Object, at object.Offset) uint64 { return o.Ref().Offset() + uint64(at) }

func (p *Patches) scramble(o object.Object, f known.Field, size uint64) {
	if !o.IsNull() {
		p.Random = append(p.Random, arena.Extent{Start: placeOf(o, o.Class().OffsetOf(f)), Size: size})
	}
}

func (p *Patches) scrambleArray(array object.Object) {
	if !array.IsNull() && array.Class().Shape == object.PrimitiveArray {
		p.Random = append(p.Random, arena.Extent{Start: array.Ref().Offset() + object.ElementsOffset, Size: uint64(len(array.Bytes()))})
	}
}
