package machine

import (
	"cmp"
	"encoding/binary"
	"os/user"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/libc"
)

// TotalMemory is documented for Linux.
func (*Machine) TotalMemory() (memory, swap int64) {
	size, _ := unix.SysctlUint64("hw.memsize")                       // every Mac has it
	if usage, _ := unix.SysctlRaw("vm.swapusage"); len(usage) >= 8 { // struct xsw_usage starts with the total
		swap = int64(binary.NativeEndian.Uint64(usage))
	}
	return int64(size), swap
}

func allowedProcessors() int { return runtime.NumCPU() }

// Release returns the version of macOS, not of its kernel.
func (*Machine) Release() string {
	version, _ := unix.Sysctl("kern.osproductversion") // it is older than any macOS that Go runs on
	return version
}

// TempDir returns the user's own folder for temporary files.
func (*Machine) TempDir() string {
	const userTempDir = 65537 // _CS_DARWIN_USER_TEMP_DIR
	var path [unix.PathMax]byte
	_, _ = libc.Call(libc.Confstr, userTempDir, uintptr(unsafe.Pointer(&path)), unix.PathMax) // it then writes nothing
	return cmp.Or(unix.ByteSliceToString(path[:]), "/var/tmp/")
}

// findAccount asks the system's directory, which package user reaches here even without cgo.
func findAccount(db Database, column int, key string) (a Account, found bool) {
	findUser, findGroup := user.Lookup, user.LookupGroup
	if column == idColumn {
		findUser, findGroup = user.LookupId, user.LookupGroupId
	}
	var id string
	if db == Groups {
		if g, err := findGroup(key); err == nil {
			a.Name, id = g.Name, g.Gid
		}
	} else if u, err := findUser(key); err == nil {
		a.Name, a.Home, id = u.Username, u.HomeDir, u.Uid
	}
	var err error
	a.ID, err = strconv.Atoi(id)
	return a, err == nil
}
