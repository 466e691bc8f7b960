// Package files is the file system as one VM sees it: relative to its own working directory, with some files that only
// it has, and, if it has a View, nothing but what that shows.
//
// Each call that names a file passes through Files.visit, which asks the policy and finds the tree that holds the file.
package files

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/offheap"
)

// Config describes a VM's files.
type Config struct {
	Dir string // empty means the process's
	// OwnsProcess promises that nobody changes the process's working directory.
	OwnsProcess bool
	Builtin     Builtin
	View        *View // nil shows the system's files
}

// MountPoint is the folder in which a VM sees its Builtin files. It need not exist.
const MountPoint = mountVolume + "/.bromo"

// MountedTime is when each Builtin file was last modified, in seconds since 1970. It never changes, and is not zero,
// which to Java means that there is no such file. Tools for reproducible jars give their entries the same day.
const MountedTime = 318211200

// Builtin are read-only files that only the VM sees, by their clean paths under MountPoint.
type Builtin map[string]*Content

// Content is one of them.
type Content struct {
	Data []byte
	Sum  uint32 // a checksum of Data
	// Lasting says that each VM will be given the file, so that a snapshot need not hold it.
	Lasting bool
	// Backing, if set, holds Data at a page-aligned Offset, so that MapFile need not copy it.
	Backing *os.File
	Offset  int64
}

// Status describes a file.
type Status struct {
	Mode                         uint32 // as POSIX has it, with the type
	Inode, Device, SpecialDevice uint64
	Links, User, Group           uint32
	Size                         int64
	Accessed, Modified, Changed  time.Time
	Born                         time.Time // zero if unknown
	Attributes                   uint32    // Windows's
}

// The types of file in a Mode.
const (
	typeMask      = 0o170000
	pipeType      = 0o010000
	folderType    = 0o040000
	blockType     = 0o060000
	regularType   = 0o100000
	linkType      = 0o120000
	socketType    = 0o140000
	readableByAll = 0o444
)

// IsRegular reports whether the file is a plain one.
func (s Status) IsRegular() bool { return s.Mode&typeMask == regularType }

// IsDir reports whether it is a folder.
func (s Status) IsDir() bool { return s.Mode&typeMask == folderType }

// IsLink reports whether it is a symbolic link.
func (s Status) IsLink() bool { return s.Mode&typeMask == linkType }

// virtualStatus describes a read-only file that the system does not know. Its path makes its identity.
func virtualStatus(whole string, mode fs.FileMode, size int64, modified time.Time) Status {
	identity := fnv.New64a()
	identity.Write([]byte(whole))
	if modified.IsZero() {
		modified = time.Unix(MountedTime, 0)
	}
	s := Status{Mode: regularType | readableByAll, Inode: identity.Sum64(), Links: 1, Size: size, Accessed: modified, Modified: modified, Changed: modified}
	switch {
	case mode.IsDir():
		s.Mode = folderType | 0o555
	case mode&fs.ModeSymlink != 0:
		s.Mode = linkType | 0o777
	}
	return s
}

// Stamp tells one version of a file from another.
type Stamp struct {
	Path          string
	Size, Version int64
}

// CheckOnDisk is Files.Check for a file of the system's own.
func (s Stamp) CheckOnDisk() error {
	now := Stamp{Path: s.Path}
	info, err := os.Stat(s.Path)
	if err == nil && info.Mode().IsRegular() {
		now.Size, now.Version = info.Size(), info.ModTime().UnixNano()
	}
	return s.compare(now, err)
}

func (s Stamp) compare(now Stamp, err error) error {
	switch {
	case err != nil:
		return fmt.Errorf("it needs %s: %w", s.Path, cmp.Or(errors.Unwrap(err), err))
	case now != s:
		return fmt.Errorf("%s has changed since it was taken", s.Path)
	default:
		return nil
	}
}

// Saved is what a VM has open in a snapshot.
type Saved struct {
	Files    []savedFile
	Mappings []savedMapping
}

// Stamps describe the files.
func (s *Saved) Stamps() (stamps []Stamp) {
	for _, f := range s.Files {
		stamps = append(stamps, f.Stamp)
	}
	for _, m := range s.Mappings {
		stamps = append(stamps, m.Stamp)
	}
	return stamps
}

type savedFile struct {
	Stamp
	FD       fdtable.FD
	Position int64
	Writable bool // only the system's random device can be
}

type savedMapping struct {
	Stamp
	Start          offheap.Address
	Offset, Length int64
}

// AbsoluteDir makes a working directory absolute, without looking at it. Empty means the process's.
func AbsoluteDir(dir string) (string, error) { return filepath.Abs(dir) }

// Writer is a file that the VM writes for a program.
type Writer interface {
	io.WriterAt
	io.Closer
}
