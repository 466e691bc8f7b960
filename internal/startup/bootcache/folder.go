package bootcache

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/os/private"
	"github.com/bromovm/bromo/internal/os/whole"
)

const (
	// Limit bounds the size of the snapshots in a folder.
	Limit = 256 << 20
	// room is more than one snapshot takes.
	room = 48 << 20

	prefix, suffix = "boot-", ".snapshot"
)

// UserDir is the launcher's folder, or empty if the user has no cache.
func UserDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "bromo", "snapshots")
}

type folder string

func (f folder) prepare() error {
	if f == "" {
		return errors.New("there is no cache folder")
	}
	return private.PrepareFolder(string(f))
}

func (f folder) pathOf(key string) string {
	sum := fnv.New128a()
	sum.Write([]byte(key))
	return filepath.Join(string(f), fmt.Sprintf("%s%x%s", prefix, sum.Sum(nil), suffix))
}

// tryLock makes the caller the folder's only writer, until it closes the result.
func (f folder) tryLock() (io.Closer, error) { return private.LockFolder(string(f)) }

// makeRoom removes what writers that were killed left, expired seals, and the oldest snapshots and lists. It checks that one more fits on the
// disk, so that a full one does not cost each run a warm-up. The caller has the lock.
func (f folder) makeRoom(limit int64) error {
	entries, _ := os.ReadDir(string(f)) // what cannot be listed cannot be removed
	var kept []fs.FileInfo
	for _, entry := range entries {
		switch info, err := entry.Info(); {
		case err != nil || !strings.HasPrefix(entry.Name(), prefix):
		case strings.HasSuffix(entry.Name(), whole.PartialSuffix), // a run that is writing a list only loses that
			strings.HasSuffix(entry.Name(), sealSuffix) && time.Since(info.ModTime()) > private.SealLife:
			_ = os.Remove(filepath.Join(string(f), entry.Name()))
		case !strings.HasSuffix(entry.Name(), sealSuffix):
			kept = append(kept, info)
		}
	}
	slices.SortFunc(kept, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	total := int64(room)
	for _, info := range kept {
		if total += info.Size(); total > limit {
			if err := os.Remove(filepath.Join(string(f), info.Name())); err != nil {
				return err
			}
		}
	}
	if !private.CanWrite(string(f), room) {
		return fmt.Errorf("there is no room in %s", f)
	}
	return nil
}
