//go:build linux

// Package javaio implements the natives of java.io's files, streams and console.
package javaio

import "github.com/bromovm/bromo/internal/native"

// Register binds the package's natives.
func Register(r *native.Registry) {
	registerDescriptors(r)
	registerStreams(r)
	registerFileSystem(r)
	registerConsole(r)
}
