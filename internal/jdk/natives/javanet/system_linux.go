package javanet

import (
	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// What only Linux's class library has, and what Linux does in its own way.

const (
	extendedOptions           = "jdk/net/LinuxSocketOptions"
	keepAliveTime             = unix.TCP_KEEPIDLE
	mayFragment, dontFragment = unix.IP_PMTUDISC_DONT, unix.IP_PMTUDISC_DO
	// setsBothVersions says that an IPv6 socket has IPv4's options too, for what it sends and joins in that version.
	setsBothVersions = true
)

// datagramOptions make a socket receive only from the groups that it joined itself, as Java's do.
func datagramOptions(ipv6 bool) []option {
	options := []option{{unix.IPPROTO_IP, unix.IP_MULTICAST_ALL, 0}}
	if ipv6 {
		options = append(options, option{unix.IPPROTO_IPV6, unix.IPV6_MULTICAST_ALL, 0}, option{unix.IPPROTO_IPV6, unix.IPV6_MULTICAST_HOPS, 1})
	}
	return options
}

func registerOwnOptions(c binding.Binder) {
	c.Bind("quickAckSupported0", "()Z", oscall.Constant(true))
	c.Bind("incomingNapiIdSupported0", "()Z", oscall.Constant(true))
	c.Bind("getIncomingNapiId0", "(I)I", binding.Func1(extendedOption{unix.SOL_SOCKET, unix.SO_INCOMING_NAPI_ID}.get))

	quickAck := extendedOption{unix.SOL_TCP, unix.TCP_QUICKACK}
	c.Bind("getQuickAck0", "(I)Z", binding.Func1(func(e *binding.Env, fd int32) (bool, error) {
		value, err := quickAck.get(e, fd)
		return value != 0, err
	}))
	c.Bind("setQuickAck0", "(IZ)V", binding.Proc2(func(e *binding.Env, fd int32, on bool) error {
		return quickAck.set(e, fd, object.Bool(on).Int())
	}))
}

// The two IP versions number the values of this option alike.
func pathDiscovery(ipv6 bool) extendedOption {
	if ipv6 {
		return extendedOption{unix.IPPROTO_IPV6, unix.IPV6_MTU_DISCOVER}
	}
	return extendedOption{unix.IPPROTO_IP, unix.IP_MTU_DISCOVER}
}

// registerOwn answers for SCTP as the JDK does on a system without libsctp. No channel is ever made, so nothing else is called.
func registerOwn(r *binding.Registry) {
	r.Class("sun/nio/ch/sctp/SctpChannelImpl").Setup("initIDs")
	c := r.Class("sun/nio/ch/sctp/SctpNet")
	c.Setup("init")
	c.Bind("socket0", "(Z)I", binding.Func1(func(*binding.Env, bool) (int32, error) {
		return 0, throw.New(throw.UnsupportedOperation, "Bromo does not support SCTP")
	}))
}

// sourceRequest4 is struct ip_mreq_source.
func sourceRequest4(group, local, source int32) [3][4]byte {
	return [...][4]byte{ipv4(group), ipv4(local), ipv4(source)}
}

// sourceRequest6 is struct group_source_req.
func sourceRequest6(group object.Handle, index int32, source object.Handle) any {
	type storage struct {
		Address unix.RawSockaddrInet6
		_       [128 - unix.SizeofSockaddrInet6]byte
	}
	of := func(address object.Handle) storage {
		return storage{Address: unix.RawSockaddrInet6{Family: unix.AF_INET6, Addr: ipIn(address.Get()).As16()}}
	}
	return struct {
		Index, _      int32
		Group, Source storage
	}{Index: index, Group: of(group), Source: of(source)}
}
