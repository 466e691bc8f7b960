package thread

// What a thread knows of the continuations that it runs. Package continuation moves their frames.

import (
	"iter"
	"slices"

	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Mount is a continuation that is running. Its frames lie under an entry frame of their own.
type Mount struct {
	Continuation object.Handle
	// IsVirtual says that it is a virtual thread's.
	IsVirtual bool
	// Entered locates the frames that entered it.
	Entered frame.Anchor
	// Locks is the height of the lock stack without its locks.
	Locks uint32

	nesting   int
	outerPins int32
}

// carrier is a thread's state for running continuations.
type carrier struct {
	mounts []Mount // the innermost last
	// Maps is the thread's own, since it freezes frames while others run.
	Maps frame.Maps
	// Found is kept for its capacity.
	Found Findings
}

// Findings is a heap.Visitor that only notes what frames hold. Its addresses stay good while objects move.
type Findings struct {
	Slots []frame.Address
	// Classes are those that could be unloaded.
	Classes []*object.Class
}

// Slot implements heap.Visitor.
func (f *Findings) Slot(slot *object.Ref) { f.Slots = append(f.Slots, frame.AddressOf(slot)) }

// Class implements heap.Visitor.
func (f *Findings) Class(c *object.Class) {
	if c.Loader.Get().Pins == 0 && !slices.Contains(f.Classes, c) {
		f.Classes = append(f.Classes, c)
	}
}

// Keep implements heap.Visitor.
func (*Findings) Keep([]object.Ref) {}

// Mount precedes the call into Java that runs a continuation. Unmount must follow that call.
func (t *Thread) Mount(continuation object.Handle, isVirtual bool) {
	t.mounts = append(t.mounts, Mount{continuation, isVirtual, t.Anchor, t.LockTop, t.Nesting + 1, t.Pins})
	t.Pins = 0
}

// Unmount undoes Mount.
func (t *Thread) Unmount() {
	t.Pins = t.Mounted().outerPins
	t.mounts = t.mounts[:len(t.mounts)-1]
}

// Mounted is the innermost continuation, or nil.
func (t *Thread) Mounted() *Mount {
	if len(t.mounts) == 0 {
		return nil
	}
	return &t.mounts[len(t.mounts)-1]
}

// Carried is the continuation of the virtual thread that the thread runs, or nil. Another thread may call it at a safepoint.
func (t *Thread) Carried() *Mount {
	if i := slices.IndexFunc(t.mounts, func(m Mount) bool { return m.IsVirtual }); i >= 0 {
		return &t.mounts[i]
	}
	return nil
}

// Pin is why a continuation cannot leave its thread, numbered as the JDK expects.
type Pin int32

// The reasons.
const (
	NotPinned       Pin = 0
	CriticalSection Pin = 2
	GoFrame         Pin = 3
	HeldMonitor     Pin = 4
)

// Pinned tells what holds the innermost continuation.
func (t *Thread) Pinned() Pin {
	m := t.Mounted()
	switch {
	case t.Pins > 0:
		return CriticalSection
	case t.Nesting != m.nesting:
		return GoFrame
	case len(t.looseLocks) > 0:
		return HeldMonitor
	}
	own := t.MountedLocks()
	outer := t.locks()[:len(t.locks())-len(own)]
	for _, entry := range own {
		// Only a virtual thread can own a monitor without a thread of the VM, and it cannot share one with its carrier.
		if !m.IsVirtual || t.Globals.JDK.PinsAtMonitors() || lastIndex(outer, entry.Object.In(t.base)) >= 0 {
			return HeldMonitor
		}
	}
	return NotPinned
}

// MountedLocks are the innermost continuation's entries of the lock stack.
func (t *Thread) MountedLocks() []LockEntry { return t.locksFrom(t.Mounted().Locks) }

// PushLock adds an entry for an object whose Locked bit the caller owns.
func (t *Thread) PushLock(entry LockEntry) {
	t.LockTop += LockEntrySize
	t.locksFrom(t.LockTop - LockEntrySize)[0] = entry
}

// CurrentActivations is Activations without those of the carrier, if the thread runs a virtual one.
func (t *Thread) CurrentActivations(yield func(frame.Activation) bool) {
	end := frame.AddressOf(t.Block)
	if m := t.Carried(); m != nil {
		end = m.Entered.SP
	}
	frame.EachActivation(t.base, t.Anchor, end, yield)
}

// PlatformActivations is Activations without those of a virtual thread.
func (t *Thread) PlatformActivations() iter.Seq[frame.Activation] {
	if m := t.Carried(); m != nil {
		return frame.Activations(t.base, m.Entered)
	}
	return t.Activations()
}
