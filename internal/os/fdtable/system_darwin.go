package fdtable

import (
	"cmp"
	"errors"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	queuedRequest            = 0x4004667f // FIONREAD
	getTerminal, setTerminal = unix.TIOCGETA, unix.TIOCSETA

	pipeBuffer = 512 // PIPE_BUF
)

// Uninherited makes descriptors that do not block and are not inherited. This system cannot set either flag at once,
// so no child may start meanwhile.
func Uninherited(create func() ([]int, error)) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	made, err := create()
	if err != nil {
		return err
	}
	for _, sys := range made {
		unix.CloseOnExec(sys)
		err = cmp.Or(err, unix.SetNonblock(sys, true))
	}
	for i := 0; err != nil && i < len(made); i++ {
		_ = unix.Close(made[i]) // the first failure is the one to report
	}
	return err
}

// NewPipe is documented for Linux.
func NewPipe() (ends [2]int, err error) {
	err = Uninherited(func() ([]int, error) { return ends[:], unix.Pipe(ends[:]) })
	return ends, err
}

// isMemoryDevice goes by name, since these devices have no fixed numbers.
func isMemoryDevice(stat *unix.Stat_t) bool {
	return slices.ContainsFunc([]string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"}, func(name string) bool {
		var device unix.Stat_t
		return unix.Stat(name, &device) == nil && device.Rdev == stat.Rdev
	})
}

func writeWithoutWaiting(int, []byte) (n int, ok bool) { return 0, false }

// queue is a kqueue, which no child inherits.
type queue int

func newQueue() (queue, error) {
	sys, err := unix.Kqueue()
	return queue(sys), err
}

func (q queue) change(e Kevent) error {
	_, err := Restart(func() (int, error) { return unix.Kevent(int(q), asKevents([]Kevent{e}), nil, nil) })
	return err
}

// arm asks for one notice.
func (q queue) arm(sys int, events int16, _ bool) (err error) {
	if events&unix.POLLIN != 0 {
		err = q.change(Kevent{Ident: uint64(sys), Filter: unix.EVFILT_READ, Flags: unix.EV_ADD | unix.EV_ONESHOT})
	}
	if events&unix.POLLOUT != 0 && err == nil {
		err = q.change(Kevent{Ident: uint64(sys), Filter: unix.EVFILT_WRITE, Flags: unix.EV_ADD | unix.EV_ONESHOT})
	}
	return err
}

// disarm has nothing to do: closing a descriptor removes its events, even while a duplicate is open.
func (queue) disarm(int) {}

// serve passes on the descriptors that fire, and takes the queue over. It holds a system thread, since Go's poller takes
// only files that can be made non-blocking.
func (q queue) serve(dispatch func(fired []int)) (stop func() error, err error) {
	if err := q.change(Kevent{Filter: unix.EVFILT_USER, Flags: unix.EV_ADD}); err != nil {
		return nil, errors.Join(err, unix.Close(int(q)))
	}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		events, fired := make([]Kevent, mostFired), make([]int, mostFired)
		for {
			n, err := Restart(func() (int, error) { return unix.Kevent(int(q), nil, asKevents(events), nil) })
			if err != nil || slices.ContainsFunc(events[:n], func(e Kevent) bool { return e.Filter == unix.EVFILT_USER }) {
				return
			}
			for i := range n {
				fired[i] = int(events[i].Ident)
			}
			dispatch(fired[:n])
		}
	}()
	return func() error {
		if err := q.change(Kevent{Filter: unix.EVFILT_USER, fflags: unix.NOTE_TRIGGER}); err != nil {
			return err
		}
		<-finished
		return unix.Close(int(q))
	}, nil
}
