//go:build linux || darwin || windows

package process

import (
	"cmp"
	"errors"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/machine"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// A ProcessHandle is a process's number with its time of start, in milliseconds, where 0 stands for any.

const (
	anyStart = 0
	infoType = "java/lang/ProcessHandleImpl$Info"
)

func registerHandles(r *binding.Registry) {
	c := r.Class("java/lang/ProcessHandleImpl")
	c.Setup("initNative")
	c.Bind("getCurrentPid0", "()J", binding.Func0(func(e *binding.Env) (int64, error) { return int64(processes.Self()), nil }))
	c.Bind("waitForProcessExit0", "(JZ)I", binding.Func2(wait))
	c.Bind("isAlive0", "(J)J", binding.Func1(startTime))
	c.Bind("parent0", "(JJ)J", binding.Func2(parent))
	c.Bind("getProcessPids0", "(J[J[J[J)I", binding.Func4(list))
	c.Bind("destroy0", "(JJZ)Z", binding.Func3(destroy))
	c = r.Class(infoType)
	c.Setup("initIDs")
	c.Bind("info0", "(J)V", binding.Proc2(describe))
}

func find(e *binding.Env, pid, started int64) (processes.Status, bool) {
	status, err := oscall.Call(e, func() (processes.Status, error) { return e.Host.Processes.Status(processes.PID(pid)) })
	return status, err == nil && (started == anyStart || started == status.Started.UnixMilli())
}

func wait(e *binding.Env, pid int64, reap bool) (int32, error) {
	const notAChild = -2 // the JDK then watches the process itself
	caller := e.Caller()
	status, err := oscall.Call(e, func() (int, error) { return e.Host.Processes.Wait(caller, processes.PID(pid), reap) })
	if errors.Is(err, posix.ECHILD) {
		return notAChild, nil
	}
	return int32(status), err
}

func startTime(e *binding.Env, pid int64) (int64, error) {
	if status, found := find(e, pid, anyStart); found {
		return status.Started.UnixMilli(), nil
	}
	return -1, nil
}

func parent(e *binding.Env, pid, started int64) (int64, error) {
	if status, found := find(e, pid, started); found {
		return int64(status.Parent), nil
	}
	return -1, nil
}

// list stores the children of a process, or with 0 all processes, as far as the arrays reach, and counts them all.
func list(e *binding.Env, of int64, pids, parents, startTimes object.Handle) (count int32, _ error) {
	store := func(array object.Handle, value int64) {
		if !array.IsNull() && count < array.Get().Length() {
			object.Elements[int64](array.Get())[count] = value
		}
	}
	all, err := oscall.Call(e, e.Host.Processes.All)
	for _, pid := range all {
		if status, found := find(e, int64(pid), anyStart); found && (of == 0 || of == int64(status.Parent)) {
			store(pids, int64(pid))
			store(parents, int64(status.Parent))
			store(startTimes, status.Started.UnixMilli())
			count++
		}
	}
	return count, oscall.Exception("java/lang/RuntimeException", err)
}

func destroy(e *binding.Env, pid, started int64, forcibly bool) (bool, error) {
	signal := posix.SIGTERM
	if forcibly {
		signal = posix.SIGKILL
	}
	_, found := find(e, pid, started)
	return found && e.Host.Processes.Signal(processes.PID(pid), signal) == nil, nil
}

func describe(e *binding.Env, this object.Handle, pid int64) (err error) {
	status, found := find(e, pid, anyStart)
	if !found {
		return nil
	}
	object.SetField(this.Get(), known.InfoStartTime, status.Started.UnixMilli())
	object.SetField(this.Get(), known.InfoTotalTime, status.CPU.Nanoseconds())

	var command processes.Origin
	texts := map[known.Field]string{}
	e.Blocking(func() {
		command = e.Host.Processes.Origin(processes.PID(pid))
		if user, found := e.Host.Machine.Account(machine.Users, command.User); found {
			texts[known.InfoUser] = user.Name
		} else if command.UserName != "" {
			texts[known.InfoUser] = command.UserName
		}
	})
	if len(command.Args) > 0 {
		texts[known.InfoCommand], texts[known.InfoCommandLine] = cmp.Or(command.Executable, command.Args[0]), strings.Join(command.Args, " ")
	}
	for field, text := range texts {
		value, err := e.NewString(text)
		if err != nil {
			return err
		}
		this.Get().SetField(field, value)
	}
	if len(command.Args) > 1 {
		arguments, err := e.NewStrings(command.Args[1:])
		if err != nil {
			return err
		}
		this.Get().SetField(known.InfoArguments, arguments)
	}
	return nil
}
