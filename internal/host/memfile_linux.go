package host

import (
	"fmt"
	"io"

	"golang.org/x/sys/unix"
)

// MemoryFile makes a file that lives in memory until Close, and returns a path that opens it.
func (h *Host) MemoryFile(fill func(io.Writer) error) (path string, err error) {
	sys, err := unix.MemfdCreate("bromo", unix.MFD_CLOEXEC)
	fd, err := h.adopt(sys, err)
	if err != nil {
		return "", err
	}
	d, err := h.acquire(fd)
	if err != nil {
		return "", err
	}
	defer h.done(d)
	path = fmt.Sprintf("/proc/self/fd/%d", sys)
	if err := unix.Access(path, unix.R_OK); err != nil {
		return "", fmt.Errorf("a file in memory needs /proc: %w", err)
	}
	return path, fill(messageWriter{h, d})
}
