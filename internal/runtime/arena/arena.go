// Package arena owns a VM's one address range (rule R3).
//
//	0         a zero page, so that a null offset reads as an empty record
//	1 page    globals
//	+60 KiB   class metadata, in chunks that belong to class loaders
//	768 MiB   cards, their summary, and the object that starts each card
//	1.25 GiB  machine code
//	1.5 GiB   young space
//	2 GiB     old space
//	32 GiB    off-heap memory, the JDK's image and mapped files
//	48 GiB
//
// Under a limit on address space, the old space and the off-heap memory are shorter, and the rest is not reserved.
//
// The range holds offsets only, never an address. Its base is a multiple of 4 GiB, so the address of any
// metadata record gives away the base, and a record can follow its own offsets with no other context.
package arena

import (
	"cmp"
	"errors"
	"sync"
	"unsafe"

	"github.com/bromovm/bromo/internal/os/vmem"
)

// The areas of the range. Everything below the old space is within reach of a signed 32-bit displacement.
const (
	ZeroPageSize    = vmem.PageSize
	chunkStateStart = ZeroPageSize
	HeapStateStart  = chunkStateStart + 1<<10
	GlobalsStart    = chunkStateStart + 4<<10
	MetadataStart   = (chunkStateStart + 60<<10 + vmem.PageSize - 1) &^ (vmem.PageSize - 1)
	CardsStart      = 768 << 20
	SummaryStart    = 832 << 20
	ObjectsStart    = 1 << 30
	CodeStart       = 1280 << 20
	YoungStart      = 1536 << 20
	OldStart        = 2 << 30
	OffHeapStart    = 32 << 30
	Size            = 48 << 30

	alignment = 4 << 30
)

// A card covers 512 bytes of the heap, and a byte of the summary covers 64 cards.
const (
	CardShift    = 9
	SummaryShift = 6
)

// Arena is one VM's address range.
type Arena struct {
	vmem.Mapping
	code   vmem.Code
	oldEnd uint64 // nothing is reserved from here up to OffHeapStart

	mu          sync.Mutex // guards chunks, and every Space
	chunks      *chunkState
	metadataEnd uint32    // of what is committed
	grown       uint32    // how far this VM has extended the metadata
	freeCode    []codeRun // in order; losing it loses only room
	codeEnd     Code
	// frozenEnd ends the code that came from a snapshot, which has no writable view.
	frozenEnd Code
}

// New reserves a range with room for a heap of some size, or for what there is room for if that is zero.
// It lies at the first of the places that is free, and else wherever the system puts it.
func New(heapSize uint64, places ...uint64) (*Arena, error) {
	a := &Arena{codeEnd: CodeStart + largestCodeCache, metadataEnd: MetadataStart}
	err := a.reserve(heapSize, places)
	if err != nil {
		return nil, err
	}
	whole := a.Mapping
	a.code, err = whole.Part(CodeStart, YoungStart).MapCode()
	if err == nil {
		err = errors.Join(whole.Part(0, MetadataStart).Commit(), whole.Part(SummaryStart, SummaryStart+OffHeapStart>>(CardShift+SummaryShift)).Commit())
	}
	if err == nil {
		err = whole.Part(0, chunkStateStart).Freeze() // Unsafe must not write at null
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	a.chunks = (*chunkState)(unsafe.Add(whole.Start, chunkStateStart))
	*a.chunks = chunkState{top: MetadataStart, codeTop: CodeStart}
	return a, nil
}

func (a *Arena) reserve(heapSize uint64, places []uint64) (err error) {
	const unit = 1 << 20
	size, limit := uint64(Size), vmem.AddressLimit()
	a.oldEnd = OffHeapStart
	if limit < 4*Size {
		a.oldEnd = min(OldStart+(cmp.Or(heapSize, limit/4)+overflowRoom+unit-1)&^(unit-1), OffHeapStart)
		size = min(OffHeapStart+limit/8&^(unit-1), Size)
	}
	for _, place := range places {
		if a.Mapping, err = vmem.ReserveAt(place, size, a.oldEnd, OffHeapStart); err == nil {
			return nil
		}
	}
	if limit < 4*Size {
		a.Mapping, err = vmem.ReserveAround(size, a.oldEnd, OffHeapStart, alignment)
	} else {
		a.Mapping, err = vmem.Reserve(size, alignment)
	}
	return err
}

// overflowRoom lets the old space take the whole young space beyond the heap's limit.
const overflowRoom = OldStart - YoungStart

// HeapRoom is the size of the largest heap that the range can hold.
func (a *Arena) HeapRoom() uint64 { return a.oldEnd - OldStart - overflowRoom }

// Close releases the range.
func (a *Arena) Close() error {
	return errors.Join(a.Part(0, CodeStart).Unmap(), a.Part(YoungStart, a.oldEnd).Unmap(), a.Part(OffHeapStart, a.Size).Unmap(), a.code.Close())
}

// Base is the address of offset zero.
func (a *Arena) Base() Base { return Base{a.Start} }

// Base is the start of a range.
type Base struct{ Pointer unsafe.Pointer }

// BaseOf returns the base of the range that holds a metadata record.
func BaseOf[T any](record *T) Base {
	return Base{unsafe.Add(unsafe.Pointer(record), -int64(uint32(uintptr(unsafe.Pointer(record)))))}
}

// At returns the address of an offset.
func (b Base) At(offset uint64) unsafe.Pointer { return unsafe.Add(b.Pointer, offset) }

// Bytes views n bytes of the range.
func (b Base) Bytes(offset, n uint64) []byte { return unsafe.Slice((*byte)(b.At(offset)), n) }
