package intrinsics

import (
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// Generate emits the routines into a range.
func Generate(*arena.Arena, *stubs.Stubs, bool) (map[backend.Name]backend.Routine, error) {
	return nil, nil
}
