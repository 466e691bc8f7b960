package recorder

import (
	"cmp"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/jfr"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	segmentSize = 512 << 10
	// segmentsToWrite is how many full ones start a write, and mostSegments how many may wait for a slow disk.
	segmentsToWrite, mostSegments = 4, 128
	// mostConstants bounds their bytes in a recording that stays in memory, which otherwise never drops one.
	mostConstants = 64 << 20
)

// queue holds the events that are not in a file yet.
type queue struct {
	segments [][]byte
	isToDisk bool
	// memorySize is the most that is kept when there is no file.
	memorySize int64
	isDraining bool
	lost       int64 // bytes, since the last report
	metadata   jfr.Metadata
}

// output is the file. Its lock is taken in the safe state, and before Recorder.mu.
type output struct {
	mu      sync.Mutex
	file    io.Closer
	chunk   *jfr.Chunk // nil while events stay in memory
	isLast  atomic.Bool
	size    atomic.Int64
	largest atomic.Int64 // before the JDK should start another
	start   atomic.Int64 // in nanoseconds since the epoch
}

// enqueue needs r.mu.
func (r *Recorder) enqueue(event []byte) {
	if n := len(r.segments); n > 0 && len(r.segments[n-1])+len(event) <= segmentSize {
		r.segments[n-1] = append(r.segments[n-1], event...)
		return
	}
	r.segments = append(r.segments, append([]byte(nil), event...))
	switch n := len(r.segments); {
	case !r.isToDisk && r.pending.Size() > mostConstants:
		r.segments = nil
		r.forgetConstants()
	case !r.isToDisk && int64(n-1)*segmentSize > cmp.Or(r.memorySize, 10<<20):
		r.segments = r.segments[1:]
	case r.isToDisk && n > mostSegments:
		r.lost, r.segments = r.lost+int64(len(r.segments[0])), r.segments[1:]
	case r.isToDisk && n > segmentsToWrite && !r.isDraining:
		r.isDraining = true
		go r.drain()
	}
}

func (r *Recorder) drain() {
	r.output.mu.Lock()
	defer r.output.mu.Unlock()
	var segments [][]byte
	r.mu.Lock()
	if r.isDraining = false; r.output.chunk != nil {
		segments, r.segments = r.segments, nil
	}
	r.mu.Unlock()
	r.report(r.output.append(segments))
}

func (o *output) append(segments [][]byte) error {
	for _, events := range segments {
		if err := o.chunk.Append(events); err != nil {
			return err
		}
		o.size.Store(o.chunk.Size())
	}
	return nil
}

// report tells of a file that cannot be written, as on a full disk. The program goes on.
func (r *Recorder) report(err error) {
	select {
	case <-r.Ended:
	default:
		if err != nil {
			warn(r.services, "events are lost: %v", err)
		}
	}
}

func (r *Recorder) flush(e *binding.Env) error {
	r.reportLoss(0)
	e.Blocking(func() {
		o := &r.output
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.chunk == nil {
			return
		}
		r.mu.Lock()
		segments, constants, metadata := r.segments, r.pending, r.metadata
		r.segments, r.pending = nil, jfr.Constants{}
		r.mu.Unlock()
		if segments != nil || o.size.Load() == 0 || constants.Size() > 0 {
			r.report(errors.Join(o.append(segments), o.chunk.Flush(constants, metadata, r.now())))
			o.size.Store(o.chunk.Size())
		}
	})
	return nil
}

func (r *Recorder) reportLoss(more int64) {
	r.mu.Lock()
	lost := r.lost + more
	r.lost = 0
	r.mu.Unlock()
	if lost > 0 {
		r.emit(r.wanted("jdk.DataLoss"), nil, r.now(), func() jfr.Values { return jfr.Values{"amount": lost} })
	}
}

// setOutput ends the chunk, if there is one, and starts another in a file, or in memory if that is null. What was in
// memory goes to the new file.
func (r *Recorder) setOutput(e *binding.Env, file object.Handle) error {
	if !r.IsCreated() {
		return nil
	}
	o, path := &r.output, file.Text()
	e.Blocking(o.mu.Lock)
	defer o.mu.Unlock()

	r.mu.Lock()
	now := time.Now()
	segments, constants, metadata := r.segments, r.pending, r.metadata
	if r.isToDisk = path != ""; o.chunk != nil {
		r.segments = nil
		r.forgetConstants()
	}
	r.mu.Unlock()

	// Both clocks advance alike, so that each chunk starts just where the last one ended.
	start := jfr.Moment{Ticks: ticks(e.Settings, now)}
	start.SinceEpoch = sinceEpoch(e.Settings, start.Ticks)
	o.start.Store(start.SinceEpoch)
	e.Blocking(func() {
		if o.chunk != nil {
			r.report(errors.Join(o.append(segments), o.chunk.Finish(constants, metadata, start.Ticks, o.isLast.Load()), o.file.Close()))
		}
		o.chunk = nil
		if o.size.Store(0); path != "" {
			r.report(r.open(path, start))
		}
	})
	return nil
}

func sinceEpoch(s *binding.Settings, ticks int64) int64 { return s.Start.UnixNano() + ticks }

func (r *Recorder) open(path string, start jfr.Moment) error {
	file, err := r.services.Host.Files.Rewrite(path)
	if err != nil {
		return err
	}
	chunk, err := jfr.NewChunk(file, start)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	r.output.file, r.output.chunk = file, chunk
	return nil
}

func (r *Recorder) endRecording(*binding.Env) error {
	r.isRecording.Store(false)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.isToDisk {
		r.segments = nil
		r.forgetConstants()
	}
	return nil
}
