//go:build !arm64 && !applerules && !windows

package vmem

// PageSize is the granularity of every call in this package.
const PageSize = 4 << 10
