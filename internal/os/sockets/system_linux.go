package sockets

import (
	"encoding/binary"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
)

const socketFlags = unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK

func newSocket(domain, socketType, protocol int) (int, error) {
	return unix.Socket(domain, socketType|socketFlags, protocol)
}

func newPair() ([2]int, error) { return unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|socketFlags, 0) }

func accept(listener int) (int, unix.Sockaddr, error) { return unix.Accept4(listener, socketFlags) }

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

func receiveFrom(sys int, p, from []byte) (int, error) {
	size := uint32(len(from))
	n, _, errno := unix.Syscall6(unix.SYS_RECVFROM, uintptr(sys), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), 0, uintptr(unsafe.Pointer(unsafe.SliceData(from))), uintptr(unsafe.Pointer(&size)))
	return int(n), errorOf(errno)
}

func sendTo(sys int, p, to []byte) (int, error) {
	n, _, errno := unix.Syscall6(unix.SYS_SENDTO, uintptr(sys), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), 0, uintptr(unsafe.Pointer(unsafe.SliceData(to))), uintptr(len(to)))
	return int(n), errorOf(errno)
}

func familyOf(address []byte) uint16 { return binary.NativeEndian.Uint16(address) }

// PeerCredentials tells who is at the other end of a Unix socket.
func (s *Sockets) PeerCredentials(fd fdtable.FD) (user, group uint32, err error) {
	peer, err := fdtable.With(s.table, fd, func(sys int) (*unix.Ucred, error) {
		return unix.GetsockoptUcred(sys, unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err != nil {
		return 0, 0, err
	}
	if int32(peer.Uid) == -1 {
		return 0, 0, unix.ENOTCONN
	}
	return peer.Uid, peer.Gid, nil
}

func hasIPv6Address() bool {
	addresses, _ := os.ReadFile(ipv6Listing)
	return len(addresses) > 0
}
