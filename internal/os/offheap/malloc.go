package offheap

import (
	"math/bits"
	"unsafe"

	"github.com/bromovm/bromo/internal/os/vmem"
)

// Off-heap memory is a boundary-tag allocator with two-level segregated free lists (Masmano et al., "TLSF", 2004).
// Allocating and freeing take constant time, and a freed block merges with its free neighbours at once.
//
//	Region.Start                                     top      committed             Region.End
//	| heapState | block | block | ...        | block | unused | reserved | mapped files |
//
//	block: | size of the block below | size, inUse | payload, or the links of a free list |
//
// Every word of state is in the region, as an Address, so a copy of the region is a copy of the allocator. Freeing wipes
// a block, so such a copy holds nothing that the program gave back.

const (
	alignment  = 16
	headerSize = int64(unsafe.Offsetof(block{}.next))
	minBlock   = int64(unsafe.Sizeof(block{}))
	inUse      = 1

	subBinBits = 3 // each power of two is split into eight bins
	binCount   = 64 << subBinBits

	commitStep = 1 << 20
	// Freeing a block of this size returns its pages. Smaller ones are reused too often to pay for the faults.
	releaseSize = 2 << 20
)

type block struct {
	below      int64 // 0 for the first block
	size       int64 // with the header
	next, prev Address
}

type heapState struct {
	top       Address // where a header with only its below field set ends the blocks; 0 in a fresh region
	touched   Address // the highest top since pages were last returned
	committed Address
	occupied  [binCount / 64]uint64
	bins      [binCount]Address
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) &^ (unit - 1) }

func (m *Memory) pointer(a Address) unsafe.Pointer { return unsafe.Add(m.Base, a-m.Bias) }
func (m *Memory) block(a Address) *block           { return (*block)(m.pointer(a)) }
func (m *Memory) bytes(a Address, n int64) []byte  { return unsafe.Slice((*byte)(m.pointer(a)), n) }

// Bytes returns the n bytes at an address.
func (m *Memory) Bytes(a Address, n int) []byte { return m.bytes(a, int64(n)) }

// Allocate returns size uninitialized bytes, aligned to 16, or 0 if there is no room.
func (m *Memory) Allocate(size int64) Address {
	if size < 0 || size > int64(m.End-m.Start) {
		return 0
	}
	need := blockSize(size)
	m.mu.Lock()
	defer m.mu.Unlock()
	a := m.takeFree(need)
	if a == 0 {
		a = m.state.top
		if !m.extend(a, need) {
			return 0
		}
	}
	return a + Address(headerSize)
}

// Reallocate resizes an allocation, which may move. If there is no room it returns 0 and leaves the old one alone.
func (m *Memory) Reallocate(old Address, size int64) Address {
	if old == 0 {
		return m.Allocate(size)
	}
	if size < 0 || size > int64(m.End-m.Start) {
		return 0
	}
	a, need := old-Address(headerSize), blockSize(size)
	m.mu.Lock()
	have := m.block(a).size &^ inUse
	if need <= have {
		m.trim(a, need)
	}
	inPlace := need <= have || a+Address(have) == m.state.top && m.extend(a, need)
	m.mu.Unlock()
	if inPlace {
		return old
	}
	moved := m.Allocate(size)
	if moved != 0 {
		copy(m.bytes(moved, size), m.bytes(old, have-headerSize))
		m.Free(old)
	}
	return moved
}

// Free ends an allocation. Free(0) does nothing.
func (m *Memory) Free(a Address) {
	if a == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.free(a - Address(headerSize))
}

func blockSize(payload int64) int64 { return max(roundUp(payload+headerSize, alignment), minBlock) }

func binOf(size int64) int {
	exponent := bits.Len64(uint64(size)) - 1
	return exponent<<subBinBits | int(size>>(exponent-subBinBits))&(1<<subBinBits-1)
}

// takeFree allocates from the free lists: the head of the size's own bin if it fits, else any block of a higher bin.
func (m *Memory) takeFree(need int64) Address {
	bin := binOf(need)
	a := m.state.bins[bin]
	if a == 0 || m.block(a).size < need {
		if a = m.firstAbove(bin); a == 0 {
			return 0
		}
	}
	m.unlink(a)
	size := m.block(a).size
	if size-need < minBlock {
		need = size
	} else {
		m.setSize(a+Address(need), size-need, 0)
		m.link(a + Address(need))
	}
	m.setSize(a, need, inUse)
	return a
}

func (m *Memory) firstAbove(bin int) Address {
	mask := ^uint64(1) << (bin % 64)
	for word := bin / 64; word < len(m.state.occupied); word++ {
		if set := m.state.occupied[word] & mask; set != 0 {
			return m.state.bins[word*64+bits.TrailingZeros64(set)]
		}
		mask = ^uint64(0)
	}
	return 0
}

// extend makes the block at a, which is the last or the top itself, size bytes long.
func (m *Memory) extend(a Address, size int64) bool {
	s := m.state
	top := a + Address(size)
	if short := int64(top-s.committed) + headerSize; short > 0 {
		step := roundUp(short, commitStep)
		if s.committed+Address(step) > m.lowestMapping() || m.commit(s.committed, step) != nil {
			return false
		}
		s.committed += Address(step)
	}
	s.top, s.touched = top, max(s.touched, top)
	m.setSize(a, size, inUse)
	return true
}

// trim frees what a block has beyond need.
func (m *Memory) trim(a Address, need int64) {
	if rest := m.block(a).size&^inUse - need; rest >= minBlock {
		m.setSize(a, need, inUse)
		m.setSize(a+Address(need), rest, inUse)
		m.free(a + Address(need))
	}
}

func (m *Memory) free(a Address) {
	s, b := m.state, m.block(a)
	b.size &^= inUse
	start, end := a, a+Address(b.size)
	m.wipe(a+Address(headerSize), end)
	if below := a - Address(b.below); below != a && m.block(below).size&inUse == 0 {
		m.unlink(below)
		start = below
	}
	if end == s.top {
		s.top = start
		if s.touched-start >= releaseSize {
			m.releasePages(start+Address(headerSize), s.touched)
			s.touched = start
		}
		return
	}
	if above := m.block(end); above.size&inUse == 0 {
		m.unlink(end)
		end += Address(above.size)
	}
	m.setSize(start, int64(end-start), 0)
	m.link(start)
}

// wipe zeroes freed memory. The whole pages of a large block go back to the system instead.
func (m *Memory) wipe(from, to Address) {
	if page := Address(vmem.SystemPageSize()); to-from >= releaseSize {
		m.releasePages(from, to)
		clear(m.bytes(to-page, int64(page)))
		to = from + page
	}
	clear(m.bytes(from, int64(to-from)))
}

// WipeFree wipes all free memory again: a page that came from a snapshot returns to that content when it is released.
func (m *Memory) WipeFree() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range m.state.bins {
		for ; a != 0; a = m.block(a).next {
			clear(m.bytes(a+Address(minBlock), m.block(a).size-minBlock))
		}
	}
	end := m.state.top + Address(headerSize)
	clear(m.bytes(end, roundUp(int64(end), int64(vmem.SystemPageSize()))-int64(end)))
}

func (m *Memory) releasePages(from, to Address) {
	page := int64(vmem.SystemPageSize())
	start := roundUp(int64(from), page)
	m.pages(Address(start), int64(to)&^(page-1)-start).Discard()
}

func (m *Memory) setSize(a Address, size, flag int64) {
	m.block(a).size = size | flag
	m.block(a + Address(size)).below = size
}

func (m *Memory) link(a Address) {
	b := m.block(a)
	bin := binOf(b.size)
	b.next, b.prev = m.state.bins[bin], 0
	if b.next != 0 {
		m.block(b.next).prev = a
	}
	m.state.bins[bin] = a
	m.state.occupied[bin/64] |= 1 << (bin % 64)
}

func (m *Memory) unlink(a Address) {
	b := m.block(a)
	if b.next != 0 {
		m.block(b.next).prev = b.prev
	}
	if b.prev != 0 {
		m.block(b.prev).next = b.next
		return
	}
	bin := binOf(b.size)
	m.state.bins[bin] = b.next
	if b.next == 0 {
		m.state.occupied[bin/64] &^= 1 << (bin % 64)
	}
}
