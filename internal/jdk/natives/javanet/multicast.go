//go:build linux || darwin || windows

package javanet

import (
	"encoding/binary"
	"errors"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerMulticast(c binding.Binder) {
	c.Bind("canIPv6SocketJoinIPv4Group0", "()Z", oscall.Constant(true))
	c.Bind("canJoin6WithIPv4Group0", "()Z", oscall.Constant(!setsBothVersions))
	c.Bind("joinOrDrop4", "(Z"+fileDescriptor+"III)I", binding.Func5(membership4))
	c.Bind("blockOrUnblock4", "(Z"+fileDescriptor+"III)I", binding.Func5(filter4))
	c.Bind("joinOrDrop6", "(Z"+fileDescriptor+"[BI[B)I", binding.Func5(membership6))
	c.Bind("blockOrUnblock6", "(Z"+fileDescriptor+"[BI[B)I", binding.Func5(filter6))
	c.Bind("setInterface4", "("+fileDescriptor+"I)V", binding.Proc2(func(e *binding.Env, socket object.Handle, address int32) error {
		return socketFailure(e.Host.Sockets.SetMulticastInterface(oscall.FD(socket.Get()), ipv4(address)))
	}))
	c.Bind("getInterface4", "("+fileDescriptor+")I", binding.Func1(func(e *binding.Env, socket object.Handle) (int32, error) {
		address, err := e.Host.Sockets.MulticastInterface(oscall.FD(socket.Get()))
		return ipv4Bits(address), socketFailure(err)
	}))
	c.Bind("setInterface6", "("+fileDescriptor+"I)V", binding.Proc2(func(e *binding.Env, socket object.Handle, index int32) error {
		return setOption(e, socket, false, posix.IPPROTO_IPV6, posix.IPV6_MULTICAST_IF, index, true)
	}))
	c.Bind("getInterface6", "("+fileDescriptor+")I", binding.Func1(func(e *binding.Env, socket object.Handle) (int32, error) {
		return getOption(e, socket, false, posix.IPPROTO_IPV6, posix.IPV6_MULTICAST_IF)
	}))
}

// A groupChange is a pair of options, of which one undoes the other.
type groupChange struct{ level, do, undo int }

// apply sets one of the options to a structure without padding, which is nil if the system has none.
func (g groupChange) apply(e *binding.Env, socket object.Handle, do bool, request any) (int32, error) {
	if request == nil {
		return oscall.Unavailable, nil
	}
	name := g.undo
	if do {
		name = g.do
	}
	value, err := binary.Append(nil, binary.NativeEndian, request)
	if err != nil {
		return 0, err
	}
	fd := oscall.FD(socket.Get())
	err = oscall.Do(e, func() error { return e.Host.Sockets.ChangeGroups(fd, g.level, name, value) })
	if do && (errors.Is(err, posix.ENOPROTOOPT) || errors.Is(err, posix.EOPNOTSUPP)) {
		return oscall.Unavailable, nil
	}
	return 0, socketFailure(err)
}

func membership4(e *binding.Env, join bool, socket object.Handle, group, local, source int32) (int32, error) {
	if source == 0 {
		change := groupChange{posix.IPPROTO_IP, posix.IP_ADD_MEMBERSHIP, posix.IP_DROP_MEMBERSHIP}
		return change.apply(e, socket, join, posix.IPMreq{Multiaddr: ipv4(group), Interface: ipv4(local)})
	}
	change := groupChange{posix.IPPROTO_IP, posix.IP_ADD_SOURCE_MEMBERSHIP, posix.IP_DROP_SOURCE_MEMBERSHIP}
	return change.apply(e, socket, join, sourceRequest4(group, local, source))
}

func filter4(e *binding.Env, block bool, socket object.Handle, group, local, source int32) (int32, error) {
	change := groupChange{posix.IPPROTO_IP, posix.IP_BLOCK_SOURCE, posix.IP_UNBLOCK_SOURCE}
	return change.apply(e, socket, block, sourceRequest4(group, local, source))
}

func membership6(e *binding.Env, join bool, socket, group object.Handle, index int32, source object.Handle) (int32, error) {
	if source.IsNull() {
		change := groupChange{posix.IPPROTO_IPV6, posix.IPV6_JOIN_GROUP, posix.IPV6_LEAVE_GROUP}
		return change.apply(e, socket, join, posix.IPv6Mreq{Multiaddr: ipIn(group.Get()).As16(), Interface: uint32(index)})
	}
	change := groupChange{posix.IPPROTO_IPV6, posix.MCAST_JOIN_SOURCE_GROUP, posix.MCAST_LEAVE_SOURCE_GROUP}
	return change.apply(e, socket, join, sourceRequest6(group, index, source))
}

func filter6(e *binding.Env, block bool, socket, group object.Handle, index int32, source object.Handle) (int32, error) {
	change := groupChange{posix.IPPROTO_IPV6, posix.MCAST_BLOCK_SOURCE, posix.MCAST_UNBLOCK_SOURCE}
	return change.apply(e, socket, block, sourceRequest6(group, index, source))
}
