package peer

// A peer is a few bytes to Java, and may be megabytes to Go. A program that hands many over need never fill Java's heap,
// so Go's heap is watched too: when that has grown while peers were being made, Java collects.

import (
	"cmp"
	"runtime/metrics"

	"github.com/bromovm/bromo/internal/runtime/arena"
)

// pressure is guarded by the table's lock.
type pressure struct {
	// seen is Go's live heap when it was last looked at, and floor what it is thought to be without dead peers.
	seen, floor uint64
}

// collected drops the Go values whose instances have died. The world is stopped.
func (p *Table) collected(base arena.Base) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, old := range p.byID {
		if old.instance(base).IsNull() {
			p.Space.Roots.Release(&old.phantom)
			delete(p.byID, id)
		}
	}
}

// isPressed reports, at most once for each of Go's collections, that its heap has grown by half.
func (p *Table) isPressed() bool {
	const lookEvery, slack = 8, 32 << 20
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lastID%lookEvery != lookEvery-1 {
		return false
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := sample[0].Value.Uint64()
	isNews := live != p.seen
	p.seen, p.floor = live, min(cmp.Or(p.floor, live), live)
	return isNews && live > p.floor*3/2+slack
}

func (p *Table) count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.byID)
}

// relieve collects Java's young objects, and all of them if many peers outlive that. Objects may move.
func (p *Table) relieve(t *Thread) {
	const many = 64
	before := p.count()
	t.StopTheWorld(func() {
		t.Heap().CollectYoung()
		if left := p.count(); left > max(before/2, many) {
			t.Heap().Collect()
		}
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.byID) > before/2 { // the growth is real, so the next collection waits for more
		p.floor = p.seen
	}
}
