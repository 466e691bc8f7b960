//go:build arm64 && !darwin && !applerules

package vmem

// PageSize is the granularity of every call in this package. One program must serve kernels with pages of 4, 16 and 64 KiB.
const PageSize = 64 << 10
