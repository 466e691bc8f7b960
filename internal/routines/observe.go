package routines

import (
	"github.com/bromovm/bromo/internal/masm"
	"github.com/bromovm/bromo/internal/stubs"
)

// runObserved is run for a thread that owes a sample. It looks only where the stack can be walked:
// a poll starts in the safe state, and compiled code has no site for WakeContender.
func (r *Runtime) runObserved(routine masm.Routine) error {
	if routine != stubs.Poll && routine != stubs.WakeContender {
		r.Sample(0)
	}
	return r.run(routine)
}

// sampleAfter charges a routine with the time that passed in it.
func (r *Runtime) sampleAfter(routine masm.Routine) {
	if routine != stubs.WakeContender && routine != stubs.Unwind { // an unwound frame no longer tells its kind
		r.Sample(int(routine))
	}
}
