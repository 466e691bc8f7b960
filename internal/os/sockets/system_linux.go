package sockets

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
)

const socketFlags = unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK

func newSocket(domain, socketType, protocol int) (int, error) {
	return unix.Socket(domain, socketType|socketFlags, protocol)
}

func newPair() ([2]int, error) { return unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|socketFlags, 0) }

func accept(listener int) (int, unix.Sockaddr, error) { return unix.Accept4(listener, socketFlags) }

// ReceiveFrom receives a datagram, and stores the sender in from as the system lays addresses out.
func (s *Sockets) ReceiveFrom(c fdtable.Caller, fd fdtable.FD, p, from []byte) (int, error) {
	return s.onSocket(c, fd, unix.POLLIN, func(sys int) (int, error) {
		size := uint32(len(from))
		n, _, errno := unix.Syscall6(unix.SYS_RECVFROM, uintptr(sys), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), 0,
			uintptr(unsafe.Pointer(unsafe.SliceData(from))), uintptr(unsafe.Pointer(&size)))
		return int(n), errorOf(errno)
	})
}

// SendTo sends a datagram to an address in the system's layout.
func (s *Sockets) SendTo(c fdtable.Caller, fd fdtable.FD, p, to []byte) (int, error) {
	to = slices.Clone(to) // so that what is checked is what is used
	if err := s.check(policy.Connect, parseAddress(to)); err != nil {
		return 0, err
	}
	return s.onSocket(c, fd, unix.POLLOUT, func(sys int) (int, error) {
		n, _, errno := unix.Syscall6(unix.SYS_SENDTO, uintptr(sys), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), 0,
			uintptr(unsafe.Pointer(unsafe.SliceData(to))), uintptr(len(to)))
		return int(n), errorOf(errno)
	})
}

// parseAddress reads an IP address in the system's layout. It is nil for anything else.
func parseAddress(raw []byte) unix.Sockaddr {
	const port, address4, address6 = 2, 4, 8
	switch {
	case len(raw) >= unix.SizeofSockaddrInet6 && binary.NativeEndian.Uint16(raw) == unix.AF_INET6:
		return &unix.SockaddrInet6{Port: int(binary.BigEndian.Uint16(raw[port:])), Addr: [16]byte(raw[address6:])}
	case len(raw) >= unix.SizeofSockaddrInet4 && binary.NativeEndian.Uint16(raw) == unix.AF_INET:
		return &unix.SockaddrInet4{Port: int(binary.BigEndian.Uint16(raw[port:])), Addr: [4]byte(raw[address4:])}
	default:
		return nil
	}
}

// Disconnect undoes Connect on a datagram socket.
func (s *Sockets) Disconnect(fd fdtable.FD) error {
	return fdtable.Control(s.table, fd, func(sys int) error {
		unspecified := unix.RawSockaddrInet6{Family: unix.AF_UNSPEC}
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(sys), uintptr(unsafe.Pointer(&unspecified)), unix.SizeofSockaddrInet6)
		return errorOf(errno)
	})
}

func errorOf(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

// PeerCredentials tells who is at the other end of a Unix socket.
func (s *Sockets) PeerCredentials(fd fdtable.FD) (*unix.Ucred, error) {
	return fdtable.With(s.table, fd, func(sys int) (*unix.Ucred, error) {
		return unix.GetsockoptUcred(sys, unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
}

// HasProtocol reports whether sockets of an IP version can be used. IPv6 also needs an address.
func (s *Sockets) HasProtocol(domain int) bool {
	fd, err := s.Open(domain, unix.SOCK_STREAM, 0)
	if err != nil {
		return !errors.Is(err, unix.EAFNOSUPPORT) && domain == unix.AF_INET
	}
	_ = s.table.Close(fd) // it was never used
	if domain == unix.AF_INET6 {
		addresses, _ := os.ReadFile(ipv6Listing)
		return len(addresses) > 0
	}
	return true
}
