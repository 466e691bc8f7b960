package launcher

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/signals"
)

// dumpThreadsOnQuit makes SIGQUIT print a thread dump, as on java.
func dumpThreadsOnQuit(e *binding.Env) {
	if machine, owner, out := e.Machine, e.Settings.Signals, e.Host.Stdout(); owner != nil {
		owner.Handle(signals.Quit, func() {
			dump, _ := machine.DumpThreads() // it fails only if the VM is ending
			_, _ = out.Write(dump)           // if the reader has gone, os.Stdout would end the process
		})
	}
}
