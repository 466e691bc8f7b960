//go:build linux || darwin || windows

package javanet

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// An endpoint is an IP address with its scope and a port. An IPv4 address is never held in mapped form.
type endpoint struct {
	ip          netip.Addr
	scope, port int32
}

func registerAddresses(r *binding.Registry) {
	r.Class("java/net/Inet4Address").Setup("init")
	r.Class("java/net/Inet6Address").Setup("init")
	c := r.Class("java/net/InetAddress")
	c.Setup("init")
	c.Bind("isIPv4Available", "()Z", binding.Func0(func(e *binding.Env) (bool, error) { return e.Host.Sockets.HasProtocol(posix.AF_INET), nil }))
	c.Bind("isIPv6Supported", "()Z", binding.Func0(usesIPv6))

	var v4 posix.RawSockaddrInet4
	var v6 posix.RawSockaddrInet6
	c = r.Class("sun/nio/ch/NativeSocketAddress")
	layout := func(name string, value uintptr) { c.Bind(name, "()I", oscall.Constant(int32(value))) }
	layout("AFINET", posix.AF_INET)
	layout("AFINET6", posix.AF_INET6)
	layout("sizeofSockAddr4", unsafe.Sizeof(v4))
	layout("sizeofSockAddr6", unsafe.Sizeof(v6))
	layout("sizeofFamily", unsafe.Sizeof(v4.Family))
	layout("offsetFamily", unsafe.Offsetof(v4.Family))
	layout("offsetSin4Port", unsafe.Offsetof(v4.Port))
	layout("offsetSin4Addr", unsafe.Offsetof(v4.Addr))
	layout("offsetSin6Port", unsafe.Offsetof(v6.Port))
	layout("offsetSin6Addr", unsafe.Offsetof(v6.Addr))
	layout("offsetSin6ScopeId", unsafe.Offsetof(v6.Scope_id))
	layout("offsetSin6FlowInfo", unsafe.Offsetof(v6.Flowinfo))
}

func usesIPv6(e *binding.Env) (bool, error) {
	key, err := e.Keep(e.NewString("java.net.preferIPv4Stack"))
	if err != nil {
		return false, err
	}
	onlyIPv4, err := e.CallStatic("java/lang/Boolean", "getBoolean", "("+javaString+")Z", key.Value())
	return err == nil && !onlyIPv4.Bool() && e.Host.Sockets.HasProtocol(posix.AF_INET6), err
}

// ipv4 converts the int in which Java keeps an IPv4 address.
func ipv4(bits int32) (address [4]byte) {
	binary.BigEndian.PutUint32(address[:], uint32(bits))
	return address
}

func ipv4Bits(address [4]byte) int32 { return int32(binary.BigEndian.Uint32(address[:])) }

// ipIn reads a byte[]; null gives the zero address.
func ipIn(array object.Object) netip.Addr {
	if array.IsNull() {
		return netip.Addr{}
	}
	ip, _ := netip.AddrFromSlice(array.Bytes())
	return ip.Unmap()
}

// holder6 is where an Inet6Address keeps its parts.
func holder6(address object.Object) object.Object {
	return address.Field(known.Inet6AddressHolder6)
}

const (
	inet6Address = "java/net/Inet6Address"
	inet6Holder  = "java/net/Inet6Address$Inet6AddressHolder"
)

// endpointOf reads an InetAddress.
func endpointOf(address object.Handle, port int32) endpoint {
	if o := address.Get(); o.Class().Name() != inet6Address {
		holder := o.Field(known.InetAddressHolder)
		bits := object.GetField[int32](holder, known.InetAddressHolderAddress)
		return endpoint{ip: netip.AddrFrom4(ipv4(bits)), port: port}
	}
	holder := holder6(address.Get())
	return endpoint{
		ip:    ipIn(holder.Field(known.Inet6AddressHolderIpaddress)),
		scope: object.GetField[int32](holder, known.Inet6AddressHolderScopeID),
		port:  port,
	}
}

// endpointAt gives the zero endpoint for an address of another family.
func endpointAt(address posix.Sockaddr) endpoint {
	switch a := address.(type) {
	case *posix.SockaddrInet4:
		return endpoint{ip: netip.AddrFrom4(a.Addr), port: int32(a.Port)}
	case *posix.SockaddrInet6:
		return endpoint{ip: netip.AddrFrom16(a.Addr).Unmap(), scope: int32(a.ZoneId), port: int32(a.Port)}
	}
	return endpoint{}
}

// sockaddr gives the address for a socket of one IP version. An IPv6 socket serves both.
func (p endpoint) sockaddr(ipv6 bool) (posix.Sockaddr, error) {
	switch {
	case ipv6 && p.ip.IsUnspecified():
		return &posix.SockaddrInet6{Port: int(p.port)}, nil
	case ipv6:
		return &posix.SockaddrInet6{Addr: p.ip.As16(), ZoneId: uint32(max(p.scope, 0)), Port: int(p.port)}, nil
	case p.ip.Is4():
		return &posix.SockaddrInet4{Addr: p.ip.As4(), Port: int(p.port)}, nil
	}
	return nil, throw.New(oscall.SocketException, "IPv6 protocol family unavailable")
}

// newInetAddress makes an InetAddress, whose name may be null.
func (p endpoint) newInetAddress(e *binding.Env, name object.Handle) (object.Handle, error) {
	if p.ip.Is4() {
		return e.New("java/net/Inet4Address", "("+javaString+"I)V", name.Value(), object.Int(ipv4Bits(p.ip.As4())))
	}
	octets, err := e.Keep(e.NewBytes(p.ip.AsSlice()))
	if err != nil {
		return object.Handle{}, err
	}
	const noScope = -1
	return e.New(inet6Address, "("+javaString+"[BI)V", name.Value(), octets.Value(), object.Int(cmp.Or(p.scope, noScope)))
}

// raw returns the result of a call that made a handle.
func raw(h object.Handle, err error) (object.Object, error) { return h.Get(), err }
