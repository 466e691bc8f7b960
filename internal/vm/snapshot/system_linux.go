package snapshot

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// IsTrusted reports whether only the user, or root, can change a file or a folder.
func IsTrusted(info fs.FileInfo) bool {
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return info.Mode()&0o022 == 0 && (owner == os.Geteuid() || owner == 0)
}

// MemoryFile makes an empty private file that is on no disk.
func MemoryFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("bromo-snapshot", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "memory")
	return file, file.Chmod(0o600)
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
