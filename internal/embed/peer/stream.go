package peer

// Go's readers and writers as Java's streams. A Read or Write cannot be interrupted, so each runs on a goroutine of
// its own, with a copy of the bytes, and a call that is cancelled leaves it behind if it does not end soon.

import (
	"cmp"
	"errors"
	"io"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/embed/peerclass"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const inputStream, outputStream = "java/io/InputStream", "java/io/OutputStream"

// streamChunk is the most that crosses between Go and Java at once.
const streamChunk = 64 << 10

type goStream struct {
	table  *Table
	value  any
	closed atomic.Bool
	turn   chan struct{} // full while an operation runs; it guards what follows
	// unread and failure are what a Read returned, and Java has yet to see.
	unread  []byte
	failure error
}

func reads(goType reflect.Type) bool { return goType.Implements(reflect.TypeFor[io.Reader]()) }

func writes(goType reflect.Type) bool { return goType.Implements(reflect.TypeFor[io.Writer]()) }

// adapts reports whether the values of a Go type can stand for instances of c.
func adapts(goType reflect.Type, c *object.Class) bool {
	return c.DefiningLoader().IsBoot() && (c.Name() == inputStream && reads(goType) || c.Name() == outputStream && writes(goType))
}

// adapt returns null unless the value adapts.
func (p *Table) adapt(t *Thread, to *object.Class, value any) (object.Handle, error) {
	if !adapts(reflect.TypeOf(value), to) {
		return object.Handle{}, nil
	}
	type operation struct {
		name, descriptor string
		run              func(*goStream, *Thread, []typedValue) (int, error)
	}
	operations := []operation{{"read", "()I", (*goStream).readByte}, {"read", "([BII)I", (*goStream).readArray}, {"close", "()V", (*goStream).close}}
	if to.Name() == outputStream {
		operations = []operation{{"write", "(I)V", (*goStream).writeByte}, {"write", "([BII)V", (*goStream).writeArray},
			{"flush", "()V", (*goStream).flush}, {"close", "()V", (*goStream).close}}
	}
	var methods []peerclass.Method
	for _, op := range operations {
		methods = append(methods, peerclass.Method{Name: op.name, Descriptor: op.descriptor})
	}
	class, err := p.shellOf(t, to, methods, func(i int) body {
		return func(t *Thread, _ *object.Method, args []typedValue) (object.Value, error) {
			s, ok := p.Of(args[0].Handle.Get()).(*goStream)
			if !ok {
				return object.Value{}, errNoPeer()
			}
			n, err := operations[i].run(s, t, args[1:])
			return object.Int(int32(n)), err
		}
	})
	if err != nil {
		return object.Handle{}, err
	}
	return p.newPeer(t, class, &goStream{table: p, value: value, turn: make(chan struct{}, 1)})
}

// do runs work in its turn, on another goroutine. Then, unless the call was cancelled meanwhile, it runs collect,
// in the same turn. An error of either becomes an IOException.
func (s *goStream) do(t *Thread, work, collect func() error) error {
	cancelled := t.Cancelled()
	var failure error
	finished := false
	t.Blocking(func() { finished, failure = s.await(t, cancelled, work, collect) })
	if !finished {
		t.FailsWait() // this is the wait that fails
	}
	switch {
	case t.Aborted() != nil:
		return t.Aborted()
	case !finished:
		return throw.New("java/io/InterruptedIOException", "%v", t.CancelCause())
	case failure != nil:
		return throw.New(throw.IO, "%v", failure).CausedBy(s.table.throw(t, failure))
	default:
		return nil
	}
}

func (s *goStream) await(t *Thread, cancelled <-chan struct{}, work, collect func() error) (finished bool, err error) {
	// Once the call has returned, its caller may use the stream for something else, so it is worth a short wait.
	const patience = 100 * time.Millisecond
	select {
	case <-cancelled: // it may have been closed before, and then comes first
		return false, nil
	default:
	}
	select {
	case s.turn <- struct{}{}:
	case <-cancelled:
		return false, nil
	}
	done, abandoned := make(chan error), make(chan struct{})
	defer close(abandoned)
	t.AsCaller(func() { go s.perform(work, done, abandoned) })
	select {
	case err = <-done:
		if err == nil && collect != nil {
			err = collect()
		}
		<-s.turn
		return true, err
	case <-cancelled:
	}
	select {
	case <-done:
		<-s.turn
	case <-time.After(patience):
	}
	return false, nil
}

func (s *goStream) perform(work func() error, done chan<- error, abandoned <-chan struct{}) {
	err := errors.New("the stream called runtime.Goexit")
	defer func() {
		select {
		case done <- err:
		case <-abandoned:
			<-s.turn
		}
	}()
	err = contain(work)
}

func errStreamClosed() error { return errors.New("the stream is closed") }

// read returns from 1 to size bytes, or none at the end.
func (s *goStream) read(t *Thread, size int) (data []byte, err error) {
	const patience = 100 // empty reads, as in package bufio
	err = s.do(t, func() error {
		if s.closed.Load() {
			return errStreamClosed()
		}
		for tries := 0; len(s.unread) == 0 && s.failure == nil; tries++ {
			if tries == patience {
				return io.ErrNoProgress
			}
			p := make([]byte, min(size, streamChunk))
			n, err := s.value.(io.Reader).Read(p)
			s.unread, s.failure = p[:n], err
		}
		return nil
	}, func() (failure error) {
		n := min(size, len(s.unread))
		if data, s.unread = s.unread[:n], s.unread[n:]; n == 0 {
			failure, s.failure = s.failure, nil
		}
		if failure == io.EOF { //nolint:errorlint // a reader returns it bare
			return nil
		}
		return failure
	})
	return data, err
}

const endOfStream = -1

func (s *goStream) readByte(t *Thread, _ []typedValue) (int, error) {
	data, err := s.read(t, 1)
	if len(data) == 0 {
		return endOfStream, err
	}
	return int(data[0]), err
}

// bounds checks the arguments array, offset and length.
func bounds(args []typedValue) (offset, length int, err error) {
	if args[0].Handle.IsNull() {
		return 0, 0, throw.Bare(throw.NullPointer)
	}
	offset, length = int(args[1].Int()), int(args[2].Int())
	if size := int(args[0].Handle.Get().Length()); offset < 0 || length < 0 || offset+length > size {
		return 0, 0, throw.New(throw.IndexOutOfBounds, "Range [%d, %[1]d + %d) out of bounds for length %d", offset, length, size)
	}
	return offset, length, nil
}

func (s *goStream) readArray(t *Thread, args []typedValue) (int, error) {
	offset, length, err := bounds(args)
	if err != nil || length == 0 {
		return 0, err
	}
	data, err := s.read(t, length)
	return cmp.Or(copy(args[0].Handle.Get().Bytes()[offset:], data), endOfStream), err
}

func (s *goStream) write(t *Thread, data []byte) error {
	return s.do(t, func() error {
		if s.closed.Load() {
			return errStreamClosed()
		}
		n, err := s.value.(io.Writer).Write(data)
		if err == nil && n < len(data) {
			return io.ErrShortWrite
		}
		return err
	}, nil)
}

func (s *goStream) writeByte(t *Thread, args []typedValue) (int, error) {
	return 0, s.write(t, []byte{byte(args[0].Int())})
}

func (s *goStream) writeArray(t *Thread, args []typedValue) (int, error) {
	offset, length, err := bounds(args)
	for end := offset + length; err == nil && offset < end; offset += streamChunk {
		err = s.write(t, append([]byte(nil), args[0].Handle.Get().Bytes()[offset:min(offset+streamChunk, end)]...))
	}
	return 0, err
}

// flush knows the two forms of Flush: that of bufio and gzip, and that of http.Flusher. Middleware hides the latter behind
// a method Unwrap, whose result is an interface of package http, which a program need not link.
func (s *goStream) flush(t *Thread, _ []typedValue) (int, error) {
	for w := s.value; w != nil; w = unwrap(w) {
		switch w := w.(type) {
		case interface{ FlushError() error }:
			return 0, s.do(t, w.FlushError, nil)
		case interface{ Flush() error }:
			return 0, s.do(t, w.Flush, nil)
		case interface{ Flush() }:
			return 0, s.do(t, func() error { w.Flush(); return nil }, nil)
		}
	}
	return 0, nil
}

func unwrap(w any) any {
	method := reflect.ValueOf(w).MethodByName("Unwrap")
	if !method.IsValid() || method.Type().NumIn() != 0 || method.Type().NumOut() != 1 || !writes(method.Type().Out(0)) {
		return nil
	}
	return method.Call(nil)[0].Interface()
}

// close flushes, as Java's streams do, but leaves the Go value open: whoever opened it closes it.
func (s *goStream) close(t *Thread, args []typedValue) (int, error) {
	s.closed.Store(true)
	return s.flush(t, args)
}
