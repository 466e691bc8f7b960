//go:build linux || darwin

// Package javanet implements the natives of sockets, their options, name lookup and network interfaces.
//
// Reaches: Descriptors, Files, Machine, Sockets.
package javanet

import (
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
)

const (
	fileDescriptor = "Ljava/io/FileDescriptor;"
	inetAddress    = "Ljava/net/InetAddress;"
	javaString     = "Ljava/lang/String;"
	netClass       = "sun/nio/ch/Net"
)

// Register binds the package's natives.
func Register(r *binding.Registry) {
	registerAddresses(r)
	registerSockets(r.Class(netClass))
	registerOptions(r.Class(netClass))
	registerMulticast(r.Class(netClass))
	registerExtendedOptions(r.Class(extendedOptions))
	registerDatagrams(r.Class("sun/nio/ch/DatagramChannelImpl"))
	registerUnixSockets(r.Class("sun/nio/ch/UnixDomainSockets"))
	registerInherited(r.Class("sun/nio/ch/InheritedChannel"))
	registerNames(r)
	registerInterfaces(r.Class(networkInterface))

	r.Class("sun/nio/ch/UnixAsynchronousSocketChannelImpl").Bind("checkConnect", "(I)V", binding.Proc1(func(e *binding.Env, fd int32) error {
		return socketFailure(e.Host.Sockets.PendingError(host.FD(fd)))
	}))
	// The desktop's proxy settings are only in GNOME's libraries; the JDK answers the same where they are missing.
	r.Class("sun/net/spi/DefaultProxySelector").Bind("init", "()Z", oscall.Constant(false))
	registerOwn(r)
	c := r.Class("sun/net/PortConfig")
	c.Bind("getLower0", "()I", ephemeralPort(0))
	c.Bind("getUpper0", "()I", ephemeralPort(1))
}

// ephemeralPort gives one end of the range that the system picks ports from, or -1.
func ephemeralPort(end int) binding.Function {
	return binding.Func0(func(e *binding.Env) (int32, error) {
		text, _ := oscall.Call(e, func() ([]byte, error) { return e.Host.Files.ReadFile("/proc/sys/net/ipv4/ip_local_port_range") })
		ends := [2]int32{-1, -1}
		_, _ = fmt.Sscan(string(text), &ends[0], &ends[1]) // what cannot be read stays -1
		return ends[end], nil
	})
}

// socketFailure picks the subclass of SocketException that an error calls for.
func socketFailure(err error) error {
	class := oscall.SocketException
	switch host.Errno(err) {
	case unix.EPROTO:
		class = "java/net/ProtocolException"
	case unix.ECONNREFUSED, unix.ETIMEDOUT, unix.ENOTCONN:
		class = "java/net/ConnectException"
	case unix.EHOSTUNREACH:
		class = "java/net/NoRouteToHostException"
	case unix.EADDRINUSE, unix.EADDRNOTAVAIL, unix.EACCES:
		class = "java/net/BindException"
	}
	return oscall.Exception(class, err)
}

func plainFailure(err error) error { return oscall.Exception(oscall.SocketException, err) }
