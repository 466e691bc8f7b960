//go:build applerules || (darwin && arm64)

package vmem

// PageSize is the granularity of every call in this package.
const PageSize = 16 << 10
