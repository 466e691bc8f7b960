// Package linked makes the program that imports it a dynamic one, which needs the C library to start.
package linked

import "github.com/bromovm/bromo/internal/os/clib"

// Runtime gives the program's C library, or nil on a platform where Bromo cannot call it.
func Runtime() *clib.Runtime { return runtimeOfPlatform() }
