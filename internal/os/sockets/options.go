//go:build linux || darwin || windows

package sockets

import (
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
)

// Option returns a socket option that is an integer.
func (s *Sockets) Option(fd fdtable.FD, level, option int) (int, error) {
	return fdtable.With(s.table, fd, func(sys int) (int, error) { return posix.GetsockoptInt(sys, level, option) })
}

// SetOption sets a socket option that is an integer.
func (s *Sockets) SetOption(fd fdtable.FD, level, option, value int) error {
	return fdtable.Control(s.table, fd, func(sys int) error { return posix.SetsockoptInt(sys, level, option, value) })
}

// Linger returns for how many seconds closing waits for unsent data, or -1 if it does not.
func (s *Sockets) Linger(fd fdtable.FD) (int, error) {
	linger, err := fdtable.With(s.table, fd, func(sys int) (*posix.Linger, error) {
		return posix.GetsockoptLinger(sys, posix.SOL_SOCKET, posix.SO_LINGER)
	})
	if err != nil || linger.Onoff == 0 {
		return -1, err
	}
	return int(linger.Linger), nil
}

// SetLinger sets that.
func (s *Sockets) SetLinger(fd fdtable.FD, seconds int) error {
	var linger posix.Linger
	if seconds >= 0 {
		linger = posix.Linger{Onoff: 1, Linger: int32(seconds)}
	}
	return fdtable.Control(s.table, fd, func(sys int) error { return posix.SetsockoptLinger(sys, posix.SOL_SOCKET, posix.SO_LINGER, &linger) })
}

// MulticastInterface returns the IPv4 address from which a socket sends to groups.
func (s *Sockets) MulticastInterface(fd fdtable.FD) ([4]byte, error) {
	return fdtable.With(s.table, fd, func(sys int) ([4]byte, error) {
		return posix.GetsockoptInet4Addr(sys, posix.IPPROTO_IP, posix.IP_MULTICAST_IF)
	})
}

// SetMulticastInterface sets that.
func (s *Sockets) SetMulticastInterface(fd fdtable.FD, address [4]byte) error {
	return fdtable.Control(s.table, fd, func(sys int) error {
		return posix.SetsockoptInet4Addr(sys, posix.IPPROTO_IP, posix.IP_MULTICAST_IF, address)
	})
}

// ChangeGroups sets an option that joins, leaves or filters a multicast group, to a structure of the system's.
func (s *Sockets) ChangeGroups(fd fdtable.FD, level, option int, request []byte) error {
	if err := s.guard.Check(policy.RawNetwork, "a multicast group"); err != nil {
		return err
	}
	return fdtable.Control(s.table, fd, func(sys int) error { return posix.SetsockoptString(sys, level, option, string(request)) })
}
