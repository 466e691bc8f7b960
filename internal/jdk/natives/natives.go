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
	virtual.Register(r)
	late.Register(r)
	loading.Register(r, ffi.NewBridge(r))
	invoke.Register(r)
	memory.Register(r)
	reflection.Register(r)
	trace.Register(r)
	desktop.Register(r)
	tools.Agents.Register(r)
	tools.Recorder.Register(r)
	registerOS(r)
	return r
}
