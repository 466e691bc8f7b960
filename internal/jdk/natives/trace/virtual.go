package trace

import (
	"iter"
	"slices"

	"github.com/bromovm/bromo/internal/exec/continuation"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// IsOnContinuation reports whether a java.lang.Thread is a virtual one that needs a carrier.
func IsOnContinuation(javaThread object.Object) bool {
	return javaThread.Class().Name() == "java/lang/VirtualThread"
}

// CarrierOf is the thread that has a virtual thread's frames on its stack, or nil. The world must be stopped.
func CarrierOf(w *thread.World, virtual object.Object) *thread.Thread {
	carrier := virtual.Field(known.VirtualThreadCarrierThread)
	if carrier.IsNull() {
		return nil
	}
	if t := w.Find(carrier); t != nil && t.Current == virtual.Ref() && t.Carried() != nil && !hasFrozenFrames(virtual) {
		return t
	}
	return nil
}

func hasFrozenFrames(virtual object.Object) bool {
	return continuation.IsFrozen(virtual.Field(known.VirtualThreadCont))
}

// VirtualActivations yields the methods of a virtual thread, wherever they are. The world must be stopped.
func VirtualActivations(w *thread.World, virtual object.Object) iter.Seq[frame.Activation] {
	if t := CarrierOf(w, virtual); t != nil {
		return t.CurrentActivations
	}
	return slices.Values(continuation.Inspect(virtual.Field(known.VirtualThreadCont)).Activations)
}
