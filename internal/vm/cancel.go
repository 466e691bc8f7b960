package vm

import (
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const (
	// cancelStep is how long Java code has to answer each attempt to stop it.
	cancelStep = 500 * time.Millisecond
	// loadingGrace is how long it may go on loading, linking or initializing a class after that. This starts anew, at
	// most loadingRenewals times, if classes were defined meanwhile: real libraries take seconds on a busy machine.
	loadingGrace, loadingRenewals = 2 * time.Second, 10
)

// Insist follows an Interrupt of some threads with ever harder means, and returns once over is closed or none is left.
// The threads are those that each passes to its argument.
func (vm *VM) Insist(each func(func(*thread.Thread)), cause error, over <-chan struct{}) {
	goesOn := func(d time.Duration) bool {
		select {
		case <-over:
			return false
		case <-time.After(d):
			return true
		}
	}
	if !goesOn(cancelStep) {
		return
	}
	// The second interrupt is for code that has swallowed the first, or whose clean-up hangs too.
	for _, stop := range []func(*thread.Thread, error){(*thread.Thread).Interrupt, (*thread.Thread).Throw} {
		each(func(t *thread.Thread) { stop(t, cause) })
		if !goesOn(cancelStep) {
			return
		}
	}
	for defined, n := int64(-1), 0; defined != vm.Loaders.Defined() && n < loadingRenewals; n++ {
		loading := false
		each(func(t *thread.Thread) { loading = t.HoldsCancel() || loading })
		if !loading {
			break
		}
		defined = vm.Loaders.Defined()
		if !goesOn(loadingGrace) {
			return
		}
	}
	vm.Taint()
	each(func(t *thread.Thread) { t.Abort(cause) })
}

// observeChannels keeps a cancellation from closing files. The JDK closes a channel that an interrupted thread uses, to
// end its wait. But a file never waits, and is often the store of a database that all calls share.
func observeChannels(r *binding.Registry) {
	interruptor := r.Class(known.InterruptorChannel.Declaration().Class)
	interruptor.Observe("interrupt", "", spareFile)
	interruptor.Observe("postInterrupt", "", spareFile)
}

// spareFile gives the call a receiver whose channel is closed already, so that it does nothing.
func spareFile(e *binding.Env, call frame.Frame) error {
	if e.CancelCause() == nil {
		return nil
	}
	receiver := call.Handle(call.Local(0))
	channelClass := receiver.Get().Field(known.InterruptorChannel).Class()
	if channelClass.Name() != "sun/nio/ch/FileChannelImpl" {
		return nil
	}
	closed, err := e.Keep(e.NewInstance(channelClass))
	if err != nil {
		return err
	}
	decoy, err := e.NewInstance(receiver.Class())
	if err != nil {
		return err
	}
	object.SetField(closed.Get(), known.InterruptibleChannelClosed, true)
	closed.Get().SetField(known.InterruptibleChannelCloseLock, decoy)
	decoy.SetField(known.InterruptorChannel, closed.Get())
	*frame.At[object.Ref](call.Local(0)) = decoy.Ref()
	return nil
}
