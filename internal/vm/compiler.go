package vm

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/jit"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// Code is a VM's generated code, and its compiler.
type Code struct {
	routines.Code
	Broker *jit.Broker // nil under -Xint
}

// makeBroker gives the VM a compiler, unless the options say -Xint. No class may have been defined yet.
func (vm *VM) makeBroker(o *cmdline.Options) (err error) {
	if o.Execution == cmdline.Interpreted {
		return nil
	}
	vm.code.Broker, err = jit.New(jit.Config{Flags: o.Compiler, Eager: o.Execution == cmdline.Compiled,
		World: &vm.world, Loaders: vm.Loaders, Stubs: vm.code.Stubs, Log: vm.Host.Stdout()})
	if err == nil {
		vm.code.Compiler, vm.code.ShakeRate = vm.code.Broker, o.Compiler.DeoptimizeAtRandom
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

// ConstantsChanged implements binding.Machine.
func (vm *VM) ConstantsChanged(e *binding.Env, c *object.Class) {
	if broker := vm.code.Broker; broker != nil {
		e.StopTheWorld(func() {
			broker.Drop("a class was initialized again", func(m *object.Method) bool { return m.Class().SamePackage(c) })
		})
	}
}

func (v collectorView) VisitWeakRoots(visitor heap.Visitor, youngOnly bool) {
	v.vm.Natives.Foreign.VisitWeakRoots(visitor)
	if broker := v.vm.code.Broker; broker != nil {
		broker.VisitWeakRoots(visitor, youngOnly)
	}
	if v.vm.debugger != nil {
		v.vm.debugger.VisitWeakRoots(visitor)
	}
}

func (v collectorView) Sweep(alive func(object.Ref) bool) {
	v.vm.Natives.Foreign.Sweep(alive)
	if broker := v.vm.code.Broker; broker != nil {
		broker.Sweep(alive)
	}
	if v.vm.debugger != nil {
		v.vm.debugger.Sweep(alive)
	}
}
