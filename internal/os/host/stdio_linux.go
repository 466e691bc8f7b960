package host

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

func (h *Host) openStandardStreams(cfg Config) error {
	writing := new(sync.Mutex) // one lock, because Stdout and Stderr may be one writer
	streams := [...]any{
		StdinFD:  cmp.Or[io.Reader](cfg.Stdin, os.Stdin),
		StdoutFD: cmp.Or[io.Writer](cfg.Stdout, os.Stdout),
		StderrFD: cmp.Or[io.Writer](cfg.Stderr, os.Stderr),
	}
	for fd, stream := range streams {
		d := newDescriptor(-1, kindStream)
		var err error
		switch file, isFile := stream.(*os.File); {
		case isFile:
			if d, err = shareFile(file); err != nil {
				return err
			}
		case FD(fd) == StdinFD:
			d.source = &source{reader: cfg.Stdin}
		case FD(fd) == StdoutFD:
			d.sink = &sink{writing, cfg.Stdout}
		default:
			d.sink = &sink{writing, cfg.Stderr}
		}
		h.table.slots = append(h.table.slots, d)
	}
	var outErr, errErr error
	h.stdout, outErr = h.duplicate(StdoutFD)
	h.stderr, errErr = h.duplicate(StderrFD)
	return errors.Join(outErr, errErr)
}

// CloseStream closes a standard stream. It goes on as the null device, so that children can still inherit it.
func (h *Host) CloseStream(stream FD) error {
	null, err := h.Open(WorkingDir, os.DevNull, unix.O_RDWR, 0)
	if err != nil {
		return err
	}
	err = h.Dup2(null, stream)
	if err == nil && h.ownsStreams {
		err = h.Control(null, func(sys int) error { return h.replaceProcessStream(stream, sys) })
	}
	return errors.Join(err, h.CloseFD(null))
}

// replaceProcessStream lets go of every other hold on a stream, since the far end of a pipe waits for the last.
func (h *Host) replaceProcessStream(stream FD, sys int) error {
	err := unix.Dup3(sys, int(stream), 0)
	if own := [...]*descriptor{StdoutFD: h.stdout, StderrFD: h.stderr}[stream]; own != nil && own.sys >= 0 {
		err = errors.Join(err, unix.Dup3(sys, own.sys, unix.O_CLOEXEC))
	}
	return err
}

// shareFile avoids File.Fd, which would change the file's mode.
func shareFile(file *os.File) (d *descriptor, err error) {
	conn, err := file.SyscallConn()
	if err != nil {
		return nil, err
	}
	controlErr := conn.Control(func(sys uintptr) {
		var stat unix.Stat_t
		if err = unix.Fstat(int(sys), &stat); err != nil {
			return
		}
		k := kindShared
		if alwaysReady(&stat) {
			k = kindFile
		}
		d, err = newDescriptor(int(sys), k).duplicate()
	})
	return d, errors.Join(controlErr, err)
}

type messageWriter struct {
	h *Host
	d *descriptor
}

func (w messageWriter) Write(p []byte) (int, error) {
	if !w.d.retain() {
		return 0, os.ErrClosed
	}
	defer w.h.done(w.d)
	return w.h.write(Caller{}, w.d, [][]byte{p})
}

// A sink is a standard stream that is a Go writer.
type sink struct {
	mu     *sync.Mutex
	writer io.Writer
}

func (s *sink) Write(p []byte) (int, error) { return s.write([][]byte{p}) }

// write gives the writer a copy: the buffers may be off-heap memory, which a careless writer could keep beyond Close.
func (s *sink) write(buffers [][]byte) (int, error) {
	if s == nil {
		return 0, unix.EBADF
	}
	var joined []byte
	for _, p := range buffers {
		joined = append(joined, p...)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := s.writer.Write(joined)
	if err == nil && n < len(joined) {
		err = io.ErrShortWrite
	}
	return n, err
}

// A source is a standard input that is a Go reader. A Read method cannot be woken, so it runs in a goroutine of its
// own, only on demand; what it returns to a caller that has left is kept for the next.
type source struct {
	reader io.Reader

	mu      sync.Mutex
	pending []byte
	err     error
	reading chan struct{} // closed when the Read under way returns
}

func (h *Host) readSource(c Caller, d *descriptor, buffers [][]byte) (int, error) {
	if d.source == nil {
		return 0, unix.EBADF
	}
	for !d.shut.Load() {
		n, reading, err := d.source.take(buffers)
		if reading == nil {
			return n, err
		}
		if err := h.waitFor(c, reading, Forever, interest{d: d}); err != nil {
			return 0, err
		}
	}
	return 0, errShut
}

// take returns what has been read, or else a channel to wait on.
func (s *source) take(buffers [][]byte) (n int, reading <-chan struct{}, err error) {
	const largestRead = 64 << 10
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := 0
	for _, p := range buffers {
		copied := copy(p, s.pending)
		s.pending = s.pending[copied:]
		n, wanted = n+copied, wanted+len(p)
	}
	switch {
	case n > 0 || wanted == 0:
		return n, nil, nil
	case s.err != nil:
		if err, s.err = s.err, nil; errors.Is(err, io.EOF) {
			err = nil
		}
		return 0, nil, err
	case s.reading == nil:
		s.reading = make(chan struct{})
		go s.fill(make([]byte, min(wanted, largestRead)))
	}
	return 0, s.reading, nil
}

func (s *source) fill(p []byte) {
	n, err := s.reader.Read(p)
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.reading)
	s.pending, s.err, s.reading = p[:n], err, nil
}

// available counts what was read ahead, and the rest of an in-memory reader.
func (s *source) available() int64 {
	if s == nil {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	n := len(s.pending)
	if sized, ok := s.reader.(interface{ Len() int }); ok && s.reading == nil {
		n += sized.Len()
	}
	return int64(n)
}
