//go:build linux || darwin

package javanet

import (
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// What the class libraries of Linux and macOS have, and that of Windows does not.

// exclusiveBind tells the JDK that there is no option to ask for it.
const exclusiveBind = -1

func registerFamily(r *binding.Registry) {
	registerInherited(r.Class("sun/nio/ch/InheritedChannel"))
	r.Class("sun/nio/ch/UnixAsynchronousSocketChannelImpl").Bind("checkConnect", "(I)V", binding.Proc1(func(e *binding.Env, fd int32) error {
		return socketFailure(e.Host.Sockets.PendingError(host.FD(fd)))
	}))

	r.Class("sun/net/dns/ResolverConfigurationImpl").Bind("fallbackDomain0", "()"+javaString, binding.Func0(func(e *binding.Env) (object.Object, error) {
		_, domain, _ := strings.Cut(hostname(e), ".")
		return e.NewString(domain)
	}))
	r.Class(extendedOptions).Bind("getSoPeerCred0", "(I)J", binding.Func1(peerCredentials))
	c := r.Class("sun/net/PortConfig")
	c.Bind("getLower0", "()I", ephemeralPort(0))
	c.Bind("getUpper0", "()I", ephemeralPort(1))
}

// isIdleOption reports whether a socket option's failure is no matter, because the system has no use for the option.
func isIdleOption(_, _ int32, _ error) bool { return false }

// reserve precedes a bind that is to be exclusive, as each is here.
func reserve(*binding.Env, host.FD) {}

// during adds to an exception what was being done, where the JDK does so.
func during(_ string, err error) error { return err }

// ephemeralPort gives one end of the range that the system picks ports from, or -1.
func ephemeralPort(end int) binding.Function {
	return binding.Func0(func(e *binding.Env) (int32, error) {
		text, _ := oscall.Call(e, func() ([]byte, error) { return e.Host.Files.ReadFile("/proc/sys/net/ipv4/ip_local_port_range") })
		ends := [2]int32{-1, -1}
		_, _ = fmt.Sscan(string(text), &ends[0], &ends[1]) // what cannot be read stays -1
		return ends[end], nil
	})
}

func peerCredentials(e *binding.Env, fd int32) (int64, error) {
	user, group, err := e.Host.Sockets.PeerCredentials(host.FD(fd))
	return int64(user)<<32 | int64(group), extendedFailure(err)
}
