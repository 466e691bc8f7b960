package fdtable

// What the JDK's selectors are built on.

import (
	"time"

	"golang.org/x/sys/unix"
)

// EpollCreate returns a new epoll instance.
func (t *Table) EpollCreate() (FD, error) { return t.Adopt(unix.EpollCreate1(unix.EPOLL_CLOEXEC)) }

// EpollControl is epoll_ctl. The events of fd will carry that FD as their data.
func (t *Table) EpollControl(epoll FD, op int, fd FD, events uint32) error {
	return Control(t, epoll, func(sysEpoll int) error {
		return Control(t, fd, func(sys int) error {
			return unix.EpollCtl(sysEpoll, op, sys, &unix.EpollEvent{Events: events, Fd: int32(fd)})
		})
	})
}

// EpollWait is epoll_wait.
func (t *Table) EpollWait(c Caller, epoll FD, events []unix.EpollEvent, timeout time.Duration) (int, error) {
	return t.awaitEvents(c, epoll, timeout, func(sys int) (int, error) { return unix.EpollWait(sys, events, 0) })
}

// EventFD returns a new event counter, at zero.
func (t *Table) EventFD() (FD, error) {
	return t.Adopt(unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK))
}
