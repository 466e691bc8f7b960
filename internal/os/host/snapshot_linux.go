package host

// A snapshot keeps what can be had again by its path: files that are open or mapped for reading only. The standard
// streams are always the new VM's own.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// Stamp describes the present version of a file. That of a device has only its path.
func (h *Host) Stamp(path string) (Stamp, error) {
	if f := h.files[path]; f != nil {
		return Stamp{path, int64(len(f.Data)), int64(f.Sum)}, nil
	}
	var stat unix.Stat_t
	err := unix.Stat(h.absolute(path), &stat)
	return stampOf(path, &stat), err
}

func stampOf(path string, stat *unix.Stat_t) Stamp {
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return Stamp{Path: path}
	}
	return Stamp{path, stat.Size, stat.Mtim.Nano()}
}

// Check fails unless a file is as it was.
func (h *Host) Check(was Stamp) error {
	switch now, err := h.Stamp(was.Path); {
	case err != nil:
		return fmt.Errorf("it needs %s: %w", was.Path, err)
	case now != was:
		return fmt.Errorf("%s has changed since it was taken", was.Path)
	default:
		return nil
	}
}

// MemoryEnd is where the off-heap memory in use ends.
func (h *Host) MemoryEnd() Address { return h.memory.state.top + Address(headerSize) }

// Save describes what the VM has open, or names something that another VM could not have.
func (h *Host) Save() (s Saved, err error) {
	h.children.mu.Lock()
	defer h.children.mu.Unlock()
	for pid := range h.children.byPID {
		return s, fmt.Errorf("child process %d is running", pid)
	}
	h.table.mu.RLock()
	defer h.table.mu.RUnlock()
	h.memory.mu.Lock()
	defer h.memory.mu.Unlock()
	h.memory.wipeFree()
	for fd := firstOrdinaryFD; int(fd) < len(h.table.slots); fd++ {
		if d := h.table.slots[fd]; d != nil {
			file, err := h.saveFile(d)
			if err != nil {
				return s, err
			}
			file.FD = fd
			s.Files = append(s.Files, file)
		}
	}
	for _, x := range slices.Concat(h.memory.inside, h.memory.outside) {
		stamp, err := h.Stamp(x.path)
		if err != nil || x.writable || len(h.memory.outside) > 0 && x == h.memory.outside[0] {
			return s, fmt.Errorf("the file %s is mapped, and is writable, deleted or too large", x.path)
		}
		s.Mappings = append(s.Mappings, savedMapping{stamp, x.start, x.offset, x.size})
	}
	return s, nil
}

func (h *Host) saveFile(d *descriptor) (file savedFile, err error) {
	if file.Position = d.position; d.sys >= 0 {
		file.Position, _ = unix.Seek(d.sys, 0, unix.SEEK_CUR) // a device may have no position
	}
	if file.Stamp, err = h.Stamp(d.path); h.files[d.path] != nil {
		return file, err
	}
	var stat unix.Stat_t
	_ = unix.Fstat(d.sys, &stat) // a folder of Files has no descriptor, and stays of no known kind
	switch format := stat.Mode & unix.S_IFMT; {
	case format == unix.S_IFSOCK:
		return file, fmt.Errorf("a socket is open%s", socketName(d.sys))
	case d.path == "":
		return file, errors.New("a pipe, a selector or a watch service is open")
	case d.path == "/dev/random" || d.path == "/dev/urandom": // the JDK writes seeds to it
		file.Writable = !d.readOnly
	case format != unix.S_IFREG:
		return file, fmt.Errorf("%s is open, and is not a plain file", d.path)
	case !d.readOnly:
		return file, fmt.Errorf("the file %s is open for writing", d.path)
	case err != nil || file.Stamp != stampOf(d.path, &stat):
		return file, fmt.Errorf("the file %s is open, and was deleted or replaced", d.path)
	}
	return file, nil
}

func socketName(sys int) string {
	address, _ := unix.Getsockname(sys) // without one the message is only shorter
	switch a := address.(type) {
	case *unix.SockaddrInet4:
		return fmt.Sprintf(" on port %d", a.Port)
	case *unix.SockaddrInet6:
		return fmt.Sprintf(" on port %d", a.Port)
	case *unix.SockaddrUnix:
		return " at " + cmp.Or(a.Name, "no path")
	default:
		return ""
	}
}

// Restore opens a snapshot's files in a new Host, whose Region has been given the snapshot's content.
func (h *Host) Restore(s *Saved) error {
	m := &h.memory
	if err := unix.Mprotect(m.bytes(m.Start, int64(m.state.committed-m.Start)), unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	for _, x := range s.Mappings {
		if err := h.restoreMapping(x); err != nil {
			return err
		}
	}
	for _, file := range s.Files {
		d, err := h.reopen(file)
		if err != nil {
			return err
		}
		for t := &h.table; len(t.slots) < int(file.FD); t.slots = append(t.slots, nil) {
			t.vacant = append(t.vacant, FD(len(t.slots)))
		}
		h.table.slots = append(h.table.slots, d)
	}
	return nil
}

func (h *Host) reopen(file savedFile) (*descriptor, error) {
	if err := h.Check(file.Stamp); err != nil {
		return nil, err
	}
	if h.files[file.Path] != nil {
		return h.describeMounted(file.Path, file.Position), nil
	}
	access := unix.O_RDONLY
	if file.Writable {
		access = unix.O_WRONLY
	}
	sys, err := unix.Open(file.Path, access|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("it needs %s: %w", file.Path, err)
	}
	if file.Position > 0 {
		_, _ = unix.Seek(sys, file.Position, unix.SEEK_SET) // as in saveFile
	}
	d := newDescriptor(sys, kindFile)
	d.path, d.readOnly = file.Path, !file.Writable
	return d, nil
}

func (h *Host) restoreMapping(saved savedMapping) error {
	d, err := h.reopen(savedFile{Stamp: saved.Stamp})
	if err != nil {
		return err
	}
	defer h.done(d)
	sys, offset := d.sys, saved.Offset
	if f := h.files[saved.Path]; f != nil && f.Backing != nil {
		sys, offset = int(f.Backing.Fd()), f.Offset+saved.Offset
	} else if f != nil {
		if err := d.unopened(); err != nil {
			return err
		}
		sys = d.sys
	}
	_, err = h.memory.add(sys, offset, mapping{start: saved.Start, size: saved.Length, path: saved.Path, offset: saved.Offset}, unix.PROT_READ, unix.MAP_SHARED)
	return err
}
