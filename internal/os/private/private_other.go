//go:build !linux && !darwin && !windows

package private

import (
	"io/fs"
	"os"
)

// This platform has no check of owners yet, so no file is trusted.

func isOwn(fs.FileInfo) bool { return false }

// NoWait keeps the opening of a named pipe from blocking.
const NoWait = 0

// TryLock takes no lock.
func TryLock(*os.File) bool { return false }

// CanWrite knows of no room.
func CanWrite(string, uint64) bool { return false }
