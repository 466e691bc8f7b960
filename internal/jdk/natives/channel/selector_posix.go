//go:build linux || darwin

package channel

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
)

func registerSelectors(r *binding.Registry) {
	registerQueues(r)
	r.Class("sun/nio/ch/PollSelectorImpl").Bind("poll", "(JII)I", binding.Func3(poll))
}

func created(fd host.FD, err error) (int32, error) { return int32(fd), oscall.IOException(err) }

func poll(e *binding.Env, array int64, count, timeout int32) (int32, error) {
	caller := e.Caller()
	fds := arrayAt[fdtable.PollFD](e, array, count)
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Poll(caller, fds, oscall.Timeout(int64(timeout))) })
	return oscall.Status[int32](n, err, oscall.IOException)
}
