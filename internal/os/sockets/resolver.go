// Package sockets is the network as one VM sees it: sockets, names and interfaces.
package sockets

import (
	"context"
	"net/netip"
)

// Resolver stands in for the system's look-up of names.
type Resolver func(ctx context.Context, name string) ([]netip.Addr, error)
