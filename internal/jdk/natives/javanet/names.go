//go:build linux || darwin || windows

package javanet

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const unknownHost = "java/net/UnknownHostException"

// The bits of InetAddressResolver.LookupPolicy.
const (
	wantIPv4 = 1 << iota
	wantIPv6
	ipv4First
	ipv6First
)

func registerNames(r *binding.Registry) {
	v4, v6 := r.Class("java/net/Inet4AddressImpl"), r.Class("java/net/Inet6AddressImpl")
	for _, c := range [...]binding.Binder{v4, v6} {
		c.Bind("getLocalHostName", "()"+javaString, binding.Func1(func(e *binding.Env, _ object.Handle) (object.Object, error) {
			return e.NewString(hostname(e))
		}))
		c.Bind("getHostByAddr", "([B)"+javaString, binding.Func2(lookupAddress))
	}
	v4.Bind("lookupAllHostAddr", "("+javaString+")["+inetAddress, binding.Func2(func(e *binding.Env, this, name object.Handle) (object.Object, error) {
		return lookupHost(e, this, name, wantIPv4)
	}))
	v6.Bind("lookupAllHostAddr", "("+javaString+"I)["+inetAddress, binding.Func3(lookupHost))
	v4.Bind("isReachable0", "([BI[BI)Z", binding.Func5(func(e *binding.Env, this, target object.Handle, timeout int32, from object.Handle, hops int32) (bool, error) {
		return isReachable(e, this, target, 0, timeout, from, hops, 0)
	}))
	v6.Bind("isReachable0", "([BII[BII)Z", binding.Func7(isReachable))
}

func hostname(e *binding.Env) string {
	name, _ := e.Host.Machine.Hostname()
	return cmp.Or(name, "localhost")
}

func lookupHost(e *binding.Env, _, name object.Handle, policy int32) (object.Object, error) {
	if name.IsNull() {
		return object.Object{}, throw.New(throw.NullPointer, "host argument is null")
	}
	network := [...]string{"ip", wantIPv4: "ip4", wantIPv6: "ip6", "ip"}[policy&(wantIPv4|wantIPv6)]
	text, caller := name.Text(), e.Caller()
	found, err := oscall.Call(e, func() ([]netip.Addr, error) { return e.Host.Sockets.LookupHost(caller, network, text) })
	if throw.IsUnwind(err) {
		return object.Object{}, err
	}
	if err != nil && e.CancelCause() != nil { // the JDK would remember an unknown host
		return object.Object{}, throw.New("java/util/concurrent/CancellationException", "%s: %v", text, err)
	}
	if err != nil {
		reason := "Name or service not known"
		if failure, ok := errors.AsType[*net.DNSError](err); ok && !failure.IsNotFound {
			reason = "Temporary failure in name resolution"
		}
		return object.Object{}, throw.New(unknownHost, "%s: %s", text, reason)
	}
	return binding.NewArrayOf(e, "java/net/InetAddress", arrange(found, policy), func(ip netip.Addr) (object.Object, error) {
		return raw(endpoint{ip: ip}.newInetAddress(e, name))
	})
}

// arrange drops repeated addresses and puts the preferred IP version first.
func arrange(found []netip.Addr, policy int32) []netip.Addr {
	var first, rest []netip.Addr
	for i, ip := range found {
		switch {
		case slices.Contains(found[:i], ip):
		case ip.Is4() && policy&ipv4First != 0, ip.Is6() && policy&ipv6First != 0:
			first = append(first, ip)
		default:
			rest = append(rest, ip)
		}
	}
	return append(first, rest...)
}

func lookupAddress(e *binding.Env, _, address object.Handle) (object.Object, error) {
	ip, caller := ipIn(address.Get()), e.Caller()
	name, err := oscall.Call(e, func() (string, error) { return e.Host.Sockets.LookupAddress(caller, ip) })
	if throw.IsUnwind(err) {
		return object.Object{}, err
	}
	if err != nil {
		return object.Object{}, throw.Bare(unknownHost)
	}
	return e.NewString(name)
}
