//go:build linux

package javanet

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/natives/oscall"
	"github.com/bromovm/bromo/internal/object"
	"github.com/bromovm/bromo/internal/throw"
)

func registerDatagrams(c native.Binder) {
	c.Bind("receive0", "("+fileDescriptor+"JIJZ)I", native.Func5(receive))
	c.Bind("send0", "("+fileDescriptor+"JIJI)I", native.Func5(send))
	c.Bind("disconnect0", "("+fileDescriptor+"Z)V", native.Proc2(func(e *native.Env, socket object.Handle, _ bool) error {
		fd := oscall.FD(socket.Get())
		return socketFailure(oscall.Do(e, func() error { return e.Host.Disconnect(fd) }))
	}))
}

func datagramFailure(err error) error {
	if errors.Is(err, unix.ECONNREFUSED) {
		return throw.Bare("java/net/PortUnreachableException")
	}
	return socketFailure(err)
}

func receive(e *native.Env, socket object.Handle, address int64, length int32, sender int64, connected bool) (int32, error) {
	fd, caller := oscall.FD(socket.Get()), e.Caller()
	p, from := oscall.Memory(e, address, length), oscall.Memory(e, sender, unix.SizeofSockaddrInet6)
	for {
		n, err := oscall.Call(e, func() (int, error) { return e.Host.ReceiveFrom(caller, fd, p, from) })
		if connected || !errors.Is(err, unix.ECONNREFUSED) { // a refusal left over from an earlier peer is of no interest
			return oscall.Status[int32](n, err, datagramFailure)
		}
	}
}

func send(e *native.Env, socket object.Handle, address int64, length int32, target int64, targetLength int32) (int32, error) {
	fd, caller := oscall.FD(socket.Get()), e.Caller()
	p, to := oscall.Memory(e, address, length), oscall.Memory(e, target, targetLength)
	n, err := oscall.Call(e, func() (int, error) { return e.Host.SendTo(caller, fd, p, to) })
	return oscall.Status[int32](n, err, datagramFailure)
}
