package sockets

// Interfaces are asked about as the JDK does it, and so come in its order. Package net would use a netlink socket, which
// a hardened service may not open.

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/policy"
)

const ipv6Listing = "/proc/net/if_inet6"

// request is struct ifreq.
type request struct {
	name [unix.IFNAMSIZ]byte
	data [unsafe.Sizeof(unix.Ifreq{}) - unix.IFNAMSIZ]byte
}

func (r request) address() netip.Addr { return netip.AddrFrom4([4]byte(r.data[4:])) }
func (r request) number() int         { return int(int32(binary.NativeEndian.Uint32(r.data[:]))) }

// inquiry is a socket through which to ask. It does nothing once it has an error.
type inquiry struct {
	sys int
	err error
}

func (s *Sockets) inquire(ask func(*inquiry)) error {
	if err := s.guard.Check(policy.InspectMachine, "network interfaces"); err != nil {
		return err
	}
	sys, err := newSocket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		sys, err = newSocket(unix.AF_INET6, unix.SOCK_DGRAM, 0)
	}
	if err != nil {
		return err
	}
	q := &inquiry{sys: sys}
	ask(q)
	return cmp.Or(q.err, unix.Close(sys))
}

func (q *inquiry) control(number uintptr, argument unsafe.Pointer) {
	if q.err == nil {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(q.sys), number, uintptr(argument))
		q.err = errorOf(errno)
	}
}

func (q *inquiry) ask(number uintptr, r request) request {
	q.control(number, unsafe.Pointer(&r))
	return r
}

// listIPv4 returns each address with its label.
func (q *inquiry) listIPv4() []request {
	const size = int32(unsafe.Sizeof(request{}))
	var list struct { // struct ifconf
		bytes int32
		first *request
	}
	q.control(unix.SIOCGIFCONF, unsafe.Pointer(&list)) // with no room, it tells how much it needs
	all := make([]request, list.bytes/size+1)
	list.first = &all[0]
	q.control(unix.SIOCGIFCONF, unsafe.Pointer(&list))
	return all[:list.bytes/size]
}

// InterfaceAddresses returns the addresses of all interfaces, IPv4 first.
func (s *Sockets) InterfaceAddresses() (all []InterfaceAddress, err error) {
	err = s.inquire(func(q *inquiry) {
		for _, r := range q.listIPv4() {
			length, _ := net.IPMask(q.ask(unix.SIOCGIFNETMASK, r).address().AsSlice()).Size()
			a := InterfaceAddress{Index: q.ask(unix.SIOCGIFINDEX, r).number(), Label: unix.ByteSliceToString(r.name[:]), Prefix: netip.PrefixFrom(r.address(), length)}
			if q.flags(r)&net.FlagBroadcast != 0 {
				a.Broadcast = q.ask(unix.SIOCGIFBRDADDR, r).address()
			}
			if q.err == nil { // else it has just been removed
				all = append(all, a)
			}
			q.err = nil
		}
		listing, _ := os.ReadFile(ipv6Listing) // absent without IPv6
		all = append(all, parseIPv6Listing(string(listing))...)
	})
	return all, err
}

func parseIPv6Listing(listing string) (all []InterfaceAddress) {
	for line := range strings.Lines(listing) {
		var a InterfaceAddress
		var octets []byte
		var length, scope, flags int
		_, err := fmt.Sscanf(line, "%x %x %x %x %x %s", &octets, &a.Index, &length, &scope, &flags, &a.Label)
		if address, ok := netip.AddrFromSlice(octets); ok && err == nil {
			a.Prefix = netip.PrefixFrom(address, length)
			all = append(all, a)
		}
	}
	return all
}

func (q *inquiry) flags(r request) (flags net.Flags) {
	answer := q.ask(unix.SIOCGIFFLAGS, r)
	for bit, flag := range map[uint16]net.Flags{unix.IFF_UP: net.FlagUp, unix.IFF_RUNNING: net.FlagRunning, unix.IFF_BROADCAST: net.FlagBroadcast,
		unix.IFF_LOOPBACK: net.FlagLoopback, unix.IFF_POINTOPOINT: net.FlagPointToPoint, unix.IFF_MULTICAST: net.FlagMulticast} {
		if binary.NativeEndian.Uint16(answer.data[:])&bit != 0 {
			flags |= flag
		}
	}
	return flags
}

// Interface describes one by its name or an alias.
func (s *Sockets) Interface(name string) (device net.Interface, err error) {
	var r request
	copy(r.name[:len(r.name)-1], name)
	err = s.inquire(func(q *inquiry) {
		device = net.Interface{Name: name, Index: q.ask(unix.SIOCGIFINDEX, r).number(), MTU: q.ask(unix.SIOCGIFMTU, r).number(), Flags: q.flags(r)}
		answer := q.ask(unix.SIOCGIFHWADDR, r)
		if hardware := [6]byte(answer.data[2:]); hardware != [6]byte{} {
			device.HardwareAddr = hardware[:]
		}
	})
	return device, err
}
