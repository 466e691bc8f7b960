package profile

import (
	"io"
	"math"
	"time"

	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// StartAllocation starts a profile of all that is allocated from now on, whether or not it stays alive.
func StartAllocation(w *thread.World) (Stop, error) {
	r := &recording{start: time.Now(), units: [2]unit{{"alloc_objects", "count"}, {"alloc_space", "bytes"}},
		periodUnit: unit{"space", "bytes"}, period: thread.BytesPerSample}
	if !w.Observers.Allocation.CompareAndSwap(nil, new(thread.AllocationObserver(r.allocated))) {
		return nil, ErrBusy
	}
	return func(out io.Writer) error {
		w.Observers.Allocation.Store(nil)
		return r.write(out)
	}, nil
}

// allocated lets an object stand for as many as it takes, on average, for one of its size to hold a sampled byte.
func (r *recording) allocated(t *thread.Thread, c *object.Class, size uint64) {
	objects := -1 / math.Expm1(-float64(size)/thread.BytesPerSample)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.walk(t, false)
	r.commit(objects, objects*float64(size), label{"class", mutf8.ToUTF8(c.SourceName())})
}
