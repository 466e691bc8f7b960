package sockets

// What the shared files of this package need of Windows.

import (
	"context"
	"encoding/binary"
	"errors"
	"net/netip"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/win32"
)

func newSocket(domain, socketType, protocol int) (int, error) {
	h, err := windows.WSASocket(int32(domain), int32(socketType), int32(protocol), nil, 0, windows.WSA_FLAG_OVERLAPPED|windows.WSA_FLAG_NO_HANDLE_INHERIT)
	if err != nil {
		return -1, err
	}
	if err := posix.SetNonblock(int(h), true); err != nil {
		return -1, errors.Join(err, windows.Closesocket(h))
	}
	if socketType == posix.SOCK_DGRAM {
		posix.ReportRefusals(int(h), false)
	}
	return int(h), nil
}

// accept gives a socket that does not block, like its listener.
func accept(listener int) (int, posix.Sockaddr, error) {
	var raw windows.RawSockaddrAny
	size := int32(unsafe.Sizeof(raw))
	sys, err := win32.Sockets.Count("accept", uintptr(listener), uintptr(unsafe.Pointer(&raw)), uintptr(unsafe.Pointer(&size)))
	if errors.Is(err, posix.ECONNRESET) {
		return -1, nil, posix.ECONNABORTED
	} else if err != nil {
		return -1, nil, err
	}
	_ = windows.SetHandleInformation(windows.Handle(sys), windows.HANDLE_FLAG_INHERIT, 0) // the VM's own children inherit nothing anyway
	peer, _ := raw.Sockaddr()                                                             // it is of the listener's family
	return sys, peer, nil
}

func receiveFrom(sys int, p, from []byte) (int, error) {
	size := int32(len(from))
	n, err := win32.Sockets.Count("recvfrom", uintptr(sys), uintptr(win32.Data(p)), uintptr(len(p)), 0, uintptr(win32.Data(from)), uintptr(unsafe.Pointer(&size)))
	return fdtable.Received(sys, uint32(max(n, 0)), len(p), err)
}

func sendTo(sys int, p, to []byte) (int, error) {
	return win32.Sockets.Count("sendto", uintptr(sys), uintptr(win32.Data(p)), uintptr(len(p)), 0, uintptr(win32.Data(to)), uintptr(len(to)))
}

func sendUrgent(sys int, b byte) (int, error) {
	return win32.Sockets.Count("send", uintptr(sys), uintptr(unsafe.Pointer(&b)), 1, windows.MSG_OOB)
}

// DiscardUrgent drops a byte that came out of band, and reports whether there was one.
func (s *Sockets) DiscardUrgent(fd fdtable.FD) (bool, error) {
	return fdtable.With(s.table, fd, func(sys int) (bool, error) {
		n, err := win32.Sockets.Count("recv", uintptr(sys), uintptr(unsafe.Pointer(new(byte))), 1, windows.MSG_OOB)
		return n > 0, err
	})
}

func familyOf(address []byte) uint16 { return binary.NativeEndian.Uint16(address) }

// Disconnect undoes Connect on a datagram socket.
func (s *Sockets) Disconnect(fd fdtable.FD) error {
	return fdtable.Control(s.table, fd, func(sys int) error {
		var nobody windows.RawSockaddrInet6
		_, err := win32.Sockets.Count("connect", uintptr(sys), uintptr(unsafe.Pointer(&nobody)), unsafe.Sizeof(nobody))
		posix.ReportRefusals(sys, false)
		return err
	})
}

// BeginConnect is Connect as an operation of the socket's port.
func (s *Sockets) BeginConnect(fd fdtable.FD, operation int64, address posix.Sockaddr) error {
	if err := s.check(policy.Connect, address); err != nil {
		return err
	}
	return s.table.Begin(fd, operation, func(d *fdtable.Descriptor) (int, error) {
		if err := posix.Connect(d.Sys, address); !errors.Is(err, posix.EINPROGRESS) {
			return 0, err
		}
		return s.table.Attempt(fdtable.Caller{}, d, posix.POLLOUT, func() (int, error) {
			if d.Ready(posix.POLLOUT) == 0 {
				return 0, posix.EAGAIN
			}
			errno, err := posix.GetsockoptInt(d.Sys, posix.SOL_SOCKET, posix.SO_ERROR)
			if errno != 0 {
				err = posix.Errno(errno)
			}
			return 0, err
		})
	})
}

// BeginAccept is Accept as an operation of the listener's port. The connection takes the place of a socket that is unused.
func (s *Sockets) BeginAccept(listener, unused fdtable.FD, operation int64) error {
	old, err := s.table.Peek(unused)
	if err != nil {
		return err
	}
	s.table.Done(old)
	return s.table.Begin(listener, operation, func(d *fdtable.Descriptor) (int, error) {
		sys, err := s.table.Attempt(fdtable.Caller{}, d, posix.POLLIN, func() (int, error) {
			for {
				if sys, _, err := accept(d.Sys); !errors.Is(err, posix.ECONNABORTED) {
					return sys, err
				}
			}
		})
		if err != nil {
			return 0, err
		}
		return 0, s.table.Succeed(unused, old, fdtable.NewDescriptor(sys, fdtable.Owned))
	})
}

func (s *Sockets) resolveSocketPath(address posix.Sockaddr) posix.Sockaddr {
	local, ok := address.(*posix.SockaddrUnix)
	if !ok || local.Name == "" || filepath.IsAbs(local.Name) {
		return address
	}
	if own, _ := windows.Getwd(); own == s.files.Dir() && local.Name[0] != '@' { // the whole path may be too long
		return address
	}
	return &posix.SockaddrUnix{Name: files.Resolve(s.files.Dir(), local.Name)}
}

func (s *Sockets) restoreSocketPath(address posix.Sockaddr) posix.Sockaddr {
	if local, ok := address.(*posix.SockaddrUnix); ok && local.Name == "@" { // as package windows calls one that has no name
		local.Name = ""
	}
	return address
}

// systemNameOf asks what the system knows beyond DNS.
func systemNameOf(ctx context.Context, address netip.Addr) string {
	answer := make(chan string, 1)
	go func() { // the call cannot be ended
		const nameRequired = 4
		var name [1025]uint16
		raw := unsafe.Pointer(&windows.RawSockaddrInet6{Family: windows.AF_INET6, Addr: address.As16()})
		size := posix.SizeofSockaddrInet6
		if address.Is4() {
			raw, size = unsafe.Pointer(&windows.RawSockaddrInet4{Family: windows.AF_INET, Addr: address.As4()}), posix.SizeofSockaddrInet4
		}
		_, _ = win32.Sockets.Call("GetNameInfoW", uintptr(raw), uintptr(size), uintptr(unsafe.Pointer(&name)), uintptr(len(name)), 0, 0, nameRequired) // it then stays empty
		answer <- windows.UTF16ToString(name[:])
	}()
	select {
	case name := <-answer:
		return name
	case <-ctx.Done():
		return ""
	}
}
