package fdtable

// The JDK's asynchronous channels and its watch service expect completion ports. Here a port is a queue in Go, and an
// operation is an ordinary call on a goroutine of its own. So the system never holds memory that a closed VM has given back.

import (
	"errors"
	"sync"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/posix"
)

// Completion is the outcome of an operation.
type Completion struct {
	Key       int64 // of its descriptor
	Operation int64 // as Java knows it
	Count     int
	Err       error
}

type port struct {
	mu        sync.Mutex
	completed []Completion
	arrived   chan struct{} // holds a value while completed is not empty
}

type association struct {
	port *port
	key  int64
}

// NewPort returns a completion port.
func (t *Table) NewPort() (FD, error) {
	return t.Install(NewResource(&port{arrived: make(chan struct{}, 1)}, func() error { return nil }))
}

func (p *port) signal() {
	select {
	case p.arrived <- struct{}{}:
	default:
	}
}

func (p *port) post(c Completion) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.completed = append(p.completed, c)
	p.signal()
}

func (p *port) take() (c Completion, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if found = len(p.completed) > 0; found {
		c, p.completed = p.completed[0], p.completed[1:]
	}
	if len(p.completed) > 0 {
		p.signal()
	}
	return c, found
}

// Post puts a Completion with nothing but a key in a port.
func (t *Table) Post(to FD, key int64) error {
	_, err := WithResource(t, to, func(p *port) (*port, error) {
		p.post(Completion{Key: key})
		return p, nil
	})
	return err
}

// Associate sends the outcomes of a descriptor's operations to a port.
func (t *Table) Associate(fd, to FD, key int64) error {
	p, err := WithResource(t, to, func(p *port) (*port, error) { return p, nil })
	if err != nil {
		return err
	}
	d, err := t.Peek(fd)
	if err != nil {
		return err
	}
	defer t.Done(d)
	d.port.Store(&association{p, key})
	return nil
}

// AwaitCompletion takes the next from a port.
func (t *Table) AwaitCompletion(c Caller, from FD) (Completion, error) {
	d, err := t.Peek(from)
	if err != nil {
		return Completion{}, err
	}
	defer t.Done(d)
	p, isPort := d.Extra.(*port)
	for isPort && !d.IsShut() {
		if completion, found := p.take(); found {
			return completion, nil
		}
		if err := t.WaitFor(c, p.arrived, Forever, Interest{Descriptor: d}); err != nil {
			return Completion{}, err
		}
	}
	return Completion{}, posix.EBADF
}

// Begin starts an operation on a descriptor that has a port. The call must end when the descriptor is shut or the Table stopped.
func (t *Table) Begin(fd FD, operation int64, call func(*Descriptor) (int, error)) error {
	d, err := t.Acquire(fd)
	if err != nil {
		return err
	}
	to := d.port.Load()
	t.mu.RLock()
	isStarted := to != nil && !t.closed
	if isStarted {
		t.working.Go(func() {
			n, err := call(d)
			t.Done(d)
			if errors.Is(err, ErrShut) || errors.Is(err, ErrCanceled) {
				err = windows.ERROR_OPERATION_ABORTED
			}
			to.port.post(Completion{to.key, operation, n, err})
		})
	}
	t.mu.RUnlock()
	if !isStarted {
		t.Done(d)
		return posix.EBADF
	}
	return nil
}

// BeginRead is Begin for Readv of a socket.
func (t *Table) BeginRead(fd FD, operation int64, buffers [][]byte) error {
	return t.Begin(fd, operation, func(d *Descriptor) (int, error) {
		return t.Attempt(Caller{}, d, posix.POLLIN, func() (int, error) { return d.read(buffers) })
	})
}

// BeginWrite is Begin for writing as much to a socket as it takes at once.
func (t *Table) BeginWrite(fd FD, operation int64, buffers [][]byte) error {
	return t.Begin(fd, operation, func(d *Descriptor) (int, error) {
		return t.Charged(sizeOf(buffers), func() (int, error) {
			return t.Attempt(Caller{}, d, posix.POLLOUT, func() (int, error) { return t.writeSome(d, buffers) })
		})
	})
}

// Succeed gives a new socket the number and the port of one that has not been used, unless that has been closed.
func (t *Table) Succeed(fd FD, old, d *Descriptor) error {
	d.port.Store(old.port.Load())
	t.mu.Lock()
	isOpen := t.get(fd) == old
	if isOpen {
		t.slots[fd] = d
	}
	t.mu.Unlock()
	if !isOpen {
		return errors.Join(ErrShut, t.release(d))
	}
	return t.release(old)
}
