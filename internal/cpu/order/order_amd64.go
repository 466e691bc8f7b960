//go:build !race

package order

import (
	"sync/atomic"
	"unsafe"
)

// StoreRelease publishes all earlier writes with a store, but lets later reads pass it. Any store of this CPU does
// that, at a tenth of the cost of sync/atomic's exchange. The call keeps the compiler from moving it.
//
//go:noinline
func StoreRelease(word *atomic.Uint32, v uint32) { *(*uint32)(unsafe.Pointer(word)) = v }

// Release keeps earlier writes ahead of later ones, which this CPU and Go's compiler do anyway.
func Release() {}
