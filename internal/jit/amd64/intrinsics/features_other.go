//go:build !amd64

package intrinsics

func hasSHA() bool { return false }
