//go:build !amd64

package x86

func cpuid(uint32) (a, b, c uint32) { return 0, 0, 0 }
