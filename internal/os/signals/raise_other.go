//go:build !windows

package signals

import (
	"os"
	"syscall"
)

func (*Owner) raise(sig syscall.Signal) error {
	self, err := os.FindProcess(os.Getpid())
	if err != nil {
		return err
	}
	return self.Signal(sig)
}
