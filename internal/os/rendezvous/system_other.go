//go:build !linux

package rendezvous

import (
	"errors"
	"io/fs"
	"net"
	"os"
)

func ownerOf(fs.FileInfo) int { return -2 }

func isAlive(int) bool { return true }

func peerOf(*net.UnixConn) (int, error) { return 0, errors.ErrUnsupported }

// Self is documented for Linux.
func Self() (uid, gid int) { return os.Geteuid(), os.Getegid() }
