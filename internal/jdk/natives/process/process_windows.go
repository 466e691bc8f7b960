package process

// The JDK itself makes one command line of the arguments, and knows a child by a handle, which is a descriptor here.

import (
	"errors"
	"strings"
	"time"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerChildren(r *binding.Registry) {
	const aString, stillActive = "Ljava/lang/String;", 259
	r.Class("java/lang/ProcessEnvironment").Bind("environmentBlock", "()"+aString, binding.Func0(func(e *binding.Env) (object.Object, error) {
		return e.NewString(strings.Join(e.Host.Environ(), "\x00") + "\x00")
	}))
	c := r.Class("java/lang/ProcessImpl")
	c.Bind("create", "("+aString+aString+aString+"[JZ)J", binding.Func5(start))
	c.Bind("getStillActive", "()I", oscall.Constant[int32](stillActive))
	c.Bind("getExitCodeProcess", "(J)I", binding.Func1(func(e *binding.Env, child int64) (int32, error) {
		status, err := oscall.Call(e, func() (int, error) { return e.Host.Processes.ExitStatus(host.FD(child)) })
		return int32(status), oscall.IOException(err)
	}))
	c.Bind("getProcessId0", "(J)I", binding.Func1(func(e *binding.Env, child int64) (int32, error) {
		pid, err := e.Host.Processes.PIDOf(host.FD(child))
		return int32(pid), oscall.IOException(err)
	}))
	c.Bind("isProcessAlive", "(J)Z", binding.Func1(func(e *binding.Env, child int64) (bool, error) {
		ended, err := hasEnded(e, child, 0)
		return !ended, err
	}))
	c.Bind("waitForInterruptibly", "(J)V", binding.Proc1(func(e *binding.Env, child int64) error { return await(e, child, fdtable.Forever) }))
	c.Bind("waitForTimeoutInterruptibly", "(JJ)V", binding.Proc2(func(e *binding.Env, child, milliseconds int64) error {
		return await(e, child, oscall.Timeout(milliseconds))
	}))
	c.Bind("terminateProcess", "(J)V", binding.Proc1(func(e *binding.Env, child int64) error {
		e.Blocking(func() { e.Host.Processes.Kill(host.FD(child)) })
		return nil
	}))
	c.Bind("closeHandle", "(J)Z", binding.Func1(func(e *binding.Env, child int64) (bool, error) {
		return oscall.Succeeded(oscall.Close(e, host.FD(child)))
	}))
	c.Bind("openForAtomicAppend", "("+aString+")J", binding.Func1(openToAppend))
}

func start(e *binding.Env, line, env, dir, streams object.Handle, mergeStderr bool) (int64, error) {
	cmd := processes.Command{Args: []string{line.Text()}, Dir: dir.Text(), MergeStderr: mergeStderr}
	if !env.IsNull() {
		cmd.Env = strings.Split(strings.TrimRight(env.Text(), "\x00"), "\x00")
	}
	for i, fd := range object.Elements[int64](streams.Get()) {
		cmd.Streams[i] = host.FD(fd)
	}
	var pipes [3]host.FD
	child, err := oscall.Call(e, func() (child host.FD, err error) {
		child, pipes, err = e.Host.Processes.Start(cmd)
		return child, err
	})
	if throw.IsUnwind(err) {
		return 0, err
	}
	if err != nil {
		return 0, throw.New(throw.IO, "CreateProcess error=%d, %s", host.Errno(err), host.Message(err))
	}
	for i, fd := range pipes {
		object.Elements[int64](streams.Get())[i] = int64(fd)
	}
	return int64(child), nil
}

// hasEnded takes a wait that Go has interrupted for one whose time is up: the thread's flag then tells.
func hasEnded(e *binding.Env, child int64, timeout time.Duration) (bool, error) {
	caller := e.Caller()
	ended, err := oscall.Call(e, func() (bool, error) { return e.Host.Processes.Await(caller, host.FD(child), timeout) })
	if errors.Is(err, fdtable.ErrCanceled) && !throw.IsUnwind(err) {
		return false, nil
	}
	return ended, oscall.IOException(err)
}

// await returns early if the thread is interrupted, which nothing tells a call of the host.
func await(e *binding.Env, child int64, timeout time.Duration) error {
	const patience = 20 * time.Millisecond
	for start := time.Now(); !e.IsInterrupted(); {
		pause := patience
		if timeout >= 0 {
			pause = max(min(pause, timeout-time.Since(start)), 0)
		}
		if ended, err := hasEnded(e, child, pause); ended || err != nil || pause == 0 {
			return err
		}
		e.Yield()
	}
	return nil
}

// openToAppend withholds the right to write elsewhere, so that a child's writes append too.
func openToAppend(e *binding.Env, name object.Handle) (int64, error) {
	path := name.Text()
	fd, err := oscall.Call(e, func() (host.FD, error) {
		return e.Host.Files.Create(path, files.Opening{Access: windows.FILE_GENERIC_WRITE &^ windows.FILE_WRITE_DATA,
			Share: windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE, Disposition: windows.OPEN_ALWAYS})
	})
	return int64(fd), oscall.IOException(err)
}
