//go:build !linux

package snapshot

import (
	"errors"
	"io/fs"
	"os"
)

// IsTrusted is documented for Linux.
func IsTrusted(fs.FileInfo) bool { return false }

// MemoryFile is documented for Linux.
func MemoryFile() (*os.File, error) { return nil, errors.ErrUnsupported }

// NoWait is documented for Linux.
const NoWait = 0

// TryLock is documented for Linux.
func TryLock(*os.File) bool { return false }

// CanWrite is documented for Linux.
func CanWrite(string, uint64) bool { return false }
