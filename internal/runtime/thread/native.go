package thread

// What a thread needs in order to run C code.

import (
	"slices"

	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Tether ties a thread to one of the system's, in whose variables C keeps state from call to call.
type Tether interface {
	// Cut must be called on the goroutine that was tied.
	Cut()
	// RunBesideC goes on with generated code, as if that were C, and returns its next request.
	RunBesideC(resume uintptr) (routine int)
}

// Untether lets the thread move to another goroutine, or end.
func (t *Thread) Untether() {
	if t.Tether != nil {
		t.Tether.Cut()
		t.Tether = nil
	}
}

// C takes and releases monitors in any order, and may hold one after its native method has returned. The lock stack must
// match the frames, so such holds are in a list of their own. While an object is there, its entries on the lock stack
// all count as nested, so that none of them unlocks it.

// LockOutsideFrames is JNI's MonitorEnter.
func (t *Thread) LockOutsideFrames(h object.Handle) error {
	if err := t.Lock(h); err != nil {
		return err
	}
	t.LockTop -= LockEntrySize
	t.disown(h.Get())
	t.looseLocks = append(t.looseLocks, h.Get().Ref())
	return nil
}

// UnlockOutsideFrames is JNI's MonitorExit.
func (t *Thread) UnlockOutsideFrames(o object.Object) error {
	i := slices.Index(t.looseLocks, o.Ref())
	if i < 0 {
		return throw.New(throw.IllegalMonitorState, "current thread is not owner")
	}
	t.looseLocks = slices.Delete(t.looseLocks, i, i+1)
	if slices.Contains(t.looseLocks, o.Ref()) {
		return nil
	}
	locks := t.locks()
	if first := slices.IndexFunc(locks, func(e LockEntry) bool { return e.Object == o.Ref() }); first >= 0 {
		locks[first].Nested = 0
	} else {
		t.release(o)
	}
	return nil
}

// ReleaseLooseLocks undoes every LockOutsideFrames, for a thread that is ending.
func (t *Thread) ReleaseLooseLocks() {
	for len(t.looseLocks) > 0 {
		_ = t.UnlockOutsideFrames(t.looseLocks[0].In(t.base)) // it is held
	}
}

func (t *Thread) visitLooseLocks(v heap.Visitor) {
	for i := range t.looseLocks {
		v.Slot(&t.looseLocks[i])
	}
}
