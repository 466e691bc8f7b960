//go:build (arm64 && !darwin && !applerules) || windows

package vmem

// PageSize is the granularity of every call in this package. On Arm, one program must serve kernels with pages of 4, 16
// and 64 KiB. Windows places everything at multiples of 64 KiB.
const PageSize = 64 << 10
