package host

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// PollFD is one descriptor of a Poll. It is laid out as the system's struct pollfd.
type PollFD struct {
	FD            FD
	Events, Ready int16
}

// Poll is poll(2). It returns the number of entries whose Ready is not zero.
func (h *Host) Poll(c Caller, fds []PollFD, timeout time.Duration) (int, error) {
	interests := make([]interest, 0, len(fds))
	defer func() {
		for _, in := range interests {
			h.done(in.d)
		}
	}()
	for i := range fds {
		fds[i].Ready = 0
	}
	for i, fd := range fds {
		d, err := h.acquire(fd.FD)
		if err != nil {
			fds[i].Ready = unix.POLLNVAL
			return 1, nil //nolint:nilerr // poll reports a bad descriptor as an event
		}
		interests = append(interests, interest{d, fd.Events})
	}
	for clock := (countdown{timeout: timeout}); ; {
		count := 0
		for i, in := range interests {
			if fds[i].Ready = in.d.ready(in.events); fds[i].Ready != 0 {
				count++
			}
		}
		left := clock.left()
		if count > 0 || left == 0 {
			return count, nil
		}
		if err := h.wait(c, left, interests...); err != nil {
			return 0, err
		}
	}
}

// ready returns the events that hold now.
func (d *descriptor) ready(events int16) int16 {
	if d.shut.Load() || d.kind() == kindStream {
		return events
	}
	fds := [1]unix.PollFd{{Fd: int32(d.sys), Events: events}}
	if _, err := restart(func() (int, error) { return unix.Poll(fds[:], 0) }); err != nil {
		return unix.POLLERR
	}
	return fds[0].Revents
}

// EpollCreate returns a new epoll instance.
func (h *Host) EpollCreate() (FD, error) { return h.adopt(unix.EpollCreate1(unix.EPOLL_CLOEXEC)) }

// EpollControl is epoll_ctl. The events of fd will carry that FD as their data.
func (h *Host) EpollControl(epoll FD, op int, fd FD, events uint32) error {
	return h.Control(epoll, func(sysEpoll int) error {
		return h.Control(fd, func(sys int) error {
			return unix.EpollCtl(sysEpoll, op, sys, &unix.EpollEvent{Events: events, Fd: int32(fd)})
		})
	})
}

// EpollWait is epoll_wait, into an array of capacity events in off-heap memory.
func (h *Host) EpollWait(c Caller, epoll FD, array Address, capacity int, timeout time.Duration) (int, error) {
	d, err := h.acquire(epoll)
	if err != nil {
		return 0, err
	}
	defer h.done(d)
	events := unsafe.Slice((*unix.EpollEvent)(h.memory.pointer(array)), capacity)
	for clock := (countdown{timeout: timeout}); !d.shut.Load(); {
		n, err := restart(func() (int, error) { return unix.EpollWait(d.sys, events, 0) })
		left := clock.left()
		if n != 0 || left == 0 {
			return n, err
		}
		if err := h.wait(c, left, interest{d, unix.POLLIN}); err != nil {
			return 0, err
		}
	}
	return 0, unix.EBADF
}

// EventFD returns a new event counter, at zero.
func (h *Host) EventFD() (FD, error) {
	return h.adopt(unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK))
}

// Pipe returns the two ends of a new pipe.
func (h *Host) Pipe() (read, write FD, err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
		return -1, -1, err
	}
	return h.adoptPair(ends)
}

// adoptPair fails only once the Host is closed, which closes whatever it had installed.
func (h *Host) adoptPair(ends [2]int) (first, second FD, err error) {
	first, _ = h.adopt(ends[0], nil)
	second, err = h.adopt(ends[1], nil)
	return first, second, err
}
