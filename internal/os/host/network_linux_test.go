package host

import (
	"net/netip"
	"slices"
	"testing"
)

func TestAddressesFollowTheKernelsListing(t *testing.T) {
	const listing = `fe800000000000000000000000000001 04 40 20 80     eth0
fd0000000000000000000000c0000202 02 40 00 82     eth1
fe800000000000000000000000000001 02 40 20 80     eth1
`
	at := func(index int, prefix string) InterfaceAddress {
		return InterfaceAddress{Index: index, Prefix: netip.MustParsePrefix(prefix)}
	}
	got := []InterfaceAddress{
		at(2, "192.0.2.2/24"), at(4, "192.0.2.1/24"), at(2, "fe80::1/64"), at(2, "fd00::c000:202/64"), at(4, "fe80::1/64"),
	}
	want := []InterfaceAddress{got[0], got[1], got[4], got[3], got[2]}
	if sortAsListed(got, listing); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
