package private

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Folder is a temporary folder that only the user can enter. The zero Folder is none.
type Folder string

// NewFolder makes one inside another, or with "" inside the system's.
func NewFolder(parent string) (Folder, error) {
	dir, err := makeTemporaryFolder(parent)
	return Folder(dir), err
}

// Remove removes the folder with all that it holds.
func (f Folder) Remove() error {
	err := os.RemoveAll(string(f))
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// An archive that was unpacked there may have folders that are read-only.
	_ = filepath.WalkDir(string(f), func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the second attempt tells what is left
		}
		return nil
	})
	return os.RemoveAll(string(f))
}
