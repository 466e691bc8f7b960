//go:build !windows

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
	if link, err := os.Lstat(dir); err != nil || !isTrusted(info) || !isOwn(link) {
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
func IsTrusted(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && isTrusted(info)
}

func isTrusted(info fs.FileInfo) bool { return info.Mode()&0o022 == 0 && isOwn(info) }

// TrustRule ends a sentence that tells a user why a file is not trusted.
const TrustRule = "it must belong to you or to root, with mode go-w"

// Create makes a file where there is none, not even a link. With a mode that gives others nothing, it is private.
func Create(name string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
}

func openLock(dir string) (*os.File, error) { return os.Open(dir) }

func makeTemporaryFolder(parent string) (string, error) { return os.MkdirTemp(parent, "bromo-") }

// A seal is a symbolic link, which one call reads.

func readSeal(path string) string {
	version, _ := os.Readlink(path) // then there is none
	return version
}

func writeSeal(path, version string) error { return os.Symlink(version, path) }
