//go:build !race

package order

import "sync/atomic"

// StoreRelease publishes all earlier writes with a store.
func StoreRelease(word *atomic.Uint32, v uint32) { word.Store(v) }

// Release keeps earlier writes ahead of later ones. No operation of sync/atomic does: a later plain store may pass it.
func Release()

// Full keeps all earlier accesses ahead of all later ones. An atomic update does not, where it is a pair of instructions.
func Full()
