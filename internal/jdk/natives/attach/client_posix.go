//go:build linux || darwin

package attach

import (
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/os/rendezvous"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Register binds the natives with which a program finds other VMs, and attaches to them.
func Register(r *binding.Registry) {
	const aString, aBuffer = "Ljava/lang/String;", "Ljava/nio/ByteBuffer;"
	c := r.Class("sun/tools/attach/VirtualMachineImpl")
	if runtime.GOOS == "linux" { // the tools of macOS ask in another way, which Bromo lacks
		c.Bind("sendQuitTo", "(I)V", binding.Proc1(askToListen))
	}
	c.Bind("checkPermissions", "("+aString+")V", binding.Proc1(checkPermissions))
	c.Bind("socket", "()I", binding.Func0(func(e *binding.Env) (int32, error) {
		fd, err := e.Host.Sockets.Open(unix.AF_UNIX, unix.SOCK_STREAM, 0)
		return int32(fd), oscall.IOException(err)
	}))
	c.Bind("connect", "(I"+aString+")V", binding.Proc2(connect))
	c.Bind("close", "(I)V", binding.Proc1(func(e *binding.Env, fd int32) error { return oscall.IOException(oscall.Close(e, host.FD(fd))) }))
	c.Bind("read", "(I[BII)I", binding.Func4(read))
	c.Bind("write", "(I[BII)V", binding.Proc4(write))

	c = r.Class("jdk/internal/perf/Perf")
	c.Bind("attach0", "(I)"+aBuffer, binding.Func2(mapCounters))
	c.Bind("detach", "("+aBuffer+")V", binding.Proc2(func(e *binding.Env, _, buffer object.Handle) error {
		return e.Host.Memory.Unmap(host.Address(object.GetField[int64](buffer.Get(), known.BufferAddress)))
	}))
	r.Class("jdk/internal/vm/VMSupport").Bind("getVMTemporaryDirectory", "()"+aString, binding.Func0(func(e *binding.Env) (object.Object, error) {
		return e.NewString(rendezvous.TempDir)
	}))
}

// askToListen sends no signal to the VM's own process, which may be a Go program's.
func askToListen(e *binding.Env, pid int32) error {
	if processes.PID(pid) != processes.Self() {
		return oscall.IOException(e.Host.Processes.Signal(processes.PID(pid), unix.SIGQUIT))
	}
	var listens bool
	if e.Blocking(func() { listens = e.Machine.AnswerTool() }); !listens {
		return throw.New(throw.IO, "this VM accepts no tool")
	}
	return nil
}

// checkPermissions refuses a socket that another user could have made, or could use.
func checkPermissions(e *binding.Env, name object.Handle) error {
	const othersReadOrWrite = 0o066
	path := name.Text()
	status, err := e.Host.Files.Stat(host.WorkingDir, path, true)
	if err != nil {
		return oscall.IOException(err)
	}
	uid, gid := rendezvous.Self()
	if uid != 0 && (int(status.User) != uid || int(status.Group) != gid) || status.Mode&othersReadOrWrite != 0 {
		return throw.New(throw.IO, "well-known file %s is not secure: it must be the current user's, and no other's to read or write", path)
	}
	return nil
}

func connect(e *binding.Env, fd int32, name object.Handle) error {
	address, caller := &unix.SockaddrUnix{Name: name.Text()}, e.Caller()
	err := oscall.Do(e, func() error { return e.Host.Sockets.Connect(caller, host.FD(fd), address) })
	if errors.Is(err, unix.ENOENT) {
		return throw.Bare("java/io/FileNotFoundException")
	}
	return oscall.IOException(err)
}

func read(e *binding.Env, fd int32, array object.Handle, offset, length int32) (int32, error) {
	buffer, caller := make([]byte, length), e.Caller()
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Read(caller, host.FD(fd), buffer) })
	if err != nil || n == 0 {
		return -1, oscall.IOException(err)
	}
	return int32(copy(array.Get().Bytes()[offset:], buffer[:n])), nil
}

func write(e *binding.Env, fd int32, array object.Handle, offset, length int32) error {
	for rest, caller := slices.Clone(array.Get().Bytes()[offset:][:length]), e.Caller(); len(rest) > 0; {
		n, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Write(caller, host.FD(fd), rest) })
		if err != nil {
			return oscall.IOException(err)
		}
		rest = rest[n:]
	}
	return nil
}

// mapCounters maps the counters of a process; zero means this one. The JDK takes the exception to mean that it has none.
func mapCounters(e *binding.Env, _ object.Handle, pid int32) (object.Object, error) {
	if pid == 0 {
		pid = int32(processes.Self())
	}
	var address host.Address
	var size int64
	err := e.Host.Guard.CheckAccess(policy.Access{Kind: policy.ReachProcess, Target: "all", Routine: true})
	if err == nil {
		e.Blocking(func() { address, size, err = e.Host.Files.MapFile(rendezvous.FindCounters(int(pid))) })
	}
	if err != nil {
		return object.Object{}, throw.New(throw.IllegalArgument, "Process not found")
	}
	buffer, err := e.New("java/nio/DirectByteBuffer", "(JJ)V", object.Long(int64(address)), object.Long(size))
	return buffer.Get(), err
}
