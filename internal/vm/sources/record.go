// Package sources records where a VM's classes came from, so that a snapshot is refused once a cold start would run
// other code: a file has changed, or a new one would be found first.
package sources

import (
	"errors"
	"fmt"
	"hash/crc64"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/os/private"
)

// Record is what must stay as it is.
type Record struct {
	Files []File
	// Absent are the paths at which a class would be found before the one that was loaded.
	Absent []string
	// ModuleFolders hold modules, of which none may come or go.
	ModuleFolders []Folder
	Links         []Link
	// Folders are those of the class path, with what its manifests add.
	Folders []string
}

// Link is a folder of the class path that is reached through a symbolic link, as deployments often have it.
type Link struct{ Path, Target string }

// File is a jar or a class file.
type File struct {
	Path           string
	Size, Modified int64
	// Sum is of the content, which is read again only if Touched differs.
	Touched int64
	Sum     uint64
	// MayVanish says that one of the program's own loaders read it, perhaps from a temporary folder.
	MayVanish bool
}

// Folder lists the modules in one.
type Folder struct {
	Path    string
	Modules []string
}

// Check fails, with a clause about the snapshot that names a path, unless all is as recorded.
func (r *Record) Check() error {
	for _, f := range r.Files {
		if err := f.check(); err != nil {
			return err
		}
	}
	for _, path := range r.Absent {
		if _, err := os.Stat(path); err == nil {
			return fmt.Errorf("%s is new since it was taken", path)
		}
	}
	for _, link := range r.Links {
		if target, _ := filepath.EvalSymlinks(link.Path); target != link.Target {
			return fmt.Errorf("%s no longer leads to %s", link.Path, link.Target)
		}
	}
	for _, folder := range r.ModuleFolders {
		if !slices.Equal(modulesIn(folder.Path), folder.Modules) {
			return fmt.Errorf("%s holds other modules than when it was taken", folder.Path)
		}
	}
	return nil
}

// CheckUntouched is Check that takes no copy of a file for the file, since that may lie elsewhere behind a link.
func (r *Record) CheckUntouched() error {
	for _, f := range r.Files {
		info, err := os.Stat(f.Path)
		if err != nil || info.Size() != f.Size || info.ModTime().UnixNano() != f.Modified || private.Touched(f.Path, info) != f.Touched {
			return fmt.Errorf("%s has changed since it was taken", f.Path)
		}
	}
	return (&Record{Absent: r.Absent, Links: r.Links}).Check()
}

func (f File) check() error {
	info, err := os.Stat(f.Path)
	if f.MayVanish && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("it needs %s: %w", f.Path, errors.Unwrap(err))
	}
	same := info.Size() == f.Size && info.ModTime().UnixNano() == f.Modified
	if same && private.Touched(f.Path, info) != f.Touched {
		sum, err := sumOfFile(f.Path)
		same = err == nil && sum == f.Sum
	}
	if !same {
		return fmt.Errorf("%s has changed since it was taken", f.Path)
	}
	return nil
}

func describe(path string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	sum, err := sumOfFile(path)
	return File{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano(), Touched: private.Touched(path, info), Sum: sum}, err
}

func sumOfFile(path string) (uint64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := crc64.New(crc64.MakeTable(crc64.ECMA))
	_, err = io.Copy(sum, file)
	return sum.Sum64(), err
}

func sumOf(data []byte) uint64 { return crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)) }

const moduleInfo = "module-info.class"

// modulesIn lists the jars in a folder, and the folders that are modules.
func modulesIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder) // one that cannot be read holds none
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); strings.HasSuffix(path, ".jar") || exists(filepath.Join(path, moduleInfo)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
