package vmlog

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"time"
)

// Files are the VM's own files.
type Files interface {
	// Create makes a file, or empties the one that is there.
	Create(name string) (io.WriteCloser, error)
	Stat(name string) (fs.FileInfo, error)
	Rename(from, to string) error
}

// rotatingFile moves a file that is full to name.0, name.1 and so on, in a ring.
type rotatingFile struct {
	io.WriteCloser
	files       Files
	name        string
	count, next int
	size, limit uint64
}

// openRotating keeps the log of an earlier run as the newest of the ring.
func openRotating(files Files, name string, count int, limit uint64) (f *rotatingFile, err error) {
	f = &rotatingFile{files: files, name: name, count: count, limit: limit}
	info, err := files.Stat(name)
	if err == nil && !info.Mode().IsRegular() { // such as a pipe, or /dev/stdout
		f.count = 0
	}
	if err == nil && f.count > 0 {
		f.next = f.vacantOrOldest()
		if err := f.archive(); err != nil {
			return nil, err
		}
	}
	f.WriteCloser, err = files.Create(name)
	return f, err
}

func (f *rotatingFile) archiveName(i int) string {
	return fmt.Sprintf("%s.%0*d", f.name, len(strconv.Itoa(f.count-1)), i)
}

func (f *rotatingFile) vacantOrOldest() (oldest int) {
	var written time.Time
	for i := range f.count {
		info, err := f.files.Stat(f.archiveName(i))
		if err != nil {
			return i
		}
		if i == 0 || info.ModTime().Before(written) {
			oldest, written = i, info.ModTime()
		}
	}
	return oldest
}

func (f *rotatingFile) archive() error {
	err := f.files.Rename(f.name, f.archiveName(f.next))
	f.next = (f.next + 1) % f.count
	return err
}

// Write goes on with the old file if it cannot start a new one.
func (f *rotatingFile) Write(p []byte) (int, error) {
	n, err := f.WriteCloser.Write(p)
	f.size += uint64(n)
	if f.count == 0 || f.limit == 0 || f.size < f.limit {
		return n, err
	}
	f.size = 0
	if err := f.archive(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return n, err
	}
	fresh, err := f.files.Create(f.name)
	if err == nil {
		err, f.WriteCloser = f.Close(), fresh
	}
	return n, err
}
