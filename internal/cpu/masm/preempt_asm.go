//go:build amd64 || arm64

package masm

// readGoroutine copies the record that the Goroutine register points at, together with the stack pointer.
func readGoroutine() (g goroutine, sp uintptr)
