//go:build linux

package management

import (
	"slices"

	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/object"
	"github.com/bromovm/bromo/internal/thread"
)

func findDeadlocked(withSynchronizers bool) native.Function {
	return native.Func0(func(e *native.Env) (object.Object, error) {
		return selectThreads(e, func(candidates []*thread.Thread) []*thread.Thread {
			return slices.Concat(threads.FindMonitorOwners(e.World).Deadlocks(candidates, withSynchronizers)...)
		})
	})
}
