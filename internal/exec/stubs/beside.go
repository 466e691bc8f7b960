package stubs

import "github.com/bromovm/bromo/internal/runtime/thread"

// To call C, Go must be told twice, which takes twenty times as long as the call. So a thread that calls C often tells Go
// once, and then runs its generated code too as if that were C. Meanwhile the wrappers of native methods call C directly,
// and it is each routine that costs more. The thread earns credit for a call of C, and pays for a routine.

// serveBesideC is like serveAlone. It returns at once unless the thread has earned enough.
//
//nolint:unused // the assembly calls it, through serve
func serveBesideC(t *thread.Thread, routine int) int {
	const leastCredit, mostCredit = 8, 64
	landing := t.Landing
	for needed := int64(leastCredit); t.CreditForC >= needed && t.Tether != nil; needed = 1 {
		t.CreditForC = min(t.CreditForC, mostCredit) - 1
		t.Synchronize()
		routine = t.Tether.RunBesideC(resumption(t, routine))
		t.Synchronize()
		t.Landing = landing
		switch {
		case routine > 0:
			t.Runtime.Serve(routine)
		case routine < 0:
			t.Runtime.ServeLeaf(-routine)
		default:
			return 0
		}
	}
	t.CreditForC = max(t.CreditForC-1, 0)
	return routine
}
