package processes

// Any process, by its number.

import (
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/win32"
)

// own are the processes that need no right: the VM's, and its children.
func (p *Processes) own() []PID {
	p.mu.Lock()
	defer p.mu.Unlock()
	pids := []PID{Self()}
	for ch := range p.children {
		pids = append(pids, ch.pid)
	}
	return pids
}

func (p *Processes) open(pid PID, access uint32, use func(windows.Handle) error) error {
	if p.guard.IsActive() && !slices.Contains(p.own(), pid) {
		if err := p.guard.Check(policy.ReachProcess, strconv.Itoa(int(pid))); err != nil {
			return err
		}
	}
	process, err := windows.OpenProcess(access|windows.SYNCHRONIZE|windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return posix.ECHILD
	}
	defer func() { _ = windows.CloseHandle(process) }() // the process goes on
	return use(process)
}

// Wait waits for a process to end, and returns its status. For one that cannot be awaited the error is ECHILD.
func (p *Processes) Wait(c fdtable.Caller, pid PID, _ bool) (status int, err error) {
	err = p.open(pid, 0, func(process windows.Handle) (err error) {
		if _, err = p.await(c, process, fdtable.Forever); err == nil {
			status, err = exitStatus(process)
		}
		return err
	})
	return status, err
}

// All lists all processes.
func (p *Processes) All() (pids []PID, _ error) {
	if p.guard.Check(policy.ReachProcess, "all") != nil {
		return p.own(), nil //nolint:nilerr // the others are hidden
	}
	list, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = windows.CloseHandle(list) }() // it was only read
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err := windows.Process32First(list, &entry); err == nil; err = windows.Process32Next(list, &entry) {
		pids = append(pids, PID(entry.ProcessID))
	}
	return pids, nil
}

// Status describes a process, or fails if there is none.
func (p *Processes) Status(pid PID) (s Status, err error) {
	err = p.open(pid, 0, func(process windows.Handle) error {
		if hasEnded(process) {
			return posix.ECHILD
		}
		var basic windows.PROCESS_BASIC_INFORMATION
		var started, ended, kernel, user windows.Filetime
		if err := windows.NtQueryInformationProcess(process, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil); err != nil {
			return err
		}
		err := windows.GetProcessTimes(process, &started, &ended, &kernel, &user)
		s = Status{Parent: PID(basic.InheritedFromUniqueProcessId), Started: win32.Time(started), CPU: win32.Duration(kernel) + win32.Duration(user)}
		return err
	})
	return s, err
}

// Origin describes how a process was started. The system does not tell its arguments.
func (p *Processes) Origin(pid PID) Origin {
	origin := Origin{User: -1}
	if pid == Self() && p.guard.Check(policy.ReachProcess, strconv.Itoa(int(pid))) != nil { // it is the host program's
		return origin
	}
	_ = p.open(pid, 0, func(process windows.Handle) error { // what cannot be read stays empty
		path := make([]uint16, windows.MAX_LONG_PATH)
		if windows.QueryFullProcessImageName(process, 0, &path[0], new(uint32(len(path)))) == nil {
			origin.Executable = windows.UTF16ToString(path)
			origin.Args = []string{origin.Executable}
		}
		if err := p.guard.CheckAccess(policy.Access{Kind: policy.InspectMachine, Target: "accounts", Routine: true}); err != nil {
			return err
		}
		var token windows.Token
		if err := windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token); err != nil {
			return err
		}
		defer token.Close()
		user, err := token.GetTokenUser()
		if err != nil {
			return err
		}
		name, domain, _, err := user.User.Sid.LookupAccount("")
		if err == nil {
			origin.UserName = domain + `\` + name
		}
		return err
	})
	return origin
}

// Signal ends a process, which is never the VM's own: Windows has no gentler way.
func (p *Processes) Signal(pid PID, _ posix.Signal) error {
	if pid == Self() {
		return windows.ERROR_ACCESS_DENIED
	}
	return p.open(pid, windows.PROCESS_TERMINATE, func(process windows.Handle) error { return windows.TerminateProcess(process, killedStatus) })
}
