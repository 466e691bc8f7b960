//go:build linux || darwin || windows

// Package javanet implements the natives of sockets, their options, name lookup and network interfaces.
//
// Reaches: Descriptors, Files, Machine, Sockets.
package javanet

import (
	"runtime"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
)

const (
	fileDescriptor = "Ljava/io/FileDescriptor;"
	inetAddress    = "Ljava/net/InetAddress;"
	javaString     = "Ljava/lang/String;"
	netClass       = "sun/nio/ch/Net"

	isWinsock = runtime.GOOS == "windows"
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
	registerNames(r)
	registerInterfaces(r.Class(networkInterface))

	// The desktop's proxy settings are only in GNOME's libraries; the JDK answers the same where they are missing.
	r.Class("sun/net/spi/DefaultProxySelector").Bind("init", "()Z", oscall.Constant(false))
	registerFamily(r)
	registerOwn(r)
}

// socketFailure picks the subclass of SocketException that an error calls for.
func socketFailure(err error) error {
	class := oscall.SocketException
	switch host.Errno(err) {
	case posix.EPROTO:
		class = "java/net/ProtocolException"
	case posix.ECONNREFUSED, posix.ETIMEDOUT, posix.ENOTCONN:
		class = "java/net/ConnectException"
	case posix.EHOSTUNREACH:
		class = "java/net/NoRouteToHostException"
	case posix.EADDRINUSE, posix.EADDRNOTAVAIL, posix.EACCES:
		class = "java/net/BindException"
	}
	return oscall.Exception(class, err)
}

func plainFailure(err error) error { return oscall.Exception(oscall.SocketException, err) }
