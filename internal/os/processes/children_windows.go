package processes

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/win32"
)

// Processes is one VM's children, and its view of other processes. Its methods may be called from any goroutine.
type Processes struct {
	table *fdtable.Table
	files *files.Files
	guard policy.Guard
	env   []string
	keep  bool

	mu       sync.Mutex
	children map[*child]bool
	job      windows.Handle // holds the children and their descendants, unless they are to be kept
	closed   bool
}

type child struct {
	handle   windows.Handle
	pid      PID
	copying  []<-chan struct{} // closed when the child's output has reached a Go writer
	gone     chan struct{}     // closed when the child has ended, so that it is fed no more input
	markGone sync.Once
}

// New returns a VM's Processes.
func New(c Config, table *fdtable.Table, fileSystem *files.Files, guard policy.Guard) *Processes {
	return &Processes{table: table, files: fileSystem, guard: guard, env: c.Env, keep: c.Keep, children: map[*child]bool{}}
}

// launch collects the handles of one Start.
type launch struct {
	*Processes
	streams [3]windows.Handle // which the child inherits
	pipes   [3]fdtable.FD
	child   *child
}

// Start runs a command whose one argument is the whole command line. It returns a descriptor of the child, and for each
// stream that is NewPipe the VM's end, or else -1.
func (p *Processes) Start(cmd Command) (fdtable.FD, [3]fdtable.FD, error) {
	if p.guard.IsActive() {
		program, arguments := splitProgram(cmd.Args[0])
		if p.guard.Check(policy.StartProgram, program) != nil {
			return -1, [3]fdtable.FD{-1, -1, -1}, windows.ERROR_ACCESS_DENIED
		}
		cmd.Args = []string{`"` + program + `" ` + arguments} // without quotes, the system would try longer names too
	}
	return p.start(cmd)
}

// splitProgram takes the program's name off a command line.
func splitProgram(line string) (program, arguments string) {
	end := strings.IndexAny(line+" ", " \t\"")
	if strings.HasPrefix(line, `"`) {
		line = line[1:]
		end = strings.IndexByte(line+`"`, '"')
	}
	return line[:end], strings.TrimLeft(line[min(end+1, len(line)):], " \t")
}

func (p *Processes) start(cmd Command) (fdtable.FD, [3]fdtable.FD, error) {
	l := &launch{Processes: p, pipes: [3]fdtable.FD{-1, -1, -1}, child: &child{gone: make(chan struct{})}}
	fd, err := l.run(cmd)
	for _, h := range l.streams {
		if h != 0 {
			_ = windows.CloseHandle(h) // the child has its own
		}
	}
	if err != nil {
		l.child.end()
		for _, fd := range l.pipes {
			_ = p.table.Close(fd) // most are -1
		}
	}
	return fd, l.pipes, err
}

// Shell runs a command of the VM's own flags with the VM's standard streams, and waits for it.
func (p *Processes) Shell(command string) error {
	line := `"` + cmp.Or(os.Getenv("ComSpec"), "cmd.exe") + `" /s /c "` + command + `"`
	fd, _, err := p.start(Command{Args: []string{line}, Streams: [3]fdtable.FD{fdtable.Stdin, fdtable.Stdout, fdtable.Stderr}})
	if err != nil {
		return err
	}
	_, err = p.Await(fdtable.Caller{}, fd, fdtable.Forever)
	return errors.Join(err, p.table.Close(fd))
}

func (l *launch) run(cmd Command) (fdtable.FD, error) {
	flags := uint32(windows.CREATE_NO_WINDOW)
	for i, fd := range cmd.Streams {
		if fdtable.FD(i) == fdtable.Stderr && cmd.MergeStderr {
			break
		}
		if err := l.connect(fdtable.FD(i), fd); err != nil {
			return -1, err
		}
		if l.table.IsTerminal(fd) {
			flags = 0
		}
	}
	err := l.files.Pin(cmp.Or(cmd.Dir, "."), func(dir *uint16) error { return l.create(cmd, dir, flags) })
	if errors.Is(err, windows.ERROR_NOT_SUPPORTED) && cmd.Dir == "" { // the VM's working directory is none of the system's
		err = l.create(cmd, windows.StringToUTF16Ptr(`\`), flags)
	}
	if err != nil {
		return -1, err
	}
	return l.table.Install(fdtable.NewResource(l.child, func() error {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.children, l.child)
		l.child.end()
		return windows.CloseHandle(l.child.handle)
	}))
}

// connect chooses the handle that becomes one of the child's standard streams.
func (l *launch) connect(stream, fd fdtable.FD) error {
	if fd == NewPipe {
		ours, err := l.pipe(stream)
		if err == nil {
			l.pipes[stream], err = l.table.Install(fdtable.Describe(ours))
		}
		return err
	}
	d, err := l.table.Acquire(fd)
	if err != nil {
		return err
	}
	defer l.table.Done(d)
	if d.Sys > 0 {
		l.streams[stream], err = win32.Duplicate(d.Handle(), true)
		return err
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

// pipe gives the child one end of a new pipe, and returns the other.
func (l *launch) pipe(stream fdtable.FD) (ours windows.Handle, _ error) {
	const size = 64 << 10
	theirs := &l.streams[stream]
	read, write := &ours, theirs
	if stream == fdtable.Stdin {
		read, write = write, read
	}
	if err := windows.CreatePipe(read, write, nil, size); err != nil {
		return 0, err
	}
	if err := windows.SetHandleInformation(*theirs, windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT); err != nil {
		return 0, errors.Join(err, windows.CloseHandle(ours))
	}
	return ours, nil
}

// create lets the child inherit its three streams and nothing else. It starts suspended, so that it is in the job before
// it can have children of its own.
func (l *launch) create(cmd Command, dir *uint16, flags uint32) error {
	inherited := slices.DeleteFunc(slices.Clone(l.streams[:]), func(h windows.Handle) bool { return h == 0 })
	attributes, err := windows.NewProcThreadAttributeList(1)
	if err != nil {
		return err
	}
	defer attributes.Delete()
	if err := attributes.Update(windows.PROC_THREAD_ATTRIBUTE_HANDLE_LIST, win32.Data(inherited), uintptr(len(inherited))*unsafe.Sizeof(inherited[0])); err != nil {
		return err
	}
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List(), StartupInfo: windows.StartupInfo{
		Cb: uint32(unsafe.Sizeof(windows.StartupInfoEx{})), Flags: windows.STARTF_USESTDHANDLES,
		StdInput: l.streams[fdtable.Stdin], StdOutput: l.streams[fdtable.Stdout], StdErr: cmp.Or(l.streams[fdtable.Stderr], l.streams[fdtable.Stdout])}}
	line, err := windows.UTF16PtrFromString(cmd.Args[0])
	if err != nil {
		return err
	}
	if cmd.Env == nil {
		cmd.Env = l.env
	}
	env := utf16.Encode([]rune(strings.Join(cmd.Env, "\x00") + "\x00\x00"))
	flags |= windows.CREATE_SUSPENDED | windows.CREATE_UNICODE_ENVIRONMENT | windows.EXTENDED_STARTUPINFO_PRESENT

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return fdtable.ErrCanceled
	}
	var made windows.ProcessInformation
	if err := windows.CreateProcess(nil, line, nil, nil, true, flags, &env[0], dir, &startup.StartupInfo, &made); err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(made.Thread) }() // the thread goes on
	if err = l.enlist(made.Process); err == nil {
		_, err = windows.ResumeThread(made.Thread)
	}
	if err != nil {
		return errors.Join(err, windows.TerminateProcess(made.Process, killedStatus), windows.CloseHandle(made.Process))
	}
	l.child.handle, l.child.pid, l.children[l.child] = made.Process, PID(made.ProcessId), true
	return nil
}

func (p *Processes) enlist(process windows.Handle) (err error) {
	if p.keep {
		return nil
	}
	if p.job == 0 {
		if p.job, err = windows.CreateJobObject(nil, nil); err != nil {
			return err
		}
	}
	return windows.AssignProcessToJobObject(p.job, process)
}

// killedStatus is what the JDK ends a process with.
const killedStatus = 1

func (c *child) end() { c.markGone.Do(func() { close(c.gone) }) }

func hasEnded(process windows.Handle) bool {
	outcome, _ := windows.WaitForSingleObject(process, 0) // then it has not
	return outcome == windows.WAIT_OBJECT_0
}

func exitStatus(process windows.Handle) (int, error) {
	var status uint32
	err := windows.GetExitCodeProcess(process, &status)
	return int(int32(status)), err
}

// await holds a thread, and looks now and then whether it should give up.
func (p *Processes) await(c fdtable.Caller, process windows.Handle, timeout time.Duration) (ended bool, _ error) {
	const patience = 50 * time.Millisecond
	for start := time.Now(); ; {
		pause := patience
		if timeout >= 0 {
			pause = max(min(pause, timeout-time.Since(start)), 0)
		}
		outcome, err := windows.WaitForSingleObject(process, uint32((pause + time.Millisecond - 1).Milliseconds()))
		if outcome != uint32(windows.WAIT_TIMEOUT) || pause == 0 {
			return outcome == windows.WAIT_OBJECT_0, err
		}
		if err := p.table.Check(c); err != nil {
			return false, err
		}
	}
}

// Await waits for a child to end, and reports whether it has in time.
func (p *Processes) Await(c fdtable.Caller, fd fdtable.FD, timeout time.Duration) (bool, error) {
	// A grandchild may keep the output open for ever, so the end of copying is awaited only this long.
	const copyGrace = time.Second
	return fdtable.WithResource(p.table, fd, func(ch *child) (bool, error) {
		ended, err := p.await(c, ch.handle, timeout)
		if !ended {
			return false, err
		}
		ch.markGone.Do(func() {
			close(ch.gone)
			for _, finished := range ch.copying {
				err = cmp.Or(err, p.table.WaitFor(c, finished, copyGrace))
			}
		})
		return true, err
	})
}

// ExitStatus returns a child's, or STILL_ACTIVE.
func (p *Processes) ExitStatus(fd fdtable.FD) (int, error) {
	return fdtable.WithResource(p.table, fd, func(ch *child) (int, error) { return exitStatus(ch.handle) })
}

// PIDOf returns a child's number.
func (p *Processes) PIDOf(fd fdtable.FD) (PID, error) {
	return fdtable.WithResource(p.table, fd, func(ch *child) (PID, error) { return ch.pid, nil })
}

// Kill ends a child, unless it has ended.
func (p *Processes) Kill(fd fdtable.FD) {
	_, _ = fdtable.WithResource(p.table, fd, func(ch *child) (bool, error) { return true, windows.TerminateProcess(ch.handle, killedStatus) })
}

// AnyChild returns a child that is running, or 0.
func (p *Processes) AnyChild() PID {
	p.mu.Lock()
	defer p.mu.Unlock()
	for ch := range p.children {
		if !hasEnded(ch.handle) {
			return ch.pid
		}
	}
	return 0
}

// Close ends the children and their descendants, unless they are to be kept.
func (p *Processes) Close() {
	const patience = 5000 // milliseconds
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.job == 0 {
		return
	}
	_ = errors.Join(windows.TerminateJobObject(p.job, killedStatus), windows.CloseHandle(p.job)) // nothing more could be done
	for ch := range p.children {
		_, _ = windows.WaitForSingleObject(ch.handle, patience) // until then it holds its files
	}
}
