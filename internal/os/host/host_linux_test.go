package host

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bromovm/bromo/internal/os/apple"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/os/files"
	"github.com/bromovm/bromo/internal/os/offheap"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/os/sockets"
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

func reserve(tb testing.TB) offheap.Region {
	tb.Helper()
	memory := must(unix.Mmap(-1, 0, testRegion, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE))
	tb.Cleanup(func() { check(unix.Munmap(memory)) })
	return offheap.Region{Base: unsafe.Pointer(&memory[0]), Start: 1 << 20, End: testRegion}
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

func open(h *Host, name string, flags int) FD {
	fd, _, err := h.Files.Open(Caller{}, WorkingDir, name, flags, 0o600)
	return must(fd, err)
}

func readAll(h *Host, fd FD) string {
	var all []byte
	for p := make([]byte, 1<<16); ; {
		n := must(h.Descriptors.Read(Caller{}, fd, p))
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
		waiting = h.Descriptors.IsWaiting(1)
	}
	return result
}

func TestPathsStartAtTheVMsDirectory(t *testing.T) {
	h := newHost(t, Config{})
	check(h.Files.Mkdir("d", 0o755))
	fd := open(h, "d/f", unix.O_CREAT|unix.O_WRONLY)
	must(h.Descriptors.Write(Caller{}, fd, []byte("text")))
	check(h.Files.Symlink("d/f", "link"))
	if got := string(must(os.ReadFile(filepath.Join(h.Files.Dir(), "d/f")))); got != "text" || string(must(h.Files.ReadFile("link"))) != got {
		t.Errorf("read %q", got)
	}
	if got := must(h.Files.RealPath("d/../link")); got != h.Files.Dir()+"/d/f" {
		t.Errorf("real path %q", got)
	}
	dir := open(h, "d", unix.O_RDONLY)
	if first, second := must(h.Files.NextName(dir)), must(h.Files.NextName(dir)); first != "f" || second != "" {
		t.Errorf("listed %q, %q", first, second)
	}
	if _, _, err := h.Files.Open(Caller{}, WorkingDir, "gone", unix.O_RDONLY, 0); Message(err) != "No such file or directory" {
		t.Errorf("message %q", Message(err))
	}
}

func TestEveryWayToWakeARead(t *testing.T) {
	inputs := map[string]func(t *testing.T) (*Host, FD){
		"pipe": func(t *testing.T) (*Host, FD) {
			h := newHost(t, Config{})
			read, _, err := h.Descriptors.Pipe()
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
			return newHost(t, Config{Stdin: read}), fdtable.Stdin
		},
		"reader as standard input": func(t *testing.T) (*Host, FD) {
			read, write := io.Pipe()
			t.Cleanup(func() { check(write.Close()) })
			return newHost(t, Config{Stdin: read}), fdtable.Stdin
		},
	}
	ways := map[string]struct {
		wake func(h *Host, fd FD, cancel chan struct{})
		want error
	}{
		"close":      {func(h *Host, fd FD, _ chan struct{}) { check(h.Descriptors.Close(fd)) }, nil},
		"pre-close":  {func(h *Host, fd FD, _ chan struct{}) { check(h.Descriptors.PreClose(fd)) }, nil},
		"interrupt":  {func(h *Host, _ FD, _ chan struct{}) { h.Descriptors.Interrupt(1) }, unix.EINTR},
		"cancel":     {func(_ *Host, _ FD, cancel chan struct{}) { close(cancel) }, fdtable.ErrCanceled},
		"host stops": {func(h *Host, _ FD, _ chan struct{}) { h.Stop() }, fdtable.ErrCanceled},
	}
	for input, start := range inputs {
		for name, way := range ways {
			t.Run(input+"/"+name, func(t *testing.T) {
				h, fd := start(t)
				cancel := make(chan struct{})
				result := blocked(h, cancel, func(c Caller) error {
					_, err := h.Descriptors.Read(c, fd, make([]byte, 1))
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
	check(h.Files.Mknod("pipe", unix.S_IFIFO|0o600, 0))
	time.AfterFunc(20*time.Millisecond, func() { close(cancel) })
	if _, _, err := h.Files.Open(Caller{Cancel: cancel}, WorkingDir, "pipe", unix.O_RDONLY, 0); !errors.Is(err, fdtable.ErrCanceled) {
		t.Fatal(err)
	}
	if _, err := unix.Open(h.Files.Dir()+"/pipe", unix.O_WRONLY|unix.O_NONBLOCK, 0); !errors.Is(err, unix.ENXIO) {
		t.Errorf("the cancelled call still holds the pipe open: %v", err)
	}
	opened := make(chan FD)
	go func() { opened <- open(h, "pipe", unix.O_WRONLY) }()
	silent := open(h, "pipe", unix.O_RDONLY) // neither end waits for data
	check(errors.Join(h.Descriptors.Close(silent), h.Descriptors.Close(<-opened)))
	received := make(chan string)
	go func() { received <- readAll(h, open(h, "pipe", unix.O_RDONLY)) }()
	time.Sleep(20 * time.Millisecond)
	both := open(h, "pipe", unix.O_RDWR)
	must(h.Descriptors.Write(Caller{}, both, []byte("met")))
	for must(h.Files.Available(both)) > 0 {
		time.Sleep(time.Millisecond)
	}
	check(h.Descriptors.Close(both))
	if got := <-received; got != "met" {
		t.Errorf("got %q", got)
	}
}

func TestInputThatArrivesAfterACancelledReadIsKept(t *testing.T) {
	read, write := io.Pipe()
	h, cancel := newHost(t, Config{Stdin: read}), make(chan struct{})
	close(cancel)
	if _, err := h.Descriptors.Read(Caller{Cancel: cancel}, fdtable.Stdin, make([]byte, 9)); !errors.Is(err, fdtable.ErrCanceled) {
		t.Fatal(err)
	}
	must(write.Write([]byte("late")))
	check(write.Close())
	if got := readAll(h, fdtable.Stdin); got != "late" {
		t.Errorf("got %q", got)
	}
}

func TestWaitersHoldNoThreads(t *testing.T) {
	const waiters = 300
	h, results := newHost(t, Config{}), make(chan string)
	before := len(must(os.ReadDir("/proc/self/task")))
	var writeEnds []FD
	for range waiters {
		read, write, err := h.Descriptors.Pipe()
		writeEnds = append(writeEnds, must(write, err))
		go func() { results <- readAll(h, read) }()
	}
	time.Sleep(50 * time.Millisecond)
	if grown := len(must(os.ReadDir("/proc/self/task"))) - before; grown > waiters/4+runtime.GOMAXPROCS(0) {
		t.Errorf("%d more threads", grown)
	}
	for _, fd := range writeEnds {
		must(h.Descriptors.Write(Caller{}, fd, []byte("x")))
		check(h.Descriptors.Close(fd))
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
			listener, client := must(h.Sockets.Open(domain, unix.SOCK_STREAM, 0)), must(h.Sockets.Open(domain, unix.SOCK_STREAM, 0))
			check(h.Sockets.Bind(listener, address))
			check(h.Sockets.Listen(listener, 1))
			bound := must(h.Sockets.LocalAddress(listener))
			if local, ok := bound.(*unix.SockaddrUnix); ok && h.Files.Access(local.Name, unix.F_OK) != nil {
				t.Errorf("bound to %q", local.Name)
			}

			epoll, events := must(h.Descriptors.EpollCreate()), make([]unix.EpollEvent, 1)
			check(h.Descriptors.EpollControl(epoll, unix.EPOLL_CTL_ADD, listener, unix.EPOLLIN))
			if n := must(h.Descriptors.EpollWait(Caller{}, epoll, events, 5*time.Millisecond)); n != 0 {
				t.Errorf("%d events on an idle listener", n)
			}
			selected := blocked(h, nil, func(c Caller) error {
				_, err := h.Descriptors.EpollWait(c, epoll, events, fdtable.Forever)
				return err
			})
			check(h.Sockets.Connect(Caller{}, client, bound))
			check(<-selected)
			if got := events[0].Fd; FD(got) != listener {
				t.Errorf("event for %d", got)
			}

			peer, _, err := h.Sockets.Accept(Caller{}, listener)
			check(err)
			big := strings.Repeat("0123456789", 1<<20)
			go func() {
				must(h.Descriptors.Writev(Caller{}, client, [][]byte{[]byte(big), nil, []byte("end")}))
				check(h.Descriptors.Close(client))
			}()
			if got := readAll(h, peer); got != big+"end" {
				t.Errorf("received %d bytes", len(got))
			}
		})
	}
}

func TestLocksExcludeOtherVMs(t *testing.T) {
	a := newHost(t, Config{})
	b := newHost(t, Config{Dir: a.Files.Dir()})
	first, second := open(a, "f", unix.O_CREAT|unix.O_RDWR), open(b, "f", unix.O_RDWR)
	check(a.Files.Lock(Caller{}, first, unix.F_WRLCK, 0, 0, false))
	if err := b.Files.Lock(Caller{}, second, unix.F_RDLCK, 5, 1, false); !errors.Is(err, unix.EAGAIN) {
		t.Errorf("second lock: %v", err)
	}
	locked := blocked(b, nil, func(c Caller) error { return b.Files.Lock(c, second, unix.F_WRLCK, 0, 0, true) })
	check(a.Close())
	if err := <-locked; err != nil {
		t.Error(err)
	}
}

func TestChildren(t *testing.T) {
	var out bytes.Buffer
	h := newHost(t, Config{Stdin: strings.NewReader("typed\n"), Stdout: &out, Env: []string{"PATH=/nowhere:.:/usr/bin:/bin", "WHO=vm"}})
	check(os.WriteFile(h.Files.Dir()+"/script", []byte(`read line; echo "$line $WHO $1"; echo oops >&2; exit 7`), 0o700))
	pid, pipes, err := h.Processes.Start(processes.Command{Args: []string{"script", "a; b"}, Streams: [3]FD{fdtable.Stdin, fdtable.Stdout, processes.NewPipe}})
	check(err)
	if status := must(h.Processes.Wait(Caller{}, pid, true)); status != 7 || out.String() != "typed vm a; b\n" || readAll(h, pipes[2]) != "oops\n" {
		t.Errorf("status %d, output %q", status, out.String())
	}
	if _, err := h.Processes.Wait(Caller{}, pid, true); !errors.Is(err, unix.ECHILD) {
		t.Errorf("second wait: %v", err)
	}
	if _, _, err := h.Processes.Start(processes.Command{Args: []string{"no-such-program"}, Streams: [3]FD{processes.NewPipe, processes.NewPipe, processes.NewPipe}}); !errors.Is(err, unix.ENOENT) {
		t.Errorf("missing program: %v", err)
	}
}

func TestCloseReleasesEverything(t *testing.T) {
	count := func() int { return len(must(os.ReadDir("/proc/self/fd"))) }
	must(os.ReadFile("/proc/self/stat")) // starts Go's own poller
	descriptors, goroutines := count(), runtime.NumGoroutine()
	h := newHost(t, Config{Stderr: io.Discard})
	pid, pipes, err := h.Processes.Start(processes.Command{Args: []string{"sleep", "60"}, Streams: [3]FD{processes.NewPipe, processes.NewPipe, fdtable.Stderr}})
	check(err)
	if status := must(h.Processes.Status(pid)); status.Parent != processes.Self() {
		t.Errorf("status %+v", status)
	}
	must(h.Descriptors.Dup(pipes[0]))
	waited := blocked(h, nil, func(c Caller) error {
		_, err := h.Processes.Wait(c, pid, true)
		return err
	})
	check(h.Close())
	if err := <-waited; !errors.Is(err, fdtable.ErrCanceled) {
		t.Errorf("wait: %v", err)
	}
	if _, err := h.Processes.Status(pid); err == nil {
		t.Error("the child is still there")
	}
	for start := time.Now(); count() > descriptors || runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
		if time.Since(start) > 5*time.Second {
			t.Fatalf("%d descriptors and %d goroutines are left", count()-descriptors, runtime.NumGoroutine()-goroutines)
		}
	}
	if _, _, err := h.Files.Open(Caller{}, WorkingDir, ".", unix.O_RDONLY, 0); err == nil {
		t.Error("a closed Host opened a file")
	}
}

// BenchmarkPingPong is a round trip between two goroutines that each wait for the other.
func BenchmarkPingPong(b *testing.B) {
	h := newHost(b, Config{})
	near, far, err := h.Sockets.Pair()
	check(err)
	go func() {
		for p := make([]byte, 1); ; {
			if n, _ := h.Descriptors.Read(Caller{}, far, p); n == 0 {
				return
			}
			must(h.Descriptors.Write(Caller{}, far, p))
		}
	}()
	b.ReportAllocs()
	for p := make([]byte, 1); b.Loop(); {
		must(h.Descriptors.Write(Caller{}, near, p))
		must(h.Descriptors.Read(Caller{}, near, p))
	}
}

// Only a process that exists for one VM may rely on its own working directory.
func TestTheWorkingDirectoryMayBeRenamedOrRemoved(t *testing.T) {
	var out bytes.Buffer
	h := newHost(t, Config{Stdout: &out})
	moved := filepath.Join(t.TempDir(), "moved")
	check(os.Rename(h.Files.Dir(), moved))
	check(h.Processes.Shell("pwd -P"))
	check(os.Remove(moved))
	want, wantErr := must(filepath.EvalSymlinks(filepath.Dir(moved)))+"/moved\n", error(unix.ENOENT)
	if !apple.Rules { // where a child's folder must have a name
		want, wantErr = want+"ran\n", nil
	}
	if err := h.Processes.Shell("echo ran"); !errors.Is(err, wantErr) {
		t.Errorf("in a removed folder got %v, want %v", err, wantErr)
	}
	if out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestChildrenGetOnlyTheirStreams(t *testing.T) {
	var out bytes.Buffer
	h, held := newHost(t, Config{Stdout: &out}), must(unix.Open(os.DevNull, unix.O_RDONLY, 0))
	defer unix.Close(held)
	check(h.Processes.Shell(fmt.Sprintf("test -e /proc/$$/fd/%d; echo $?", held)))
	if flags := must(unix.FcntlInt(uintptr(held), unix.F_GETFD, 0)); out.String() != "1\n" || flags != 0 {
		t.Errorf("the child printed %q, and the process's descriptor has the flags %d", &out, flags)
	}
}

func TestSendFileSendsAllToABlockingSocket(t *testing.T) {
	const size = 8 << 20
	h := newHost(t, Config{})
	check(os.WriteFile(h.Files.Dir()+"/f", make([]byte, size), 0o600))
	near, far, err := h.Sockets.Pair()
	check(err)
	received := make(chan string)
	go func() { received <- readAll(h, far) }()
	sent := must(h.Files.SendFile(Caller{}, near, open(h, "f", unix.O_RDONLY), 0, 2*size))
	check(h.Descriptors.Close(near))
	if got := len(<-received); sent != size || got != size {
		t.Errorf("sent %d, received %d", sent, got)
	}
}

func TestLoopbackIsAmongTheInterfaces(t *testing.T) {
	h := newHost(t, Config{})
	device, addresses := must(h.Sockets.Interface("lo")), must(h.Sockets.InterfaceAddresses())
	want := sockets.InterfaceAddress{Index: device.Index, Label: "lo", Prefix: netip.MustParsePrefix("127.0.0.1/8")}
	if device.Flags&net.FlagLoopback == 0 || device.MTU == 0 || !slices.Contains(addresses, want) {
		t.Errorf("got %+v and %+v", device, addresses)
	}
	if all := must(net.InterfaceAddrs()); len(all) != len(addresses) {
		t.Errorf("got %+v, and package net has %v", addresses, all)
	}
}

// recorder is a Policy that refuses everything.
type recorder []policy.Kind

func (r *recorder) Allow(a policy.Access) bool {
	*r = append(*r, a.Kind)
	return false
}

func (*recorder) IsExhausted() bool                  { return false }
func (*recorder) Charge(policy.Resource, int64) bool { return true }

func TestThePolicySeesEveryKindOfAccess(t *testing.T) {
	seen := new(recorder)
	h := newHost(t, Config{Policy: seen})
	socket, loopback := must(h.Sockets.Open(unix.AF_INET, unix.SOCK_STREAM, 0)), &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}
	failure := func(_ any, err error) error { return err }
	for kind, try := range map[policy.Kind]func() error{
		policy.ReadFile: func() error { return failure(h.Files.ReadFile("f")) },
		policy.WriteFile: func() error {
			_, _, err := h.Files.Open(Caller{}, WorkingDir, "f", unix.O_CREAT, 0o600)
			return err
		},
		policy.ChangeFile:  func() error { return h.Files.Mkdir("d", 0o700) },
		policy.MakeSpecial: func() error { return h.Files.Symlink("d", "l") },
		policy.Connect:     func() error { return h.Sockets.Connect(Caller{}, socket, loopback) },
		policy.Listen:      func() error { return h.Sockets.Bind(socket, loopback) },
		policy.LookUp:      func() error { return failure(h.Sockets.LookupHost(Caller{}, "ip", "localhost")) },
		policy.RawNetwork:  func() error { return failure(h.Sockets.Open(unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_ICMP)) },
		policy.StartProgram: func() error {
			_, _, err := h.Processes.Start(processes.Command{Args: []string{"true"}})
			return err
		},
		policy.ReachProcess:   func() error { return failure(h.Processes.Status(processes.PID(os.Getppid()))) },
		policy.InspectMachine: func() error { return failure(h.Machine.Hostname()) },
	} {
		*seen = nil
		if err := try(); !errors.Is(err, policy.ErrDenied) || !slices.Equal(*seen, []policy.Kind{kind}) {
			t.Errorf("%s: got %v, and the policy saw %v", kind, err, *seen)
		}
	}
}

func TestMappings(t *testing.T) {
	h := newHost(t, Config{})
	for size, inside := range map[int64]bool{5000: true, testRegion: false} {
		check(os.WriteFile(h.Files.Dir()+"/f", []byte("mapped"), 0o600))
		check(os.Truncate(h.Files.Dir()+"/f", size))
		a, got, err := h.Files.MapFile("f")
		check(err)
		if got != size || string(h.Memory.Bytes(a, 6)) != "mapped" || (0 < a && a < testRegion) != inside {
			t.Errorf("%d bytes at %#x", got, a)
		}
		check(h.Memory.Unmap(a))
		if h.Memory.Unmap(a) == nil {
			t.Error("unmapped twice")
		}
		if again, _, err := h.Files.MapFile("f"); err != nil || inside && again != a {
			t.Errorf("the place is not reused: %#x, %v", again, err)
		}
		check(os.Remove(h.Files.Dir() + "/f"))
	}
}

// FuzzConfinedPaths does all that it can to two paths of a confined VM. The folder beside the granted ones must not notice.
func FuzzConfinedPaths(f *testing.F) {
	for _, seed := range []string{"/w/out", "/w/up/secret", "/w/../outside/secret", "/r/up/../outside/secret", "/w/d/..//./up", "/r/out", "/w/d", "/sub/up/secret", "out\x00"} {
		f.Add(seed, "/w/d/new")
		f.Add("/w/d/in", seed)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		top := t.TempDir()
		granted, secret := top+"/granted", top+"/outside/secret"
		check(errors.Join(os.MkdirAll(granted+"/d", 0o755), os.Mkdir(top+"/outside", 0o755), os.WriteFile(secret, []byte("secret"), 0o644)))
		check(errors.Join(os.Symlink(secret, granted+"/out"), os.Symlink("../outside", granted+"/up"), os.Symlink("..", granted+"/d/in")))
		before := must(os.Stat(secret))
		view := files.View{"/w": {Folder: granted, Writable: true}, "/r": {FS: os.DirFS(granted)}, "/sub": {FS: must(fs.Sub(os.DirFS(top), "granted"))}}
		h := newHost(t, Config{Dir: "/w/d", View: &view})
		const here = files.WorkingDir
		use := func(name string) {
			if data, _ := h.Files.ReadFile(name); string(data) == "secret" {
				t.Errorf("%q was read", name)
			}
			_, _ = h.Files.RealPath(name)
			_, _, _ = h.Files.Open(Caller{}, here, name, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC, 0o644)
			_ = h.Files.Chmod(here, name, 0o700)
			_ = h.Files.SetTimes(here, name, time.Unix(1, 0), time.Unix(1, 0), true)
			_ = h.Files.Mkdir(name+"x", 0o755)
		}
		use(first)
		_ = h.Files.Link(first, second)
		use(second)
		_ = h.Files.Rename(here, first, here, second)
		use(second)
		_ = h.Files.Remove(here, first, false)
		after := must(os.Stat(secret))
		if after.Mode() != before.Mode() || !after.ModTime().Equal(before.ModTime()) || len(must(os.ReadDir(top+"/outside"))) != 1 || len(must(os.ReadDir(top))) != 2 {
			t.Error("the outside has changed")
		}
	})
}
