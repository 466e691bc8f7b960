//go:build linux || darwin || windows

package javanet

import (
	"errors"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/sockets"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerSockets(c binding.Binder) {
	c.Setup("initIDs")
	c.Bind("isIPv6Available0", "()Z", binding.Func0(usesIPv6))
	c.Bind("isReusePortAvailable0", "()Z", oscall.Constant(!isWinsock))
	c.Bind("isExclusiveBindAvailable", "()I", oscall.Constant[int32](exclusiveBind))
	c.Bind("shouldShutdownWriteBeforeClose0", "()Z", oscall.Constant(isWinsock))
	c.Bind("pollinValue", "()S", oscall.Constant[int16](posix.POLLIN))
	c.Bind("polloutValue", "()S", oscall.Constant[int16](posix.POLLOUT))
	c.Bind("pollerrValue", "()S", oscall.Constant[int16](posix.POLLERR))
	c.Bind("pollhupValue", "()S", oscall.Constant[int16](posix.POLLHUP))
	c.Bind("pollnvalValue", "()S", oscall.Constant[int16](posix.POLLNVAL))
	c.Bind("pollconnValue", "()S", oscall.Constant[int16](posix.POLLOUT))

	c.Bind("socket0", "(ZZZZ)I", binding.Func4(newSocket))
	c.Bind("bind0", "("+fileDescriptor+"ZZ"+inetAddress+"I)V", binding.Proc5(bindInet))
	c.Bind("listen", "("+fileDescriptor+"I)V", binding.Proc2(listen))
	c.Bind("connect0", "(Z"+fileDescriptor+inetAddress+"I)I", binding.Func4(connectInet))
	c.Bind("pollConnect", "("+fileDescriptor+"J)Z", binding.Func2(finishConnect))
	c.Bind("accept", "("+fileDescriptor+fileDescriptor+"[Ljava/net/InetSocketAddress;)I", binding.Func3(acceptInet))
	c.Bind("shutdown", "("+fileDescriptor+"I)V", binding.Proc2(shutdown))
	c.Bind("poll", "("+fileDescriptor+"IJ)I", binding.Func3(poll))
	c.Bind("available", "("+fileDescriptor+")I", binding.Func1(available))
	c.Bind("sendOOB", "("+fileDescriptor+"B)I", binding.Func2(sendUrgent))
	c.Bind("discardOOB", "("+fileDescriptor+")Z", binding.Func1(discardUrgent))

	local, peer := side((*sockets.Sockets).LocalAddress), side((*sockets.Sockets).PeerAddress)
	c.Bind("localPort", "("+fileDescriptor+")I", binding.Func1(local.port))
	c.Bind("localInetAddress", "("+fileDescriptor+")"+inetAddress, binding.Func1(local.address))
	c.Bind("remotePort", "("+fileDescriptor+")I", binding.Func1(peer.port))
	c.Bind("remoteInetAddress", "("+fileDescriptor+")"+inetAddress, binding.Func1(peer.address))
}

type option struct{ level, name, value int }

func newSocket(e *binding.Env, ipv6, stream, reuse, _ bool) (int32, error) {
	var options []option
	domain, socketType := posix.AF_INET, posix.SOCK_STREAM
	if ipv6 {
		domain, options = posix.AF_INET6, append(options, option{posix.IPPROTO_IPV6, posix.IPV6_V6ONLY, 0})
	}
	if reuse && !isWinsock { // where it would let the socket take a port that is in use
		options = append(options, option{posix.SOL_SOCKET, posix.SO_REUSEADDR, 1})
	}
	if !stream {
		socketType, options = posix.SOCK_DGRAM, append(options, datagramOptions(ipv6)...)
	}
	fd, err := oscall.Call(e, func() (host.FD, error) {
		fd, err := e.Host.Sockets.Open(domain, socketType, 0)
		if err != nil {
			return -1, err
		}
		for _, o := range options {
			if err := e.Host.Sockets.SetOption(fd, o.level, o.name, o.value); err != nil && !errors.Is(err, posix.ENOPROTOOPT) {
				return -1, errors.Join(err, e.Host.Descriptors.Close(fd))
			}
		}
		return fd, nil
	})
	return int32(fd), socketFailure(err)
}

func bindInet(e *binding.Env, socket object.Handle, ipv6, exclusive bool, address object.Handle, port int32) error {
	to, err := endpointOf(address, port).sockaddr(ipv6)
	if err != nil {
		return err
	}
	if exclusive {
		reserve(e, oscall.FD(socket.Get()))
	}
	return bind(e, socket, to)
}

func bind(e *binding.Env, socket object.Handle, to posix.Sockaddr) error {
	fd := oscall.FD(socket.Get())
	return during("bind", socketFailure(oscall.Do(e, func() error { return e.Host.Sockets.Bind(fd, to) })))
}

func listen(e *binding.Env, socket object.Handle, backlog int32) error {
	fd := oscall.FD(socket.Get())
	return socketFailure(oscall.Do(e, func() error { return e.Host.Sockets.Listen(fd, int(backlog)) }))
}

func connectInet(e *binding.Env, ipv6 bool, socket, address object.Handle, port int32) (int32, error) {
	to, err := endpointOf(address, port).sockaddr(ipv6)
	if err != nil {
		return 0, err
	}
	return connect(e, socket, to)
}

func connect(e *binding.Env, socket object.Handle, to posix.Sockaddr) (int32, error) {
	fd, caller := oscall.FD(socket.Get()), e.Caller()
	switch err := oscall.Do(e, func() error { return e.Host.Sockets.Connect(caller, fd, to) }); host.Errno(err) {
	case posix.EINPROGRESS:
		return oscall.Unavailable, nil
	case posix.EINTR:
		return oscall.Interrupted, nil
	case policy.ErrDenied:
		if e.Host.Guard.IsActive() {
			return 0, plainFailure(err)
		}
		fallthrough
	default:
		return 1, during("connect", socketFailure(err))
	}
}

func finishConnect(e *binding.Env, socket object.Handle, timeout int64) (bool, error) {
	fd, caller := oscall.FD(socket.Get()), e.Caller()
	connected, err := oscall.Call(e, func() (bool, error) { return e.Host.Sockets.FinishConnect(caller, fd, oscall.Timeout(timeout)) })
	if errors.Is(err, posix.EINTR) {
		return false, nil
	}
	return connected, during("getsockopt", socketFailure(err))
}

// accept stores the connection in a FileDescriptor, and what describe makes of the peer in an array of one.
func accept(e *binding.Env, listener, connection, peerInto object.Handle, describe func(posix.Sockaddr) (object.Object, error)) (int32, error) {
	var peer posix.Sockaddr
	from, caller := oscall.FD(listener.Get()), e.Caller()
	fd, err := oscall.Call(e, func() (fd host.FD, err error) {
		fd, peer, err = e.Host.Sockets.Accept(caller, from)
		return fd, err
	})
	if err != nil {
		return oscall.Status[int32](0, err, oscall.IOException)
	}
	description, err := describe(peer)
	if err != nil {
		_ = oscall.Close(e, fd) // Java hears of the first failure
		return 0, err
	}
	peerInto.Get().SetElement(0, description)
	oscall.SetFD(connection.Get(), fd)
	return 1, nil
}

func acceptInet(e *binding.Env, listener, connection, peerInto object.Handle) (int32, error) {
	return accept(e, listener, connection, peerInto, func(from posix.Sockaddr) (object.Object, error) {
		peer := endpointAt(from)
		address, err := peer.newInetAddress(e, object.Handle{})
		if err != nil {
			return object.Object{}, err
		}
		return raw(e.New("java/net/InetSocketAddress", "("+inetAddress+"I)V", address.Value(), object.Int(peer.port)))
	})
}

// Java numbers the directions as the system does.
func shutdown(e *binding.Env, socket object.Handle, how int32) error {
	fd := oscall.FD(socket.Get())
	err := oscall.Do(e, func() error { return e.Host.Sockets.Shutdown(fd, int(how)) })
	if errors.Is(err, posix.ENOTCONN) {
		return nil
	}
	return socketFailure(err)
}

func poll(e *binding.Env, socket object.Handle, events int32, timeout int64) (int32, error) {
	fds, caller := []fdtable.PollFD{{FD: oscall.FD(socket.Get()), Events: int16(events)}}, e.Caller()
	_, err := oscall.Call(e, func() (int, error) { return e.Host.Descriptors.Poll(caller, fds, oscall.Timeout(timeout)) })
	if errors.Is(err, posix.EINTR) {
		return 0, nil
	}
	return int32(fds[0].Ready), socketFailure(err)
}

func available(e *binding.Env, socket object.Handle) (int32, error) {
	n, err := e.Host.Descriptors.Queued(oscall.FD(socket.Get()))
	return int32(n), socketFailure(err)
}

func sendUrgent(e *binding.Env, socket object.Handle, b int8) (int32, error) {
	fd, caller := oscall.FD(socket.Get()), e.Caller()
	n, err := oscall.Call(e, func() (int, error) { return e.Host.Sockets.SendUrgent(caller, fd, byte(b)) })
	return oscall.Status[int32](n, err, oscall.IOException)
}

func discardUrgent(e *binding.Env, socket object.Handle) (bool, error) {
	found, err := e.Host.Sockets.DiscardUrgent(oscall.FD(socket.Get()))
	if errors.Is(err, posix.EAGAIN) {
		return false, nil
	}
	return found, oscall.IOException(err)
}

// A side finds the address of one end of a socket.
type side func(*sockets.Sockets, host.FD) (posix.Sockaddr, error)

func (s side) port(e *binding.Env, socket object.Handle) (int32, error) {
	address, err := s(e.Host.Sockets, oscall.FD(socket.Get()))
	return endpointAt(address).port, socketFailure(err)
}

func (s side) address(e *binding.Env, socket object.Handle) (object.Object, error) {
	address, err := s(e.Host.Sockets, oscall.FD(socket.Get()))
	if err != nil {
		return object.Object{}, socketFailure(err)
	}
	return raw(endpointAt(address).newInetAddress(e, object.Handle{}))
}
