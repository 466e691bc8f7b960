//go:build linux || darwin

package private

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// isOwn reports whether a file belongs to the user or to root.
func isOwn(info fs.FileInfo) bool {
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner == os.Geteuid() || owner == 0
}

// NoWait keeps the opening of a named pipe from blocking.
const NoWait = unix.O_NONBLOCK

// TryLock takes a lock that lasts until the file is closed, unless somebody has it.
func TryLock(file *os.File) bool { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil }

// CanWrite reports whether neither a folder's disk nor the process's limit rules out a file of some size.
func CanWrite(dir string, size uint64) bool {
	var disk unix.Statfs_t
	var limit unix.Rlimit
	return unix.Statfs(dir, &disk) == nil && disk.Bavail*uint64(disk.Bsize) >= size &&
		unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil && limit.Cur >= size
}
