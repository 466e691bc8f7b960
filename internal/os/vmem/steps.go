package vmem

import "unsafe"

// Go cannot stop a goroutine inside copy or clear, and all others wait for it when Go's collector begins or ends.
// So large blocks are done in steps, each behind a prologue that notices the scheduler's request.
const step = 1 << 20

// Copy is copy, for blocks that may be large and may overlap. The target must not be the shorter.
func Copy(to, from []byte) {
	backwards := uintptr(unsafe.Pointer(unsafe.SliceData(to))) > uintptr(unsafe.Pointer(unsafe.SliceData(from)))
	for len(from) > step {
		if rest := len(from) - step; backwards {
			copyStep(to[rest:], from[rest:])
			from = from[:rest]
		} else {
			copyStep(to, from[:step])
			to, from = to[step:], from[step:]
		}
	}
	copy(to, from)
}

// Clear is clear, for a block that may be large.
func Clear(block []byte) {
	for ; len(block) > step; block = block[step:] {
		clearStep(block[:step])
	}
	clear(block)
}

//go:noinline
func copyStep(to, from []byte) { copy(to, from) }

//go:noinline
func clearStep(block []byte) { clear(block) }
