//go:build linux || darwin

package files

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
)

// disk is the system's own files, seen from a directory.
type disk struct {
	files *Files
	at    int
}

func linkFlags(follow bool) int {
	if follow {
		return 0
	}
	return unix.AT_SYMLINK_NOFOLLOW
}

func statusOf(s *unix.Stat_t) Status {
	return Status{Mode: uint32(s.Mode), Inode: s.Ino, Device: uint64(s.Dev), SpecialDevice: uint64(s.Rdev), //nolint:unconvert // systems differ
		Links: uint32(s.Nlink), User: s.Uid, Group: s.Gid, Size: s.Size,
		Accessed: time.Unix(s.Atim.Unix()), Modified: time.Unix(s.Mtim.Unix()), Changed: time.Unix(s.Ctim.Unix())}
}

func (d disk) open(c fdtable.Caller, p place, flags int, mode uint32) (*fdtable.Descriptor, Status, error) {
	var stat unix.Stat_t
	mayWait := flags&(unix.O_EXCL|unix.O_DIRECTORY) == 0 && flags&unix.O_ACCMODE != unix.O_RDWR
	if mayWait && unix.Fstatat(d.at, p.name, &stat, 0) == nil && stat.Mode&typeMask == pipeType {
		return d.openNamedPipe(c, p.name, flags, mode)
	}
	return describe(unix.Openat(d.at, p.name, flags|unix.O_CLOEXEC, mode))
}

// describe takes over the result of opening a file.
func describe(sys int, err error) (*fdtable.Descriptor, Status, error) {
	if err != nil {
		return nil, Status{}, err
	}
	var stat unix.Stat_t
	kind := fdtable.File
	err = unix.Fstat(sys, &stat)
	if err == nil && !fdtable.IsAlwaysReady(&stat) {
		kind, err = fdtable.Owned, unix.SetNonblock(sys, true)
	}
	if err != nil {
		return nil, Status{}, errors.Join(err, unix.Close(sys))
	}
	d, status := fdtable.NewDescriptor(sys, kind), statusOf(&stat)
	if status.IsDir() {
		d.Extra = new(extra)
	}
	return d, status, nil
}

// openNamedPipe looks again and again for the other end: only a signal could end the kernel's own wait.
func (d disk) openNamedPipe(c fdtable.Caller, name string, flags int, mode uint32) (pipe *fdtable.Descriptor, status Status, err error) {
	table := d.files.table
	c.Thread = 0 // no channel exists yet for whose sake it could be interrupted
	err = d.files.retry(c, func() (again bool, err error) {
		if pipe == nil {
			pipe, status, err = describe(unix.Openat(d.at, name, flags|unix.O_CLOEXEC|unix.O_NONBLOCK, mode))
		}
		if err != nil || writes(flags) {
			return errors.Is(err, unix.ENXIO), err
		}
		return pipe.Ready(unix.POLLIN) == 0 && !hasWriter(pipe.Sys), nil
	})
	if err != nil && pipe != nil {
		table.Done(pipe)
	}
	return pipe, status, err
}

// retry repeats a call for which there is no event to wait for.
func (f *Files) retry(c fdtable.Caller, call func() (again bool, err error)) error {
	const longestPause = 50 * time.Millisecond
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		if again, err := call(); !again {
			return err
		}
		if err := f.table.Wait(c, pause); err != nil {
			return err
		}
	}
}

func (d disk) stat(p place, follow bool) (Status, error) {
	return statAt(d.at, p.name, linkFlags(follow))
}

// plainStatAt knows no time of birth.
func plainStatAt(at int, name string, flags int) (Status, error) {
	var stat unix.Stat_t
	if err := unix.Fstatat(at, name, &stat, flags); err != nil {
		return Status{}, err
	}
	return statusOf(&stat), nil
}

func (d disk) access(p place, mode uint32) error { return unix.Faccessat(d.at, p.name, mode, 0) }

func (d disk) readlink(p place) (string, error) {
	var target [unix.PathMax]byte
	n, err := unix.Readlinkat(d.at, p.name, target[:])
	return string(target[:max(n, 0)]), err
}

// pin goes through the descriptor once the working directory has been renamed or removed.
func (d disk) pin(p place, use func(string) error) error {
	if d.at == unix.AT_FDCWD || p.name[0] == '/' {
		return use(p.name)
	}
	held, _ := plainStatAt(d.at, ".", 0)
	named, err := plainStatAt(unix.AT_FDCWD, d.files.Dir(), 0)
	if err == nil && named.Device == held.Device && named.Inode == held.Inode {
		return use(p.whole)
	}
	return use(pathOfDescriptor(d.at) + "/" + p.name)
}

func (d disk) mkdir(name string, mode uint32) error { return unix.Mkdirat(d.at, name, mode) }

func (d disk) remove(name string, isFolder bool) error {
	if isFolder {
		return unix.Unlinkat(d.at, name, unix.AT_REMOVEDIR)
	}
	return unix.Unlinkat(d.at, name, 0)
}

func (d disk) rename(name string, to place) error {
	if target, onDisk := to.tree.(disk); onDisk {
		return unix.Renameat(d.at, name, target.at, to.name)
	}
	return unix.EXDEV
}

func (d disk) link(name string, to place) error {
	if target, onDisk := to.tree.(disk); onDisk {
		return unix.Linkat(d.at, name, target.at, to.name, 0)
	}
	return unix.EXDEV
}

func (d disk) chmod(name string, mode uint32) error { return unix.Fchmodat(d.at, name, mode, 0) }

func (d disk) setTimes(name string, accessed, modified time.Time, follow bool) error {
	times, err := timespecs(accessed, modified)
	if err != nil {
		return err
	}
	return unix.UtimesNanoAt(d.at, name, times, linkFlags(follow))
}

func timespecs(times ...time.Time) (specs []unix.Timespec, _ error) {
	for _, t := range times {
		spec, err := unix.TimeToTimespec(t)
		if t.IsZero() {
			spec = unix.Timespec{Nsec: timeOmitted}
		} else if err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

// trustedTree shows a file or a folder of the system at its own path, and lets nothing about it be changed.
type trustedTree struct {
	disk     disk
	writable bool
}

func (p place) onDisk() place { return place{name: p.whole, whole: p.whole} }

func (t trustedTree) open(c fdtable.Caller, p place, flags int, mode uint32) (*fdtable.Descriptor, Status, error) {
	if writes(flags) && !t.writable {
		return nil, Status{}, unix.EROFS
	}
	return t.disk.open(c, p.onDisk(), flags&^unix.O_CREAT, mode)
}

func (t trustedTree) stat(p place, follow bool) (Status, error) {
	return t.disk.stat(p.onDisk(), follow)
}
func (t trustedTree) readlink(p place) (string, error)          { return t.disk.readlink(p.onDisk()) }
func (t trustedTree) pin(p place, use func(string) error) error { return use(p.whole) }

func (t trustedTree) access(p place, mode uint32) error {
	if mode&unix.W_OK != 0 && !t.writable {
		return unix.EROFS
	}
	return t.disk.access(p.onDisk(), mode)
}
