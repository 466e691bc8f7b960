package jit

import (
	"slices"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// What the compiler does when an agent or a debugger changes methods. The world is stopped.

func (b *Broker) redefined([]*object.Class) {
	b.Drop("a class was redefined", (*object.Method).IsObsolete)
}

// Drop invalidates the code that runs, inlines or directly calls any of some methods, and any compilation that is under way.
func (b *Broker) Drop(why string, isChanged func(*object.Method) bool) {
	b.lock()
	defer b.mu.Unlock()
	b.changes++
	base := b.World.Heap.Arena().Base()
	for blob, c := range b.all {
		if !blob.IsInvalid && slices.ContainsFunc(blob.Methods.Get(), func(m arena.Ptr[object.Method]) bool { return isChanged(m.In(base)) }) {
			b.print(c.unit, "is invalid: %s", why)
			b.retire(c)
			blob.IsInvalid = true
		}
	}
	for f := range b.eachFrame {
		if f.Site().Blob.Get().IsInvalid {
			f.Redirect()
		}
	}
}
