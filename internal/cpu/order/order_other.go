//go:build (!amd64 && !arm64) || race

package order

import "sync/atomic"

// StoreRelease publishes all earlier writes with a store.
func StoreRelease(word *atomic.Uint32, v uint32) { word.Store(v) }

// Release keeps earlier writes ahead of later ones.
func Release() { Full() }
