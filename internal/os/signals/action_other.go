//go:build !linux

package signals

import (
	"os/signal"
	"syscall"
)

func swallowedByGo() []syscall.Signal { return nil }

func restoreDefault(sig syscall.Signal) { signal.Reset(sig) }
