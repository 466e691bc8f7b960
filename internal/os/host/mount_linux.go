package host

// The Host's own Files need neither a disk nor /proc. Calls that name one are answered here, and each open file gets a
// copy in memory when it is first used, so that calls on its descriptor need know nothing of this.

import (
	"errors"
	"hash/fnv"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// mounted returns the clean form of a path that lies under MountPoint.
func (h *Host) mounted(dir FD, name string) (string, bool) {
	if h.files == nil {
		return "", false
	}
	whole := path.Clean(h.pathFrom(dir, name))
	return whole, strings.HasPrefix(whole+"/", MountPoint+"/")
}

// listMounted returns the names in a folder of Files.
func (h *Host) listMounted(dir string) (names []string) {
	for file := range h.files {
		if rest, ok := strings.CutPrefix(file, dir+"/"); ok && strings.HasPrefix(dir, MountPoint) {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (h *Host) statMounted(whole string) (unix.Stat_t, error) {
	inode := fnv.New64a()
	inode.Write([]byte(whole))
	at := unix.Timespec{Sec: MountedTime}
	stat := unix.Stat_t{Ino: inode.Sum64(), Atim: at, Mtim: at, Ctim: at}
	switch f := h.files[whole]; {
	case f != nil:
		stat.Mode, stat.Size = unix.S_IFREG|0o444, int64(len(f.Data))
	case h.listMounted(whole) != nil:
		stat.Mode = unix.S_IFDIR | 0o555
	default:
		return unix.Stat_t{}, unix.ENOENT
	}
	return stat, nil
}

func (h *Host) openMounted(whole string, flags int) (FD, unix.Stat_t, error) {
	stat, err := h.statMounted(whole)
	switch {
	case flags&unix.O_ACCMODE != unix.O_RDONLY:
		return -1, stat, unix.EROFS
	case err != nil:
		return -1, stat, err
	case flags&unix.O_DIRECTORY != 0 && h.files[whole] != nil:
		return -1, stat, unix.ENOTDIR
	}
	fd, err := h.install(h.describeMounted(whole, 0))
	return fd, stat, err
}

func (h *Host) describeMounted(whole string, position int64) *descriptor {
	d := newDescriptor(-1, kindStream)
	d.path, d.readOnly = whole, true
	if f := h.files[whole]; f != nil {
		d.mode.Store(uint32(kindFile))
		d.position = position
		d.unopened = sync.OnceValue(func() (err error) {
			d.sys, err = f.copy(position)
			return err
		})
	}
	return d
}

// copy returns a descriptor of the file's content.
func (f *File) copy(position int64) (int, error) {
	sys, err := unix.MemfdCreate("bromo", unix.MFD_CLOEXEC)
	if err != nil {
		return -1, err
	}
	for written, n := 0, 0; err == nil && written < len(f.Data); written += n {
		n, err = unix.Write(sys, f.Data[written:])
	}
	if err == nil {
		_, err = unix.Seek(sys, position, unix.SEEK_SET)
	}
	if err != nil {
		return -1, errors.Join(err, unix.Close(sys))
	}
	return sys, nil
}
