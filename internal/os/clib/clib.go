// Package clib is the process's C library, and the files of shared libraries. It links no C itself: package linked does.
package clib

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/bromovm/bromo/internal/os/private"
)

// Runtime is what a program has gained by being linked with the C library.
type Runtime struct {
	// Symbol finds a function of that library, or returns zero.
	Symbol func(name string) uintptr
	// CrossCall is the function of Go's runtime by which C calls Go.
	CrossCall uintptr
	// Bind is where the runtime keeps a C function that ties a goroutine to a thread of C's, which it calls if IsBinding is not zero.
	Bind, IsBinding *uintptr
}

// ErrCutShort says that a library ends before its segments do. The system's loader would crash on it.
var ErrCutShort = errors.New("file too short")

// header is the start of a 64-bit ELF file.
type header struct {
	Magic                       [4]byte
	Class, Order, FormatVersion uint8
	_                           [9]byte
	Type, Machine               uint16
	Version                     uint32
	Entry, Segments, _          uint64
	_                           uint32
	Size, SegmentSize, Count    uint16
	_                           [3]uint16
}

// segment is an entry of its program header table.
type segment struct {
	Type, Flags                     uint32
	Offset, Address, _              uint64
	FileSize, MemorySize, Alignment uint64
}

const elfMagic, elf64, littleEndian = "\x7fELF", 2, 1

// Inspect returns the number of a library's CPU, or zero. It leaves all faults but ErrCutShort for the loader to name.
func Inspect(path string) (machine uint16, _ error) {
	file, err := os.OpenFile(path, os.O_RDONLY|private.NoWait, 0)
	if err != nil {
		return 0, nil //nolint:nilerr // the loader's to report
	}
	defer file.Close()
	var h header
	size, _ := file.Seek(0, io.SeekEnd) // what has no size has no header either
	if binary.Read(io.NewSectionReader(file, 0, size), binary.LittleEndian, &h) != nil || string(h.Magic[:]) != elfMagic || h.Order != littleEndian {
		return 0, nil //nolint:nilerr // likewise
	}
	if h.Class != elf64 {
		return h.Machine, nil
	}
	segments := make([]segment, h.Count)
	if binary.Read(io.NewSectionReader(file, int64(h.Segments), size), binary.LittleEndian, segments) != nil {
		return h.Machine, ErrCutShort
	}
	for _, s := range segments {
		if s.FileSize > 0 && s.Offset+s.FileSize > uint64(size) {
			return h.Machine, ErrCutShort
		}
	}
	return h.Machine, nil
}

// MachineName is what HotSpot's messages call a CPU.
func MachineName(machine uint16) string {
	names := map[uint16]string{3: "IA 32", 21: "Power PC 64 LE", 40: "ARM", 62: "AMD 64", 183: "AARCH64", 243: "RISCV64", 258: "LoongArch"}
	if name, found := names[machine]; found {
		return name
	}
	return fmt.Sprintf("machine %#x", machine)
}

// IsOfJDK reports whether a library lies among those of a JDK, which are written for HotSpot.
func IsOfJDK(path string) bool {
	folder := filepath.Dir(path)
	if filepath.Base(folder) == "server" {
		folder = filepath.Dir(folder)
	}
	image, err := os.Stat(filepath.Join(folder, "..", "lib", "modules"))
	return err == nil && image.Mode().IsRegular() && filepath.Base(folder) == JDKFolder()
}

// MemoryFile is a library that lies on no disk. The loader knows it by a path that holds its descriptor's number, so it
// must stay open for as long as it is loaded.
type MemoryFile struct {
	*os.File
	Known string // the name for messages
}

// Path is what to load.
func (f MemoryFile) Path() string { return fmt.Sprintf("/proc/self/fd/%d", f.Fd()) }

// Suffix ends the name of a library's file.
func Suffix() string {
	switch runtime.GOOS {
	case "darwin":
		return ".dylib"
	case "windows":
		return ".dll"
	default:
		return ".so"
	}
}

// Prefix starts it.
func Prefix() string {
	if runtime.GOOS == "windows" {
		return ""
	}
	return "lib"
}

// JDKFolder is where a JDK has its own libraries.
func JDKFolder() string {
	if runtime.GOOS == "windows" {
		return "bin"
	}
	return "lib"
}
