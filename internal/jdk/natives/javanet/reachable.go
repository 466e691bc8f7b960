//go:build linux || darwin || windows

package javanet

import (
	"cmp"
	"errors"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/oscall"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// InetAddress.isReachable is specified to send an ICMP echo request if the process may, and otherwise to connect to
// the echo port, where a refusal is an answer too.

type probe struct {
	h            *host.Host
	caller       host.Caller
	target, from endpoint
	hops         int
	deadline     time.Time
}

func isReachable(e *binding.Env, _, target object.Handle, scope, timeout int32, from object.Handle, hops, fromScope int32) (bool, error) {
	p := probe{
		h: e.Host, caller: e.Caller(), hops: int(hops), deadline: time.Now().Add(oscall.Timeout(int64(timeout))),
		target: endpoint{ip: ipIn(target.Get()), scope: scope},
		from:   endpoint{ip: ipIn(from.Get()), scope: fromScope},
	}
	switch reached, err := oscall.Call(e, p.run); host.Errno(err) {
	case posix.ECONNREFUSED:
		return true, nil
	case posix.ENETUNREACH, posix.EHOSTUNREACH, posix.EAFNOSUPPORT, posix.EADDRNOTAVAIL, posix.EINVAL, posix.ETIMEDOUT:
		return false, nil
	default:
		return reached, plainFailure(err)
	}
}

func (p probe) left() time.Duration { return max(time.Until(p.deadline), 0) }

func (p probe) run() (reached bool, err error) {
	const echoPort = 7
	domain, protocol, level, hopLimit := posix.AF_INET, posix.IPPROTO_ICMP, posix.IPPROTO_IP, posix.IP_TTL
	if p.target.ip.Is6() {
		domain, protocol, level, hopLimit = posix.AF_INET6, posix.IPPROTO_ICMPV6, posix.IPPROTO_IPV6, posix.IPV6_UNICAST_HOPS
	}
	fd, err := p.h.Sockets.Open(domain, posix.SOCK_RAW, protocol)
	privileged := err == nil
	if !privileged {
		p.target.port = echoPort
		if fd, err = p.h.Sockets.Open(domain, posix.SOCK_STREAM, 0); err != nil {
			return false, err
		}
	}
	defer func() { err = cmp.Or(err, p.h.Descriptors.Close(fd)) }()
	if p.hops > 0 {
		if err := p.h.Sockets.SetOption(fd, level, hopLimit, p.hops); err != nil {
			return false, err
		}
	}
	if err := p.connect(fd); err != nil && !errors.Is(err, posix.EINPROGRESS) {
		return false, err
	}
	if privileged {
		return p.ping(fd)
	}
	return p.h.Sockets.FinishConnect(p.caller, fd, p.left())
}

func (p probe) connect(fd host.FD) error {
	ipv6 := p.target.ip.Is6()
	if p.from.ip.IsValid() {
		from, err := p.from.sockaddr(ipv6)
		if err == nil {
			err = p.h.Sockets.Bind(fd, from)
		}
		if err != nil {
			return err
		}
	}
	target, err := p.target.sockaddr(ipv6)
	if err != nil {
		return err
	}
	return cmp.Or(p.h.Descriptors.SetBlocking(fd, false), p.h.Sockets.Connect(p.caller, fd, target))
}

// ping asks once a second. The socket is connected, so any echo reply on it is from the target.
func (p probe) ping(fd host.FD) (bool, error) {
	request, reply := []byte{8, 0, 0xf7, 0xff, 0, 0, 0, 0}, byte(0) // type, code, checksum, identifier, sequence
	if p.target.ip.Is6() {
		request, reply = []byte{128, 0, 0, 0, 0, 0, 0, 0}, 129 // the kernel adds the checksum
	}
	packet := make([]byte, 1500)
	for sent := (time.Time{}); sent.IsZero() || p.left() > 0; {
		if time.Since(sent) >= time.Second {
			sent = time.Now()
			if _, err := p.h.Descriptors.Write(p.caller, fd, request); err != nil {
				return false, err
			}
		}
		if _, err := p.h.Descriptors.Poll(p.caller, []fdtable.PollFD{{FD: fd, Events: posix.POLLIN}}, min(p.left(), time.Second)); err != nil {
			return false, err
		}
		n, err := p.h.Descriptors.Read(p.caller, fd, packet)
		if err != nil && !errors.Is(err, posix.EAGAIN) {
			return false, err
		}
		header := 0
		if p.target.ip.Is4() { // only IPv4 delivers its own header
			header = 4 * int(packet[0]&15)
		}
		if n > header && packet[header] == reply {
			return true, nil
		}
	}
	return false, nil
}
