package recorder

// The JDK's EventWriter encodes an event in a buffer outside the heap, and commits it. Each thread of the VM has one,
// which its virtual threads share: the JDK pins them while they write.

import (
	"sync"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	writerClass = "jdk/jfr/internal/event/EventWriter"
	bufferSize  = 8 << 10
)

type writer struct {
	object.Handle
	buffer host.Address
	size   int64
	epoch  int // when the event began
}

type writers struct {
	byThread sync.Map // of thread.ID to *writer
	mu       sync.Mutex
	free     []*writer // those of threads that have ended
}

func (all *writers) of(t *thread.Thread) *writer {
	found, _ := all.byThread.Load(t.ID)
	w, _ := found.(*writer)
	return w
}

func (all *writers) release(t *thread.Thread) {
	if w, found := all.byThread.LoadAndDelete(t.ID); found {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.free = append(all.free, w.(*writer))
	}
}

func (all *writers) reuse() (w *writer) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if n := len(all.free); n > 0 {
		w, all.free = all.free[n-1], all.free[:n-1]
	}
	return w
}

// rewind puts the writer at the start of its buffer, after so many bytes of an event.
func (w *writer) rewind(used int64) {
	object.SetField(w.Get(), known.EventWriterStartPosition, int64(w.buffer))
	object.SetField(w.Get(), known.EventWriterCurrentPosition, int64(w.buffer)+used)
	object.SetField(w.Get(), known.EventWriterMaxPosition, int64(w.buffer)+w.size)
}

// eventWriter begins an event. It is null for a thread that has no writer yet.
func (r *Recorder) eventWriter(e *binding.Env) (object.Object, error) {
	w := r.writers.of(e.Thread)
	if w == nil {
		return object.Object{}, nil
	}
	current, o := e.Current.In(e.Range()), w.Get()
	isExcluded := r.isExcluded(current)
	object.SetField(o, known.EventWriterExcluded, isExcluded)
	object.SetField(o, known.EventWriterPinVirtualThread, e.Current != e.Object)
	if !isExcluded {
		r.mu.Lock()
		defer r.mu.Unlock()
		w.epoch = r.epoch
		object.SetField(o, known.EventWriterThreadID, int64(r.threadKey(current)))
	}
	return o, nil
}

func (r *Recorder) newEventWriter(e *binding.Env) (object.Object, error) {
	w := r.writers.reuse()
	if w == nil {
		made, err := e.New(writerClass, "(JJJZZZ)V", object.Long(0), object.Long(0), object.Long(0), object.Bool(true), object.Bool(false), object.Bool(false))
		if err != nil {
			return object.Object{}, err
		}
		if w = (&writer{buffer: e.Host.Memory.Allocate(bufferSize), size: bufferSize}); w.buffer == 0 {
			return object.Object{}, throw.New(throw.OutOfMemory, "no room for a buffer of events")
		}
		w.Handle = e.Heap().NewCell(e.Loaders.Boot(), made.Get()).In(e.Range())
	}
	w.rewind(0)
	r.writers.byThread.Store(e.ID, w)
	return r.eventWriter(e)
}

// makeRoom grows the buffer. If it cannot, the event is dropped.
func (r *Recorder) makeRoom(e *binding.Env, _ object.Handle, used, wanted int32) error {
	w := r.writers.of(e.Thread)
	size := max(2*w.size, int64(used)+int64(wanted))
	if buffer := e.Host.Memory.Reallocate(w.buffer, size); buffer == 0 {
		object.SetField(w.Get(), known.EventWriterValid, false)
	} else {
		w.buffer, w.size = buffer, size
	}
	w.rewind(int64(used))
	return nil
}

// commit takes an event. It returns zero once it has, and else the position from which the JDK is to write it again.
func (r *Recorder) commit(e *binding.Env, end int64) (int64, error) {
	w := r.writers.of(e.Thread)
	r.mu.Lock()
	defer r.mu.Unlock()
	if w.epoch != r.epoch {
		return int64(w.buffer), nil
	}
	if size := end - int64(w.buffer); r.isRecording.Load() && size > 0 && size <= w.size {
		r.enqueue(e.Host.Memory.Bytes(w.buffer, int(size)))
	}
	w.rewind(0)
	return 0, nil
}
