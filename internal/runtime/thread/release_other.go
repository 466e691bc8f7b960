//go:build !amd64 || race

package thread

import "sync/atomic"

// storeRelease publishes all earlier writes with a store.
func storeRelease(word *atomic.Uint32, v uint32) { word.Store(v) }
