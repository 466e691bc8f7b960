//go:build linux || darwin

package files

import (
	"cmp"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
)

const errForbidden = unix.EACCES

// adopt gives a file of the host program's a descriptor of its own.
func adopt(file *os.File) (*fdtable.Descriptor, error) {
	d, _, err := describe(fdtable.DuplicateFile(file))
	return d, err
}

// virtual makes a tree of a virtualTree.
type virtual struct{ virtualTree }

func (t virtual) stat(p place, follow bool) (Status, error) { return t.status(p.name, follow) }
func (virtual) access(p place, mode uint32) error           { return permits(p, mode, false) }
func (virtual) pin(place, func(string) error) error         { return unix.ENOTSUP }

func (t virtual) open(_ fdtable.Caller, p place, flags int, _ uint32) (*fdtable.Descriptor, Status, error) {
	status, err := t.status(p.name, flags&unix.O_NOFOLLOW == 0)
	switch {
	case writes(flags):
		return nil, status, unix.EROFS
	case err != nil:
		return nil, status, err
	case status.IsLink():
		return nil, status, unix.ELOOP
	case flags&unix.O_DIRECTORY != 0 && !status.IsDir():
		return nil, status, unix.ENOTDIR
	}
	d, err := openVirtual(t.virtualTree, p.name, status)
	return d, status, err
}

func (t virtual) readlink(p place) (string, error) {
	status, err := t.status(p.name, false)
	linked, hasLinks := t.virtualTree.(goTree)
	if !hasLinks || !status.IsLink() {
		return "", cmp.Or[error](err, unix.EINVAL)
	}
	name, err := linked.resolve(p.name, false)
	if err != nil {
		return "", err
	}
	target, err := fs.ReadLink(linked.files, name)
	return target, fromGo(err)
}
