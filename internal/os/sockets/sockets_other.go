//go:build !linux && !darwin

package sockets

// Sockets has no instances on this platform.
type Sockets struct{}
