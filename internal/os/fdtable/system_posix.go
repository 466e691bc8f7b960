//go:build linux || darwin

package fdtable

import (
	"cmp"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// system is what only some systems keep about a Descriptor.
type system struct {
	former []int // the numbers that Sys had before
}

func (d *Descriptor) close() error {
	for _, sys := range d.former {
		_ = unix.Close(sys) // the last one reports any failure
	}
	if err := unix.Close(d.Sys); !errors.Is(err, unix.EINTR) { // it is closed even then
		return err
	}
	return nil
}

// awaitClosing need not wait for the calls that use a descriptor: the JDK has done so.
func (*Descriptor) awaitClosing() {}

func (d *Descriptor) read(buffers [][]byte) (int, error) {
	if len(buffers) == 1 {
		return unix.Read(d.Sys, buffers[0])
	}
	return unix.Readv(d.Sys, buffers)
}

// writeSome makes one system call.
func (t *Table) writeSome(d *Descriptor, buffers [][]byte) (int, error) {
	switch {
	case d.Kind() == Shared:
		return t.writeShared(d.Sys, buffers[0])
	case len(buffers) == 1:
		return unix.Write(d.Sys, buffers[0])
	}
	return unix.Writev(d.Sys, buffers)
}

func (d *Descriptor) queued() (int64, error) {
	n, err := unix.IoctlGetInt(d.Sys, queuedRequest)
	return int64(int32(n)), err
}

// Share readies the open file for another process, which expects it to block.
func (d *Descriptor) Share() error {
	if d.Kind() != Owned {
		return nil
	}
	d.kind.Store(uint32(Shared))
	return unix.SetNonblock(d.Sys, false)
}

// Ready returns those of the events that hold now.
func (d *Descriptor) Ready(events int16) int16 {
	if d.IsShut() || d.Kind() == Stream {
		return events
	}
	fds := [1]unix.PollFd{{Fd: int32(d.Sys), Events: events}}
	if _, err := Restart(func() (int, error) { return unix.Poll(fds[:], 0) }); err != nil {
		return unix.POLLERR
	}
	return fds[0].Revents
}

func duplicateSys(sys int) (int, error) { return unix.FcntlInt(uintptr(sys), unix.F_DUPFD_CLOEXEC, 0) }

// DuplicateFile returns a new system descriptor for an open file. It avoids File.Fd, which would change the file's mode.
func DuplicateFile(file *os.File) (sys int, err error) {
	conn, err := file.SyscallConn()
	if err != nil {
		return -1, err
	}
	controlErr := conn.Control(func(own uintptr) { sys, err = duplicateSys(int(own)) })
	return sys, cmp.Or(controlErr, err)
}

// IsAlwaysReady reports whether calls on a file never wait for a peer, so that it is of the kind File.
func IsAlwaysReady(stat *unix.Stat_t) bool {
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG, unix.S_IFDIR, unix.S_IFBLK:
		return true
	case unix.S_IFCHR:
		return isMemoryDevice(stat)
	default:
		return false
	}
}

// Pipe returns the two ends of a new pipe.
func (t *Table) Pipe() (read, write FD, err error) { return t.AdoptPair(NewPipe()) }

// writeShared writes what a blocking file that has just polled as writable will take at once. Where the system cannot
// tell how much that is, a process that exists for this VM alone may as well block.
func (t *Table) writeShared(sys int, p []byte) (int, error) {
	if len(p) <= pipeBuffer {
		return unix.Write(sys, p)
	}
	if n, supported := writeWithoutWaiting(sys, p); supported {
		return n, nil
	}
	if !t.ownsStreams {
		p = p[:pipeBuffer]
	}
	return unix.Write(sys, p)
}

func shareFile(file *os.File, _ FD) (*Descriptor, error) {
	sys, err := DuplicateFile(file)
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if unix.Fstat(sys, &stat) == nil && IsAlwaysReady(&stat) {
		return NewDescriptor(sys, File), nil
	}
	return NewDescriptor(sys, Shared), nil
}

// CloseStream closes a standard stream. It goes on as the null device, so that children can still inherit it.
func (t *Table) CloseStream(stream FD) error {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	if t.ownsStreams { // the far end of a pipe waits until every hold on it has gone
		err = unix.Dup2(null, int(stream))
		if own := t.messages[stream]; own != nil && own.Sys >= 0 {
			err = errors.Join(err, unix.Dup2(null, own.Sys))
			unix.CloseOnExec(own.Sys)
		}
	}
	return errors.Join(err, t.replace(stream, NewDescriptor(null, File)))
}

// awaitEvents waits until take, which does not wait itself, finds events in one of the queues of the JDK's selectors.
func (t *Table) awaitEvents(c Caller, queue FD, timeout time.Duration, take func(sys int) (int, error)) (int, error) {
	d, err := t.Acquire(queue)
	if err != nil {
		return 0, err
	}
	defer t.Done(d)
	for clock := (countdown{timeout: timeout}); !d.shut.Load(); {
		n, err := Restart(func() (int, error) { return take(d.Sys) })
		left := clock.left()
		if n != 0 || left == 0 {
			return n, err
		}
		if err := t.Wait(c, left, Interest{d, unix.POLLIN}); err != nil {
			return 0, err
		}
	}
	return 0, unix.EBADF
}
