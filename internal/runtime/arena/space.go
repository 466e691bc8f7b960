package arena

// Metadata is allocated by bumping a pointer through chunks. A Space owns a list of them and gives them all
// back at once. Chunk sizes are powers of two, each with a free list, and a free chunk is all zeroes.

import (
	"errors"
	"math/bits"
	"unsafe"

	"github.com/bromovm/bromo/internal/os/vmem"
)

// ErrFull is the panic value when no room for metadata is left. Metadata is allocated in too many places for
// each to pass an error on; the door from Java turns this into an OutOfMemoryError.
var ErrFull = errors.New("out of class metadata space")

const (
	smallestChunk = 512
	steadyChunk   = 64 << 10
)

type chunkState struct {
	top     uint32
	inUse   uint32
	free    [32]Ptr[chunk]
	codeTop Code
}

type chunk struct {
	next Ptr[chunk]
	size uint32
}

// Space is a group of metadata records that are freed together. The zero Space is empty.
type Space struct {
	chunks   Ptr[chunk]
	top, end uint32
	size     uint32
}

// Make allocates one zeroed record.
func Make[T any](a *Arena, s *Space) *T { return &MakeSlice[T](a, s, 1)[0] }

// MakeSlice allocates n zeroed records.
func MakeSlice[T any](a *Arena, s *Space, n int) []T {
	var record T
	return unsafe.Slice((*T)(a.Allocate(s, uint64(n)*uint64(unsafe.Sizeof(record)))), n)
}

// Copy allocates a copy of records.
func Copy[T any](a *Arena, s *Space, records []T) []T {
	stored := MakeSlice[T](a, s, len(records))
	copy(stored, records)
	return stored
}

// CopyText allocates a copy of a string.
func (a *Arena) CopyText(s *Space, text string) Text {
	stored := MakeSlice[byte](a, s, len(text))
	copy(stored, text)
	return TextOf(unsafe.String(unsafe.SliceData(stored), len(stored)))
}

// Allocate returns size zeroed bytes, aligned to 8.
func (a *Arena) Allocate(s *Space, size uint64) unsafe.Pointer {
	if size >= CardsStart/2 {
		panic(ErrFull)
	}
	const header = uint32(unsafe.Sizeof(chunk{}))
	need := max(uint32(size+7)&^7, 8)
	a.mu.Lock()
	defer a.mu.Unlock()
	if s.end-s.top >= need {
		s.top += need
		return a.Base().At(uint64(s.top - need))
	}
	// A space doubles until its chunks reach a steady size, so that a hidden class's stays small.
	c := a.takeChunk(max(need+header, min(max(s.size, smallestChunk), steadyChunk)))
	c.next, s.chunks = s.chunks, PtrTo(c)
	s.size += c.size
	start := uint32(s.chunks) + header
	if rest := c.size - header - need; rest > s.end-s.top {
		s.top, s.end = start+need, start+need+rest
	}
	return a.Base().At(uint64(start))
}

func (a *Arena) takeChunk(atLeast uint32) *chunk {
	order := bits.Len32(atLeast - 1)
	c := a.chunks.free[order].Get()
	switch {
	case c != nil:
		a.chunks.free[order] = c.next
	case CardsStart-a.chunks.top < 1<<order || !a.commitMetadata(a.chunks.top+1<<order):
		panic(ErrFull)
	default:
		c = Ptr[chunk](a.chunks.top).In(a.Base())
		a.chunks.top += 1 << order
		a.noteGrowth(1 << order)
	}
	c.size = 1 << order
	a.chunks.inUse += c.size
	return c
}

// noteGrowth turns to huge pages once a program has shown that it loads many classes. Faults are a good part of what that costs.
func (a *Arena) noteGrowth(size uint32) {
	const many = 1 << 20
	if a.grown < many && a.grown+size >= many {
		a.Part(vmem.PageUp(uint64(a.chunks.top)), CardsStart).PreferHugePages()
	}
	a.grown += size
}

func (a *Arena) commitMetadata(end uint32) bool {
	const step = 16 << 20
	if end > a.metadataEnd {
		end = (end + step - 1) &^ (step - 1)
		if a.Part(uint64(a.metadataEnd), uint64(end)).Commit() != nil {
			return false
		}
		a.metadataEnd = end
	}
	return true
}

// Free releases every record of a space, which may lie in one of its own chunks.
func (a *Arena) Free(s Space) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for c := s.chunks.In(a.Base()); c != nil; {
		next, size := c.next.Get(), c.size
		clear(unsafe.Slice((*byte)(unsafe.Pointer(c)), size))
		list := &a.chunks.free[bits.TrailingZeros32(size)]
		c.next, *list = *list, PtrTo(c)
		a.chunks.inUse -= size
		c = next
	}
}

// MetadataUsed is the size of all chunks in use.
func (a *Arena) MetadataUsed() uint64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return uint64(a.chunks.inUse)
}

// MetadataBeyond is MetadataUsed less the chunks of one space.
func (a *Arena) MetadataBeyond(s *Space) uint64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return uint64(a.chunks.inUse - s.size)
}
