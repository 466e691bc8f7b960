package processes

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// Detach is documented for POSIX.
func Detach(program string, env []string) error {
	cmd := &exec.Cmd{Path: program, Dir: `\`, Env: env,
		SysProcAttr: &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP | windows.IDLE_PRIORITY_CLASS}}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}
