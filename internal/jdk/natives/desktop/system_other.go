//go:build !windows

package desktop

import (
	"github.com/bromovm/bromo/internal/exec/binding"
)

func registerOwn(r *binding.Registry) {
	// This is also what the JDK says on a machine without the CUPS library. It then looks for printers with lpstat.
	r.Class("sun/print/CUPSPrinter").Bind("initIDs", "()Z", constant(false))
}
