//go:build linux || darwin

package sockets

import (
	"context"
	"net/netip"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/machine"
)

// Pair returns two Unix stream sockets that are connected to each other.
func (s *Sockets) Pair() (first, second fdtable.FD, err error) { return s.table.AdoptPair(newPair()) }

// DiscardUrgent drops a byte that came out of band, and reports whether there was one. TCP holds one at most.
func (s *Sockets) DiscardUrgent(fd fdtable.FD) (bool, error) {
	return fdtable.With(s.table, fd, func(sys int) (bool, error) {
		n, _, err := unix.Recvfrom(sys, make([]byte, 1), unix.MSG_OOB|unix.MSG_DONTWAIT)
		return n > 0, err
	})
}

func sendUrgent(sys int, b byte) (int, error) {
	return unix.SendmsgN(sys, []byte{b}, nil, nil, unix.MSG_OOB|unix.MSG_NOSIGNAL)
}

func (s *Sockets) resolveSocketPath(address unix.Sockaddr) unix.Sockaddr {
	local, ok := address.(*unix.SockaddrUnix)
	if !ok || local.Name == "" || local.Name[0] == '/' {
		return address
	}
	name := s.files.SocketPrefix() + local.Name
	if name[0] == '@' { // package unix would take it for the abstract namespace
		name = "./" + name
	}
	return &unix.SockaddrUnix{Name: name}
}

func (s *Sockets) restoreSocketPath(address unix.Sockaddr) unix.Sockaddr {
	if local, ok := address.(*unix.SockaddrUnix); ok {
		if strings.HasPrefix(local.Name, "@") { // unnamed or abstract: Java has no name for either
			local.Name = ""
		}
		local.Name = strings.TrimPrefix(local.Name, s.files.SocketPrefix())
	}
	return address
}

// systemNameOf asks what the system knows beyond files and DNS.
func systemNameOf(ctx context.Context, address netip.Addr) string {
	if words := strings.Fields(machine.AskNameService(ctx, "hosts", "hosts", address.String())); len(words) > 1 {
		return words[1]
	}
	return ""
}
