//go:build linux || darwin || windows

package javanet

import (
	"errors"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerDatagrams(c binding.Binder) {
	c.Bind("receive0", "("+fileDescriptor+"JIJZ)I", binding.Func5(receive))
	c.Bind("send0", "("+fileDescriptor+"JIJI)I", binding.Func5(send))
	c.Bind("disconnect0", "("+fileDescriptor+"Z)V", binding.Proc2(func(e *binding.Env, socket object.Handle, _ bool) error {
		fd := oscall.FD(socket.Get())
		return socketFailure(oscall.Do(e, func() error { return e.Host.Sockets.Disconnect(fd) }))
	}))
}

func datagramFailure(err error) error {
	if errors.Is(err, posix.ECONNREFUSED) {
		return throw.Bare("java/net/PortUnreachableException")
	}
	return socketFailure(err)
}

func receive(e *binding.Env, socket object.Handle, address int64, length int32, sender int64, connected bool) (int32, error) {
	fd, caller := oscall.FD(socket.Get()), e.Caller()
	p, from := oscall.Memory(e, address, length), oscall.Memory(e, sender, posix.SizeofSockaddrInet6)
	for {
		n, err := oscall.Call(e, func() (int, error) { return e.Host.Sockets.ReceiveFrom(caller, fd, p, from) })
		if connected || !errors.Is(err, posix.ECONNREFUSED) { // a refusal left over from an earlier peer is of no interest
			return oscall.Status[int32](n, err, datagramFailure)
		}
	}
}

func send(e *binding.Env, socket object.Handle, address int64, length int32, target int64, targetLength int32) (int32, error) {
	fd, caller := oscall.FD(socket.Get()), e.Caller()
	p, to := oscall.Memory(e, address, length), oscall.Memory(e, target, targetLength)
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Sockets.SendTo(caller, fd, p, to) })
	return oscall.Status[int32](n, err, datagramFailure)
}
