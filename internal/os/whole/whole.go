// Package whole writes files that appear whole, or not at all.
package whole

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/bromovm/bromo/internal/os/private"
)

// PartialSuffix ends the name of a file that is being written.
const PartialSuffix = ".partial"

// Write replaces the file at path with one that fill has written, or else leaves it as it is. A VM that has
// the old file mapped keeps it. The umask applies to the mode.
func Write(path string, mode fs.FileMode, fill func(*os.File) error) error {
	return replace(path, mode, func(file *os.File) error {
		if err := fill(file); err != nil {
			return err
		}
		return file.Sync()
	})
}

func replace(path string, mode fs.FileMode, fill func(*os.File) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s exists, and is not a plain file", path)
	}
	file, err := private.Create(path+"."+rand.Text()+PartialSuffix, mode)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if err = errors.Join(fill(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

// WriteFile is Write for content that is at hand.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	return Write(path, mode, writing(data))
}

// WriteHint is WriteFile that does not wait for the disk, for a file that a crash of the system may spoil.
func WriteHint(path string, data []byte, mode fs.FileMode) error {
	return replace(path, mode, writing(data))
}

func writing(data []byte) func(*os.File) error {
	return func(file *os.File) error {
		_, err := file.Write(data)
		return err
	}
}
