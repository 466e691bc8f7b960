package goroutine

import "runtime"

// GrowStack gives the running goroutine a stack of 32 KiB. Go doubles a stack each time that it overflows, and reads the
// tables of every frame to move it. In a new process those reads are page faults, so one early move costs far less.
//
//go:noinline
func GrowStack() {
	if isNever {
		var frame [24 << 10]byte
		runtime.KeepAlive(&frame)
	}
}

// isNever is a variable, so that the compiler keeps the frame.
var isNever bool
