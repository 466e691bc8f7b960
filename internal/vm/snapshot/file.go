// Package snapshot reads and writes the file that holds a VM.
//
//	header   one page: who wrote the file, what its code needs of the CPU, where its parts lie, and checksums
//	extents  pages of the VM's range, to be mapped copy-on-write
//	state    what the VM keeps outside its range, as package flat encodes it
//
// A snapshot is a cache that only the build which wrote it can use, so the format may change at any time, but for the
// header's first two fields. Opening checks all but the extents, which would take longer than starting the VM.
package snapshot

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/bromovm/bromo/internal/cpu/features"
	"github.com/bromovm/bromo/internal/format/flat"
	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/os/vmem"
	"github.com/bromovm/bromo/internal/os/whole"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

const magic = "Bromo snapshot\n\x00"

type header struct {
	Magic    [len(magic)]byte
	Build    uint64
	Features features.Set

	Extents              [5]arena.Extent
	StateSize            uint64
	ExtentsSum, StateSum uint32
}

const headerSize = vmem.PageSize

func (h *header) stateOffset() int64 {
	offset := uint64(headerSize)
	for _, e := range h.Extents {
		offset += e.Size
	}
	return int64(offset)
}

// Write fills an empty file with extents of a range, in the order in which they are to be mapped, and the state that a
// pointer points at.
func Write(file *os.File, base arena.Base, extents []arena.Extent, state any) error {
	encoded, err := flat.Encode(state)
	if err != nil {
		return err
	}
	h := header{Magic: [len(magic)]byte([]byte(magic)), Build: Fingerprint(), Features: features.OfThisCPU(),
		Extents: [len(header{}.Extents)]arena.Extent(extents), StateSize: uint64(len(encoded)), StateSum: crc32.ChecksumIEEE(encoded)}
	parts := [][]byte{make([]byte, headerSize)}
	for _, e := range extents {
		pages := base.Bytes(e.Start, e.Size)
		parts, h.ExtentsSum = append(parts, pages), crc32.Update(h.ExtentsSum, crc32.IEEETable, pages)
	}
	if _, err := binary.Encode(parts[0], binary.LittleEndian, h); err != nil {
		return err
	}
	binary.LittleEndian.PutUint32(parts[0][headerSize-crc32.Size:], crc32.ChecksumIEEE(parts[0][:headerSize-crc32.Size]))
	for _, part := range append(parts, encoded) {
		if _, err := file.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// File is a snapshot that this build can run on this CPU.
type File struct {
	*os.File
	header header
	name   string
}

// Name is the path that the snapshot was read from.
func (f *File) Name() string { return f.name }

var errDamaged = errors.New("it is damaged")

// Read checks a file, and decodes its state. An error is a clause about the snapshot, such as "it is cut short".
func Read(file *os.File, state any) (*File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	f, page := &File{File: file, name: file.Name()}, make([]byte, headerSize)
	if info.Mode().IsRegular() {
		_, _ = file.ReadAt(page, 0) // the checks below tell what is wrong with a short file
	}
	h := &f.header
	_, _ = binary.Decode(page, binary.LittleEndian, h) // it fits
	switch lacking := h.Features &^ features.OfThisCPU(); {
	case string(h.Magic[:]) != magic:
		return nil, errors.New("it is not a snapshot")
	case info.Size() < headerSize:
		return nil, errors.New("it is cut short")
	case h.Build != Fingerprint():
		return nil, errors.New("it was taken by another build of Bromo")
	case binary.LittleEndian.Uint32(page[headerSize-crc32.Size:]) != crc32.ChecksumIEEE(page[:headerSize-crc32.Size]):
		return nil, errDamaged
	case info.Size() < h.stateOffset()+int64(h.StateSize):
		return nil, errors.New("it is cut short")
	case lacking != 0:
		return nil, fmt.Errorf("its code needs %s, which this CPU lacks", strings.Join(lacking.Names(), ", "))
	case !private.IsTrusted(file):
		return nil, errors.New("it holds machine code, and other users can change it: " + private.TrustRule)
	}
	encoded := make([]byte, h.StateSize)
	if _, err := file.ReadAt(encoded, h.stateOffset()); err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(encoded) != h.StateSum {
		return nil, errDamaged
	}
	return f, flat.Decode(encoded, state)
}

// Verify checks what Read does not.
func (f *File) Verify() error {
	sum := crc32.NewIEEE()
	if _, err := io.Copy(sum, io.NewSectionReader(f, headerSize, f.header.stateOffset()-headerSize)); err != nil {
		return err
	}
	if sum.Sum32() != f.header.ExtentsSum {
		return errDamaged
	}
	return nil
}

// Size is the length of the file.
func (f *File) Size() int64 { return f.header.stateOffset() + int64(f.header.StateSize) }

// MapInto gives a fresh range the snapshot's content. The range does not need the file to stay open.
func (f *File) MapInto(a *arena.Arena) error {
	offset := int64(headerSize)
	for _, e := range f.header.Extents {
		if err := a.Map(e, f.File, offset); err != nil {
			return fmt.Errorf("it cannot be mapped: %w", err)
		}
		offset += int64(e.Size)
	}
	return nil
}

// Save writes a copy that is private to the user.
func (f *File) Save(path string) error { return whole.Write(path, 0o600, f.copyTo) }

// InMemory returns a copy that is on no disk.
func (f *File) InMemory() (*File, error) {
	memory, err := private.MemoryFile()
	if err != nil {
		return nil, err
	}
	if err := f.copyTo(memory); err != nil {
		return nil, errors.Join(err, memory.Close())
	}
	return &File{memory, f.header, f.name}, nil
}

func (f *File) copyTo(to *os.File) error {
	_, err := io.Copy(to, io.NewSectionReader(f, 0, f.Size()))
	return err
}
