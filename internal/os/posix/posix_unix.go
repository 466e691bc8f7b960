//go:build linux || darwin

package posix

import "golang.org/x/sys/unix"

// The errors.
const (
	EACCES        = unix.EACCES
	EADDRINUSE    = unix.EADDRINUSE
	EADDRNOTAVAIL = unix.EADDRNOTAVAIL
	EAFNOSUPPORT  = unix.EAFNOSUPPORT
	EAGAIN        = unix.EAGAIN
	EBADF         = unix.EBADF
	ECHILD        = unix.ECHILD
	ECONNABORTED  = unix.ECONNABORTED
	ECONNREFUSED  = unix.ECONNREFUSED
	ECONNRESET    = unix.ECONNRESET
	EHOSTUNREACH  = unix.EHOSTUNREACH
	EINPROGRESS   = unix.EINPROGRESS
	EINTR         = unix.EINTR
	EINVAL        = unix.EINVAL
	EIO           = unix.EIO
	EISDIR        = unix.EISDIR
	ENETUNREACH   = unix.ENETUNREACH
	ENOMEM        = unix.ENOMEM
	ENOPROTOOPT   = unix.ENOPROTOOPT
	ENOTCONN      = unix.ENOTCONN
	ENOTTY        = unix.ENOTTY
	ENXIO         = unix.ENXIO
	EOPNOTSUPP    = unix.EOPNOTSUPP
	EPIPE         = unix.EPIPE
	EPROTO        = unix.EPROTO
	ESPIPE        = unix.ESPIPE
	ETIMEDOUT     = unix.ETIMEDOUT
)

// How files are opened, locked and mapped, and processes ended.
//
//nolint:revive // POSIX's names
const (
	O_RDONLY      = unix.O_RDONLY
	O_WRONLY      = unix.O_WRONLY
	O_RDWR        = unix.O_RDWR
	O_CREAT       = unix.O_CREAT
	O_TRUNC       = unix.O_TRUNC
	O_APPEND      = unix.O_APPEND
	O_NONBLOCK    = unix.O_NONBLOCK
	O_DSYNC       = unix.O_DSYNC
	O_SYNC        = unix.O_SYNC
	F_RDLCK       = unix.F_RDLCK
	F_WRLCK       = unix.F_WRLCK
	F_UNLCK       = unix.F_UNLCK
	MADV_WILLNEED = unix.MADV_WILLNEED
	MADV_DONTNEED = unix.MADV_DONTNEED
	SIGKILL       = unix.SIGKILL
	SIGTERM       = unix.SIGTERM
)

// The numbers of sockets.
//
//nolint:revive // POSIX's names
const (
	POLLERR                   = unix.POLLERR
	POLLHUP                   = unix.POLLHUP
	POLLNVAL                  = unix.POLLNVAL
	POLLOUT                   = unix.POLLOUT
	POLLIN                    = unix.POLLIN
	AF_UNIX                   = unix.AF_UNIX
	AF_INET                   = unix.AF_INET
	AF_INET6                  = unix.AF_INET6
	SOCK_STREAM               = unix.SOCK_STREAM
	SOCK_DGRAM                = unix.SOCK_DGRAM
	SOCK_RAW                  = unix.SOCK_RAW
	IPPROTO_IP                = unix.IPPROTO_IP
	IPPROTO_ICMP              = unix.IPPROTO_ICMP
	IPPROTO_TCP               = unix.IPPROTO_TCP
	IPPROTO_IPV6              = unix.IPPROTO_IPV6
	IPPROTO_ICMPV6            = unix.IPPROTO_ICMPV6
	SOL_SOCKET                = unix.SOL_SOCKET
	SO_REUSEADDR              = unix.SO_REUSEADDR
	SO_LINGER                 = unix.SO_LINGER
	SO_SNDBUF                 = unix.SO_SNDBUF
	SO_RCVBUF                 = unix.SO_RCVBUF
	SO_ERROR                  = unix.SO_ERROR
	SO_TYPE                   = unix.SO_TYPE
	TCP_KEEPCNT               = unix.TCP_KEEPCNT
	TCP_KEEPINTVL             = unix.TCP_KEEPINTVL
	IP_TOS                    = unix.IP_TOS
	IP_TTL                    = unix.IP_TTL
	IP_MULTICAST_IF           = unix.IP_MULTICAST_IF
	IP_ADD_MEMBERSHIP         = unix.IP_ADD_MEMBERSHIP
	IP_DROP_MEMBERSHIP        = unix.IP_DROP_MEMBERSHIP
	IP_ADD_SOURCE_MEMBERSHIP  = unix.IP_ADD_SOURCE_MEMBERSHIP
	IP_DROP_SOURCE_MEMBERSHIP = unix.IP_DROP_SOURCE_MEMBERSHIP
	IP_BLOCK_SOURCE           = unix.IP_BLOCK_SOURCE
	IP_UNBLOCK_SOURCE         = unix.IP_UNBLOCK_SOURCE
	IPV6_UNICAST_HOPS         = unix.IPV6_UNICAST_HOPS
	IPV6_MULTICAST_IF         = unix.IPV6_MULTICAST_IF
	IPV6_V6ONLY               = unix.IPV6_V6ONLY
	IPV6_JOIN_GROUP           = unix.IPV6_JOIN_GROUP
	IPV6_LEAVE_GROUP          = unix.IPV6_LEAVE_GROUP
	MCAST_BLOCK_SOURCE        = unix.MCAST_BLOCK_SOURCE
	MCAST_UNBLOCK_SOURCE      = unix.MCAST_UNBLOCK_SOURCE
	MCAST_JOIN_SOURCE_GROUP   = unix.MCAST_JOIN_SOURCE_GROUP
	MCAST_LEAVE_SOURCE_GROUP  = unix.MCAST_LEAVE_SOURCE_GROUP
	SizeofSockaddrInet4       = unix.SizeofSockaddrInet4
	SizeofSockaddrInet6       = unix.SizeofSockaddrInet6
)

// The types.
//
//nolint:revive // POSIX's names
type (
	Errno            = unix.Errno
	Signal           = unix.Signal
	Sockaddr         = unix.Sockaddr
	SockaddrInet4    = unix.SockaddrInet4
	SockaddrInet6    = unix.SockaddrInet6
	SockaddrUnix     = unix.SockaddrUnix
	RawSockaddrInet4 = unix.RawSockaddrInet4
	RawSockaddrInet6 = unix.RawSockaddrInet6
	RawSockaddrUnix  = unix.RawSockaddrUnix
	IPMreq           = unix.IPMreq
	IPv6Mreq         = unix.IPv6Mreq
	Linger           = unix.Linger
)

// Seek is lseek.
func Seek(sys int, offset int64, whence int) (int64, error) { return unix.Seek(sys, offset, whence) }

// Bind is bind.
func Bind(sys int, address Sockaddr) error { return unix.Bind(sys, address) }

// Listen is listen.
func Listen(sys, backlog int) error { return unix.Listen(sys, backlog) }

// Connect is connect.
func Connect(sys int, address Sockaddr) error { return unix.Connect(sys, address) }

// Shutdown is shutdown.
func Shutdown(sys, how int) error { return unix.Shutdown(sys, how) }

// Getsockname is getsockname.
func Getsockname(sys int) (Sockaddr, error) { return unix.Getsockname(sys) }

// Getpeername is getpeername.
func Getpeername(sys int) (Sockaddr, error) { return unix.Getpeername(sys) }

// GetsockoptInt is getsockopt for an integer.
func GetsockoptInt(sys, level, option int) (int, error) {
	return unix.GetsockoptInt(sys, level, option)
}

// SetsockoptInt is setsockopt for an integer.
func SetsockoptInt(sys, level, option, value int) error {
	return unix.SetsockoptInt(sys, level, option, value)
}

// GetsockoptLinger is getsockopt for struct linger.
func GetsockoptLinger(sys, level, option int) (*Linger, error) {
	return unix.GetsockoptLinger(sys, level, option)
}

// SetsockoptLinger is setsockopt for struct linger.
func SetsockoptLinger(sys, level, option int, value *Linger) error {
	return unix.SetsockoptLinger(sys, level, option, value)
}

// GetsockoptInet4Addr is getsockopt for an IPv4 address.
func GetsockoptInet4Addr(sys, level, option int) ([4]byte, error) {
	return unix.GetsockoptInet4Addr(sys, level, option)
}

// SetsockoptInet4Addr is setsockopt for an IPv4 address.
func SetsockoptInet4Addr(sys, level, option int, value [4]byte) error {
	return unix.SetsockoptInet4Addr(sys, level, option, value)
}

// SetsockoptString is setsockopt for any structure.
func SetsockoptString(sys, level, option int, value string) error {
	return unix.SetsockoptString(sys, level, option, value)
}
