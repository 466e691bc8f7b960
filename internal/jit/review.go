package jit

// A survey lasts some milliseconds, and so sees one phase of a program that has just started. Informed code that goes
// on to take much of the time is therefore reviewed, once: it is surveyed for far longer, and compiled from that.
//
// Informed code counts nothing. So the background thread, when it has nothing else to do, probes the busy threads: each
// tells at its next poll which code it is in. The probing starts late, to spare short programs, and ends when no code
// has become informed for a long time.

import (
	"time"

	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// These times shrink with -XX:SampleInterval.
const (
	probePeriod = 10 * time.Millisecond
	// ripeAge is how long informed code runs before it may be reviewed.
	ripeAge = 4 * time.Second
	// longSurvey is the time of all threads together that a review's survey takes.
	longSurvey = 500 * time.Millisecond
)

const (
	probesPerCampaign = 3000
	// mostIdleDoublings is how often the period doubles while no thread is busy.
	mostIdleDoublings = 6
	// threadsPerPeriod slows the probing down among very many threads, since each probe looks at them all.
	threadsPerPeriod = 1000
	// Code pays for its review with so many hits, and one more for each so many bytes.
	leastHits, bytesPerHit = 10, 1000
	// fewestPlaces is the size of a survey that leaves something to find.
	fewestPlaces = 32
)

// campaign is the probing. b.mu guards it.
type campaign struct {
	probesLeft, idleProbes int
	next                   time.Time
	busy                   int // threads, at the last probe
}

func (b *Broker) scaled(d time.Duration) time.Duration {
	return d * time.Duration(min(b.SampleInterval, defaultSampleInterval)) / defaultSampleInterval
}

func (u *unit) awaitsReview() bool {
	return u.stage == informed && !u.reviewed && len(u.findings) >= fewestPlaces
}

// extendCampaign follows the installing of code that awaits a review. It needs b.mu.
func (b *Broker) extendCampaign() {
	if b.campaign.probesLeft == 0 {
		b.campaign.next = kernel.Now().Add(b.scaled(ripeAge))
	}
	b.campaign.probesLeft = probesPerCampaign
}

// untilProbe is how long the background thread may wait for work.
func (b *Broker) untilProbe() time.Duration {
	b.lock()
	defer b.mu.Unlock()
	if b.campaign.probesLeft == 0 {
		return thread.Forever
	}
	return -kernel.Since(b.campaign.next)
}

// probe runs on the background thread.
func (b *Broker) probe(t *thread.Thread) {
	var busy []*thread.Thread
	t.Blocking(func() {
		busy = b.World.Busy(nil)
		for _, other := range busy {
			other.Probe()
		}
	})
	b.lock()
	defer b.mu.Unlock()
	c := &b.campaign
	c.probesLeft, c.busy, c.idleProbes = c.probesLeft-1, len(busy), min(c.idleProbes+1, mostIdleDoublings)
	if c.busy > 0 {
		c.idleProbes = 0
	}
	period := b.scaled(probePeriod) * time.Duration(1+b.World.Count()/threadsPerPeriod)
	c.next = kernel.Now().Add(period << c.idleProbes)
}

// Probed hears that a probe found a thread in some code. It reaches no safepoint.
func (b *Broker) Probed(blob *compiled.Blob) {
	b.lock()
	defer b.mu.Unlock()
	c := b.all[blob]
	u := c.unit
	if c.isRetired() || u.queued || !u.awaitsReview() || kernel.Since(c.installed) < b.scaled(ripeAge) {
		return
	}
	if c.samples++; c.samples < leastHits+blob.Size/bytesPerHit {
		return
	}
	b.print(u, "is reviewed")
	// The traps of the program's start no longer count against it, though no wrong guess is made again.
	u.compilations, u.surveys, u.rounds, u.reviewed = 1, 1, 0, true
	u.surveyTime = b.scaled(longSurvey) / time.Duration(max(b.campaign.busy, 1))
	b.advance(u, surveying)
	b.background.Wake()
}
