package build

// Code that uses a class before it is initialized. Only the thread that is initializing it may, and a frame that finds
// itself in that thread stays so, since the initializer is among its callers.

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func (b *Builder) requireInitialized(c *object.Class) {
	switch state := c.State(); {
	case state == object.Initialized:
	case state >= object.Initializing: // better code can be made afterwards
		b.requireInitializer(c, compiled.Unexpected)
	case !b.method.IsStatic() || b.method.Class() != c: // or else whoever called the method has seen to it
		b.awaitInitialization(c)
	}
}

func (b *Builder) requireInitializer(c *object.Class, reason compiled.Reason) {
	for half := uintptr(0); half < 8; half += 4 {
		initializer := b.pure(ir.Value{Op: ir.Metadata, Type: ir.Int, Aux: int64(unsafe.Offsetof(c.Initializer) + half)}, b.classConstant(c))
		self := b.pure(ir.Value{Op: ir.ThreadIdentity, Type: ir.Int, Aux: int64(half)})
		b.guard(relation{ir.Equal, initializer, self}, reason)
	}
}

// awaitInitialization serves an instruction that a snapshot has resolved ahead. The interpreter initializes the class, and
// the code is good from then on.
func (b *Builder) awaitInitialization(c *object.Class) {
	state, class := ir.Value{Op: ir.Metadata, Type: ir.Int, Aux: int64(object.StateOffset)}, b.classConstant(c)
	if b.find(&state, class) != 0 { // every way here has passed this check
		return
	}
	const almostAlways = 0.9999
	b.either(relation{ir.Equal, b.pure(state, class), b.integer(int64(object.Initialized))}, almostAlways, func() ir.ID { return 0 }, func() ir.ID {
		b.requireInitializer(c, compiled.RareCase)
		return 0
	})
	b.fence(masm.Acquire)
}
