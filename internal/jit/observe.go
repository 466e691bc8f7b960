package jit

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Statistics are a broker's totals.
type Statistics struct {
	Compiled, Failed int64
	Time             time.Duration
}

// Statistics returns the totals so far. Any goroutine may call it.
func (b *Broker) Statistics() Statistics {
	if s := b.statistics.Load(); s != nil {
		return *s
	}
	return Statistics{}
}

// AtWork is the background thread while it compiles, and otherwise nil. Any goroutine may call it, and b may be nil.
func (b *Broker) AtWork() *thread.Thread {
	if b == nil {
		return nil
	}
	return b.atWork.Load()
}

// noteOutcome needs b.compiling.
func (b *Broker) noteOutcome(blob *compiled.Blob, took time.Duration, err error) {
	s := b.Statistics()
	s.Time += took
	if err != nil {
		s.Failed++
	} else {
		s.Compiled++
	}
	b.statistics.Store(&s)
	if err == nil {
		for _, hear := range b.World.Events.Compiled.All() {
			hear(blob)
		}
	}
}

// Blobs lists all compiled code. The caller must be a running thread, unless none runs.
func (b *Broker) Blobs() []*compiled.Blob {
	b.lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.all))
}

// BlobName is what tools call a piece of compiled code.
func BlobName(blob *compiled.Blob) string {
	name := nameOf(blob.Method.Get()) + blob.Method.Get().Descriptor()
	if blob.LoopBCI != compiled.NoLoop {
		name += fmt.Sprintf(" from the loop at %d", blob.LoopBCI)
	}
	return name
}
