package jit

// The record of lost wagers (opt/wagers.go). A loop's losses belong to its own method, so a compilation that inlines the
// method need not lose again.

import (
	"maps"
	"slices"

	"github.com/bromovm/bromo/internal/jit/opt"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// mostLostRounds is after how many compilations for lost wagers a unit makes no more.
const mostLostRounds = 10

// noteLoss counts once for each compilation. It needs b.mu.
func (b *Broker) noteLoss(c *code, site *compiled.Site) {
	scope := site.Innermost()
	wager := opt.Wager{Method: scope.Method, BCI: scope.BCI, Reason: site.Reason}
	if slices.Contains(c.lost, wager) {
		return
	}
	r := b.unitOf(scope.Method.Get(), compiled.NoLoop).record
	if r.losses == nil {
		r.losses = map[opt.Wager]int{}
	}
	c.lost = append(c.lost, wager)
	r.losses[wager]++
}

// lossesFor gives opt.Options.Losses for a graph of some methods.
func (b *Broker) lossesFor(u *unit, methods []arena.Ptr[object.Method]) func(opt.Wager) int {
	b.lock()
	defer b.mu.Unlock()
	losses, hasGivenUp := map[opt.Wager]int{}, u.lostRounds >= mostLostRounds
	for _, m := range methods {
		if r := b.methods[m.In(arena.BaseOf(u.method))]; r != nil {
			maps.Copy(losses, r.losses)
		}
	}
	return func(w opt.Wager) int {
		takesOverHere := w.Method == arena.PtrTo(u.method) && int(w.BCI) == u.loopBCI // since it has run long
		if hasGivenUp || w.Reason == compiled.LongLoop && takesOverHere {
			return opt.MostLosses
		}
		return losses[w]
	}
}
