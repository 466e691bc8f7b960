package bootcache

// Reading all of a snapshot takes about as long as starting from it. So it is read whole only when it has no seal: a
// symbolic link in the cache, whose target says which version of the file was found sound, and in which hour. Any write
// to the file breaks the seal, and damage that the file system does not know of is found within the hour.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/vm"
)

const (
	sealSuffix = ".seal"
	sealLife   = time.Hour
)

// Open opens a snapshot that is not damaged. It keeps the file's seal in dir, if it can.
func Open(path, dir string) (*vm.Snapshot, error) {
	f := folder(dir)
	if f.prepare() != nil {
		f = ""
	}
	return f.open(path)
}

func (f folder) open(path string) (*vm.Snapshot, error) {
	saved, err := vm.OpenSnapshot(path)
	if err != nil {
		return nil, err
	}
	if err := f.checkSealed(saved, path); err != nil {
		return nil, errors.Join(err, saved.Close())
	}
	return saved, nil
}

func (f folder) checkSealed(saved *vm.Snapshot, path string) error {
	info, err := saved.Stat()
	if err != nil || f == "" {
		return saved.Verify()
	}
	whole, _ := filepath.Abs(path) // two files with one seal only cost time
	seal := f.pathOf(whole) + sealSuffix
	version := fmt.Sprintf("%x-%x-%x", private.Touched(info), info.Size(), time.Now().Truncate(sealLife).Unix())
	if sealed, _ := os.Readlink(seal); sealed == version {
		return nil
	}
	if err := saved.Verify(); err != nil {
		return err
	}
	_ = os.Remove(seal) // without a new seal, the next run checks again
	_ = os.Symlink(version, seal)
	return nil
}
