package fdtable

// Windows tells when a socket is ready, but not a pipe or a console. So those are of the kind Stream, with an os.File as
// their reader and writer, and a read of one holds a thread. Sockets are Owned, and the rest are of the kind File.
// A Table's numbers also stand for the other handles that Java holds, such as those of processes and searches.

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/win32"
)

// system is what only some systems keep about a Descriptor.
type system struct {
	// Appends sends each write to the end of the file.
	Appends atomic.Bool

	closer   func() error // if Sys is not simply to be closed
	standard *os.File     // of which Sys is a duplicate
	isClosed atomic.Bool
	port     atomic.Pointer[association]
}

// pipeBuffer is how much is fed to a child at once.
const pipeBuffer = 4096

// Handle is Sys as the system's calls take it.
func (d *Descriptor) Handle() windows.Handle { return windows.Handle(d.Sys) }

// NewResource makes a descriptor for something that is no file, and that end releases.
func NewResource(value any, end func() error) *Descriptor {
	d := NewDescriptor(0, Stream)
	d.Extra, d.closer = value, end
	return d
}

// WithResource lends what NewResource was given.
func WithResource[R, T any](t *Table, fd FD, use func(R) (T, error)) (result T, err error) {
	d, err := t.Peek(fd)
	if err != nil {
		return result, err
	}
	defer t.Done(d)
	resource, ok := d.Extra.(R)
	if !ok {
		return result, posix.EBADF
	}
	return use(resource)
}

// Describe takes over a handle that has just been opened.
func Describe(h windows.Handle) *Descriptor {
	if !mayWait(h) {
		return NewDescriptor(int(h), File)
	}
	file := os.NewFile(uintptr(h), "pipe")
	d := streamOf(h, file)
	d.closer = file.Close
	return d
}

func mayWait(h windows.Handle) bool {
	kind, _ := windows.GetFileType(h) // one of no known kind is read as a file is
	return kind == windows.FILE_TYPE_PIPE || kind == windows.FILE_TYPE_CHAR && isConsole(h)
}

func isConsole(h windows.Handle) bool { return windows.GetConsoleMode(h, new(uint32)) == nil }

// streamOf reads and writes through package os, for which a console takes and gives UTF-8 whatever its code page.
func streamOf(h windows.Handle, file *os.File) *Descriptor {
	d := NewDescriptor(int(h), Stream)
	d.source, d.sink = &source{reader: pipeEnd{file, h}}, &sink{new(sync.Mutex), file}
	return d
}

// pipeEnd is a reader that knows how much it has ready.
type pipeEnd struct {
	io.Reader
	handle windows.Handle
}

func (p pipeEnd) Len() int {
	var ready uint32
	_ = win32.Kernel.Do("PeekNamedPipe", uintptr(p.handle), 0, 0, 0, uintptr(unsafe.Pointer(&ready)), 0) // a console has nothing until a line is read
	return int(ready)
}

func duplicateSys(sys int) (int, error) {
	twin, err := win32.Duplicate(windows.Handle(sys), false)
	return int(twin), err
}

// DuplicateFile returns a new handle for an open file.
func DuplicateFile(file *os.File) (sys int, err error) {
	conn, err := file.SyscallConn()
	if err != nil {
		return -1, err
	}
	controlErr := conn.Control(func(own uintptr) { sys, err = duplicateSys(int(own)) })
	return sys, errors.Join(controlErr, err)
}

func openNull() (*Descriptor, error) {
	h, err := windows.CreateFile(windows.StringToUTF16Ptr(os.DevNull), windows.GENERIC_READ|windows.GENERIC_WRITE, win32.ShareAll, nil, windows.OPEN_EXISTING, 0, 0)
	return NewDescriptor(int(h), File), err
}

func shareFile(file *os.File, stream FD) (*Descriptor, error) {
	sys, err := DuplicateFile(file)
	if err != nil && (file == os.Stdin || file == os.Stdout || file == os.Stderr) { // a service or a program with windows has none
		return openNull()
	} else if err != nil {
		return nil, err
	}
	d := NewDescriptor(sys, File)
	if mayWait(d.Handle()) {
		if d = streamOf(d.Handle(), file); stream == Stdin {
			d.sink = nil
		}
	}
	d.standard = file
	return d, nil
}

// CloseStream closes a standard stream. It goes on as the null device, so that children can still inherit it.
func (t *Table) CloseStream(stream FD) error {
	null, err := openNull()
	if err != nil {
		return err
	}
	if d, err := t.Peek(stream); err == nil {
		if t.ownsStreams && d.standard != nil && d.sink != nil { // the far end of a pipe waits until every hold on it has gone
			_ = d.standard.Close() // nothing is buffered
		}
		t.Done(d)
	}
	return t.replace(stream, null)
}

func (d *Descriptor) close() error {
	defer d.isClosed.Store(true)
	switch {
	case d.closer != nil:
		return d.closer()
	case d.Kind() == Owned:
		return d.closeSocket()
	default:
		return windows.CloseHandle(d.Handle())
	}
}

// closeSocket lets a socket linger, for which it must be one that blocks.
func (d *Descriptor) closeSocket() error {
	if err := windows.Closesocket(d.Handle()); !errors.Is(err, posix.EAGAIN) {
		return err
	}
	return errors.Join(posix.SetNonblock(d.Sys, false), windows.Closesocket(d.Handle()))
}

// awaitClosing waits for the calls on a socket to wake and let go of it. Windows's JDK leaves that to the system, and a
// program may bind the port again at once. A write to a pipe that nobody reads is woken here.
func (d *Descriptor) awaitClosing() {
	const patience = time.Second
	if d.sink != nil && d.closer != nil && d.Retain() {
		_ = d.closer() // the last reference would come too late
		d.refs.Add(-1)
	}
	for start := time.Now(); d.Kind() == Owned && !d.isClosed.Load() && time.Since(start) < patience; {
		time.Sleep(50 * time.Microsecond)
	}
}

// SocketBuffers describes at most as much as one call should be given: the system would take any amount into its own memory.
func SocketBuffers(buffers ...[]byte) (all []windows.WSABuf, size int) {
	const most = 128 << 10
	for _, p := range buffers {
		p = p[:min(len(p), most-size)]
		all, size = append(all, windows.WSABuf{Len: uint32(len(p)), Buf: unsafe.SliceData(p)}), size+len(p)
	}
	return all, size
}

// Received gives the outcome of receiving into buffers of some size as POSIX has it.
func Received(sys int, n uint32, size int, err error) (int, error) {
	switch {
	case errors.Is(err, windows.WSAEMSGSIZE): // the rest of the datagram is dropped
		return size, nil
	case errors.Is(err, windows.WSAESHUTDOWN):
		return 0, nil
	case errors.Is(err, posix.ECONNRESET):
		if kind, _ := posix.GetsockoptInt(sys, posix.SOL_SOCKET, posix.SO_TYPE); kind == posix.SOCK_DGRAM {
			return 0, posix.ECONNREFUSED
		}
	}
	return int(n), err
}

func (d *Descriptor) read(buffers [][]byte) (total int, _ error) {
	var n uint32
	if d.Kind() == Owned {
		all, size := SocketBuffers(buffers...)
		err := windows.WSARecv(d.Handle(), &all[0], uint32(len(all)), &n, new(uint32), nil, nil)
		return Received(d.Sys, n, size, err)
	}
	for _, p := range buffers {
		if err := windows.ReadFile(d.Handle(), p, &n, nil); err != nil && total == 0 && !errors.Is(err, windows.ERROR_HANDLE_EOF) {
			return 0, err
		}
		if total += int(n); int(n) < len(p) {
			break
		}
	}
	return total, nil
}

// writeSome makes one system call.
func (*Table) writeSome(d *Descriptor, buffers [][]byte) (int, error) {
	const end = -1
	var n uint32
	var err error
	switch {
	case d.Kind() == Owned:
		all, _ := SocketBuffers(buffers...)
		err = windows.WSASend(d.Handle(), &all[0], uint32(len(all)), &n, 0, nil, nil)
	case d.Appends.Load():
		err = windows.WriteFile(d.Handle(), buffers[0], &n, win32.At(end))
	default:
		err = windows.WriteFile(d.Handle(), buffers[0], &n, nil)
	}
	return int(n), err
}

func (d *Descriptor) queued() (int64, error) {
	const request = 0x4004667f // FIONREAD
	var n uint32
	_, err := win32.Sockets.Count("ioctlsocket", uintptr(d.Sys), request, uintptr(unsafe.Pointer(&n)))
	return int64(n), err
}

// IsTerminal reports whether a descriptor is a console's.
func (t *Table) IsTerminal(fd FD) bool {
	d, err := t.Peek(fd)
	if err != nil {
		return false
	}
	defer t.Done(d)
	return d.Kind() == Stream && d.Sys > 0 && isConsole(d.Handle())
}

// SetEcho chooses whether the console on standard input shows what is typed.
func (t *Table) SetEcho(on bool) (wasOn bool, err error) {
	d, err := t.Peek(Stdin)
	if err != nil {
		return false, err
	}
	defer t.Done(d)
	var mode uint32
	if err := windows.GetConsoleMode(d.Handle(), &mode); err != nil {
		return false, err
	}
	wasOn = mode&windows.ENABLE_ECHO_INPUT != 0
	if mode &^= windows.ENABLE_ECHO_INPUT; on {
		mode |= windows.ENABLE_ECHO_INPUT
	}
	return wasOn, windows.SetConsoleMode(d.Handle(), mode)
}

// Mirror does nothing: a Table's numbers are never the system's handles.
func (*Table) Mirror() {}

// AdmitStrangers does nothing either.
func (*Table) AdmitStrangers() {}

func (*Table) placeMirrored(*Descriptor) (FD, error) { return -1, errors.ErrUnsupported }

func (t *Table) admit(fd FD) *Descriptor { return t.get(fd) }

// Check returns ErrCanceled if a wait of the Caller's would. It serves those that the system cannot end.
func (t *Table) Check(c Caller) error {
	select {
	case <-c.Cancel:
	case <-t.stopped:
	default:
		return nil
	}
	return ErrCanceled
}
