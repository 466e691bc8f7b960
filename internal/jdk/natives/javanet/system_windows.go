package javanet

// What only the class library of Windows has, and what Winsock does in its own way. The names are documented for Linux.

import (
	"errors"
	"strings"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	extendedOptions           = "jdk/net/WindowsSocketOptions"
	keepAliveTime             = windows.TCP_KEEPIDLE
	mayFragment, dontFragment = 0, 1
	setsBothVersions          = true
	exclusiveBind             = 1
)

func datagramOptions(bool) []option { return nil }

func registerOwnOptions(binding.Binder) {}

func registerFamily(r *binding.Registry) {
	c := r.Class("sun/net/dns/ResolverConfigurationImpl")
	c.Setup("init0")
	c.Bind("loadDNSconfig0", "()V", binding.Proc0(loadNameServers))
	c.Bind("notifyAddrChange0", "()I", oscall.Constant[int32](-1)) // the JDK then looks again every two minutes
	r.Class("sun/net/www/protocol/http/ntlm/NTLMAuthentication").Bind("isTrustedSiteAvailable", "()Z", oscall.Constant(false))
}

// registerOwn binds what asynchronous channels do with addresses. Their sockets need no updating afterwards.
func registerOwn(r *binding.Registry) {
	c := r.Class("sun/nio/ch/WindowsAsynchronousSocketChannelImpl")
	c.Setup("initIDs")
	c.Bind("connect0", "(JZ"+inetAddress+"IJ)I", binding.Func5(func(e *binding.Env, fd int64, ipv6 bool, address object.Handle, port int32, operation int64) (int32, error) {
		to, err := endpointOf(address, port).sockaddr(ipv6)
		if err != nil {
			return 0, err
		}
		return oscall.Begin(e, func() error { return e.Host.Sockets.BeginConnect(host.FD(fd), operation, to) })
	}))
	c.Bind("updateConnectContext", "(J)V", binding.Proc1(func(*binding.Env, int64) error { return nil }))
	c.Bind("shutdown0", "(JI)V", binding.Proc2(func(e *binding.Env, fd int64, how int32) error {
		return oscall.IOException(oscall.Do(e, func() error { return e.Host.Sockets.Shutdown(host.FD(fd), int(how)) }))
	}))

	c = r.Class("sun/nio/ch/WindowsAsynchronousServerSocketChannelImpl")
	c.Setup("initIDs")
	c.Bind("accept0", "(JJJJ)I", binding.Func4(func(e *binding.Env, listener, unused, operation, _ int64) (int32, error) {
		return oscall.Begin(e, func() error { return e.Host.Sockets.BeginAccept(host.FD(listener), host.FD(unused), operation) })
	}))
	c.Bind("updateAcceptContext", "(JJ)V", binding.Proc2(func(*binding.Env, int64, int64) error { return nil }))
}

func loadNameServers(e *binding.Env) error {
	var servers, domains []string
	e.Blocking(func() { servers, domains, _ = e.Host.Sockets.NameServers() }) // the JDK then asks the machine itself
	c, err := e.Class(known.ResolverNameServers.Declaration().Class)
	if err != nil {
		return err
	}
	for field, list := range map[known.Field][]string{known.ResolverNameServers: servers, known.ResolverSearchList: domains} {
		text, err := e.NewString(strings.Join(list, ","))
		if err != nil {
			return err
		}
		c.SetStatic(field, text)
	}
	return nil
}

// isIdleOption knows the class of traffic, which Windows leaves to its administrators.
func isIdleOption(level, name int32, err error) bool {
	const trafficClass = 39 // IPV6_TCLASS
	isClass := level == posix.IPPROTO_IP && name == posix.IP_TOS || level == posix.IPPROTO_IPV6 && name == trafficClass
	return isClass && (errors.Is(err, posix.ENOPROTOOPT) || errors.Is(err, posix.EINVAL))
}

// reserve keeps other programs from binding the same port, unless the socket is to share it.
func reserve(e *binding.Env, fd host.FD) {
	const exclusive = ^posix.SO_REUSEADDR // SO_EXCLUSIVEADDRUSE
	if shares, _ := e.Host.Sockets.Option(fd, posix.SOL_SOCKET, posix.SO_REUSEADDR); shares == 0 {
		_ = e.Host.Sockets.SetOption(fd, posix.SOL_SOCKET, exclusive, 1) // binding tells what is wrong with the socket
	}
}

func during(call string, err error) error {
	if failure, ok := errors.AsType[*throw.Error](err); ok {
		failure.Message += ": " + call
	}
	return err
}

func pathDiscovery(ipv6 bool) extendedOption {
	const option = 14 // IP_DONTFRAGMENT, and IPV6_DONTFRAG
	if ipv6 {
		return extendedOption{posix.IPPROTO_IPV6, option}
	}
	return extendedOption{posix.IPPROTO_IP, option}
}

// sourceRequest4 is struct ip_mreq_source.
func sourceRequest4(group, local, source int32) [3][4]byte {
	return [...][4]byte{ipv4(group), ipv4(source), ipv4(local)}
}

// sourceRequest6 is struct group_source_req.
func sourceRequest6(group object.Handle, index int32, source object.Handle) any {
	type storage struct {
		Address posix.RawSockaddrInet6
		_       [128 - posix.SizeofSockaddrInet6]byte
	}
	at := func(address object.Handle) storage {
		return storage{Address: posix.RawSockaddrInet6{Family: posix.AF_INET6, Addr: ipIn(address.Get()).As16()}}
	}
	return struct {
		Interface     int64
		Group, Source storage
	}{int64(index), at(group), at(source)}
}
