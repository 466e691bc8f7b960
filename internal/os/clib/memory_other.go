//go:build !windows

package clib

import (
	"errors"

	"github.com/bromovm/bromo/internal/os/private"
)

// NewMemoryFile makes one. The loader takes a copy of a library for another, and gives it global variables of its own.
func NewMemoryFile(name string, content []byte) (MemoryFile, error) {
	file, err := private.MemoryFile()
	if err != nil {
		return MemoryFile{}, err
	}
	if _, err := file.Write(content); err != nil {
		return MemoryFile{}, errors.Join(err, file.Close())
	}
	return MemoryFile{file, name}, nil
}
