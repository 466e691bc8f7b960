package vm

// What the tools that show frames and code need of a VM. They call it between New and Boot.

import (
	"errors"
	"net"

	"github.com/bromovm/bromo/internal/diag/jdwp"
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

// makeDebugger gives the VM the agent of -agentlib:jdwp, if its options ask for one.
func (vm *VM) makeDebugger() error {
	options, broker := vm.options.Debugger, vm.code.Broker
	switch {
	case options == nil:
		return nil
	case vm.Restored():
		return errors.New("a VM from a snapshot cannot have a debugger")
	}
	config := jdwp.Config{Options: *options, Services: &vm.Services, World: &vm.world, Interpreter: vm.code.Interpreter, Ended: vm.ended,
		Drop: func(string, func(*object.Method) bool) {}}
	if broker != nil {
		config.Drop, broker.KeepsLocals = broker.Drop, true
	}
	vm.debugger = jdwp.New(config)
	vm.Debug(vm.debugger)
	vm.code.Controller, vm.code.Amendments.Roots = vm.debugger, &vm.Roots
	vm.AtFinish(vm.debugger.Close)
	return nil
}

// DebuggerAddress is where the VM listens for a debugger, or nil.
func (vm *VM) DebuggerAddress() net.Addr {
	if vm.debugger == nil {
		return nil
	}
	return vm.debugger.Address()
}
