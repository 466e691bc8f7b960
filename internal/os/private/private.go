// Package private looks after the files that Bromo keeps for a user, and that hold or lead to machine code.
package private

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// PrepareFolder makes a folder if need be, and checks that no other user can put a file in it. Root makes none inside
// another user's folder, as it would under "sudo -E": that user could neither use nor remove it.
func PrepareFolder(dir string) error {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err := checkAncestor(dir); err != nil {
			return err
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		info, err = os.Stat(dir)
	}
	if err != nil {
		return err
	}
	if link, err := os.Lstat(dir); err != nil || !IsTrusted(info) || !isOwn(link) {
		return fmt.Errorf("other users can write in %s", dir)
	}
	return nil
}

func checkAncestor(dir string) error {
	for parent := filepath.Dir(dir); os.Geteuid() == 0 && parent != dir; dir, parent = parent, filepath.Dir(parent) {
		if info, err := os.Stat(parent); err == nil && isOwn(info) {
			return nil
		} else if err == nil {
			return fmt.Errorf("%s belongs to another user", parent)
		}
	}
	return nil
}

// IsTrusted reports whether only the user, or root, can change a file or a folder.
func IsTrusted(info fs.FileInfo) bool { return info.Mode()&0o022 == 0 && isOwn(info) }
