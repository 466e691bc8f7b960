// Package natives gathers the JDK's native methods, one package for each area (rule R6).
package natives

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/desktop"
	"github.com/bromovm/bromo/internal/jdk/natives/ffi"
	"github.com/bromovm/bromo/internal/jdk/natives/instrument"
	"github.com/bromovm/bromo/internal/jdk/natives/invoke"
	"github.com/bromovm/bromo/internal/jdk/natives/lang"
	"github.com/bromovm/bromo/internal/jdk/natives/late"
	"github.com/bromovm/bromo/internal/jdk/natives/loading"
	"github.com/bromovm/bromo/internal/jdk/natives/memory"
	"github.com/bromovm/bromo/internal/jdk/natives/recorder"
	"github.com/bromovm/bromo/internal/jdk/natives/reflection"
	"github.com/bromovm/bromo/internal/jdk/natives/trace"
	"github.com/bromovm/bromo/internal/jdk/natives/virtual"
)

// Tools are the natives that the VM itself also drives.
type Tools struct {
	Agents   instrument.Agents
	Recorder recorder.Recorder
}

// All binds every native for a new VM.
func All() *binding.Registry { return AllWith(new(Tools)) }

// AllWith is All for a VM that drives the tools.
func AllWith(tools *Tools) *binding.Registry {
	r := &binding.Registry{}
	lang.Register(r)
	late.Register(r)
	loading.Register(r, ffi.NewBridge(r))
	memory.Register(r)
	reflection.Register(r)
	// A search by name binds the areas in this order, so the rarest come last.
	r.Defer(invoke.Register)
	r.Defer(trace.Register)
	r.Defer(virtual.Register)
	registerOS(r)
	r.Defer(tools.Agents.Register)
	r.Defer(tools.Recorder.Register)
	desktop.Register(r)
	return r
}
