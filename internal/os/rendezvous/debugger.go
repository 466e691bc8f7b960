package rendezvous

import (
	"net"
	"time"

	"github.com/bromovm/bromo/internal/os/policy"
)

// ListenForDebugger listens on a host and a port. The host "*" means every interface.
func ListenForDebugger(guard policy.Guard, host, port string) (net.Listener, error) {
	if host == "*" {
		host = ""
	}
	address, err := resolve(guard, policy.Listen, host, port)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	return listener, nil
}

// DialDebugger connects to a debugger that listens. A timeout of zero is none.
func DialDebugger(guard policy.Guard, host, port string, timeout time.Duration) (net.Conn, error) {
	address, err := resolve(guard, policy.Connect, host, port)
	if err != nil {
		return nil, err
	}
	return net.DialTimeout("tcp", address.String(), timeout)
}

func resolve(guard policy.Guard, kind policy.Kind, host, port string) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	if address.IP == nil {
		address.IP = net.IPv6unspecified
	}
	return address, guard.Check(kind, address.String())
}
