package sockets

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/win32"
)

// adapters lists the system's, with or without their name servers.
func adapters(skipped uint32) (all []*windows.IpAdapterAddresses, _ error) {
	skipped |= windows.GAA_FLAG_SKIP_ANYCAST | windows.GAA_FLAG_SKIP_MULTICAST
	for size := uint32(16 << 10); ; {
		first := (*windows.IpAdapterAddresses)(win32.Data(make([]uint64, size/8+1)))
		if err := windows.GetAdaptersAddresses(windows.AF_UNSPEC, skipped, 0, first, &size); errors.Is(err, windows.ERROR_BUFFER_OVERFLOW) {
			continue
		} else if err != nil {
			return nil, err
		}
		for adapter := first; adapter != nil; adapter = adapter.Next {
			all = append(all, adapter)
		}
		return all, nil
	}
}

// interfaceOf gives an adapter the name that the JDK does, such as "ethernet_32769".
func interfaceOf(adapter *windows.IpAdapterAddresses) net.Interface {
	const noMulticast = 0x10 // IP_ADAPTER_NO_MULTICAST
	var name [257]uint16
	_, _ = win32.Network.Call("ConvertInterfaceLuidToNameW", uintptr(unsafe.Pointer(&adapter.Luid)), uintptr(unsafe.Pointer(&name)), uintptr(len(name))) // the LUID is the system's own
	device := net.Interface{Index: int(max(adapter.IfIndex, adapter.Ipv6IfIndex)), MTU: int(int32(adapter.Mtu)), Name: windows.UTF16ToString(name[:])}
	if adapter.PhysicalAddressLength > 0 {
		device.HardwareAddr = slices.Clone(adapter.PhysicalAddress[:adapter.PhysicalAddressLength])
	}
	if adapter.OperStatus == windows.IfOperStatusUp {
		device.Flags |= net.FlagUp | net.FlagRunning
	}
	if adapter.Flags&noMulticast == 0 {
		device.Flags |= net.FlagMulticast
	}
	switch adapter.IfType {
	case windows.IF_TYPE_SOFTWARE_LOOPBACK:
		device.Flags |= net.FlagLoopback | net.FlagBroadcast
	case windows.IF_TYPE_PPP, windows.IF_TYPE_TUNNEL:
		device.Flags |= net.FlagPointToPoint
	default:
		device.Flags |= net.FlagBroadcast
	}
	return device
}

// interfaceAddresses is in the system's order backwards, since the JDK on POSIX turns that round.
func interfaceAddresses() (all []InterfaceAddress, _ error) {
	list, err := adapters(windows.GAA_FLAG_SKIP_DNS_SERVER)
	for _, adapter := range list {
		device := interfaceOf(adapter)
		for address := adapter.FirstUnicastAddress; address != nil; address = address.Next {
			if ip, ok := netip.AddrFromSlice(address.Address.IP()); ok {
				prefix := netip.PrefixFrom(ip.Unmap(), int(address.OnLinkPrefixLength))
				all = append(all, InterfaceAddress{Index: device.Index, Label: device.Name, Description: windows.UTF16PtrToString(adapter.Description),
					Prefix: prefix, Broadcast: broadcastOf(device, prefix)})
			}
		}
	}
	slices.Reverse(all)
	return all, err
}

// Interface describes one by its name.
func (s *Sockets) Interface(name string) (net.Interface, error) {
	if err := s.guard.Check(policy.InspectMachine, "network interfaces"); err != nil {
		return net.Interface{}, err
	}
	list, _ := adapters(windows.GAA_FLAG_SKIP_DNS_SERVER) // then there is none of that name
	for _, adapter := range list {
		if device := interfaceOf(adapter); device.Name == name {
			return device, nil
		}
	}
	return net.Interface{}, posix.ENXIO
}

// NameServers returns the addresses of the servers of all adapters that are up, and the domains that names are tried in.
func (s *Sockets) NameServers() (servers, domains []string, _ error) {
	if err := s.guard.Check(policy.InspectMachine, "network interfaces"); err != nil {
		return nil, nil, err
	}
	list, err := adapters(0)
	for _, adapter := range list {
		if adapter.OperStatus != windows.IfOperStatusUp {
			continue
		}
		domains = append(domains, windows.UTF16PtrToString(adapter.DnsSuffix))
		for server := adapter.FirstDnsServerAddress; server != nil; server = server.Next {
			servers = append(servers, server.Address.IP().String())
		}
	}
	return servers, domains, err
}
