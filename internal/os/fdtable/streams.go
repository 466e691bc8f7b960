//go:build linux || darwin || windows

package fdtable

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/bromovm/bromo/internal/os/posix"
)

func (t *Table) openStandardStreams(s Streams) (err error) {
	writing := new(sync.Mutex) // one lock, because Out and Err may be one writer
	streams := [...]any{
		Stdin:  cmp.Or[io.Reader](s.In, os.Stdin),
		Stdout: cmp.Or[io.Writer](s.Out, os.Stdout),
		Stderr: cmp.Or[io.Writer](s.Err, os.Stderr),
	}
	for fd, stream := range streams {
		d := NewDescriptor(-1, Stream)
		switch file, isFile := stream.(*os.File); {
		case isFile:
			d, err = shareFile(file, FD(fd))
		case FD(fd) == Stdin:
			d.source = &source{reader: s.In}
		default:
			d.sink = &sink{writing, stream.(io.Writer)}
		}
		if err != nil {
			return err
		}
		t.slots = append(t.slots, d)
	}
	if t.messages[Stdout], err = t.duplicate(Stdout); err == nil {
		t.messages[Stderr], err = t.duplicate(Stderr)
	}
	return err
}

// Messages is Stdout or Stderr as it was configured, for the VM's own messages.
func (t *Table) Messages(stream FD) io.Writer { return messageWriter{t, t.messages[stream]} }

type messageWriter struct {
	t *Table
	d *Descriptor
}

func (w messageWriter) Write(p []byte) (int, error) {
	if !w.d.Retain() {
		return 0, os.ErrClosed
	}
	defer w.t.Done(w.d)
	return w.t.write(Caller{}, w.d, [][]byte{p})
}

// Relay joins a pipe, whose other end a child has, to a standard stream that is a Go value. It feeds the child until gone
// is closed. The result is closed when the child's output has been copied, and is nil for input.
func (t *Table) Relay(d *Descriptor, pipe *os.File, gone <-chan struct{}) (copied <-chan struct{}) {
	finished := make(chan struct{})
	go func() {
		select {
		case <-t.stopped:
		case <-finished:
		}
		_ = pipe.Close() // which tells the child of any failure
	}()
	go func() {
		defer close(finished)
		if d.sink != nil {
			_, _ = io.Copy(d.sink, pipe)
			return
		}
		for p := make([]byte, pipeBuffer); ; {
			n, _ := t.readSource(Caller{Cancel: gone}, d, [][]byte{p})
			if _, err := pipe.Write(p[:n]); n == 0 || err != nil {
				return
			}
		}
	}()
	if d.sink == nil {
		return nil
	}
	return finished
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
		return 0, posix.EBADF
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

func (t *Table) readSource(c Caller, d *Descriptor, buffers [][]byte) (int, error) {
	if d.source == nil {
		return 0, posix.EBADF
	}
	for !d.shut.Load() {
		n, reading, err := d.source.take(buffers)
		if reading == nil {
			return n, err
		}
		if err := t.WaitFor(c, reading, Forever, Interest{Descriptor: d}); err != nil {
			return 0, err
		}
	}
	return 0, ErrShut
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
