package host

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const socketFlags = unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK

// Socket returns a new socket.
func (h *Host) Socket(domain, socketType, protocol int) (FD, error) {
	return h.adopt(unix.Socket(domain, socketType|socketFlags, protocol))
}

// SocketPair returns two Unix stream sockets that are connected to each other.
func (h *Host) SocketPair() (first, second FD, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|socketFlags, 0)
	if err != nil {
		return -1, -1, err
	}
	return h.adoptPair(ends)
}

// Bind gives a socket its address.
func (h *Host) Bind(fd FD, address unix.Sockaddr) error {
	return h.Control(fd, func(sys int) error { return unix.Bind(sys, h.resolveSocketPath(address)) })
}

// Connect is connect(2). In non-blocking mode it may fail with EINPROGRESS, and FinishConnect follows.
func (h *Host) Connect(c Caller, fd FD, address unix.Sockaddr) error {
	const backlogPause = 5 * time.Millisecond
	d, err := h.acquire(fd)
	if err != nil {
		return err
	}
	defer h.done(d)
	address = h.resolveSocketPath(address)
	_, isUnix := address.(*unix.SockaddrUnix)
	for !d.shut.Load() {
		switch err := unix.Connect(d.sys, address); {
		case d.nonblocking.Load():
			return err
		case errors.Is(err, unix.EINPROGRESS):
			_, err = h.FinishConnect(c, fd, Forever)
			return err
		case !isUnix || !errors.Is(err, unix.EAGAIN):
			return err
		}
		// A Unix listener's backlog is full, and no event tells when it has room.
		if err := h.wait(c, backlogPause); err != nil {
			return err
		}
	}
	return unix.EINTR
}

// FinishConnect waits for a connection under way, and reports whether it was made in time.
func (h *Host) FinishConnect(c Caller, fd FD, timeout time.Duration) (bool, error) {
	fds := []PollFD{{FD: fd, Events: unix.POLLOUT}}
	if n, err := h.Poll(c, fds, timeout); n == 0 {
		return false, err
	}
	if err := h.PendingError(fd); err != nil {
		return false, err
	}
	if fds[0].Ready&unix.POLLHUP != 0 {
		return false, unix.ENOTCONN
	}
	return true, nil
}

// PendingError returns and clears a socket's error.
func (h *Host) PendingError(fd FD) error {
	errno, err := h.Option(fd, unix.SOL_SOCKET, unix.SO_ERROR)
	if err == nil && errno != 0 {
		return unix.Errno(errno)
	}
	return err
}

// Option returns a socket option that is an integer.
func (h *Host) Option(fd FD, level, option int) (int, error) {
	return With(h, fd, func(sys int) (int, error) { return unix.GetsockoptInt(sys, level, option) })
}

// SetOption sets a socket option that is an integer.
func (h *Host) SetOption(fd FD, level, option, value int) error {
	return h.Control(fd, func(sys int) error { return unix.SetsockoptInt(sys, level, option, value) })
}

// onSocket is attempt for calls that have no end of input to report: closing the socket interrupts them.
func (h *Host) onSocket(c Caller, fd FD, events int16, call func(sys int) (int, error)) (int, error) {
	d, err := h.acquire(fd)
	if err != nil {
		return 0, err
	}
	defer h.done(d)
	n, err := h.attempt(c, d, events, func() (int, error) { return call(d.sys) })
	if errors.Is(err, errShut) {
		err = unix.EINTR
	}
	return n, err
}

// Accept returns the next connection to a listening socket, and the peer's address.
func (h *Host) Accept(c Caller, listener FD) (fd FD, peer unix.Sockaddr, err error) {
	fd, err = h.adopt(h.onSocket(c, listener, unix.POLLIN, func(sys int) (accepted int, err error) {
		for {
			if accepted, peer, err = unix.Accept4(sys, socketFlags); !errors.Is(err, unix.ECONNABORTED) {
				return accepted, err
			}
		}
	}))
	return fd, h.restoreSocketPath(peer), err
}

// ReceiveFrom receives a datagram, and stores the sender in from as the system lays addresses out.
func (h *Host) ReceiveFrom(c Caller, fd FD, p, from []byte) (int, error) {
	return h.onSocket(c, fd, unix.POLLIN, func(sys int) (int, error) {
		size := uint32(len(from))
		n, _, errno := unix.Syscall6(unix.SYS_RECVFROM, uintptr(sys), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), 0,
			uintptr(unsafe.Pointer(unsafe.SliceData(from))), uintptr(unsafe.Pointer(&size)))
		return int(n), errorOf(errno)
	})
}

// SendTo sends a datagram to an address in the system's layout.
func (h *Host) SendTo(c Caller, fd FD, p, to []byte) (int, error) {
	return h.onSocket(c, fd, unix.POLLOUT, func(sys int) (int, error) {
		n, _, errno := unix.Syscall6(unix.SYS_SENDTO, uintptr(sys), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), 0,
			uintptr(unsafe.Pointer(unsafe.SliceData(to))), uintptr(len(to)))
		return int(n), errorOf(errno)
	})
}

// SendUrgent sends one byte out of band.
func (h *Host) SendUrgent(c Caller, fd FD, b byte) (int, error) {
	return h.onSocket(c, fd, unix.POLLOUT, func(sys int) (int, error) {
		return unix.SendmsgN(sys, []byte{b}, nil, nil, unix.MSG_OOB|unix.MSG_NOSIGNAL)
	})
}

// Disconnect undoes Connect on a datagram socket.
func (h *Host) Disconnect(fd FD) error {
	return h.Control(fd, func(sys int) error {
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

// LocalAddress is getsockname.
func (h *Host) LocalAddress(fd FD) (unix.Sockaddr, error) {
	address, err := With(h, fd, unix.Getsockname)
	return h.restoreSocketPath(address), err
}

// PeerAddress is getpeername.
func (h *Host) PeerAddress(fd FD) (unix.Sockaddr, error) {
	address, err := With(h, fd, unix.Getpeername)
	return h.restoreSocketPath(address), err
}

// A Unix socket's path is too short to be made absolute, and the kernel starts a relative one at the process's working
// directory. So where the VM's is another, the path goes through the descriptor that holds it open.
func (h *Host) workdirPrefix() string { return fmt.Sprintf("/proc/self/fd/%d/", h.workdir.sys) }

func (h *Host) resolveSocketPath(address unix.Sockaddr) unix.Sockaddr {
	local, ok := address.(*unix.SockaddrUnix)
	if !ok || local.Name == "" || local.Name[0] == '/' {
		return address
	}
	if dir, _ := unix.Getwd(); dir != h.dir {
		return &unix.SockaddrUnix{Name: h.workdirPrefix() + local.Name}
	}
	if local.Name[0] == '@' { // package unix would take it for the abstract namespace
		return &unix.SockaddrUnix{Name: "./" + local.Name}
	}
	return address
}

func (h *Host) restoreSocketPath(address unix.Sockaddr) unix.Sockaddr {
	if local, ok := address.(*unix.SockaddrUnix); ok {
		if strings.HasPrefix(local.Name, "@") { // unnamed or abstract: Java has no name for either
			local.Name = ""
		}
		local.Name = strings.TrimPrefix(local.Name, h.workdirPrefix())
	}
	return address
}

// HasProtocol reports whether sockets of an IP version can be used. IPv6 also needs an address.
func (h *Host) HasProtocol(domain int) bool {
	fd, err := h.Socket(domain, unix.SOCK_STREAM, 0)
	if err != nil {
		return !errors.Is(err, unix.EAFNOSUPPORT) && domain == unix.AF_INET
	}
	_ = h.CloseFD(fd) // it was never used
	if domain == unix.AF_INET6 {
		addresses, _ := os.ReadFile("/proc/net/if_inet6")
		return len(addresses) > 0
	}
	return true
}
