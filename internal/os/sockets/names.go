//go:build linux || darwin || windows

package sockets

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"strings"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/machine"
	"github.com/bromovm/bromo/internal/os/policy"
)

// cancellable runs a look-up with a context that ends when the Caller is cancelled or the VM stops.
func cancellable[T any](s *Sockets, c fdtable.Caller, target string, call func(context.Context) (T, error)) (result T, err error) {
	if err := s.guard.Check(policy.LookUp, target); err != nil {
		return result, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		select {
		case <-c.Cancel:
		case <-s.table.Stopped():
		case <-ctx.Done():
		}
		cancel()
	}()
	result, err = call(ctx)
	if ctx.Err() != nil {
		return result, fdtable.ErrCanceled
	}
	return result, err
}

// LookupHost returns a name's addresses. The network is "ip", "ip4" or "ip6".
func (s *Sockets) LookupHost(c fdtable.Caller, network, name string) ([]netip.Addr, error) {
	return cancellable(s, c, name, func(ctx context.Context) (found []netip.Addr, _ error) {
		all, err := s.resolve(ctx, network, name)
		for _, a := range all {
			if a = a.Unmap(); network == "ip" || a.Is4() == (network == "ip4") {
				found = append(found, a)
			}
		}
		if found == nil {
			return nil, cmp.Or(err, notFound(name))
		}
		return found, nil
	})
}

func notFound(name string) error {
	return &net.DNSError{Err: "no such host", Name: name, IsNotFound: true}
}

func (s *Sockets) resolve(ctx context.Context, network, name string) ([]netip.Addr, error) {
	if s.resolver != nil {
		return s.resolver(ctx, name)
	}
	all, err := net.DefaultResolver.LookupNetIP(ctx, network, name)
	if err == nil {
		return all, nil
	}
	for line := range strings.Lines(machine.AskNameService(ctx, "hosts", "ahosts", name)) {
		first, _, _ := strings.Cut(line, " ")
		if a, err := netip.ParseAddr(first); err == nil {
			all = append(all, a)
		}
	}
	return all, err
}

// LookupAddress returns an address's name.
func (s *Sockets) LookupAddress(c fdtable.Caller, address netip.Addr) (string, error) {
	return cancellable(s, c, address.String(), func(ctx context.Context) (string, error) {
		if s.resolver != nil {
			return "", notFound(address.String())
		}
		names, err := net.DefaultResolver.LookupAddr(ctx, address.String())
		if len(names) > 0 {
			return strings.TrimSuffix(names[0], "."), nil
		}
		if name := systemNameOf(ctx, address); name != "" {
			return name, nil
		}
		return "", cmp.Or(err, notFound(address.String()))
	})
}
