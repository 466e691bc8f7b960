//go:build linux || darwin || windows

package javanet

import (
	"errors"
	"runtime"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func registerOptions(c binding.Binder) {
	c.Bind("shouldSetBothIPv4AndIPv6Options0", "()Z", oscall.Constant(setsBothVersions))
	c.Bind("canUseIPv6OptionsWithIPv4LocalAddress0", "()Z", oscall.Constant(!isWinsock))
	c.Bind("getIntOption0", "("+fileDescriptor+"ZII)I", binding.Func4(getOption))
	c.Bind("setIntOption0", "("+fileDescriptor+"ZIIIZ)V", binding.Proc6(setOption))
}

// getOption and setOption convert, if asked, between what the system keeps and what Java promises.
func getOption(e *binding.Env, socket object.Handle, convert bool, level, name int32) (int32, error) {
	fd := oscall.FD(socket.Get())
	if level == posix.SOL_SOCKET && name == posix.SO_LINGER {
		seconds, err := e.Host.Sockets.Linger(fd)
		return int32(seconds), plainFailure(err)
	}
	value, err := oscall.Call(e, func() (int, error) { return e.Host.Sockets.Option(fd, int(level), int(name)) })
	if convert && runtime.GOOS == "linux" && level == posix.SOL_SOCKET && (name == posix.SO_SNDBUF || name == posix.SO_RCVBUF) {
		value /= 2 // Linux doubles the size that it is given
	}
	if isIdleOption(level, name, err) {
		return 0, nil
	}
	return int32(value), plainFailure(err)
}

func setOption(e *binding.Env, socket object.Handle, convert bool, level, name, value int32, _ bool) error {
	if convert && level == posix.IPPROTO_IP && name == posix.IP_TOS {
		value &^= 1 // the lowest bit must be zero
	}
	fd := oscall.FD(socket.Get())
	return plainFailure(oscall.Do(e, func() error {
		if level == posix.SOL_SOCKET && name == posix.SO_LINGER {
			return e.Host.Sockets.SetLinger(fd, int(value))
		}
		if err := e.Host.Sockets.SetOption(fd, int(level), int(name), int(value)); !isIdleOption(level, name, err) {
			return err
		}
		return nil
	}))
}

// An extendedOption is one of jdk.net.ExtendedSocketOptions.
type extendedOption struct{ level, name int }

func registerExtendedOptions(c binding.Binder) {
	c.Bind("keepAliveOptionsSupported0", "()Z", oscall.Constant(true))
	number := func(property string, o extendedOption) {
		c.Bind("get"+property+"0", "(I)I", binding.Func1(o.get))
		c.Bind("set"+property+"0", "(II)V", binding.Proc2(o.set))
	}
	number("TcpKeepAliveProbes", extendedOption{posix.IPPROTO_TCP, posix.TCP_KEEPCNT})
	number("TcpKeepAliveTime", extendedOption{posix.IPPROTO_TCP, keepAliveTime})
	number("TcpKeepAliveIntvl", extendedOption{posix.IPPROTO_TCP, posix.TCP_KEEPINTVL})
	registerOwnOptions(c)
	c.Bind("getIpDontFragment0", "(IZ)Z", binding.Func2(getDontFragment))
	c.Bind("setIpDontFragment0", "(IZZ)V", binding.Proc3(setDontFragment))
}

func extendedFailure(err error) error {
	if errors.Is(err, posix.ENOPROTOOPT) {
		return throw.New(throw.UnsupportedOperation, "unsupported socket option")
	}
	return plainFailure(err)
}

func (o extendedOption) get(e *binding.Env, fd int32) (int32, error) {
	value, err := oscall.Call(e, func() (int, error) { return e.Host.Sockets.Option(host.FD(fd), o.level, o.name) })
	return int32(value), extendedFailure(err)
}

func (o extendedOption) set(e *binding.Env, fd, value int32) error {
	return extendedFailure(oscall.Do(e, func() error { return e.Host.Sockets.SetOption(host.FD(fd), o.level, o.name, int(value)) }))
}

func getDontFragment(e *binding.Env, fd int32, ipv6 bool) (bool, error) {
	value, err := pathDiscovery(ipv6).get(e, fd)
	return value == dontFragment, err
}

func setDontFragment(e *binding.Env, fd int32, on, ipv6 bool) error {
	value := int32(mayFragment)
	if on {
		value = dontFragment
	}
	if err := pathDiscovery(ipv6).set(e, fd, value); err != nil || !ipv6 || !setsBothVersions {
		return err
	}
	return pathDiscovery(false).set(e, fd, value) // an IPv6 socket also sends IPv4
}
