package build

// The natives that reach the thread's block.
//
// A virtual thread may go on with another carrier after any call, so of all that the block holds only the current
// thread is the same throughout a method. The few methods that change it are marked, and are inlined only in each other.

import (
	"strings"
	"unsafe"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

func (b *Builder) threadIntrinsic(m *object.Method, args []ir.ID) (ir.ID, bool) {
	var block thread.Block
	load := func(t ir.Type, offset uintptr) ir.Value {
		return ir.Value{Op: ir.LoadThread, Type: t, Aux: int64(offset)}
	}
	loadThread := func(offset uintptr) ir.ID {
		v := typed(load(ir.Ref, offset), m.Class())
		v.Flags |= ir.NonNull
		return b.add(v)
	}
	store := func(offset uintptr, v ir.ID) { b.add(ir.Value{Op: ir.StoreThread, Aux: int64(offset)}, v) }

	switch m.Name() {
	case "currentThread":
		if b.changesCurrentThread() {
			return loadThread(unsafe.Offsetof(block.Current)), true
		}
		return b.pure(typed(ir.Value{Op: ir.CurrentThread, Type: ir.Ref, Flags: ir.NonNull}, m.Class())), true
	case "currentCarrierThread":
		return loadThread(unsafe.Offsetof(block.Object)), true
	case "scopedValueCache":
		return b.add(load(ir.Ref, unsafe.Offsetof(block.ScopedValueCache))), true
	case "setCurrentThread":
		store(unsafe.Offsetof(block.Current), args[1])
	case "setScopedValueCache":
		store(unsafe.Offsetof(block.ScopedValueCache), args[0])
	case "pin":
		store(unsafe.Offsetof(block.Pins), b.apply(ir.Add, b.add(load(ir.Int, unsafe.Offsetof(block.Pins))), 1))
	case "unpin":
		pins := b.add(load(ir.Int, unsafe.Offsetof(block.Pins)))
		b.guard(relation{ir.NotEqual, pins, b.integer(0)}, compiled.RareCase)
		store(unsafe.Offsetof(block.Pins), b.apply(ir.Add, pins, -1))
	default:
		return 0, strings.HasPrefix(m.Name(), "notifyJvmti") || strings.HasSuffix(m.Name(), "Transition")
	}
	return 0, true
}

func (b *Builder) changesCurrentThread() bool {
	s := b.scope
	for s.caller != nil {
		s = s.caller
	}
	return s.method.Is(object.ChangesCurrentThread)
}
