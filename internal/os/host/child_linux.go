package host

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// PID identifies a process.
type PID int

// NewPipe, as a stream of a Command, asks for a pipe to the child.
const NewPipe FD = -1

// Command describes a child process.
type Command struct {
	Args        []string // the first names the program; without a slash it is looked for on the VM's PATH
	Env         []string // nil means the VM's
	Dir         string   // empty means the VM's
	Streams     [3]FD
	MergeStderr bool // standard error goes where standard output does
}

type child struct {
	pidfd   *descriptor
	copying []chan struct{} // closed when the child's output has reached a Go writer
	gone    chan struct{}   // closed when the child is reaped, so that it is fed no more input
}

type children struct {
	keep   bool
	mu     sync.Mutex
	byPID  map[PID]*child
	mark   string // the variable that their descendants are known by, once there is a child
	closed bool
}

// launch collects the descriptors of one Start.
type launch struct {
	h       *Host
	files   [3]uintptr
	borrows []*descriptor // released once the child has them
	pipes   [3]FD
	child   child
}

// Start runs a command. For each stream that is NewPipe it returns the VM's end, and -1 for the others.
func (h *Host) Start(cmd Command) (PID, [3]FD, error) {
	l := &launch{h: h, pipes: [3]FD{-1, -1, -1}, child: child{gone: make(chan struct{})}}
	pid, err := l.start(cmd)
	for _, d := range l.borrows {
		h.done(d)
	}
	if err != nil {
		close(l.child.gone)
		for _, fd := range l.pipes {
			_ = h.CloseFD(fd) // most are -1
		}
	}
	return pid, l.pipes, err
}

// Shell runs a command with the VM's standard streams, and waits for it.
func (h *Host) Shell(command string) error {
	pid, _, err := h.Start(Command{Args: []string{"/bin/sh", "-c", command}, Streams: [3]FD{StdinFD, StdoutFD, StderrFD}})
	if err == nil {
		_, err = h.Wait(Caller{}, pid, true)
	}
	return err
}

func (l *launch) start(cmd Command) (PID, error) {
	h := l.h
	for i, fd := range cmd.Streams {
		if err := l.connect(FD(i), fd); err != nil {
			return 0, err
		}
	}
	if cmd.MergeStderr {
		l.files[StderrFD] = l.files[StdoutFD]
	}
	if cmd.Env == nil {
		cmd.Env = h.env
	}
	pidfd := -1
	attr := &syscall.ProcAttr{
		Dir:   h.absolute(cmp.Or(cmd.Dir, ".")),
		Env:   cmd.Env,
		Files: l.files[:],
		Sys:   &syscall.SysProcAttr{PidFD: &pidfd},
	}
	c := &h.children
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return 0, ErrCanceled
	}
	attr.Env = c.marked(attr.Env)
	pid, err := h.searchAndExec(cmd.Args, attr)
	if err != nil {
		return 0, err
	}
	if pidfd < 0 { // before Linux 5.3
		kill(pid)
		return 0, unix.ENOSYS
	}
	if c.byPID == nil {
		c.byPID = map[PID]*child{}
	}
	l.child.pidfd = newDescriptor(pidfd, kindOwned)
	c.byPID[pid] = &l.child
	return pid, nil
}

// connect chooses the descriptor that becomes one of the child's standard streams.
func (l *launch) connect(stream, fd FD) error {
	if fd == NewPipe {
		ours, err := l.pipe(stream)
		if err == nil {
			l.pipes[stream], err = l.h.adopt(ours, nil)
		}
		return err
	}
	d, err := l.h.acquire(fd)
	if err != nil {
		return err
	}
	l.borrows = append(l.borrows, d)
	l.files[stream] = uintptr(d.sys)
	switch d.kind() {
	case kindOwned: // programs expect their standard streams to block
		d.mode.Store(uint32(kindShared))
		return unix.SetNonblock(d.sys, false)
	case kindStream:
		ours, err := l.pipe(stream)
		if err == nil {
			l.relay(d, os.NewFile(uintptr(ours), "pipe to a child"))
		}
		return err
	default:
		return nil
	}
}

// pipe gives the child the blocking end of a new pipe, and returns the other, which does not block.
func (l *launch) pipe(stream FD) (int, error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return -1, err
	}
	ours, theirs := ends[0], ends[1]
	if stream == StdinFD {
		ours, theirs = theirs, ours
	}
	l.borrows = append(l.borrows, newDescriptor(theirs, kindShared))
	l.files[stream] = uintptr(theirs)
	if err := unix.SetNonblock(ours, true); err != nil {
		return -1, errors.Join(err, unix.Close(ours))
	}
	return ours, nil
}

// relay joins a child to a standard stream that is a Go value. A failure closes the pipe, which tells the child.
func (l *launch) relay(d *descriptor, pipe *os.File) {
	h, finished := l.h, make(chan struct{})
	if d.sink != nil {
		l.child.copying = append(l.child.copying, finished)
	}
	go func() {
		select {
		case <-h.stopped:
		case <-finished:
		}
		_ = pipe.Close()
	}()
	go func() {
		defer close(finished)
		if d.sink != nil {
			_, _ = io.Copy(d.sink, pipe)
			return
		}
		for p := make([]byte, pipeBuffer); ; {
			n, _ := h.readSource(Caller{Cancel: l.child.gone}, d, [][]byte{p})
			if _, err := pipe.Write(p[:n]); n == 0 || err != nil {
				return
			}
		}
	}()
}

// searchAndExec follows execvp: a denied or missing candidate is passed over, and a script without "#!" goes to sh.
func (h *Host) searchAndExec(args []string, attr *syscall.ProcAttr) (PID, error) {
	exec := func(program string) (PID, error) {
		pid, err := syscall.ForkExec(program, args, attr)
		if errors.Is(err, unix.ENOEXEC) {
			pid, err = syscall.ForkExec("/bin/sh", append([]string{"/bin/sh", program}, args[1:]...), attr)
		}
		return PID(pid), err
	}
	if args[0] == "" || strings.Contains(args[0], "/") {
		return exec(args[0])
	}
	failure := unix.ENOENT
	for dir := range strings.SplitSeq(cmp.Or(h.Getenv("PATH"), ":/bin:/usr/bin"), ":") {
		program := cmp.Or(dir, ".") + "/" + args[0]
		if !strings.HasPrefix(program, "/") {
			program = attr.Dir + "/" + program
		}
		var pid PID
		err := unix.Access(program, unix.X_OK) // far cheaper than a fork that fails
		if err == nil {
			pid, err = exec(program)
		}
		switch Errno(err) {
		case unix.EACCES:
			failure = unix.EACCES
		case unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.ESTALE, unix.ENODEV, unix.ETIMEDOUT:
		default:
			return pid, err
		}
	}
	return 0, failure
}

// Wait waits for a child of this VM to end, and returns its status as a shell would: 128 is added to a signal.
// With reap, the child is then forgotten. For any other process the error is ECHILD.
func (h *Host) Wait(c Caller, pid PID, reap bool) (int, error) {
	// A grandchild may keep the output open for ever, so the end of copying is awaited only this long.
	const copyGrace = time.Second
	all := &h.children
	all.mu.Lock()
	ch := all.byPID[pid]
	all.mu.Unlock()
	if ch == nil || !ch.pidfd.retain() {
		return 0, unix.ECHILD
	}
	defer h.done(ch.pidfd)
	for ch.pidfd.ready(unix.POLLIN) == 0 {
		if err := h.wait(c, Forever, interest{ch.pidfd, unix.POLLIN}); err != nil {
			return 0, err
		}
	}
	for _, finished := range ch.copying {
		if err := h.waitFor(c, finished, copyGrace); err != nil {
			return 0, err
		}
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byPID[pid] != ch {
		return 0, unix.ECHILD
	}
	options := unix.WEXITED | unix.WNOWAIT
	if reap {
		options = unix.WEXITED
		delete(all.byPID, pid)
		close(ch.gone)
		defer h.done(ch.pidfd)
	}
	return exitStatus(pid, options)
}

func exitStatus(pid PID, options int) (int, error) {
	const exited = 1 // CLD_EXITED
	// This is the part of siginfo_t that describes a child, which package unix leaves opaque.
	var info struct {
		_, _, code int32
		_          [0]uintptr
		_, _       int32 // process and user
		status     int32
		_          [128]byte
	}
	_, err := restart(func() (int, error) {
		return 0, unix.Waitid(unix.P_PID, int(pid), (*unix.Siginfo)(unsafe.Pointer(&info)), options, nil)
	})
	if info.code != exited {
		return 128 + int(info.status), err
	}
	return int(info.status), err
}

// kill ends and reaps a child. The number is still the child's, because it has not been reaped.
func kill(pid PID) {
	if unix.Kill(int(pid), unix.SIGKILL) == nil {
		_, _ = exitStatus(pid, unix.WEXITED)
	}
}

func (h *Host) closeChildren() {
	c := &h.children
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.mark != "" {
		h.killDescendants()
	}
	for pid, ch := range c.byPID {
		if !c.keep {
			kill(pid)
		}
		h.done(ch.pidfd)
	}
	c.byPID, c.closed = nil, true
}
