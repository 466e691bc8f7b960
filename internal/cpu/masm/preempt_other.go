//go:build !amd64 && !arm64

package masm

func readGoroutine() (g goroutine, sp uintptr) { return goroutine{}, 0 }
