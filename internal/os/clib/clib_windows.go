package clib

import (
	"errors"
	"fmt"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// NewMemoryFile fails: Windows loads a library only from a disk, and keeps it there for as long as the process lives.
func NewMemoryFile(string, []byte) (MemoryFile, error) {
	return MemoryFile{}, fmt.Errorf("on Windows: %w", errors.ErrUnsupported)
}

// Load opens a library by its absolute path, or looks for it by its name. The libraries that it needs may lie beside it.
// Those of Microsoft's compiler may also be the copies that come with a JDK, on which its programs count.
func Load(name, javaHome string) (uintptr, error) {
	load := func(name string) (uintptr, error) {
		var flags uintptr
		if filepath.IsAbs(name) {
			flags = windows.LOAD_WITH_ALTERED_SEARCH_PATH
		}
		library, err := windows.LoadLibraryEx(filepath.FromSlash(name), 0, flags)
		return uintptr(library), err
	}
	library, err := load(name)
	if !errors.Is(err, windows.ERROR_MOD_NOT_FOUND) || !filepath.IsAbs(name) {
		return library, err
	}
	for _, needed := range []string{"vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"} {
		_, _ = load(filepath.Join(javaHome, "bin", needed)) // the second attempt tells
	}
	return load(name)
}

// Symbol returns the address of something in a library, or zero.
func Symbol(library uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(library), name) // zero says it all
	return address
}

// Release undoes Load.
func Release(library uintptr) { _ = windows.FreeLibrary(windows.Handle(library)) } // it fails only for a wrong handle

// Callback returns a C function of one argument. It lasts as long as the process.
func Callback[T any](serve func(*T)) uintptr {
	return syscall.NewCallback(func(argument unsafe.Pointer) uintptr {
		serve((*T)(argument))
		return 0
	})
}
