//go:build linux || darwin

package processes

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/policy"
)

// launch collects the descriptors of one Start.
type launch struct {
	*Processes
	streams [3]uintptr
	borrows []*fdtable.Descriptor // released once the child has them
	pipes   [3]fdtable.FD
	child   child
}

// Start runs a command. For each stream that is NewPipe it returns the VM's end, and -1 for the others.
func (p *Processes) Start(cmd Command) (PID, [3]fdtable.FD, error) {
	if err := p.guard.Check(policy.StartProgram, cmd.Args[0]); err != nil {
		return 0, [3]fdtable.FD{-1, -1, -1}, err
	}
	return p.start(cmd)
}

// Shell runs a command of the VM's own flags with the VM's standard streams, and waits for it.
func (p *Processes) Shell(command string) error {
	pid, _, err := p.start(Command{Args: []string{"/bin/sh", "-c", command}, Streams: [3]fdtable.FD{fdtable.Stdin, fdtable.Stdout, fdtable.Stderr}})
	if err == nil {
		_, err = p.Wait(fdtable.Caller{}, pid, true)
	}
	return err
}

func (p *Processes) start(cmd Command) (PID, [3]fdtable.FD, error) {
	l := &launch{Processes: p, pipes: [3]fdtable.FD{-1, -1, -1}, child: child{gone: make(chan struct{})}}
	pid, err := l.run(cmd)
	for _, d := range l.borrows {
		p.table.Done(d)
	}
	if err != nil {
		close(l.child.gone)
		for _, fd := range l.pipes {
			_ = p.table.Close(fd) // most are -1
		}
	}
	return pid, l.pipes, err
}

func (l *launch) run(cmd Command) (pid PID, err error) {
	for i, fd := range cmd.Streams {
		if err := l.connect(fdtable.FD(i), fd); err != nil {
			return 0, err
		}
	}
	if cmd.MergeStderr {
		l.streams[fdtable.Stderr] = l.streams[fdtable.Stdout]
	}
	if cmd.Env == nil {
		cmd.Env = l.env
	}
	err = l.files.Pin(cmp.Or(cmd.Dir, "."), func(dir string) (err error) {
		pid, err = l.runIn(dir, cmd)
		return err
	})
	if errors.Is(err, unix.ENOTSUP) && cmd.Dir == "" { // the VM's working directory is none of the system's
		return l.runIn("/", cmd)
	}
	return pid, err
}

func (l *launch) runIn(dir string, cmd Command) (PID, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return 0, fdtable.ErrCanceled
	}
	if dir == "." { // staying needs no right to enter
		dir = ""
	}
	watch := new(exitWatch)
	pid, err := l.searchAndExec(cmd.Args, &syscall.ProcAttr{Dir: dir, Env: l.marked(cmd.Env), Files: withOthersClosed(l.streams), Sys: watch.attributes()})
	if err != nil {
		return 0, err
	}
	ended, err := watch.descriptor(pid)
	if err != nil {
		kill(pid)
		return 0, err
	}
	l.child.ended = fdtable.NewDescriptor(ended, fdtable.Owned)
	l.children[pid] = &l.child
	return pid, nil
}

// withOthersClosed lists a child's descriptors. It would also inherit whatever the process holds without close-on-exec,
// such as a lock that a start script took, so the list runs on to the highest of those, with a mark that closes each.
func withOthersClosed(streams [3]uintptr) []uintptr {
	const closed = ^uintptr(0)
	all := streams[:]
	for _, sys := range openDescriptors() {
		flags, err := unix.FcntlInt(uintptr(sys), unix.F_GETFD, 0)
		for err == nil && flags&unix.FD_CLOEXEC == 0 && len(all) <= sys {
			all = append(all, closed)
		}
	}
	return all
}

// openDescriptors guesses if the system does not tell.
func openDescriptors() (all []int) {
	const usualLimit = 1024
	names, err := namesIn(ownDescriptors)
	for _, name := range names {
		if sys, err := strconv.Atoi(name); err == nil {
			all = append(all, sys)
		}
	}
	for sys := 0; err != nil && sys < usualLimit; sys++ {
		all = append(all, sys)
	}
	return all
}

func namesIn(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(0)
}

// OpenDescriptors counts the descriptors that the whole process has open.
func (*Processes) OpenDescriptors() (int, error) {
	names, err := namesIn(ownDescriptors)
	return len(names) - 1, err // one was the directory's own
}

// connect chooses the descriptor that becomes one of the child's standard streams.
func (l *launch) connect(stream, fd fdtable.FD) error {
	if fd == NewPipe {
		ours, err := l.pipe(stream)
		l.pipes[stream], err = l.table.Adopt(ours, err)
		return err
	}
	d, err := l.table.Acquire(fd)
	if err != nil {
		return err
	}
	l.borrows = append(l.borrows, d)
	if d.Kind() != fdtable.Stream {
		l.streams[stream] = uintptr(d.Sys)
		return d.Share()
	}
	ours, err := l.pipe(stream)
	if err != nil {
		return err
	}
	if copied := l.table.Relay(d, os.NewFile(uintptr(ours), "pipe to a child"), l.child.gone); copied != nil {
		l.child.copying = append(l.child.copying, copied)
	}
	return nil
}

// pipe gives the child the blocking end of a new pipe, and returns the other, which does not block.
func (l *launch) pipe(stream fdtable.FD) (int, error) {
	ends, err := fdtable.NewPipe()
	if err != nil {
		return -1, err
	}
	ours, theirs := ends[0], fdtable.NewDescriptor(ends[1], fdtable.Owned)
	if stream == fdtable.Stdin {
		ours, theirs.Sys = theirs.Sys, ours
	}
	l.borrows, l.streams[stream] = append(l.borrows, theirs), uintptr(theirs.Sys)
	if err := theirs.Share(); err != nil {
		return -1, errors.Join(err, unix.Close(ours))
	}
	return ours, nil
}

// searchAndExec follows execvp: a denied or missing candidate is passed over, and a script without "#!" goes to sh.
func (p *Processes) searchAndExec(args []string, attr *syscall.ProcAttr) (PID, error) {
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
	for dir := range strings.SplitSeq(cmp.Or(p.path, ":/bin:/usr/bin"), ":") {
		program := cmp.Or(dir, ".") + "/" + args[0]
		fromHere := program
		if !strings.HasPrefix(program, "/") {
			fromHere = cmp.Or(attr.Dir, ".") + "/" + program
		}
		var pid PID
		err := unix.Access(fromHere, unix.X_OK) // far cheaper than a fork that fails
		if err == nil {
			pid, err = exec(program)
		}
		switch fdtable.Errno(err) {
		case unix.EACCES:
			failure = unix.EACCES
		case unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.ESTALE, unix.ENODEV, unix.ETIMEDOUT:
		default:
			return pid, err
		}
	}
	return 0, failure
}

// readableAfter returns a descriptor that becomes readable once a function, which holds a thread, has returned.
func readableAfter(wait func()) (int, error) {
	ends, err := fdtable.NewPipe()
	if err != nil {
		return -1, err
	}
	go func() {
		wait()
		_ = unix.Close(ends[1])
	}()
	return ends[0], nil
}
