package stubs

import (
	"runtime/debug"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// The trampoline's view of a thread block.
//
//nolint:unused // the assembly uses them
const (
	callStubOffset = unsafe.Offsetof(thread.Block{}.CallStub)
	landingOffset  = unsafe.Offsetof(thread.Block{}.Landing)
)

// Call runs the call stub with its eight inputs. The entry frame is built below the parameters, which lie on the
// thread's Java stack. Only JavaCalls' helper may use it.
func Call(wrapper *frame.CallWrapper, result *uint64, resultType classfile.Kind, method *object.Method, entry arena.Code,
	parameters frame.Address, count int, t *thread.Thread) {
	outer := t.Faults
	t.Faults = thread.FaultsUntouched
	t.Synchronize()
	trampoline(t, frame.AddressOf(wrapper), frame.AddressOf(result), uintptr(resultType), uintptr(arena.PtrTo(method)),
		entry.Address(t.Range()), parameters, count, frame.AddressOf(t.Block))
	t.Synchronize()
	restoreFaults(t, outer)
}

// catchFaults makes a bad access in a native the routine's error. It waits for a call's first routine, which the
// shortest calls never reach.
//
//nolint:unused // as serve
func catchFaults(t *thread.Thread) {
	t.Faults = thread.FaultsWereFatal
	if debug.SetPanicOnFault(true) {
		t.Faults = thread.FaultsPanicked
	}
}

func restoreFaults(t *thread.Thread, outer thread.FaultMode) {
	if t.Faults == thread.FaultsWereFatal {
		debug.SetPanicOnFault(false)
	}
	t.Faults = outer
}

// Continue goes on with a suspended call. The call stub serves only to find the new landing point: the frame that it
// builds lies below the anchor, and is abandoned.
func Continue(t *thread.Thread) {
	t.Faults = thread.FaultsUntouched
	defer restoreFaults(t, thread.FaultsUntouched)
	t.Synchronize()
	trampoline(t, 0, 0, 0, 0, t.ContinueStub, t.StackTop(), 0, frame.AddressOf(t.Block))
	t.Synchronize()
}

// serve is what the trampoline calls for each routine. Its prologue is where Go's scheduler takes the goroutine.
// It returns where generated code goes on, or zero if the call stub has returned meanwhile.
//
//nolint:unused // the assembly calls it
func serve(t *thread.Thread, routine int) uintptr {
	t.Synchronize()
	if t.Faults == thread.FaultsUntouched {
		catchFaults(t)
	}
	if routine > 0 {
		t.Runtime.Serve(routine)
	} else {
		t.Runtime.ServeLeaf(-routine)
	}
	if t.CreditForC > 0 {
		routine = serveBesideC(t, routine)
	} else if t.RunsLong() {
		routine = serveAlone(t, routine)
	}
	t.Synchronize()
	return resumption(t, routine)
}

//nolint:unused // as serve
func resumption(t *thread.Thread, routine int) uintptr {
	switch {
	case routine > 0:
		return t.Resume
	case routine < 0:
		return t.ResumeLeaf
	default:
		return 0
	}
}
