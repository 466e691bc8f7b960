//go:build linux && !arm64

package vmem

// flushCode has nothing to do where fetching instructions sees all stores.
func flushCode(Mapping) {}
