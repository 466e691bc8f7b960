package goroutine

import "unsafe"

// current returns the runtime's record of the running goroutine.
func current() unsafe.Pointer
