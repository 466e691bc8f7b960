package fdtable

import (
	"golang.org/x/sys/unix"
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

// take stores the descriptors that have fired, without waiting, and counts them.
func (q queue) take(fired *[mostFired]int) int {
	var events [mostFired]unix.EpollEvent
	n, _ := Restart(func() (int, error) { return unix.EpollWait(int(q), events[:], 0) })
	for i := range n {
		fired[i] = int(events[i].Fd)
	}
	return max(n, 0)
}
