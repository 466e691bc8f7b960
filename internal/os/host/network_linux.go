package host

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Hostname returns the machine's name.
func (*Host) Hostname() (string, error) { return os.Hostname() }

// cancellable runs a call with a context that ends when the Caller is cancelled or the Host stops.
func cancellable[T any](h *Host, c Caller, call func(context.Context) (T, error)) (result T, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		select {
		case <-c.Cancel:
		case <-h.stopped:
		case <-ctx.Done():
		}
		cancel()
	}()
	if result, err = call(ctx); ctx.Err() != nil {
		err = ErrCanceled
	}
	return result, err
}

// LookupHost returns a name's addresses. The network is "ip", "ip4" or "ip6".
func (h *Host) LookupHost(c Caller, network, name string) ([]netip.Addr, error) {
	return cancellable(h, c, func(ctx context.Context) ([]netip.Addr, error) {
		addresses, err := net.DefaultResolver.LookupNetIP(ctx, network, name)
		for i, a := range addresses {
			addresses[i] = a.Unmap()
		}
		return addresses, err
	})
}

// LookupAddress returns an address's name.
func (h *Host) LookupAddress(c Caller, address netip.Addr) (string, error) {
	return cancellable(h, c, func(ctx context.Context) (string, error) {
		names, err := net.DefaultResolver.LookupAddr(ctx, address.String())
		if len(names) == 0 {
			return "", cmp.Or[error](err, &net.DNSError{Err: "no name", Name: address.String(), IsNotFound: true})
		}
		return strings.TrimSuffix(names[0], "."), nil
	})
}

// Interfaces returns the machine's network interfaces.
func (*Host) Interfaces() ([]net.Interface, error) { return net.Interfaces() }

// InterfaceAddress is an address of a network interface.
type InterfaceAddress struct {
	Index     int    // of the interface
	Label     string // the interface's name or an alias, such as "eth0:1"; empty for IPv6
	Prefix    netip.Prefix
	Broadcast netip.Addr
}

// InterfaceAddresses returns the addresses of all interfaces, IPv4 first. Package net leaves out labels and
// broadcast addresses, which Java shows.
func (*Host) InterfaceAddresses() ([]InterfaceAddress, error) {
	table, err := syscall.NetlinkRIB(unix.RTM_GETADDR, unix.AF_UNSPEC)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseNetlinkMessage(table)
	if err != nil {
		return nil, err
	}
	var all []InterfaceAddress
	for _, message := range messages {
		if message.Header.Type != unix.RTM_NEWADDR {
			continue
		}
		var header unix.IfAddrmsg
		if _, err := binary.Decode(message.Data, binary.NativeEndian, &header); err != nil {
			return nil, err
		}
		attributes, err := syscall.ParseNetlinkRouteAttr(&message)
		if err != nil {
			return nil, err
		}
		a := InterfaceAddress{Index: int(header.Index)}
		for _, attribute := range attributes {
			address, _ := netip.AddrFromSlice(attribute.Value)
			switch kind := attribute.Attr.Type; {
			// On a point-to-point link IFA_ADDRESS is the peer's.
			case kind == unix.IFA_LOCAL, kind == unix.IFA_ADDRESS && !a.Prefix.IsValid():
				a.Prefix = netip.PrefixFrom(address, int(header.Prefixlen))
			case kind == unix.IFA_BROADCAST:
				a.Broadcast = address
			case kind == unix.IFA_LABEL:
				a.Label = unix.ByteSliceToString(attribute.Value)
			}
		}
		if a.Prefix.IsValid() {
			all = append(all, a)
		}
	}
	listing, _ := os.ReadFile("/proc/net/if_inet6") // absent without IPv6
	sortAsListed(all, string(listing))
	return all, nil
}

// sortAsListed puts IPv6 addresses in the order of the kernel's listing, after all others. The JDK reads that listing,
// and programs take the first address that suits them. It follows a hash table, so netlink's order may differ.
func sortAsListed(all []InterfaceAddress, listing string) {
	position := func(a InterfaceAddress) int {
		return strings.Index(listing, fmt.Sprintf("%x %02x ", a.Prefix.Addr().As16(), a.Index))
	}
	slices.SortStableFunc(all, func(a, b InterfaceAddress) int { return cmp.Compare(position(a), position(b)) })
}
