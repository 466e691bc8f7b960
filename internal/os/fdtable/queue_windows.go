package fdtable

// The driver beneath Winsock, AFD, takes a request that completes when a socket is ready. It is what WSAPoll and the
// JDK's own selectors use. A queue has at most one such request for each socket, and one goroutine waits for them all.

import (
	"errors"
	"math"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/posix"
	"github.com/bromovm/bromo/internal/os/win32"
)

// The driver's events.
const (
	afdReceive, afdSend, afdDisconnect, afdAbort = 0x1, 0x4, 0x8, 0x10
	afdClose, afdAccept, afdConnectFail          = 0x20, 0x80, 0x100
)

// A request is the system's until it has completed.
type request struct {
	status windows.Overlapped
	poll   struct { // AFD_POLL_INFO, for one socket
		timeout          int64
		count, exclusive uint32
		socket           windows.Handle
		events, status   uint32
	}
	sys   int
	asked uint32
}

type queue struct{ *requests }

type requests struct {
	dispatch func(fired []int)

	mu           sync.Mutex
	driver, port windows.Handle // opened by the first wait for a socket
	current      map[int]*request
	pending      map[*request]bool
	isStopping   bool
	finished     chan struct{}
}

func newQueue() (queue, error) {
	return queue{&requests{current: map[int]*request{}, pending: map[*request]bool{}}}, nil
}

func (q *requests) serve(dispatch func(fired []int)) (stop func() error, err error) {
	q.dispatch = dispatch
	return q.stop, nil
}

func (q *requests) open() error {
	name, err := windows.NewNTUnicodeString(`\Device\Afd\Bromo`)
	if err != nil {
		return err
	}
	attributes := windows.OBJECT_ATTRIBUTES{Length: uint32(unsafe.Sizeof(windows.OBJECT_ATTRIBUTES{})), ObjectName: name}
	if err := windows.NtCreateFile(&q.driver, windows.SYNCHRONIZE, &attributes, new(windows.IO_STATUS_BLOCK), nil, 0,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE, windows.FILE_OPEN, 0, 0, 0); err != nil {
		return err
	}
	if q.port, err = windows.CreateIoCompletionPort(q.driver, 0, 0, 1); err != nil {
		return errors.Join(err, windows.CloseHandle(q.driver))
	}
	q.finished = make(chan struct{})
	go q.collect()
	return nil
}

// arm asks for one notice.
func (q *requests) arm(sys int, events int16, _ bool) error {
	const pollRequest = 0x12024
	asked := uint32(afdAbort | afdClose | afdConnectFail)
	if events&posix.POLLIN != 0 {
		asked |= afdReceive | afdAccept | afdDisconnect
	}
	if events&posix.POLLOUT != 0 {
		asked |= afdSend
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.finished == nil {
		if err := q.open(); err != nil {
			return err
		}
	}
	if r := q.current[sys]; r != nil && asked&^r.asked == 0 {
		return nil
	}
	q.cancel(sys)
	r := &request{sys: sys, asked: asked}
	r.poll.timeout, r.poll.count, r.poll.socket, r.poll.events = math.MaxInt64, 1, baseOf(sys), asked
	status, _ := win32.Native.Call("NtDeviceIoControlFile", uintptr(q.driver), 0, 0, uintptr(unsafe.Pointer(r)), uintptr(unsafe.Pointer(&r.status)), pollRequest,
		uintptr(unsafe.Pointer(&r.poll)), unsafe.Sizeof(r.poll), uintptr(unsafe.Pointer(&r.poll)), unsafe.Sizeof(r.poll))
	if int32(status) < 0 {
		return windows.NTStatus(status).Errno()
	}
	q.current[sys], q.pending[r] = r, true
	return nil
}

// baseOf looks through any layers that other software has put over a socket.
func baseOf(sys int) windows.Handle {
	const baseHandle = 0x48000022 // SIO_BASE_HANDLE
	base := windows.Handle(sys)
	_ = windows.WSAIoctl(base, baseHandle, nil, 0, (*byte)(unsafe.Pointer(&base)), uint32(unsafe.Sizeof(base)), new(uint32), nil, 0) // then there are none
	return base
}

func (q *requests) cancel(sys int) {
	if r := q.current[sys]; r != nil {
		delete(q.current, sys)
		_ = windows.CancelIoEx(q.driver, &r.status) // it may have just completed
	}
}

func (q *requests) disarm(sys int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.cancel(sys)
}

func (q *requests) collect() {
	defer close(q.finished)
	entries := make([]struct { // OVERLAPPED_ENTRY
		_       uintptr
		request *request
		_       [2]uintptr
	}, mostFired)
	for isOver := false; !isOver; {
		var n uint32
		var fired []int
		_ = win32.Kernel.Do("GetQueuedCompletionStatusEx", uintptr(q.port), uintptr(win32.Data(entries)), mostFired, uintptr(unsafe.Pointer(&n)), windows.INFINITE, 0) // the port stays open
		q.mu.Lock()
		for _, entry := range entries[:n] {
			if r := entry.request; r != nil && q.current[r.sys] == r {
				delete(q.current, r.sys)
				fired = append(fired, r.sys)
			}
			delete(q.pending, entry.request)
		}
		clear(entries[:n])
		isOver = q.isStopping && len(q.pending) == 0
		q.mu.Unlock()
		q.dispatch(fired)
	}
}

func (q *requests) stop() error {
	q.mu.Lock()
	q.isStopping = true
	for sys := range q.current {
		q.cancel(sys)
	}
	q.mu.Unlock()
	if q.finished == nil {
		return nil
	}
	if err := windows.PostQueuedCompletionStatus(q.port, 0, 0, nil); err != nil {
		return err
	}
	<-q.finished
	return errors.Join(windows.CloseHandle(q.driver), windows.CloseHandle(q.port))
}

// Ready returns those of the events that hold now.
func (d *Descriptor) Ready(events int16) int16 {
	if d.IsShut() || d.Kind() != Owned {
		return events
	}
	return readyNow(Interest{d, events})[0]
}

// readyNow is Ready for several sockets.
func readyNow(interests ...Interest) []int16 {
	type entry struct { // WSAPOLLFD
		socket        windows.Handle
		events, ready int16
	}
	const urgent = 0x200 // a part of POLLIN that Java does not mean
	entries, ready := make([]entry, len(interests)), make([]int16, len(interests))
	for i, in := range interests {
		entries[i] = entry{socket: in.Descriptor.Handle(), events: in.Events & (posix.POLLIN | posix.POLLOUT) &^ urgent}
	}
	_, err := win32.Sockets.Count("WSAPoll", uintptr(win32.Data(entries)), uintptr(len(entries)), 0)
	for i, e := range entries {
		switch ready[i] = e.ready; {
		case err != nil:
			ready[i] = posix.POLLERR
		case e.ready&(posix.POLLHUP|posix.POLLERR) == posix.POLLHUP: // the peer has only finished writing
			ready[i] = e.ready&^posix.POLLHUP | interests[i].Events&posix.POLLIN
		}
	}
	return ready
}
