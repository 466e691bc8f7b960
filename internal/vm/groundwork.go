package vm

import (
	"github.com/bromovm/bromo/internal/cpu/goroutine"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/jdk/natives"
	"github.com/bromovm/bromo/internal/os/machine"
	"github.com/bromovm/bromo/internal/vm/renew"
)

// Groundwork is the part of making a VM that depends on no Config. Another goroutine does it.
type Groundwork struct {
	container *machine.Container
	result    chan bindings
}

type bindings struct {
	natives *binding.Registry
	tools   *natives.Tools
}

// LayGroundwork starts on that of one VM.
func LayGroundwork() Groundwork {
	g := Groundwork{new(machine.Container), make(chan bindings, 1)}
	go func() {
		goroutine.GrowStack()
		g.container.Limits() // which is wanted first
		interp.Preload()
		g.result <- bindNatives()
		close(g.result)
	}()
	return g
}

// take waits for the result. A VM that takes the place of a failed one finds it gone.
func (g Groundwork) take() bindings {
	if b, isFresh := <-g.result; isFresh {
		return b
	}
	return bindNatives()
}

func bindNatives() bindings {
	tools := new(natives.Tools)
	r := natives.AllWith(tools)
	renew.Register(r)
	observeChannels(r)
	observeManifests(r)
	observeUnsafety(r)
	return bindings{r, tools}
}
