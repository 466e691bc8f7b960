package sockets

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/libc"
)

// What the POSIX files of this package need of macOS.

func newSocket(domain, socketType, protocol int) (sys int, err error) {
	err = fdtable.Uninherited(func() (_ []int, err error) {
		sys, err = unix.Socket(domain, socketType, protocol)
		return []int{sys}, err
	})
	return sys, err
}

func newPair() (pair [2]int, err error) {
	err = fdtable.Uninherited(func() (_ []int, err error) {
		pair, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
		return pair[:], err
	})
	return pair, err
}

func accept(listener int) (sys int, peer unix.Sockaddr, err error) {
	err = fdtable.Uninherited(func() (_ []int, err error) {
		sys, peer, err = unix.Accept(listener)
		return []int{sys}, err
	})
	return sys, peer, err
}

func receiveFrom(sys int, p, from []byte) (int, error) {
	size := uint32(len(from))
	return libc.Call(libc.Recvfrom, uintptr(sys), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), 0, uintptr(unsafe.Pointer(unsafe.SliceData(from))), uintptr(unsafe.Pointer(&size)))
}

func sendTo(sys int, p, to []byte) (int, error) {
	return libc.Call(libc.Sendto, uintptr(sys), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), 0, uintptr(unsafe.Pointer(unsafe.SliceData(to))), uintptr(len(to)))
}

// familyOf reads the byte after an address's length.
func familyOf(address []byte) uint16 { return uint16(address[1]) }

// Disconnect undoes Connect on a datagram socket.
func (s *Sockets) Disconnect(fd fdtable.FD) error {
	return fdtable.Control(s.table, fd, func(sys int) error {
		_, err := libc.Call(libc.Disconnectx, uintptr(sys), 0, 0) // any association, any connection
		return err
	})
}

// PeerCredentials tells who is at the other end of a Unix socket.
func (s *Sockets) PeerCredentials(fd fdtable.FD) (user, group uint32, err error) {
	peer, err := fdtable.With(s.table, fd, func(sys int) (*unix.Xucred, error) {
		return unix.GetsockoptXucred(sys, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	})
	if err != nil {
		return 0, 0, err
	}
	return peer.Uid, peer.Groups[0], nil
}
