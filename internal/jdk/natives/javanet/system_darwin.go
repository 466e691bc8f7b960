package javanet

import (
	"math"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// What only macOS's class library has, and what macOS does in its own way. The names are documented for Linux.

const (
	extendedOptions           = "jdk/net/MacOSXSocketOptions"
	keepAliveTime             = unix.TCP_KEEPALIVE
	mayFragment, dontFragment = 0, 1
	setsBothVersions          = false
)

// datagramOptions make room for the largest datagram, which the system's default does not.
func datagramOptions(bool) []option {
	return []option{{unix.SOL_SOCKET, unix.SO_SNDBUF, math.MaxUint16}}
}

func registerOwnOptions(c binding.Binder) {
	c.Bind("ipDontFragmentSupported0", "()Z", oscall.Constant(true))
}

func registerOwn(*binding.Registry) {}

func pathDiscovery(ipv6 bool) extendedOption {
	const ipv6DontFragment = 62 // IPV6_DONTFRAG, of RFC 3542
	if ipv6 {
		return extendedOption{unix.IPPROTO_IPV6, ipv6DontFragment}
	}
	return extendedOption{unix.IPPROTO_IP, unix.IP_DONTFRAG}
}

// sourceRequest4 is struct ip_mreq_source.
func sourceRequest4(group, local, source int32) [3][4]byte {
	return [...][4]byte{ipv4(group), ipv4(source), ipv4(local)}
}

// sourceRequest6 is none: the JDK filters no sources in IPv6 on this system.
func sourceRequest6(object.Handle, int32, object.Handle) any { return nil }
