//go:build linux || darwin || windows

package javanet

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerUnixSockets(c binding.Binder) {
	c.Bind("init", "()Z", binding.Func0(func(e *binding.Env) (bool, error) {
		return !isWinsock || e.Host.Sockets.HasProtocol(posix.AF_UNIX), nil
	}))
	c.Bind("socket0", "()I", binding.Func0(func(e *binding.Env) (int32, error) {
		fd, err := oscall.Call(e, func() (host.FD, error) { return e.Host.Sockets.Open(posix.AF_UNIX, posix.SOCK_STREAM, 0) })
		return int32(fd), socketFailure(err)
	}))
	c.Bind("bind0", "("+fileDescriptor+"[B)V", binding.Proc2(bindUnix))
	c.Bind("connect0", "("+fileDescriptor+"[B)I", binding.Func2(connectUnix))
	c.Bind("accept0", "("+fileDescriptor+fileDescriptor+"[Ljava/lang/Object;)I", binding.Func3(acceptUnix))
	c.Bind("localAddress0", "("+fileDescriptor+")[B", binding.Func1(localPath))
}

func socketAt(name object.Handle) (posix.Sockaddr, error) {
	const longest = len(posix.RawSockaddrUnix{}.Path) - 2
	if int(name.Get().Length()) > longest {
		return nil, throw.New(oscall.SocketException, "Unix domain path too long")
	}
	return &posix.SockaddrUnix{Name: string(name.Get().Bytes())}, nil
}

func newPath(e *binding.Env, address posix.Sockaddr) (object.Object, error) {
	if local, ok := address.(*posix.SockaddrUnix); ok {
		return e.NewBytes([]byte(local.Name))
	}
	return e.NewBytes(nil)
}

func bindUnix(e *binding.Env, socket, name object.Handle) error {
	to, err := socketAt(name)
	if err != nil {
		return err
	}
	return bind(e, socket, to)
}

func connectUnix(e *binding.Env, socket, name object.Handle) (int32, error) {
	to, err := socketAt(name)
	if err != nil {
		return 0, err
	}
	return connect(e, socket, to)
}

func acceptUnix(e *binding.Env, listener, connection, peerInto object.Handle) (int32, error) {
	return accept(e, listener, connection, peerInto, func(peer posix.Sockaddr) (object.Object, error) { return newPath(e, peer) })
}

func localPath(e *binding.Env, socket object.Handle) (object.Object, error) {
	address, err := e.Host.Sockets.LocalAddress(oscall.FD(socket.Get()))
	if err != nil {
		return object.Object{}, socketFailure(err)
	}
	return newPath(e, address)
}
