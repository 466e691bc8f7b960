package sockets

// What the POSIX files of this package need of macOS, which cannot set a new socket's flags at once. It is not written yet.

import (
	"errors"

	"golang.org/x/sys/unix"
)

func newSocket(_, _, _ int) (int, error)     { return -1, errors.ErrUnsupported }
func newPair() ([2]int, error)               { return [2]int{}, errors.ErrUnsupported }
func accept(int) (int, unix.Sockaddr, error) { return -1, nil, errors.ErrUnsupported }
