package cmdline

import (
	"github.com/bromovm/bromo/internal/diag/vmlog"
)

// Diagnostics holds the options of docs/diagnostics.md. Only Steppable changes the code that the VM generates.
type Diagnostics struct {
	CPUProfile, AllocationProfile string // files, or empty
	PerfMap                       bool
	Logs                          vmlog.Config
	// Steppable is set by a debugger's option, and by bromoctl.
	Steppable bool
}

// log takes what follows "-Xlog:".
func (p *vmParser) log(text string) error {
	if err := p.Diagnostics.Logs.Parse(text); err != nil {
		return vmError("Invalid -Xlog option '-Xlog:%s': %v", text, err)
	}
	return nil
}
