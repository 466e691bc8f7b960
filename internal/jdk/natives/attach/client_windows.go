package attach

import (
	"github.com/bromovm/bromo/internal/exec/binding"
)

// Register binds nothing: the tools of Windows reach a VM by starting a thread inside HotSpot's library.
func Register(*binding.Registry) {}
