package host

// What the system tells about any process, and about its users.

import (
	"bytes"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is the unit of times in /proc, which Linux fixes for programs whatever its own rate.
const clockTick = 10 * time.Millisecond

// ProcessStatus is the cheap part of what is known about a process.
type ProcessStatus struct {
	Parent  PID
	Started time.Time // with the PID, it tells a process from a later one of the same number
	CPU     time.Duration
}

// ProcessCommand is how a process was started. Parts that may not be read are empty.
type ProcessCommand struct {
	Executable string
	Args       []string
	User       int // -1 if unknown
}

// PID returns the number of the process that the VM is in.
func (*Host) PID() PID { return PID(os.Getpid()) }

// Processes lists all processes.
func (*Host) Processes() ([]PID, error) {
	entries, err := os.ReadDir("/proc")
	var pids []PID
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, PID(pid))
		}
	}
	return pids, err
}

// ProcessStatus describes a process, or fails if there is none.
func (h *Host) ProcessStatus(pid PID) (ProcessStatus, error) {
	// Positions in proc_pid_stat(5), counted from the field behind the command's name, which may hold anything.
	const parent, userTime, systemTime, startTime = 1, 11, 12, 19
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return ProcessStatus{}, err
	}
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) <= startTime {
		return ProcessStatus{}, unix.ESRCH
	}
	number := func(i int) int64 {
		n, _ := strconv.ParseInt(fields[i], 10, 64)
		return n
	}
	return ProcessStatus{
		Parent:  PID(number(parent)),
		Started: h.bootTime().Add(time.Duration(number(startTime)) * clockTick),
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

// ProcessCommand describes how a process was started.
func (*Host) ProcessCommand(pid PID) ProcessCommand {
	dir := fmt.Sprintf("/proc/%d/", pid)
	command := ProcessCommand{User: -1}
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

// Signal sends a signal to one process, which is never the VM's own.
func (h *Host) Signal(pid PID, signal unix.Signal) error {
	if pid <= 0 || pid == h.PID() {
		return unix.EPERM
	}
	return unix.Kill(int(pid), signal)
}

// UserID returns the process's real user.
func (*Host) UserID() int { return os.Getuid() }

// User returns the account with a number.
func (*Host) User(id int) (*user.User, error) { return user.LookupId(strconv.Itoa(id)) }

// UserNamed returns the account with a name.
func (*Host) UserNamed(name string) (*user.User, error) { return user.Lookup(name) }

// Group returns the group with a number.
func (*Host) Group(id int) (*user.Group, error) { return user.LookupGroupId(strconv.Itoa(id)) }

// GroupNamed returns the group with a name.
func (*Host) GroupNamed(name string) (*user.Group, error) { return user.LookupGroup(name) }

// KernelRelease returns the version of Linux.
func (*Host) KernelRelease() string {
	var name unix.Utsname
	_ = unix.Uname(&name) // fails only for a bad address
	return unix.ByteSliceToString(name.Release[:])
}

// GroupIDs returns the process's real group, and its further groups.
func (*Host) GroupIDs() (int, []int, error) {
	further, err := os.Getgroups()
	return os.Getgid(), further, err
}
