//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func confinedConfig(t *testing.T, s *bromo.Sandbox) bromo.Config {
	return bromo.Config{JavaHome: javatest.Home(t), ClassPath: []string{javatest.Compile(t, "testdata/Confined.java")[0].ClassPath}, Sandbox: s,
		Dir: filepath.VolumeName(os.TempDir()) + "/"}
}

// fromRoot is a path of a temporary file as a confined VM would write it: with slashes, and with no drive.
func fromRoot(path string) string { return filepath.ToSlash(path[len(filepath.VolumeName(path)):]) }

// confined is a VM with the denials that it has met.
type confined struct {
	*bromo.VM
	mu      sync.Mutex
	denials []bromo.Denial
}

func confine(t *testing.T, s bromo.Sandbox) *confined {
	c := new(confined)
	s.OnDenial = func(d bromo.Denial) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.denials = append(c.denials, d)
	}
	c.VM = start(t, confinedConfig(t, &s))
	equal(t, c.denials, []bromo.Denial(nil))
	return c
}

// expect checks the outcome of an attempt, and which kind of access was denied, if any.
func (c *confined) expect(t *testing.T, what, target, want, denied string) {
	t.Helper()
	got := static(t, c.VM, "Confined", "attempt", what, target)
	c.mu.Lock()
	defer c.mu.Unlock()
	heard := slices.ContainsFunc(c.denials, func(d bromo.Denial) bool { return strings.Contains(denied, d.Access) })
	if got != want || denied != "" && !heard || denied == "" && c.denials != nil {
		t.Errorf("%s %s: got %v with the denials %v, want %s with %q", what, target, got, c.denials, want, denied)
	}
	c.denials = nil
}

// folderWith makes a folder with a file that is called "file", and the links "out" and "up" to another. Wine makes no
// links, and Windows only with a privilege.
func folderWith(t *testing.T, content, linked string) (folder string, hasLinks bool) {
	folder = t.TempDir()
	check(t, os.WriteFile(folder+"/file", []byte(content), 0o644))
	relative, err := filepath.Rel(folder, linked)
	check(t, err)
	err = errors.Join(os.Symlink(linked+"/file", folder+"/out"), os.Symlink(relative, folder+"/up"), errOf(os.Lstat(folder+"/up")))
	if runtime.GOOS != "windows" {
		check(t, err)
	}
	return folder, err == nil
}

// secretFolder is outside every sandbox, and must stay as it is.
func secretFolder(t *testing.T) string {
	folder, err := os.MkdirTemp(otherTempDir, "bromo-test")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(folder)) })
	check(t, os.WriteFile(folder+"/file", []byte("secret"), 0o644))
	describe := func() string {
		entries, err := os.ReadDir(folder)
		check(t, err)
		info, err := os.Stat(folder + "/file")
		check(t, err)
		content, err := os.ReadFile(folder + "/file")
		return fmt.Sprint(entries, info.Mode(), info.ModTime(), string(content), err)
	}
	before := describe()
	t.Cleanup(func() { equal(t, describe(), before) })
	return folder
}

func TestSandboxReadsOnlyWhatIsGranted(t *testing.T) {
	secret := secretFolder(t)
	inner, hasLinks := folderWith(t, "granted", secret)
	sub, err := fs.Sub(os.DirFS(filepath.Dir(inner)), filepath.Base(inner))
	check(t, err)
	vm := confine(t, bromo.Sandbox{
		Read:  map[string]fs.FS{"/in/map": fstest.MapFS{"file": {Data: []byte("granted")}}, "/in/dir": os.DirFS(inner), "/in/sub": sub},
		Write: map[string]string{"/out": inner},
	})
	const io, nio = "FileNotFoundException", "AccessDeniedException"
	for how, failure := range map[string]string{"stream": io, "random": io, "url": io, "entity": io, "nio": nio, "map": nio, "async": nio, "relative": nio} {
		if runtime.GOOS == "windows" && how == "relative" { // which has no SecureDirectoryStream
			continue
		}
		for _, at := range []string{"/in/map", "/in/dir", "/in/sub", "/out"} {
			vm.expect(t, "read "+how, at+"/file", "granted", "")
			vm.expect(t, "read "+how, at+"/../.."+fromRoot(secret)+"/file", failure, "read")
			if at != "/in/map" && hasLinks {
				vm.expect(t, "read "+how, at+"/out", failure, "read")
				vm.expect(t, "read "+how, at+"/up/file", failure, "read")
			}
		}
		vm.expect(t, "read "+how, fromRoot(secret)+"/file", failure, "read")
	}
	vm.expect(t, "read copy", "/in/map/file", "granted", "")
	vm.expect(t, "read list", "/in", "[dir, map, sub]", "")
	vm.expect(t, "read list", "/in/map", "[file]", "")
	vm.expect(t, "read watch", "/out", "true", "")
	if hasLinks {
		vm.expect(t, "read copy", "/out/out", nio, "read")
		vm.expect(t, "read list", "/out/up", nio, "read")
		vm.expect(t, "read exists", "/in/dir/out", "false", "read")
		vm.expect(t, "read watch", "/out/up", nio, "read")
	}
}

func TestSandboxWritesOnlyWhatIsGranted(t *testing.T) {
	secret := secretFolder(t)
	out, hasLinks := folderWith(t, "old", secret)
	refusals := []string{"/in/file", "/out/../in/file", fromRoot(secret) + "/file"}
	if hasLinks {
		refusals = append(refusals, "/out/up/file")
	}
	vm := confine(t, bromo.Sandbox{Read: map[string]fs.FS{"/in": os.DirFS(secret)}, Write: map[string]string{"/out": out}})
	for _, how := range []string{"stream", "random", "nio", "map", "touch", "chmod", "mkdir", "move", "link", "unzip", "delete"} {
		failure := "AccessDeniedException"
		if how == "stream" || how == "random" {
			failure = "FileNotFoundException"
		}
		for _, refused := range refusals {
			vm.expect(t, "write "+how, refused, failure, "read, write or change")
		}
		vm.expect(t, "write "+how, "/out/file", "done", "")
	}
	vm.expect(t, "write nio", "/out/Größe", "done", "")
	check(t, errOf(os.Stat(out+"/Größe")))
	if hasLinks {
		vm.expect(t, "write nio", "/out/out", "AccessDeniedException", "write")
	}
	vm.expect(t, "write steal", "/in/file", "AccessDeniedException", "change")
	vm.expect(t, "write symlink", secret, "AccessDeniedException", "make link")
	linked, err := os.ReadFile(out + "/hard")
	check(t, err)
	equal(t, string(linked), "New")
}

func TestSandboxGrantsEachRightAlone(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr).AddrPort()
	receiver := start(t, bromo.Config{}) // under Wine, Go itself can open no socket for datagrams
	construct(t, receiver, "java.net.DatagramSocket", int(address.Port()), static(t, receiver, "java.net.InetAddress", "getLoopbackAddress"))
	program := filepath.Join(t.TempDir(), "a program"+scriptSuffix)
	check(t, os.WriteFile(program, []byte(scriptStart+"echo ran\n"), 0o755))
	account, err := user.Current()
	check(t, err)
	t.Setenv("SECRET", "secret")
	other := exec.CommandContext(t.Context(), inputReader)
	check(t, errOf(other.StdinPipe()))
	check(t, other.Start())
	t.Cleanup(func() { _ = other.Wait() }) // it has been killed
	port := strconv.Itoa(int(address.Port()))

	isLoopback := func(at netip.AddrPort) bool { return at.Addr().IsLoopback() }
	type attempt struct{ what, target, granted, refused string }
	type right struct {
		access   string
		rights   bromo.Sandbox
		attempts []attempt
	}
	asyncConnection := right{"connect", bromo.Sandbox{Connect: isLoopback}, []attempt{{"connect async", port, "done", "SocketException"}}}
	if runtime.GOOS == "windows" { // where the JDK binds first
		asyncConnection = right{"listen", bromo.Sandbox{Connect: isLoopback, Listen: func(at netip.AddrPort) bool { return at.Port() == 0 }},
			[]attempt{{"connect async", port, "done", "BindException"}}}
	}
	none := confine(t, bromo.Sandbox{})
	for _, c := range []right{
		{"connect", bromo.Sandbox{Connect: func(to netip.AddrPort) bool { return to == address }}, []attempt{
			{"connect socket", port, "done", "SocketException"}, {"connect channel", port, "done", "SocketException"},
			{"connect url", port, "done", "SocketException"},
		}},
		asyncConnection,
		{"listen", bromo.Sandbox{Connect: isLoopback, Listen: isLoopback}, []attempt{{"connect datagram", port, "done", "BindException"}}},
		{"listen", bromo.Sandbox{Listen: isLoopback}, []attempt{
			{"listen socket", "", "done", "BindException"}, {"listen channel", "", "done", "BindException"}, {"listen async", "", "done", "BindException"},
		}},
		{"look up", bromo.Sandbox{LookUp: func(context.Context, string) ([]netip.Addr, error) { return []netip.Addr{address.Addr()}, nil }},
			[]attempt{{"ask address", "service.localhost", "127.0.0.1", "UnknownHostException"}}},
		{"start", bromo.Sandbox{Start: func(name string) bool { return name == program }}, []attempt{{"ask program", program, "ran", "IOException"}}},
		{"inspect", bromo.Sandbox{MachineDetails: true}, []attempt{{"ask interfaces", "", "true", "SocketException"}}},
		{"reach process", bromo.Sandbox{OtherProcesses: true}, []attempt{{"ask process", strconv.Itoa(other.Process.Pid), "true", "false"}}},
		{"break safety with", bromo.Sandbox{Unsafe: true}, []attempt{
			{"break unsafe", "", "done", "ClassNotFoundException"}, {"break class", "sun.misc.Signal", "done", "ClassNotFoundException"},
			{"break class", "sun.reflect.ReflectionFactory", "done", "ClassNotFoundException"}, {"break reinterpret", "", "done", "IllegalCallerException"},
		}},
	} {
		granted := confine(t, c.rights)
		for _, a := range c.attempts {
			granted.expect(t, a.what, a.target, a.granted, "")
			none.expect(t, a.what, a.target, a.refused, c.access)
		}
		granted.expect(t, "ask user", account.Username, strconv.FormatBool(c.rights.MachineDetails), "")
		if runtime.GOOS != "windows" { // Wine has no such sockets
			granted.expect(t, "listen unix", t.TempDir()+"/socket", "BindException", "listen")
		}
	}
	confine(t, bromo.Sandbox{Listen: isLoopback}).expect(t, "connect datagram", port, "BindException", "connect")
	none.expect(t, "ask variable", "SECRET", "null", "")
	none.expect(t, "ask dump", "/tmp/heap.hprof", "IOException", "control")
	none.expect(t, "ask recursion", "", "StackOverflowError", "")
	none.expect(t, "break library", "/tmp/libnone.so", "UnsatisfiedLinkError", "break safety with")
	none.expect(t, "break reflection", "", "InaccessibleObjectException", "")
	none.expect(t, "break lookup", "", "IllegalAccessException", "")
}

func TestPassingAQuotaStopsThatVMAlone(t *testing.T) {
	neighbour, temp := confine(t, bromo.Sandbox{}), t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp) // Windows's
	for _, c := range []struct {
		endless string
		quotas  bromo.Quotas
		want    bromo.QuotaError
	}{
		{"arrays", bromo.Quotas{}, bromo.QuotaError{Quota: "heap", Limit: 32 << 20}},
		{"segments", bromo.Quotas{OffHeap: 16 << 20}, bromo.QuotaError{Quota: "off-heap memory", Limit: 16 << 20}},
		{"deflaters", bromo.Quotas{OffHeap: 16 << 20}, bromo.QuotaError{Quota: "off-heap memory", Limit: 16 << 20}},
		{"classes", bromo.Quotas{Metadata: 24 << 20}, bromo.QuotaError{Quota: "metadata", Limit: 24 << 20}},
		{"threads", bromo.Quotas{Threads: 20}, bromo.QuotaError{Quota: "threads", Limit: 20}},
		{"threads", bromo.Quotas{Stacks: 40 << 20}, bromo.QuotaError{Quota: "stacks", Limit: 40 << 20}},
		{"files", bromo.Quotas{}, bromo.QuotaError{Quota: "descriptors", Limit: 512}},
		{"output", bromo.Quotas{Written: 1e5}, bromo.QuotaError{Quota: "bytes written", Limit: 1e5}},
		{"file", bromo.Quotas{Written: 1e5}, bromo.QuotaError{Quota: "bytes written", Limit: 1e5}},
		{"loop", bromo.Quotas{ProcessorTime: time.Second}, bromo.QuotaError{Quota: "processor time", Limit: 1e9}},
	} {
		t.Run(c.endless, func(t *testing.T) {
			cfg := confinedConfig(t, &bromo.Sandbox{Quotas: c.quotas})
			cfg.MaxHeap = 32 << 20
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()
			vm, err := bromo.New(ctx, cfg)
			if err == nil { // on a busy machine, the time may be up already
				defer func() { check(t, vm.Close()) }()
				_, err = vm.CallStatic(ctx, "Confined", "attempt", "endless "+c.endless, "")
				equal(t, errOf(vm.CallStatic(ctx, "java.lang.System", "nanoTime")), err)
			}
			if got, _ := errors.AsType[*bromo.QuotaError](err); got == nil || *got != c.want {
				t.Errorf("got %v, want %v", err, &c.want)
			}
		})
	}
	neighbour.expect(t, "open output", "/tmp/file", "done", "")
	left, err := os.ReadDir(temp)
	check(t, err)
	equal(t, len(left), 0)
}

func TestWarmWithWideRightsAndServeWithNone(t *testing.T) {
	secret, origin := secretFolder(t), start(t, confinedConfig(t, nil))
	t.Setenv("SECRET", "secret")
	equal(t, static(t, origin, "Confined", "attempt", "read entity", fromRoot(secret)+"/file"), "secret")
	static(t, origin, "Confined", "attempt", "ask variable", "SECRET")
	cfg := bromo.Config{JavaHome: javatest.Home(t), Snapshot: take(t, origin, nil), Sandbox: &bromo.Sandbox{}}
	pool, err := bromo.NewPool(t.Context(), cfg, 1)
	check(t, err)
	defer pool.Close()
	account, err := user.Current()
	check(t, err)
	for range 2 {
		check(t, pool.Do(t.Context(), func(vm *bromo.VM) error {
			attempt := func(what, target string) any { return static(t, vm, "Confined", "attempt", what, target) }
			equal(t, attempt("read entity", fromRoot(secret)+"/file"), "FileNotFoundException")
			equal(t, attempt("ask variable", "SECRET"), "null")
			equal(t, attempt("ask user", account.Username), "false")
			equal(t, attempt("break unsafe", ""), "ClassNotFoundException")
			equal(t, attempt("read exists", "/tmp/file"), "false")
			equal(t, attempt("write nio", "/tmp/file"), "done")
			return nil
		}))
	}
	for _, how := range []string{"reinterpret", "unsafe"} {
		unsafe := restore(t, cfg.Snapshot, bromo.Config{Sandbox: &bromo.Sandbox{Unsafe: true}})
		equal(t, static(t, unsafe, "Confined", "attempt", "break "+how, ""), "done")
		spoilt := cfg
		spoilt.Snapshot = take(t, unsafe, nil)
		failsWith(t, errOf(bromo.New(t.Context(), spoilt)), "its program has used")
	}
}

func TestSandboxRefusesWhatWouldUndoIt(t *testing.T) {
	for option, complaint := range map[string]string{
		"-Xverify:none": "verification", "--add-opens=java.base/java.lang=ALL-UNNAMED": "unsafe", "--enable-native-access=ALL-UNNAMED": "unsafe",
		"-Xbootclasspath/a:" + t.TempDir(): "unsafe", "-XX:SandboxAllow=unsafe": "twice",
	} {
		cfg := confinedConfig(t, &bromo.Sandbox{})
		cfg.Options = []string{option}
		failsWith(t, errOf(bromo.New(t.Context(), cfg)), complaint)
	}
	for complaint, s := range map[string]*bromo.Sandbox{
		"absolute path":   {Read: map[string]fs.FS{"in": fstest.MapFS{}}},
		"nothing to show": {Read: map[string]fs.FS{"/in": nil}},
		"folder for " + filepath.VolumeName(os.TempDir()) + "/out": {Write: map[string]string{"/out": t.TempDir() + "/missing"}},
	} {
		failsWith(t, errOf(bromo.New(t.Context(), confinedConfig(t, s))), complaint)
	}
}
