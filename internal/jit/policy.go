package jit

// When to compile. A method is compiled once it has been called often enough, or its loops have run long enough.
// A loop is compiled on its own, to be entered from the interpreter, only if one call stays in it.
//
// Code that keeps meeting what its profile had not seen is compiled again, and stays in use meanwhile. Each
// compilation doubles what it takes to cause the next, so none of this goes on for ever.

import (
	"math"

	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const (
	defaultThreshold = 300
	// iterationsPerCall is how many iterations of a loop count as much as a call.
	iterationsPerCall = 8
	// reportsBeforeLoop is how often a loop must report before it is compiled on its own.
	reportsBeforeLoop = 2
	// trapsBeforeCompiling is how often fresh code may trap before it is compiled again.
	trapsBeforeCompiling = 4
	// trapsBeforeThawing is how many traps a VM from a snapshot lets pass. They cost a short life less than compiling would.
	trapsBeforeThawing = 64
	// After so many compilations a method's unlikely branches are compiled too.
	mostPruned = 4
)

func (b *Broker) iterations() int32 {
	return int32(min(b.Threshold, math.MaxInt32/iterationsPerCall)) * iterationsPerCall
}

func (b *Broker) thresholds() interp.Thresholds {
	t := interp.Thresholds{Calls: uint32(b.Threshold), Iterations: uint32(b.iterations())}
	if b.Eager {
		t.Calls = 0
	}
	return t
}

func (u *unit) backOff(n int) uint32 { return uint32(min(uint64(n)<<min(u.compilations, 20), 1<<30)) }

// callLater needs b.mu.
func (b *Broker) callLater(u *unit) {
	u.method.CallLimit = uint32(min(uint64(u.method.Calls)+uint64(u.backOff(b.Threshold)), math.MaxUint32))
}

// isReady reports whether a method is worth compiling now. Code for a class that is being initialized must be made again
// afterwards, so that waits until the initializer has turned out to run long.
func (b *Broker) isReady(u *unit) bool {
	const patience = 4
	if u.method.Class().State() == object.Initialized {
		return true
	}
	u.record.earlyReports++
	return u.record.earlyReports > patience
}

// HotMethod hears that a method has passed its call limit, and reports whether it has compiled code now.
func (b *Broker) HotMethod(t *thread.Thread, m *object.Method) bool {
	b.lock()
	u := b.unitOf(m, compiled.NoLoop)
	m.CallLimit = math.MaxUint32
	if !b.isReady(u) {
		b.callLater(u)
	} else if u.code == nil {
		b.enqueue(u)
	}
	b.mu.Unlock()
	b.serve(t)
	return m.IsCompiled()
}

// HotLoop hears that the loop at which a frame stands has run long. It returns code that can take over, or zero.
func (b *Broker) HotLoop(t *thread.Thread, f frame.Frame) arena.Code {
	m, header := f.Method(), b.interpreter.Site(f.Method(), f.Word())
	header.SetCountdown(b.iterations())
	locks := 0
	if m.Is(object.TakesLocks) {
		locks = int((t.LockTop - f.LockTop()) / thread.LockEntrySize)
	}
	b.lock()
	whole, loop := b.unitOf(m, compiled.NoLoop), b.unitOf(m, f.BCI())
	if !b.isReady(loop) {
		b.mu.Unlock()
		return 0
	}
	queued := len(b.queue)
	if whole.code == nil && m.Calls > 1 {
		whole.heat += uint32(b.Threshold)
		b.enqueue(whole)
	}
	if loop.code == nil {
		loop.heat += uint32(b.Threshold)
		stays := loop.heat >= loop.backOff(reportsBeforeLoop*b.Threshold) && (whole.code != nil || whole.refused || loop.heat/64 > m.Calls)
		if stays && f.Depth() == 0 && !loop.queued {
			loop.locks = locks
			b.enqueue(loop)
		}
	}
	if len(b.queue) > queued {
		b.mu.Unlock()
		b.serve(t)
		b.lock()
	}
	defer b.mu.Unlock()
	if loop.code == nil || loop.locks != locks || f.FP.Plus(-thread.LargestUnchecked) < t.ZoneLimit {
		return 0
	}
	header.SetCountdown(1) // a frame that deoptimizes comes straight back
	return loop.code.blob.Start
}

// Trapped hears that compiled code left for the interpreter. It reaches no safepoint.
func (b *Broker) Trapped(site *compiled.Site, reason compiled.Reason) (needsServing bool) {
	if reason != compiled.Unexpected && !reason.IsWager() && !reason.IsGuess() {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.frozen != nil && b.trapsWhileFrozen < trapsBeforeThawing {
		b.trapsWhileFrozen++
		return false
	}
	b.thaw()
	c := b.all[site.Blob.Get()]
	u := c.unit
	c.noteWrongGuess(reason)
	if reason.IsWager() {
		b.noteLoss(c, site)
	}
	if u.code != c {
		return false
	}
	const trapCost = 8 // in calls
	u.heat += trapCost
	c.traps++
	if c.traps != u.backOff(trapsBeforeCompiling)/2 {
		return false
	}
	b.print(u, "keeps trapping")
	if reason.IsWager() && u.lostRounds < mostLostRounds { // the profile was not at fault
		u.lostRounds++
		b.advance(u, u.stage)
	} else {
		b.replaceTrapping(c)
	}
	return true
}

// Serve must follow a Trapped or a Sampled that asks for it, once the thread's stack can be walked.
func (b *Broker) Serve(t *thread.Thread) { b.serve(t) }
