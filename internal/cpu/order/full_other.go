//go:build !arm64 || race

package order

import "sync/atomic"

// Full keeps all earlier accesses ahead of all later ones, as any atomic update does here.
func Full() {
	var word atomic.Uint32
	word.Add(1)
}
