//go:build linux || darwin || windows

package sockets

import (
	"encoding/binary"
	"slices"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
)

// ReceiveFrom receives a datagram, and stores the sender in from as the system lays addresses out.
func (s *Sockets) ReceiveFrom(c fdtable.Caller, fd fdtable.FD, p, from []byte) (int, error) {
	return s.onSocket(c, fd, posix.POLLIN, func(sys int) (int, error) { return receiveFrom(sys, p, from) })
}

// SendTo sends a datagram to an address in the system's layout.
func (s *Sockets) SendTo(c fdtable.Caller, fd fdtable.FD, p, to []byte) (int, error) {
	to = slices.Clone(to) // so that what is checked is what is used
	if err := s.check(policy.Connect, parseAddress(to)); err != nil {
		return 0, err
	}
	return s.onSocket(c, fd, posix.POLLOUT, func(sys int) (int, error) { return sendTo(sys, p, to) })
}

// parseAddress reads an IP address in the system's layout. It is nil for anything else.
func parseAddress(raw []byte) posix.Sockaddr {
	const port, address4, address6 = 2, 4, 8
	switch {
	case len(raw) >= posix.SizeofSockaddrInet6 && familyOf(raw) == posix.AF_INET6:
		return &posix.SockaddrInet6{Port: int(binary.BigEndian.Uint16(raw[port:])), Addr: [16]byte(raw[address6:])}
	case len(raw) >= posix.SizeofSockaddrInet4 && familyOf(raw) == posix.AF_INET:
		return &posix.SockaddrInet4{Port: int(binary.BigEndian.Uint16(raw[port:])), Addr: [4]byte(raw[address4:])}
	default:
		return nil
	}
}
