//go:build linux || darwin || windows

package files

import (
	"io"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/posix"
)

// ownFile is one that Go code uses, under the same policy as Java code.
type ownFile struct {
	files *Files
	fd    fdtable.FD
}

func (r ownFile) ReadAt(p []byte, offset int64) (done int, _ error) {
	for done < len(p) {
		n, err := r.files.ReadAt(r.fd, p[done:], offset+int64(done))
		if err != nil {
			return done, err
		}
		if n <= 0 {
			return done, io.EOF
		}
		done += n
	}
	return done, nil
}

// OpenSection opens a file for the VM's own reading. It stays open until release, or until the VM is closed.
func (f *Files) OpenSection(name string) (_ *io.SectionReader, release func() error, _ error) {
	fd, status, err := f.Open(fdtable.Caller{}, WorkingDir, name, posix.O_RDONLY|posix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	return io.NewSectionReader(ownFile{f, fd}, 0, status.Size), ownFile{f, fd}.Close, nil
}

// Rewrite opens a file for the VM's own writing, and empties it.
func (f *Files) Rewrite(name string) (Writer, error) {
	fd, _, err := f.Open(fdtable.Caller{}, WorkingDir, name, posix.O_WRONLY|posix.O_CREAT|posix.O_TRUNC, 0o666)
	return ownFile{f, fd}, err
}

func (r ownFile) WriteAt(p []byte, offset int64) (done int, _ error) {
	for done < len(p) {
		n, err := r.files.WriteAt(r.fd, p[done:], offset+int64(done))
		if err != nil {
			return done, err
		}
		done += n
	}
	return done, nil
}

func (r ownFile) Close() error { return r.files.table.Close(r.fd) }
