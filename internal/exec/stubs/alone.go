package stubs

import (
	"time"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// A thread that computes runs its generated code with no processor of Go's, as if that were a system call: see
// thread/pace.go. The trampoline's call of serve then lasts, and a second landing point stands in for the first.

// serveAlone goes on with generated code, and serves its routines, for as long as the thread runs long between them.
// It returns the last routine, which is zero if the call stub has returned.
//
//nolint:unused // the assembly calls it, through serve
func serveAlone(t *thread.Thread, routine int) int {
	landing := t.Landing
	for t.BeginAlone() {
		var used time.Duration
		t.Synchronize()
		routine, used = runWithoutProcessor(frame.AddressOf(t.Block), resumption(t, routine))
		t.Synchronize()
		t.Landing = landing
		t.EndAlone(used)
		switch {
		case routine > 0:
			t.Runtime.Serve(routine)
		case routine < 0:
			t.Runtime.ServeLeaf(-routine)
		default:
			return 0
		}
	}
	return routine
}

// runWithoutProcessor returns the next request of the generated code, and the processor time until then.
//
//go:nosplit
//go:norace
//nolint:unused // as serveAlone
func runWithoutProcessor(block frame.Address, resume uintptr) (routine int, used time.Duration) {
	goroutine := uintptr(masm.NeverPreempted())
	masm.ReleaseProcessor()
	start := kernel.ThreadTime()
	routine = reenter(block, resume, goroutine)
	used = kernel.ThreadTime() - start
	masm.RegainProcessor()
	return routine, used
}
