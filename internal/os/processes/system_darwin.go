package processes

import (
	"bytes"
	"encoding/binary"
	"errors"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/libc"
)

// What the POSIX files of this package need of macOS.

const ownDescriptors = "/dev/fd"

// exitWatch gets a descriptor that tells when a child has ended.
type exitWatch struct{}

func (*exitWatch) attributes() *syscall.SysProcAttr { return nil }

// descriptor waits in a kqueue, because waitid here also returns for a child that has only stopped.
func (*exitWatch) descriptor(pid PID) (int, error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return -1, err
	}
	ended, err := readableAfter(func() {
		exit := []unix.Kevent_t{{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}}
		_, _ = fdtable.Restart(func() (int, error) { return unix.Kevent(queue, exit, make([]unix.Kevent_t, 1), nil) }) // it fails for one that has ended
		_ = unix.Close(queue)
	})
	if err != nil {
		return -1, errors.Join(err, unix.Close(queue))
	}
	return ended, nil
}

func exitStatus(pid PID, reap bool) (int, error) {
	const exited, byNumber = 1, 1 // CLD_EXITED, P_PID
	if reap {
		var status unix.WaitStatus
		_, err := fdtable.Restart(func() (int, error) { return unix.Wait4(int(pid), &status, 0, nil) })
		if status.Signaled() {
			return 128 + int(status.Signal()), err
		}
		return status.ExitStatus(), err
	}
	var info struct { // siginfo_t
		_, _, code   int32
		_, _, status int32
		_            [10]uint64
	}
	_, err := fdtable.Restart(func() (int, error) {
		return libc.Call(libc.Waitid, byNumber, uintptr(pid), uintptr(unsafe.Pointer(&info)), unix.WEXITED|unix.WNOWAIT)
	})
	if info.code != exited {
		return 128 + int(info.status), err
	}
	return int(info.status), err
}

type system struct{}

func newSystem() system { return system{} }

func listAll() (pids []PID, _ error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		if pid := all[i].Proc.P_pid; pid != 0 { // which is the kernel
			pids = append(pids, PID(pid))
		}
	}
	return pids, err
}

func (*Processes) readStatus(pid PID) (Status, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", int(pid))
	if err != nil {
		return Status{}, unix.ESRCH // the kernel answers with no bytes
	}
	return Status{Parent: PID(info.Eproc.Ppid), Started: time.Unix(info.Proc.P_starttime.Unix()), CPU: processorTime(pid)}, nil
}

// processorTime is zero for another user's process.
func processorTime(pid PID) time.Duration {
	const taskInfo = 4 // PROC_PIDTASKINFO
	var task struct {  // struct proc_taskinfo
		_, _, user, system uint64
		_                  [8]uint64
	}
	tick := struct{ nanoseconds, per uint32 }{1, 1}
	_, _ = libc.Call(libc.ProcPidinfo, uintptr(pid), taskInfo, 0, uintptr(unsafe.Pointer(&task)), unsafe.Sizeof(task))
	_, _ = libc.Call(libc.MachTimebaseInfo, uintptr(unsafe.Pointer(&tick)))
	return time.Duration((task.user + task.system) * uint64(tick.nanoseconds) / uint64(tick.per))
}

func readStart(pid PID) start {
	block, _ := unix.SysctlRaw("kern.procargs2", int(pid)) // another user's is closed
	return parseStart(block)
}

func readOrigin(pid PID) Origin {
	s := readStart(pid)
	origin := Origin{Executable: s.executable, Args: s.args, User: -1}
	if info, err := unix.SysctlKinfoProc("kern.proc.pid", int(pid)); err == nil {
		origin.User = int(info.Eproc.Ucred.Uid)
	}
	return origin
}

func readEnvironment(pid PID) []byte { return readStart(pid).environment }

// start is what a process was started with.
type start struct {
	executable  string
	args        []string
	environment []byte
}

// parseStart reads a count of arguments, the program's path, padding, the arguments, and the environment.
func parseStart(block []byte) (s start) {
	if len(block) < 4 {
		return s
	}
	path, rest, _ := bytes.Cut(block[4:], []byte{0})
	s.executable, rest = string(path), bytes.TrimLeft(rest, "\x00")
	for count := binary.NativeEndian.Uint32(block); count > 0 && len(rest) > 0; count-- {
		var arg []byte
		arg, rest, _ = bytes.Cut(rest, []byte{0})
		s.args = append(s.args, string(arg))
	}
	s.environment = rest
	return s
}
