//go:build linux || darwin

package process

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerChildren(r *binding.Registry) {
	r.Class("java/lang/ProcessEnvironment").Bind("environ", "()[[B", binding.Func0(environment))
	c := r.Class("java/lang/ProcessImpl")
	c.Setup("init")
	c.Bind("forkAndExec", "(I[B[B[BI[BI[B[IZ)I", binding.Func11(start))
}

// environment returns names and values in turn. The JDK lets the first of two equal names count, and Go the last.
func environment(e *binding.Env) (object.Object, error) {
	var parts [][]byte
	for _, entry := range slices.Backward(e.Host.Environ()) {
		if name, value, ok := strings.Cut(entry, "="); ok {
			parts = append(parts, []byte(name), []byte(value))
		}
	}
	return binding.NewArrayOf(e, "[B", parts, e.NewBytes)
}

// cStrings splits an array of NUL-terminated texts. Only null gives nil.
func cStrings(block object.Handle) []string {
	if block.IsNull() {
		return nil
	}
	texts := strings.Split(string(block.Get().Bytes()), "\x00")
	return texts[:len(texts)-1]
}

// start ignores the launch mechanism and the helper program: Go starts children itself.
func start(e *binding.Env, _ object.Handle, _ int32, _, program, args object.Handle, _ int32, env object.Handle, _ int32,
	dir, streams object.Handle, mergeStderr bool,
) (int32, error) {
	cmd := processes.Command{Args: append(cStrings(program), cStrings(args)...), Env: cStrings(env), MergeStderr: mergeStderr}
	if !dir.IsNull() {
		cmd.Dir = cStrings(dir)[0]
	}
	for i, fd := range object.Elements[int32](streams.Get()) {
		cmd.Streams[i] = host.FD(fd)
	}
	if slices.Contains(cmd.Args, strconv.Itoa(int(processes.Self()))) { // as Mockito starts the tool that loads its agent
		e.Blocking(e.Machine.ExpectTool)
	}
	var pipes [3]host.FD
	pid, err := oscall.Call(e, func() (pid processes.PID, err error) {
		pid, pipes, err = e.Host.Processes.Start(cmd)
		return pid, err
	})
	if throw.IsUnwind(err) {
		return 0, err
	}
	if err != nil {
		return 0, throw.New(throw.IO, "Exec failed, error: %d (%s) ", host.Errno(err), host.Message(err))
	}
	for i, fd := range pipes {
		object.Elements[int32](streams.Get())[i] = int32(fd)
	}
	return int32(pid), nil
}
