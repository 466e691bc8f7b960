//go:build darwin || windows

package sockets

import (
	"encoding/binary"
	"math"
	"net"
	"net/netip"
	"slices"

	"github.com/bromovm/bromo/internal/os/policy"
)

// InterfaceAddresses returns the addresses of all interfaces.
func (s *Sockets) InterfaceAddresses() ([]InterfaceAddress, error) {
	if err := s.guard.Check(policy.InspectMachine, "network interfaces"); err != nil {
		return nil, err
	}
	return interfaceAddresses()
}

func broadcastOf(device net.Interface, prefix netip.Prefix) netip.Addr {
	if device.Flags&net.FlagBroadcast == 0 || !prefix.Addr().Is4() {
		return netip.Addr{}
	}
	last := prefix.Addr().As4()
	binary.BigEndian.PutUint32(last[:], binary.BigEndian.Uint32(last[:])|math.MaxUint32>>prefix.Bits())
	return netip.AddrFrom4(last)
}

func hasIPv6Address() bool {
	all, _ := interfaceAddresses() // without an answer, there is none
	return slices.ContainsFunc(all, func(a InterfaceAddress) bool { return a.Prefix.Addr().Is6() })
}
