package vmem

import (
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/libc"
)

const codeProtection, codeFlags = unix.PROT_READ | unix.PROT_WRITE | unix.PROT_EXEC, unix.MAP_JIT

// whileWritable trades this thread's right to run code for the right to write it. An Intel Mac always has both.
func (Mapping) whileWritable(write func()) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	libc.Quick(libc.ProtectJITCode, 0, 0)
	defer libc.Quick(libc.ProtectJITCode, 1, 0)
	write()
	return nil
}

func flushCode(m Mapping) { libc.Quick(libc.InvalidateCode, uintptr(m.Start), uintptr(m.Size)) }
