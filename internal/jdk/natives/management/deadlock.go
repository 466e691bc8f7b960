//go:build linux || darwin || windows

package management

import (
	"slices"

	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

func findDeadlocked(withSynchronizers bool) binding.Function {
	return binding.Func0(func(e *binding.Env) (object.Object, error) {
		return selectThreads(e, func(candidates []*thread.Thread) []*thread.Thread {
			return slices.Concat(threads.FindMonitorOwners(e.World).Deadlocks(candidates, withSynchronizers)...)
		})
	})
}
