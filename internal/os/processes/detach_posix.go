//go:build linux || darwin

package processes

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Detach starts a program that does background work for a process which is about to end. It holds none of that one's
// files, folders or terminal, so nobody waits for it, and it takes only the time that others leave.
func Detach(program string, env []string) error {
	const idlest = 19
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	pid, err := syscall.ForkExec(program, []string{program}, &syscall.ProcAttr{Dir: "/", Env: env,
		Files: withOthersClosed([3]uintptr{null.Fd(), null.Fd(), null.Fd()}), Sys: &syscall.SysProcAttr{Setsid: true}})
	if err == nil {
		err = unix.Setpriority(unix.PRIO_PGRP, pid, idlest)
	}
	return errors.Join(err, null.Close())
}
