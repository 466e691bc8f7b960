package vm

// What the tools that show frames and code need of a VM. They call it between New and Boot.

import (
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Code is the VM's generated code, and the range that holds it.
func (vm *VM) Code() (*Code, arena.Base) { return &vm.code, vm.arena.Base() }

// Debug gives the VM a debugger. Its options must have said Steppable.
func (vm *VM) Debug(d routines.Debugger) {
	if vm.code.Debugger = d; vm.code.Broker != nil {
		vm.code.Broker.StopsAt = d.StopsAt
	}
}

// ShowClasses calls see with each class that there is, and with each later one before it can run.
func (vm *VM) ShowClasses(see func(*object.Class)) {
	for c := vm.Loaders.Boot().FirstClass.Get(); c != nil; c = c.Next.Get() {
		see(c)
	}
	vm.Events().Defining.Add(func(_ *thread.Thread, c *object.Class) { see(c) })
}
