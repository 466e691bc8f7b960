//go:build !linux

package kernel

import (
	"sync/atomic"
	"time"
)

// Nap sleeps for some time.
func Nap(_ *atomic.Uint32, _ uint32, d time.Duration) { time.Sleep(d) }

// Rouse does nothing: a nap is short.
func Rouse(*atomic.Uint32) {}
