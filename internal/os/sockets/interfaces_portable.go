//go:build darwin || windows

package sockets

import (
	"encoding/binary"
	"math"
	"net"
	"net/netip"
	"slices"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
)

// InterfaceAddresses returns the addresses of all interfaces, IPv4 first.
func (s *Sockets) InterfaceAddresses() ([]InterfaceAddress, error) {
	if err := s.guard.Check(policy.InspectMachine, "network interfaces"); err != nil {
		return nil, err
	}
	return interfaceAddresses()
}

func interfaceAddresses() (all []InterfaceAddress, _ error) {
	devices, err := net.Interfaces()
	for _, device := range devices {
		networks, _ := device.Addrs() // it may have just been removed
		for _, network := range networks {
			if prefix, err := netip.ParsePrefix(network.String()); err == nil {
				all = append(all, InterfaceAddress{Index: device.Index, Label: device.Name, Prefix: prefix, Broadcast: broadcastOf(device, prefix)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b InterfaceAddress) int { return a.Prefix.Addr().BitLen() - b.Prefix.Addr().BitLen() })
	return all, err
}

func broadcastOf(device net.Interface, prefix netip.Prefix) netip.Addr {
	if device.Flags&net.FlagBroadcast == 0 || !prefix.Addr().Is4() {
		return netip.Addr{}
	}
	last := prefix.Addr().As4()
	binary.BigEndian.PutUint32(last[:], binary.BigEndian.Uint32(last[:])|math.MaxUint32>>prefix.Bits())
	return netip.AddrFrom4(last)
}

// Interface describes one by its name.
func (s *Sockets) Interface(name string) (net.Interface, error) {
	if err := s.guard.Check(policy.InspectMachine, "network interfaces"); err != nil {
		return net.Interface{}, err
	}
	device, err := net.InterfaceByName(name)
	if err != nil {
		return net.Interface{}, posix.ENXIO
	}
	return *device, nil
}

func hasIPv6Address() bool {
	all, _ := interfaceAddresses() // without an answer, there is none
	return slices.ContainsFunc(all, func(a InterfaceAddress) bool { return a.Prefix.Addr().Is6() })
}
