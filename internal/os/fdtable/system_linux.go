package fdtable

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/apple"
)

const (
	queuedRequest            = unix.TIOCINQ // FIONREAD
	getTerminal, setTerminal = unix.TCGETS, unix.TCSETS
)

// NewPipe makes a pipe whose ends do not block, and are not inherited.
func NewPipe() (ends [2]int, err error) {
	err = unix.Pipe2(ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK)
	return ends, err
}

// isMemoryDevice knows /dev/null, /dev/zero, /dev/urandom and their kin, but not /dev/kmsg.
func isMemoryDevice(stat *unix.Stat_t) bool {
	const memory, urandom = 1, 9
	return unix.Major(stat.Rdev) == memory && unix.Minor(stat.Rdev) <= urandom
}

// writeWithoutWaiting works for sockets, and for pipes since Linux 6.4. After any failure a plain write tells the cause.
func writeWithoutWaiting(sys int, p []byte) (n int, ok bool) {
	if apple.Rules {
		return 0, false
	}
	const currentPosition = -1
	n, err := unix.Pwritev2(sys, [][]byte{p}, currentPosition, unix.RWF_NOWAIT)
	return n, err == nil
}

// queue is an epoll instance.
type queue int

func newQueue() (queue, error) {
	sys, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	return queue(sys), err
}

// arm asks for one notice. poll and epoll number their events alike.
func (q queue) arm(sys int, events int16, isKnown bool) error {
	op := unix.EPOLL_CTL_ADD
	if isKnown {
		op = unix.EPOLL_CTL_MOD
	}
	return unix.EpollCtl(int(q), op, sys, &unix.EpollEvent{Events: uint32(events) | unix.EPOLLONESHOT, Fd: int32(sys)})
}

func (q queue) disarm(sys int) {
	_ = unix.EpollCtl(int(q), unix.EPOLL_CTL_DEL, sys, nil) // at worst, one needless wake-up follows
}

// serve passes on the descriptors that fire, from a goroutine that is parked in Go's poller. It takes the queue over.
func (q queue) serve(dispatch func(fired []int)) (stop func() error, err error) {
	if err := unix.SetNonblock(int(q), true); err != nil { // so that os.NewFile gives it to Go's poller
		return nil, errors.Join(err, unix.Close(int(q)))
	}
	file := os.NewFile(uintptr(q), "poller")
	conn, err := file.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		events, fired := make([]unix.EpollEvent, mostFired), make([]int, mostFired)
		_ = conn.Read(func(uintptr) (done bool) { // ends, with an error, when the file is closed
			for n := mostFired; n == mostFired; {
				n, _ = Restart(func() (int, error) { return unix.EpollWait(int(q), events, 0) })
				for i := range n {
					fired[i] = int(events[i].Fd)
				}
				dispatch(fired[:max(n, 0)])
			}
			return false
		})
	}()
	return func() error {
		err := file.Close()
		<-finished
		return err
	}, nil
}

// pipeBuffer is how much a pipe that polls as writable is sure to take without blocking.
const pipeBuffer = 4096
