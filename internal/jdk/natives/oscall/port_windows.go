package oscall

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
)

// JoinPort is CreateIoCompletionPort: it makes a port if it is given none, or else gives one to a descriptor.
func JoinPort(e *binding.Env, fd, port, key int64) (int64, error) {
	if port == 0 {
		made, err := e.Host.Descriptors.NewPort()
		return int64(made), err
	}
	return port, e.Host.Descriptors.Associate(host.FD(fd), host.FD(port), key)
}

// Begin starts an operation of an asynchronous channel, whose outcome always comes through its port.
func Begin(e *binding.Env, start func() error) (int32, error) {
	return Unavailable, IOException(Do(e, start))
}
