//go:build linux || darwin

// Package javaio implements the natives of java.io's files, streams and console.
//
// Reaches: Descriptors, Files, Memory.
package javaio

import "github.com/bromovm/bromo/internal/exec/binding"

// Register binds the package's natives.
func Register(r *binding.Registry) {
	registerDescriptors(r)
	registerStreams(r)
	registerFileSystem(r)
	registerConsole(r)
}
