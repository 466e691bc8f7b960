package launcher

import (
	"os"
	"syscall"

	"github.com/bromovm/bromo/internal/exec/binding"
)

// dumpThreadsOnQuit makes SIGQUIT print a thread dump, as on java. Go's default would end the process.
func dumpThreadsOnQuit(e *binding.Env) {
	if machine, signals := e.Machine, e.Settings.Signals; signals != nil {
		signals.Handle(int(syscall.SIGQUIT), func() {
			dump, _ := machine.DumpThreads() // it fails only if the VM is ending
			_, _ = os.Stdout.Write(dump)
		})
	}
}
