package posix

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/win32"
)

// The errors.
const (
	EACCES        = windows.WSAEACCES
	EADDRINUSE    = windows.WSAEADDRINUSE
	EADDRNOTAVAIL = windows.WSAEADDRNOTAVAIL
	EAFNOSUPPORT  = windows.WSAEAFNOSUPPORT
	EAGAIN        = windows.WSAEWOULDBLOCK
	EBADF         = windows.ERROR_INVALID_HANDLE
	ECHILD        = windows.ERROR_WAIT_NO_CHILDREN
	ECONNABORTED  = windows.WSAECONNABORTED
	ECONNREFUSED  = windows.WSAECONNREFUSED
	ECONNRESET    = windows.WSAECONNRESET
	EHOSTUNREACH  = windows.WSAEHOSTUNREACH
	EINPROGRESS   = windows.WSAEINPROGRESS
	EINTR         = windows.WSAEINTR
	EINVAL        = windows.WSAEINVAL
	EIO           = windows.ERROR_GEN_FAILURE
	EISDIR        = windows.ERROR_ACCESS_DENIED
	ENETUNREACH   = windows.WSAENETUNREACH
	ENOMEM        = windows.ERROR_NOT_ENOUGH_MEMORY
	ENOPROTOOPT   = windows.WSAENOPROTOOPT
	ENOTCONN      = windows.WSAENOTCONN
	ENOTTY        = windows.ERROR_INVALID_FUNCTION
	ENXIO         = windows.ERROR_DEV_NOT_EXIST
	EOPNOTSUPP    = windows.WSAEOPNOTSUPP
	EPIPE         = windows.ERROR_NO_DATA
	EPROTO        = windows.WSAEPROTOTYPE
	ESPIPE        = windows.ERROR_SEEK_ON_DEVICE
	ETIMEDOUT     = windows.WSAETIMEDOUT
)

// How files are opened, locked and mapped, and processes ended. Windows has no such numbers: the system layer reads them.
//
//nolint:revive // POSIX's names
const (
	O_RDONLY, O_WRONLY, O_RDWR  = 0, 1, 2
	O_CREAT, O_TRUNC, O_APPEND  = 0x40, 0x200, 0x400
	O_NONBLOCK, O_DSYNC, O_SYNC = 0x800, 0x1000, 0x2000

	F_RDLCK, F_WRLCK, F_UNLCK = 0, 1, 2

	MADV_WILLNEED, MADV_DONTNEED = 3, 4

	SIGKILL, SIGTERM = windows.SIGKILL, windows.SIGTERM
)

// The numbers of Winsock.
//
//nolint:revive // POSIX's names
const (
	POLLERR, POLLHUP, POLLNVAL, POLLOUT, POLLIN = 0x1, 0x2, 0x4, 0x10, 0x300

	AF_UNIX, AF_INET, AF_INET6        = windows.AF_UNIX, windows.AF_INET, windows.AF_INET6
	SOCK_STREAM, SOCK_DGRAM, SOCK_RAW = windows.SOCK_STREAM, windows.SOCK_DGRAM, windows.SOCK_RAW

	IPPROTO_IP, IPPROTO_ICMP, IPPROTO_TCP, IPPROTO_IPV6, IPPROTO_ICMPV6 = 0, 1, 6, 41, 58

	SOL_SOCKET                      = windows.SOL_SOCKET
	SO_REUSEADDR, SO_LINGER         = windows.SO_REUSEADDR, windows.SO_LINGER
	SO_SNDBUF, SO_RCVBUF            = windows.SO_SNDBUF, windows.SO_RCVBUF
	SO_ERROR, SO_TYPE               = 0x1007, 0x1008
	TCP_KEEPCNT, TCP_KEEPINTVL      = windows.TCP_KEEPCNT, windows.TCP_KEEPINTVL
	IP_TOS, IP_TTL, IP_MULTICAST_IF = 3, 4, 9

	IP_ADD_MEMBERSHIP, IP_DROP_MEMBERSHIP               = 12, 13
	IP_ADD_SOURCE_MEMBERSHIP, IP_DROP_SOURCE_MEMBERSHIP = 15, 16
	IP_BLOCK_SOURCE, IP_UNBLOCK_SOURCE                  = 17, 18

	IPV6_UNICAST_HOPS, IPV6_MULTICAST_IF, IPV6_V6ONLY = 4, 9, 27
	IPV6_JOIN_GROUP, IPV6_LEAVE_GROUP                 = 12, 13
	MCAST_BLOCK_SOURCE, MCAST_UNBLOCK_SOURCE          = 43, 44
	MCAST_JOIN_SOURCE_GROUP, MCAST_LEAVE_SOURCE_GROUP = 45, 46

	SizeofSockaddrInet4, SizeofSockaddrInet6 = 16, 28
)

// The types.
//
//nolint:revive // POSIX's names
type (
	Errno            = windows.Errno
	Signal           = windows.Signal
	Sockaddr         = windows.Sockaddr
	SockaddrInet4    = windows.SockaddrInet4
	SockaddrInet6    = windows.SockaddrInet6
	SockaddrUnix     = windows.SockaddrUnix
	RawSockaddrInet4 = windows.RawSockaddrInet4
	RawSockaddrInet6 = windows.RawSockaddrInet6
	RawSockaddrUnix  = windows.RawSockaddrUnix
	IPMreq           = windows.IPMreq
	IPv6Mreq         = windows.IPv6Mreq
	Linger           = windows.Linger
)

// Seek is lseek.
func Seek(sys int, offset int64, whence int) (position int64, err error) {
	err = win32.Kernel.Do("SetFilePointerEx", uintptr(sys), uintptr(offset), uintptr(unsafe.Pointer(&position)), uintptr(whence))
	return position, err
}

// Bind is bind. Windows denies access to a port that another socket has for itself.
func Bind(sys int, address Sockaddr) error {
	err := windows.Bind(windows.Handle(sys), address)
	if errors.Is(err, EACCES) {
		return EADDRINUSE
	}
	return err
}

// Listen is listen.
func Listen(sys, backlog int) error { return windows.Listen(windows.Handle(sys), backlog) }

// Connect is connect. A datagram socket hears of a port that is closed only from then on.
func Connect(sys int, address Sockaddr) error {
	err := windows.Connect(windows.Handle(sys), address)
	if errors.Is(err, EAGAIN) {
		return EINPROGRESS
	}
	if kind, _ := GetsockoptInt(sys, SOL_SOCKET, SO_TYPE); err == nil && kind == SOCK_DGRAM {
		ReportRefusals(sys, true)
	}
	return err
}

// ReportRefusals chooses whether receiving fails after a datagram was sent to a port that is closed.
func ReportRefusals(sys int, on bool) {
	var value, size uint32
	if on {
		value = 1
	}
	_ = windows.WSAIoctl(windows.Handle(sys), windows.SIO_UDP_CONNRESET, (*byte)(unsafe.Pointer(&value)), 4, nil, 0, &size, nil, 0) // not every provider can
}

// SetNonblock chooses whether a socket's calls fail instead of waiting.
func SetNonblock(sys int, on bool) error {
	const request = 0x8004667e // FIONBIO
	var value uint32
	if on {
		value = 1
	}
	_, err := win32.Sockets.Count("ioctlsocket", uintptr(sys), request, uintptr(unsafe.Pointer(&value)))
	return err
}

// Shutdown is shutdown.
func Shutdown(sys, how int) error { return windows.Shutdown(windows.Handle(sys), how) }

// Getsockname is getsockname. A socket that has not been bound has no address, and that is no error.
func Getsockname(sys int) (Sockaddr, error) {
	address, err := windows.Getsockname(windows.Handle(sys))
	if errors.Is(err, EINVAL) {
		return &SockaddrInet4{}, nil
	}
	return address, err
}

// Getpeername is getpeername.
func Getpeername(sys int) (Sockaddr, error) { return windows.Getpeername(windows.Handle(sys)) }

func getOption[T any](sys, level, option int) (value T, err error) {
	size := int32(unsafe.Sizeof(value))
	err = windows.Getsockopt(windows.Handle(sys), int32(level), int32(option), (*byte)(unsafe.Pointer(&value)), &size)
	return value, err
}

func setOption[T any](sys, level, option int, value ...T) error {
	return windows.Setsockopt(windows.Handle(sys), int32(level), int32(option), (*byte)(win32.Data(value)), int32(len(value))*int32(unsafe.Sizeof(value[0])))
}

// GetsockoptInt is getsockopt for an integer.
func GetsockoptInt(sys, level, option int) (int, error) {
	value, err := getOption[int32](sys, level, option)
	return int(value), err
}

// SetsockoptInt is setsockopt for an integer.
func SetsockoptInt(sys, level, option, value int) error {
	return setOption(sys, level, option, int32(value))
}

// GetsockoptLinger is getsockopt for struct linger, whose fields are short here.
func GetsockoptLinger(sys, level, option int) (*Linger, error) {
	value, err := getOption[[2]uint16](sys, level, option)
	return &Linger{Onoff: int32(value[0]), Linger: int32(value[1])}, err
}

// SetsockoptLinger is setsockopt for struct linger.
func SetsockoptLinger(sys, level, option int, value *Linger) error {
	return setOption(sys, level, option, uint16(value.Onoff), uint16(value.Linger))
}

// GetsockoptInet4Addr is getsockopt for an IPv4 address.
func GetsockoptInet4Addr(sys, level, option int) ([4]byte, error) {
	return getOption[[4]byte](sys, level, option)
}

// SetsockoptInet4Addr is setsockopt for an IPv4 address.
func SetsockoptInet4Addr(sys, level, option int, value [4]byte) error {
	return setOption(sys, level, option, value)
}

// SetsockoptString is setsockopt for any structure.
func SetsockoptString(sys, level, option int, value string) error {
	return setOption(sys, level, option, []byte(value)...)
}
