//go:build linux || darwin || windows

// Package process implements the natives behind ProcessBuilder, ProcessHandle and System.getenv.
//
// Reaches: Environment, Files, Machine, Processes.
package process

import (
	"github.com/bromovm/bromo/internal/exec/binding"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	registerChildren(r)
	registerHandles(r)
}
