package jit

import (
	"github.com/bromovm/bromo/internal/jit/amd64"
	"github.com/bromovm/bromo/internal/jit/backend"
)

func newTarget(baseline bool) backend.Target { return amd64.Machine{Baseline: baseline} }
