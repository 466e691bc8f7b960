package vm

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/jit"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// makeBroker gives the VM a compiler, unless the options say -Xint. No class may have been defined yet.
func (vm *VM) makeBroker(o *cmdline.Options) (err error) {
	if o.Execution == cmdline.Interpreted {
		return nil
	}
	vm.code.Broker, err = jit.New(jit.Config{Compiler: o.Compiler, Eager: o.Execution == cmdline.Compiled,
		World: &vm.world, Loaders: vm.Loaders, Stubs: vm.code.Stubs, Log: vm.Host.Stdout()})
	if err == nil {
		vm.Loaders.OnDefine = vm.code.Broker.ClassDefined
	}
	return err
}

func (vm *VM) generateInterpreter() (err error) {
	if broker := vm.code.Broker; broker != nil {
		vm.code.Interpreter, err = broker.Generate()
	} else {
		vm.code.Interpreter, err = interp.Generate(vm.arena, vm.code.Stubs, interp.Thresholds{})
	}
	return err
}

// CallSiteChanged implements binding.Machine.
func (vm *VM) CallSiteChanged(e *binding.Env, site object.Handle) {
	if broker := vm.code.Broker; broker != nil {
		broker.CallSiteChanged(e.Thread, site)
	}
}

func (v collectorView) VisitWeakRoots(visitor heap.Visitor, youngOnly bool) {
	if broker := v.vm.code.Broker; broker != nil {
		broker.VisitWeakRoots(visitor, youngOnly)
	}
}

func (v collectorView) Sweep(alive func(object.Ref) bool) {
	if broker := v.vm.code.Broker; broker != nil {
		broker.Sweep(alive)
	}
}
