package thread

import (
	"time"

	"github.com/bromovm/bromo/internal/runtime/object"
)

// PauseKind is what a thread waits in.
type PauseKind uint8

// The kinds.
const (
	AtMonitor PauseKind = iota
	InWait
	InPark
)

// Pause is a wait that Events.Pausing and Events.Paused tell of.
type Pause struct {
	Kind    PauseKind
	Object  object.Handle // the monitor; null for a park
	Timeout time.Duration
	// These two are for Paused.
	Start    time.Time
	TimedOut bool
}

// beginPause returns nil if nobody listens. Objects may move.
func (t *Thread) beginPause(kind PauseKind, monitor object.Handle, timeout time.Duration) *Pause {
	if t.World.Events.Paused.All() == nil {
		return nil
	}
	p := &Pause{Kind: kind, Object: monitor, Timeout: timeout}
	for _, hear := range t.World.Events.Pausing.All() {
		hear(t, *p)
	}
	p.Start = time.Now()
	return p
}

func (t *Thread) endPause(p *Pause, timedOut bool) {
	if p != nil && !t.Suspending {
		p.TimedOut = timedOut
		for _, hear := range t.World.Events.Paused.All() {
			hear(t, *p)
		}
	}
}

// Announce tells the listeners of an event that is only about the thread.
func (t *Thread) Announce(event *Listeners[func(*Thread)]) {
	for _, hear := range event.All() {
		hear(t)
	}
}
