package launcher

import (
	"github.com/bromovm/bromo/internal/os/signals"
	"github.com/bromovm/bromo/internal/vm"
)

// handleQuit makes SIGQUIT let in a tool that asks to attach, or else print a thread dump, as on java.
func handleQuit(machine *vm.VM) {
	if owner, out := machine.Settings.Signals, machine.Host.Stdout(); owner != nil {
		owner.Handle(signals.Quit, func() {
			if machine.AnswerTool() {
				return
			}
			dump, _ := machine.DumpThreads() // it fails only if the VM is ending
			_, _ = out.Write(dump)           // if the reader has gone, os.Stdout would end the process
		})
	}
}
