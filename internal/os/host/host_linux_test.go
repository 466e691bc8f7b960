package host

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const testRegion = 256 << 20

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func reserve(tb testing.TB) Region {
	tb.Helper()
	memory := must(unix.Mmap(-1, 0, testRegion, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE))
	tb.Cleanup(func() { check(unix.Munmap(memory)) })
	return Region{Base: unsafe.Pointer(&memory[0]), Start: 1 << 20, End: testRegion}
}

func newHost(tb testing.TB, cfg Config) *Host {
	tb.Helper()
	if cfg.Memory.Base == nil {
		cfg.Memory = reserve(tb)
	}
	if cfg.Dir == "" {
		cfg.Dir = tb.TempDir()
	}
	h := must(New(cfg))
	tb.Cleanup(func() { check(h.Close()) })
	return h
}

func readAll(h *Host, fd FD) string {
	var all []byte
	for p := make([]byte, 1<<16); ; {
		n := must(h.Read(Caller{}, fd, p))
		if n == 0 {
			return string(all)
		}
		all = append(all, p[:n]...)
	}
}

// blocked starts a call as thread 1, and returns once it waits.
func blocked(h *Host, cancel <-chan struct{}, call func(Caller) error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- call(Caller{Thread: 1, Cancel: cancel}) }()
	for waiting := false; !waiting && len(result) == 0; time.Sleep(time.Millisecond) {
		h.poller.mu.Lock()
		waiting = h.poller.threads[1] != nil
		h.poller.mu.Unlock()
	}
	return result
}

func TestPathsStartAtTheVMsDirectory(t *testing.T) {
	h := newHost(t, Config{})
	check(h.Mkdir("d", 0o755))
	fd := must(h.Open(WorkingDir, "d/f", unix.O_CREAT|unix.O_WRONLY, 0o644))
	must(h.Write(Caller{}, fd, []byte("text")))
	check(h.Symlink("d/f", "link"))
	if got := string(must(os.ReadFile(filepath.Join(h.Dir(), "d/f")))); got != "text" || string(must(h.ReadFile("link"))) != got {
		t.Errorf("read %q", got)
	}
	if got := must(h.RealPath("d/../link")); got != h.Dir()+"/d/f" {
		t.Errorf("real path %q", got)
	}
	dir := must(h.Open(WorkingDir, "d", unix.O_RDONLY, 0))
	if first, second := must(h.NextName(dir)), must(h.NextName(dir)); first != "f" || second != "" {
		t.Errorf("listed %q, %q", first, second)
	}
	if _, err := h.Open(WorkingDir, "gone", unix.O_RDONLY, 0); Message(err) != "No such file or directory" {
		t.Errorf("message %q", Message(err))
	}
}

func TestEveryWayToWakeARead(t *testing.T) {
	inputs := map[string]func(t *testing.T) (*Host, FD){
		"pipe": func(t *testing.T) (*Host, FD) {
			h := newHost(t, Config{})
			read, _, err := h.Pipe()
			return h, must(read, err)
		},
		"file as standard input": func(t *testing.T) (*Host, FD) {
			var ends [2]int
			check(unix.Pipe2(ends[:], unix.O_CLOEXEC))
			read := os.NewFile(uintptr(ends[0]), "pipe")
			t.Cleanup(func() {
				if flags := must(unix.FcntlInt(uintptr(ends[0]), unix.F_GETFL, 0)); flags&unix.O_NONBLOCK != 0 {
					t.Error("the file was made non-blocking")
				}
				check(errors.Join(read.Close(), unix.Close(ends[1])))
			})
			return newHost(t, Config{Stdin: read}), StdinFD
		},
		"reader as standard input": func(t *testing.T) (*Host, FD) {
			read, write := io.Pipe()
			t.Cleanup(func() { check(write.Close()) })
			return newHost(t, Config{Stdin: read}), StdinFD
		},
	}
	ways := map[string]struct {
		wake func(h *Host, fd FD, cancel chan struct{})
		want error
	}{
		"close":      {func(h *Host, fd FD, _ chan struct{}) { check(h.CloseFD(fd)) }, nil},
		"pre-close":  {func(h *Host, fd FD, _ chan struct{}) { check(h.PreClose(fd)) }, nil},
		"interrupt":  {func(h *Host, _ FD, _ chan struct{}) { h.Interrupt(1) }, unix.EINTR},
		"cancel":     {func(_ *Host, _ FD, cancel chan struct{}) { close(cancel) }, ErrCanceled},
		"host stops": {func(h *Host, _ FD, _ chan struct{}) { h.Stop() }, ErrCanceled},
	}
	for input, open := range inputs {
		for name, way := range ways {
			t.Run(input+"/"+name, func(t *testing.T) {
				h, fd := open(t)
				cancel := make(chan struct{})
				result := blocked(h, cancel, func(c Caller) error {
					_, err := h.Read(c, fd, make([]byte, 1))
					return err
				})
				way.wake(h, fd, cancel)
				if err := <-result; !errors.Is(err, way.want) {
					t.Errorf("got %v, want %v", err, way.want)
				}
			})
		}
	}
}

func TestOpeningANamedPipeCanBeCancelled(t *testing.T) {
	h, cancel := newHost(t, Config{}), make(chan struct{})
	check(h.Mknod("pipe", unix.S_IFIFO|0o600, 0))
	time.AfterFunc(20*time.Millisecond, func() { close(cancel) })
	if _, _, err := h.OpenStat(Caller{Cancel: cancel}, WorkingDir, "pipe", unix.O_RDONLY, 0); !errors.Is(err, ErrCanceled) {
		t.Fatal(err)
	}
	received := make(chan string)
	go func() { received <- readAll(h, must(h.Open(WorkingDir, "pipe", unix.O_RDONLY, 0))) }()
	time.Sleep(20 * time.Millisecond)
	both := must(h.Open(WorkingDir, "pipe", unix.O_RDWR, 0))
	must(h.Write(Caller{}, both, []byte("met")))
	for must(h.Available(both)) > 0 {
		time.Sleep(time.Millisecond)
	}
	check(h.CloseFD(both))
	if got := <-received; got != "met" {
		t.Errorf("got %q", got)
	}
}

func TestInputThatArrivesAfterACancelledReadIsKept(t *testing.T) {
	read, write := io.Pipe()
	h, cancel := newHost(t, Config{Stdin: read}), make(chan struct{})
	close(cancel)
	if _, err := h.Read(Caller{Cancel: cancel}, StdinFD, make([]byte, 9)); !errors.Is(err, ErrCanceled) {
		t.Fatal(err)
	}
	must(write.Write([]byte("late")))
	check(write.Close())
	if got := readAll(h, StdinFD); got != "late" {
		t.Errorf("got %q", got)
	}
}

func TestWaitersHoldNoThreads(t *testing.T) {
	const waiters = 300
	h, results := newHost(t, Config{}), make(chan string)
	before := len(must(os.ReadDir("/proc/self/task")))
	var writeEnds []FD
	for range waiters {
		read, write, err := h.Pipe()
		writeEnds = append(writeEnds, must(write, err))
		go func() { results <- readAll(h, read) }()
	}
	time.Sleep(50 * time.Millisecond)
	if grown := len(must(os.ReadDir("/proc/self/task"))) - before; grown > waiters/4+runtime.GOMAXPROCS(0) {
		t.Errorf("%d more threads", grown)
	}
	for _, fd := range writeEnds {
		must(h.Write(Caller{}, fd, []byte("x")))
		check(h.CloseFD(fd))
		if got := <-results; got != "x" {
			t.Fatalf("got %q", got)
		}
	}
}

func TestSocketsAndEpoll(t *testing.T) {
	for name, address := range map[string]unix.Sockaddr{
		"tcp":  &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}},
		"unix": &unix.SockaddrUnix{Name: "relative.sock"},
	} {
		t.Run(name, func(t *testing.T) {
			h, domain := newHost(t, Config{}), map[string]int{"tcp": unix.AF_INET, "unix": unix.AF_UNIX}[name]
			listener, client := must(h.Socket(domain, unix.SOCK_STREAM, 0)), must(h.Socket(domain, unix.SOCK_STREAM, 0))
			check(h.Bind(listener, address))
			check(h.Control(listener, func(sys int) error { return unix.Listen(sys, 1) }))
			bound := must(h.LocalAddress(listener))
			if local, ok := bound.(*unix.SockaddrUnix); ok && h.Access(local.Name, unix.F_OK) != nil {
				t.Errorf("bound to %q", local.Name)
			}

			epoll, events := must(h.EpollCreate()), h.Allocate(64)
			check(h.EpollControl(epoll, unix.EPOLL_CTL_ADD, listener, unix.EPOLLIN))
			if n := must(h.EpollWait(Caller{}, epoll, events, 1, 5*time.Millisecond)); n != 0 {
				t.Errorf("%d events on an idle listener", n)
			}
			selected := blocked(h, nil, func(c Caller) error {
				_, err := h.EpollWait(c, epoll, events, 1, Forever)
				return err
			})
			check(h.Connect(Caller{}, client, bound))
			check(<-selected)
			if got := (*unix.EpollEvent)(h.memory.pointer(events)).Fd; FD(got) != listener {
				t.Errorf("event for %d", got)
			}

			peer, _, err := h.Accept(Caller{}, listener)
			check(err)
			big := strings.Repeat("0123456789", 1<<20)
			go func() {
				must(h.Writev(Caller{}, client, [][]byte{[]byte(big), nil, []byte("end")}))
				check(h.CloseFD(client))
			}()
			if got := readAll(h, peer); got != big+"end" {
				t.Errorf("received %d bytes", len(got))
			}
		})
	}
}

func TestLocksExcludeOtherVMs(t *testing.T) {
	a := newHost(t, Config{})
	b := newHost(t, Config{Dir: a.Dir()})
	first, second := must(a.Open(WorkingDir, "f", unix.O_CREAT|unix.O_RDWR, 0o600)), must(b.Open(WorkingDir, "f", unix.O_RDWR, 0))
	check(a.Lock(Caller{}, first, unix.F_WRLCK, 0, 0, false))
	if err := b.Lock(Caller{}, second, unix.F_RDLCK, 5, 1, false); !errors.Is(err, unix.EAGAIN) {
		t.Errorf("second lock: %v", err)
	}
	locked := blocked(b, nil, func(c Caller) error { return b.Lock(c, second, unix.F_WRLCK, 0, 0, true) })
	check(a.Close())
	if err := <-locked; err != nil {
		t.Error(err)
	}
}

func TestChildren(t *testing.T) {
	var out bytes.Buffer
	h := newHost(t, Config{Stdin: strings.NewReader("typed\n"), Stdout: &out, Env: []string{"PATH=/nowhere:.:/usr/bin:/bin", "WHO=vm"}})
	check(os.WriteFile(h.Dir()+"/script", []byte(`read line; echo "$line $WHO $1"; echo oops >&2; exit 7`), 0o700))
	pid, pipes, err := h.Start(Command{Args: []string{"script", "a; b"}, Streams: [3]FD{StdinFD, StdoutFD, NewPipe}})
	check(err)
	if status := must(h.Wait(Caller{}, pid, true)); status != 7 || out.String() != "typed vm a; b\n" || readAll(h, pipes[2]) != "oops\n" {
		t.Errorf("status %d, output %q", status, out.String())
	}
	if _, err := h.Wait(Caller{}, pid, true); !errors.Is(err, unix.ECHILD) {
		t.Errorf("second wait: %v", err)
	}
	if _, _, err := h.Start(Command{Args: []string{"no-such-program"}, Streams: [3]FD{NewPipe, NewPipe, NewPipe}}); !errors.Is(err, unix.ENOENT) {
		t.Errorf("missing program: %v", err)
	}
}

func TestCloseReleasesEverything(t *testing.T) {
	open := func() int { return len(must(os.ReadDir("/proc/self/fd"))) }
	must(os.ReadFile("/proc/self/stat")) // starts Go's own poller
	descriptors, goroutines := open(), runtime.NumGoroutine()
	h := newHost(t, Config{Stderr: io.Discard})
	pid, pipes, err := h.Start(Command{Args: []string{"sleep", "60"}, Streams: [3]FD{NewPipe, NewPipe, StderrFD}})
	check(err)
	if status := must(h.ProcessStatus(pid)); status.Parent != h.PID() {
		t.Errorf("status %+v", status)
	}
	must(h.Dup(pipes[0]))
	waited := blocked(h, nil, func(c Caller) error {
		_, err := h.Wait(c, pid, true)
		return err
	})
	check(h.Close())
	if err := <-waited; !errors.Is(err, ErrCanceled) {
		t.Errorf("wait: %v", err)
	}
	if _, err := h.ProcessStatus(pid); err == nil {
		t.Error("the child is still there")
	}
	for start := time.Now(); open() > descriptors || runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
		if time.Since(start) > 5*time.Second {
			t.Fatalf("%d descriptors and %d goroutines are left", open()-descriptors, runtime.NumGoroutine()-goroutines)
		}
	}
	if _, err := h.Open(WorkingDir, ".", unix.O_RDONLY, 0); err == nil {
		t.Error("a closed Host opened a file")
	}
}

func TestContainerLimits(t *testing.T) {
	for want, files := range map[Limits]map[string]string{
		{}: {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "max 100000\n", "sys/fs/cgroup/memory.max": "max\n"},
		{Processors: 2, Memory: 1000}: {
			"proc/self/cgroup":             "0::/a/b\n",
			"sys/fs/cgroup/a/b/cpu.max":    "150000 100000\n",
			"sys/fs/cgroup/a/b/memory.max": "2000\n",
			"sys/fs/cgroup/a/memory.max":   "1000\n",
		},
		{Processors: 3}: {
			"proc/self/cgroup":                            "4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "300000\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":  "9223372036854771712\n",
		},
	} {
		root := fstest.MapFS{}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := limitsIn(root); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

// BenchmarkPingPong is a round trip between two goroutines that each wait for the other.
func BenchmarkPingPong(b *testing.B) {
	h := newHost(b, Config{})
	near, far, err := h.SocketPair()
	check(err)
	go func() {
		for p := make([]byte, 1); ; {
			if n, _ := h.Read(Caller{}, far, p); n == 0 {
				return
			}
			must(h.Write(Caller{}, far, p))
		}
	}()
	b.ReportAllocs()
	for p := make([]byte, 1); b.Loop(); {
		must(h.Write(Caller{}, near, p))
		must(h.Read(Caller{}, near, p))
	}
}
