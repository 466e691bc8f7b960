//go:build linux || darwin || windows

package sockets

import (
	"errors"
	"net/netip"
	"time"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
)

// Sockets is one VM's share of the network. Its methods may be called from any goroutine.
type Sockets struct {
	table    *fdtable.Table
	files    *files.Files
	guard    policy.Guard
	resolver Resolver
}

// New returns a VM's Sockets. The resolver may be nil.
func New(table *fdtable.Table, fileSystem *files.Files, resolver Resolver, guard policy.Guard) *Sockets {
	return &Sockets{table, fileSystem, guard, resolver}
}

// check asks the policy about an address.
func (s *Sockets) check(kind policy.Kind, address posix.Sockaddr) error {
	if !s.guard.IsActive() {
		return nil
	}
	var target string
	switch a := address.(type) {
	case *posix.SockaddrInet4:
		target = netip.AddrPortFrom(netip.AddrFrom4(a.Addr), uint16(a.Port)).String()
	case *posix.SockaddrInet6:
		target = netip.AddrPortFrom(netip.AddrFrom16(a.Addr).Unmap(), uint16(a.Port)).String()
	case *posix.SockaddrUnix:
		target = "unix:" + a.Name
	}
	return s.guard.Check(kind, target)
}

// Open returns a new socket.
func (s *Sockets) Open(domain, socketType, protocol int) (fdtable.FD, error) {
	if socketType == posix.SOCK_RAW {
		if err := s.guard.Check(policy.RawNetwork, "a raw socket"); err != nil {
			return -1, err
		}
	}
	return s.table.Adopt(newSocket(domain, socketType, protocol))
}

// Bind gives a socket its address.
func (s *Sockets) Bind(fd fdtable.FD, address posix.Sockaddr) error {
	if err := s.check(policy.Listen, address); err != nil {
		return err
	}
	return fdtable.Control(s.table, fd, func(sys int) error { return posix.Bind(sys, s.resolveSocketPath(address)) })
}

// Listen makes a socket that has been bound take connections.
func (s *Sockets) Listen(fd fdtable.FD, backlog int) error {
	return fdtable.Control(s.table, fd, func(sys int) error { return posix.Listen(sys, backlog) })
}

// Connect is connect(2). In non-blocking mode it may fail with EINPROGRESS, and FinishConnect follows.
func (s *Sockets) Connect(c fdtable.Caller, fd fdtable.FD, address posix.Sockaddr) error {
	const backlogPause = 5 * time.Millisecond
	if err := s.check(policy.Connect, address); err != nil {
		return err
	}
	d, err := s.table.Acquire(fd)
	if err != nil {
		return err
	}
	defer s.table.Done(d)
	address = s.resolveSocketPath(address)
	_, isUnix := address.(*posix.SockaddrUnix)
	for !d.IsShut() {
		switch err := posix.Connect(d.Sys, address); {
		case !d.IsBlocking():
			return err
		case errors.Is(err, posix.EINPROGRESS):
			_, err = s.FinishConnect(c, fd, fdtable.Forever)
			return err
		case !isUnix || !errors.Is(err, posix.EAGAIN):
			return err
		}
		// A Unix listener's backlog is full, and no event tells when it has room.
		if err := s.table.Wait(c, backlogPause); err != nil {
			return err
		}
	}
	return posix.EINTR
}

// FinishConnect waits for a connection under way, and reports whether it was made in time.
func (s *Sockets) FinishConnect(c fdtable.Caller, fd fdtable.FD, timeout time.Duration) (bool, error) {
	d, err := s.table.Acquire(fd)
	if err != nil {
		return false, err
	}
	defer s.table.Done(d)
	fds := []fdtable.PollFD{{FD: fd, Events: posix.POLLOUT}}
	if n, err := s.table.Poll(c, fds, timeout); n == 0 {
		return false, err
	}
	if d.IsShut() { // which makes it look ready
		return false, posix.EINTR
	}
	if err := s.PendingError(fd); err != nil {
		return false, err
	}
	if fds[0].Ready&posix.POLLHUP != 0 {
		return false, posix.ENOTCONN
	}
	return true, nil
}

// PendingError returns and clears a socket's error.
func (s *Sockets) PendingError(fd fdtable.FD) error {
	errno, err := s.Option(fd, posix.SOL_SOCKET, posix.SO_ERROR)
	if err == nil && errno != 0 {
		return posix.Errno(errno)
	}
	return err
}

// onSocket is attempt for calls that have no end of input to report: closing the socket interrupts them.
func (s *Sockets) onSocket(c fdtable.Caller, fd fdtable.FD, events int16, call func(sys int) (int, error)) (int, error) {
	d, err := s.table.Acquire(fd)
	if err != nil {
		return 0, err
	}
	defer s.table.Done(d)
	n, err := s.table.Attempt(c, d, events, func() (int, error) { return call(d.Sys) })
	if errors.Is(err, fdtable.ErrShut) {
		err = posix.EINTR
	}
	return n, err
}

// Accept returns the next connection to a listening socket, and the peer's address.
func (s *Sockets) Accept(c fdtable.Caller, listener fdtable.FD) (fd fdtable.FD, peer posix.Sockaddr, err error) {
	fd, err = s.table.Adopt(s.onSocket(c, listener, posix.POLLIN, func(sys int) (accepted int, err error) {
		for {
			accepted, peer, err = accept(sys)
			if !errors.Is(err, posix.ECONNABORTED) {
				return accepted, err
			}
		}
	}))
	return fd, s.restoreSocketPath(peer), err
}

// Shutdown ends one direction of a connection, or both.
func (s *Sockets) Shutdown(fd fdtable.FD, how int) error {
	return fdtable.Control(s.table, fd, func(sys int) error { return posix.Shutdown(sys, how) })
}

// SendUrgent sends one byte out of band.
func (s *Sockets) SendUrgent(c fdtable.Caller, fd fdtable.FD, b byte) (int, error) {
	return s.onSocket(c, fd, posix.POLLOUT, func(sys int) (int, error) { return sendUrgent(sys, b) })
}

// LocalAddress is getsockname.
func (s *Sockets) LocalAddress(fd fdtable.FD) (posix.Sockaddr, error) {
	address, err := fdtable.With(s.table, fd, posix.Getsockname)
	return s.restoreSocketPath(address), err
}

// PeerAddress is getpeername.
func (s *Sockets) PeerAddress(fd fdtable.FD) (posix.Sockaddr, error) {
	address, err := fdtable.With(s.table, fd, posix.Getpeername)
	return s.restoreSocketPath(address), err
}

// HasProtocol reports whether sockets of an IP version can be used. IPv6 also needs an address.
func (s *Sockets) HasProtocol(domain int) bool {
	fd, err := s.Open(domain, posix.SOCK_STREAM, 0)
	if err != nil {
		return !errors.Is(err, posix.EAFNOSUPPORT) && domain == posix.AF_INET
	}
	_ = s.table.Close(fd) // it was never used
	return domain != posix.AF_INET6 || hasIPv6Address()
}

// InterfaceAddress is an address of a network interface.
type InterfaceAddress struct {
	Index int    // of the interface
	Label string // the interface's name or an alias, such as "eth0:1"
	// Description is the interface's name for people, where the system has one.
	Description string
	Prefix      netip.Prefix
	Broadcast   netip.Addr
}
