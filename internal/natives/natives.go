// Package natives gathers the JDK's native methods, one package for each area (rule R6).
package natives

import (
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/natives/invoke"
	"github.com/bromovm/bromo/internal/natives/lang"
	"github.com/bromovm/bromo/internal/natives/loading"
	"github.com/bromovm/bromo/internal/natives/memory"
	"github.com/bromovm/bromo/internal/natives/reflection"
	"github.com/bromovm/bromo/internal/natives/trace"
)

// All binds every native for a new VM.
func All() *native.Registry {
	r := &native.Registry{}
	lang.Register(r)
	loading.Register(r)
	invoke.Register(r)
	memory.Register(r)
	reflection.Register(r)
	trace.Register(r)
	registerOS(r)
	return r
}
