package processes

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/apple"
	"github.com/bromovm/bromo/internal/os/fdtable"
)

// What the POSIX files of this package need of Linux.

const ownDescriptors = "/proc/self/fd"

// exitWatch gets a descriptor that tells when a child has ended.
type exitWatch struct{ pidfd int }

func (w *exitWatch) attributes() *syscall.SysProcAttr {
	if w.pidfd = -1; apple.Rules {
		return nil
	}
	return &syscall.SysProcAttr{PidFD: &w.pidfd}
}

// descriptor is the pidfd, if the kernel has those.
func (w *exitWatch) descriptor(pid PID) (int, error) {
	if w.pidfd >= 0 {
		return w.pidfd, nil
	}
	return readableAfter(func() { _, _ = exitStatus(pid, false) }) // Wait asks again
}

func exitStatus(pid PID, reap bool) (int, error) {
	const exited = 1 // CLD_EXITED
	// This is the part of siginfo_t that describes a child, which package unix leaves opaque.
	var info struct {
		_, _, code int32
		_          [0]uintptr
		_, _       int32 // process and user
		status     int32
		_          [128]byte
	}
	options := unix.WEXITED
	if !reap {
		options |= unix.WNOWAIT
	}
	_, err := fdtable.Restart(func() (int, error) {
		return 0, unix.Waitid(unix.P_PID, int(pid), (*unix.Siginfo)(unsafe.Pointer(&info)), options, nil)
	})
	if info.code != exited {
		return 128 + int(info.status), err
	}
	return int(info.status), err
}

// clockTick is the unit of times in /proc, which Linux fixes for programs whatever its own rate.
const clockTick = 10 * time.Millisecond

// system is what reading a status needs.
type system struct{ bootTime func() time.Time }

func newSystem() system { return system{sync.OnceValue(readBootTime)} }

func listAll() (pids []PID, _ error) {
	names, err := namesIn("/proc")
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, PID(pid))
		}
	}
	return pids, err
}

func (p *Processes) readStatus(pid PID) (Status, error) {
	// Positions in proc_pid_stat(5), counted from the field behind the command's name, which may hold anything.
	const parent, userTime, systemTime, startTime = 1, 11, 12, 19
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return Status{}, err
	}
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) <= startTime {
		return Status{}, unix.ESRCH
	}
	number := func(i int) int64 {
		n, _ := strconv.ParseInt(fields[i], 10, 64)
		return n
	}
	return Status{
		Parent:  PID(number(parent)),
		Started: p.bootTime().Add(time.Duration(number(startTime)) * clockTick),
		CPU:     time.Duration(number(userTime)+number(systemTime)) * clockTick,
	}, nil
}

// readBootTime is called once, because the answer moves when the clock is set.
func readBootTime() time.Time {
	text, _ := os.ReadFile("/proc/stat")
	_, rest, _ := strings.Cut(string(text), "\nbtime ")
	digits, _, _ := strings.Cut(rest, "\n")
	seconds, _ := strconv.ParseInt(digits, 10, 64)
	return time.Unix(seconds, 0)
}

func readOrigin(pid PID) Origin {
	dir := fmt.Sprintf("/proc/%d/", pid)
	command := Origin{User: -1}
	command.Executable, _ = os.Readlink(dir + "exe")
	if line, _ := os.ReadFile(dir + "cmdline"); len(line) > 0 {
		command.Args = strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	}
	var stat unix.Stat_t
	if unix.Stat(dir, &stat) == nil {
		command.User = int(stat.Uid)
	}
	return command
}

func readEnvironment(pid PID) []byte {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // another user's is closed, as is its process
	return environment
}
