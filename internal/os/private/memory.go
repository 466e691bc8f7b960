//go:build !windows

package private

import (
	"errors"
	"os"
)

// MemoryFile makes an empty file that has no name. It is on no disk, unless the system refuses that, as some filters of
// system calls do: then it is a temporary file that has been removed.
func MemoryFile() (*os.File, error) {
	file, err := createInMemory()
	if err == nil {
		return file, file.Chmod(0o600)
	}
	for _, dir := range []string{"/dev/shm", os.TempDir()} {
		if file, failure := os.CreateTemp(dir, "bromo-"); failure == nil {
			return file, os.Remove(file.Name())
		}
	}
	return nil, errors.Join(err, errors.New("no temporary file can be made either"))
}
