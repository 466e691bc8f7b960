package bootcache

// Reading all of a snapshot takes about as long as starting from it. So it is read whole only when it has no seal.

import (
	"errors"
	"path/filepath"

	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/vm"
)

const sealSuffix = ".seal"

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
	if f == "" {
		return saved.Verify()
	}
	whole, _ := filepath.Abs(path) // two files with one seal only cost time
	return private.CheckSealed(f.pathOf(whole)+sealSuffix, saved.File.File, saved.Verify)
}
