//go:build linux && !applerules

package vmem

import "golang.org/x/sys/unix"

// Discard zeroes committed pages and gives their memory back to the system.
func (m Mapping) Discard() {
	if m.Size > 0 && unix.Madvise(m.Bytes(), unix.MADV_DONTNEED) != nil {
		clear(m.Bytes()) // locked pages cannot be discarded
	}
}

// PrepareForWrites hints that the pages are about to be written. Their content stays as it is.
func (m Mapping) PrepareForWrites() {
	_ = unix.Madvise(m.Bytes(), unix.MADV_POPULATE_WRITE) // only a hint: the kernel may lack the feature
}

// PreferHugePages hints that the pages will be used densely.
func (m Mapping) PreferHugePages() {
	_ = unix.Madvise(m.Bytes(), unix.MADV_HUGEPAGE) // only a hint: the kernel may lack the feature
}

// AvoidHugePages hints that the pages will be used sparsely.
func (m Mapping) AvoidHugePages() {
	_ = unix.Madvise(m.Bytes(), unix.MADV_NOHUGEPAGE) // only a hint: the kernel may lack the feature
}
