//go:build linux || darwin

package javanet

import (
	"cmp"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// System.inheritedChannel: a socket as standard input, as inetd and systemd pass one.

const unknown = -1

func registerInherited(c binding.Binder) {
	c.Setup("initIDs")
	c.Bind("dup", "(I)I", binding.Func1(func(e *binding.Env, fd int32) (int32, error) {
		twin, err := e.Host.Descriptors.Dup(host.FD(fd))
		return int32(twin), oscall.IOException(err)
	}))
	c.Bind("dup2", "(II)V", binding.Proc2(func(e *binding.Env, from, to int32) error {
		return oscall.IOException(oscall.Do(e, func() error { return e.Host.Descriptors.Dup2(host.FD(from), host.FD(to)) }))
	}))
	c.Bind("open0", "("+javaString+"I)I", binding.Func2(func(e *binding.Env, name object.Handle, flags int32) (int32, error) {
		file := name.Text()
		fd, err := oscall.Call(e, func() (host.FD, error) {
			fd, _, err := e.Host.Files.Open(host.Caller{}, host.WorkingDir, file, int(flags), 0)
			return fd, err
		})
		return int32(fd), oscall.IOException(err)
	}))
	c.Bind("close0", "(I)V", binding.Proc1(func(e *binding.Env, fd int32) error { return oscall.IOException(oscall.Close(e, host.FD(fd))) }))

	c.Bind("soType0", "(I)I", binding.Func1(socketType))
	c.Bind("addressFamily", "(I)I", binding.Func1(addressFamily))
	c.Bind("isConnected", "(I)Z", binding.Func1(func(e *binding.Env, fd int32) (bool, error) { return peerOf(e, fd) != nil, nil }))
	c.Bind("peerPort0", "(I)I", binding.Func1(func(e *binding.Env, fd int32) (int32, error) {
		return cmp.Or(endpointAt(peerOf(e, fd)).port, unknown), nil
	}))
	c.Bind("inetPeerAddress0", "(I)"+inetAddress, binding.Func1(func(e *binding.Env, fd int32) (object.Object, error) {
		if peer := endpointAt(peerOf(e, fd)); peer.ip.IsValid() {
			return raw(peer.newInetAddress(e, object.Handle{}))
		}
		return object.Object{}, nil
	}))
	c.Bind("unixPeerAddress0", "(I)[B", binding.Func1(func(e *binding.Env, fd int32) (object.Object, error) { return newPath(e, peerOf(e, fd)) }))
}

// socketType and addressFamily number their answers from 1, as the JDK does.
func socketType(e *binding.Env, fd int32) (int32, error) {
	value, _ := e.Host.Sockets.Option(host.FD(fd), unix.SOL_SOCKET, unix.SO_TYPE) // no socket gives no known value
	return int32(cmp.Or(slices.Index([]int{unix.SOCK_STREAM, unix.SOCK_DGRAM}, value)+1, unknown)), nil
}

func addressFamily(e *binding.Env, fd int32) (int32, error) {
	address, _ := e.Host.Sockets.LocalAddress(host.FD(fd)) // likewise
	switch address.(type) {
	case *unix.SockaddrInet4:
		return 1, nil
	case *unix.SockaddrInet6:
		return 2, nil
	case *unix.SockaddrUnix:
		return 3, nil
	default:
		return unknown, nil
	}
}

// peerOf is nil for a socket that is not connected.
func peerOf(e *binding.Env, fd int32) unix.Sockaddr {
	peer, _ := e.Host.Sockets.PeerAddress(host.FD(fd))
	return peer
}
