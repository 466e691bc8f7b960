package sockets

import (
	"net"
	"net/netip"
	"slices"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
)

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
