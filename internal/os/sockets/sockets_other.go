//go:build !linux && !darwin && !windows

package sockets

// Sockets has no instances on this platform.
type Sockets struct{}
