//go:build !windows

package posix

import (
	"strings"
	"syscall"
)

// Describe words an error as the C library does.
func Describe(errno syscall.Errno) string {
	text := errno.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}
