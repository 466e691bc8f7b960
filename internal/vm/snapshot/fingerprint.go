package snapshot

import (
	"fmt"
	"hash/crc32"
	"runtime"

	"github.com/bromovm/bromo/internal/os/vmem"
)

//go:generate go run ./sourcesum

// Fingerprint identifies the VM's source, Go's version, and the platform with the size of its pages.
//
// A snapshot must fit the layouts and the generated code of whatever opens it, which may be another program: one that
// bromoctl wrote is for bromo, or for a Go host. A build need not have a version, so a checksum of the source is kept
// in the source. make brings it up to date, and CI fails if it is not.
func Fingerprint() uint64 {
	return sourceSum ^ uint64(crc32.ChecksumIEEE(fmt.Append(nil, runtime.Version(), runtime.GOOS, runtime.GOARCH, vmem.PageSize, vmem.SystemPageSize())))
}
