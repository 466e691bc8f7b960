//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func TestRunMain(t *testing.T) {
	var out bytes.Buffer
	ctx, vm := t.Context(), start(t, bromo.Config{Stdout: &out, Env: []string{"LC_ALL=C"}})
	check(t, vm.RunMain(ctx, "Fixture", "a", "é"))
	check(t, vm.RunMain(ctx, "Fixture.Compact"))
	equal(t, out.String(), lines("main a,é\nafter main\ncompact 🌋"))
	threw(t, vm.RunMain(ctx, "Fixture", "throw"), "java.lang.IllegalStateException")
	failsWith(t, vm.RunMain(ctx, "java.lang.String"), "has no main method")
	equal(t, vm.Tainted(), false)

	is(t, vm.RunMain(cancelledOnceStarted(t, vm), "Fixture", "linger"), context.Canceled)
	equal(t, fixture(t, vm, "lockIsFree"), true)
}

func cancelledOnceStarted(t *testing.T, vm *bromo.VM) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		if _, err := vm.CallStatic(t.Context(), "Fixture", "awaitStart"); err != nil {
			t.Error(err)
		}
	}()
	return ctx
}

func TestStubbornCodeIsForced(t *testing.T) {
	stdin, silent := io.Pipe()
	defer silent.Close()
	var all sync.WaitGroup
	for _, how := range []string{"spin", "sleep", "wait", "park", "stdin", "accept"} {
		vm := start(t, bromo.Config{Stdin: stdin})
		all.Go(func() {
			is(t, errOf(vm.CallStatic(cancelledOnceStarted(t, vm), "Fixture", "stubborn", how)), context.Canceled)
			equal(t, fixture(t, vm, "lockIsFree"), true)
			equal(t, vm.Tainted(), true)
		})
	}
	all.Wait()
}

func TestAnEndedContextRefusesCalls(t *testing.T) {
	vm := start(t, bromo.Config{})
	reason := errors.New("reason")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(reason)
	err := errOf(vm.CallStatic(ctx, "Fixture", "id", 1))
	is(t, err, reason)
	is(t, err, context.Canceled)
	is(t, errOf(bromo.New(ctx, bromo.Config{})), context.Canceled)
}

func TestCancellationSparesAnInitializer(t *testing.T) {
	vm := start(t, bromo.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	check(t, vm.RegisterNative(ctx, "Fixture.Slow", "pause", func() { cancel() }))
	is(t, errOf(vm.CallStatic(ctx, "Fixture.Slow", "spin")), context.Canceled)
	equal(t, static(t, vm, "Fixture.Slow", "answer"), int32(42))

	// One that never ends is stopped after all.
	is(t, errOf(vm.CallStatic(cancelledOnceStarted(t, vm), "Fixture.Endless", "touch")), context.Canceled)
	threw(t, errOf(vm.CallStatic(t.Context(), "Fixture.Endless", "touch")), "java.lang.NoClassDefFoundError")
}

// Calls are cancelled later and later, so that they stop all through the loading and linking that a cold VM does.
func TestCancellationSparesColdCode(t *testing.T) {
	vm := start(t, bromo.Config{ClassFS: fstest.MapFS{"fixture.jar": {Data: fixtureJar(t)}}})
	for patience := 20 * time.Microsecond; ; patience += patience / 8 {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		sum, err := vm.CallStatic(ctx, "Fixture", "mix", int8(1), 2, "c", 4)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			check(t, err)
			equal(t, sum, "1 2 c 4.0")
			return
		}
	}
}

func TestCancellationNeverHitsAnotherCall(t *testing.T) {
	vm := start(t, bromo.Config{})
	for range 300 {
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		if _, err := vm.CallStatic(ctx, "java.lang.Thread", "sleep", 0, 1000); err != nil {
			is(t, err, context.Canceled)
		}
		equal(t, fixture(t, vm, "mix", int8(1), 2, "c", 4), "1 2 c 4.0")
	}
}

func TestFailuresStayInTheirVM(t *testing.T) {
	ctx, vm, other := t.Context(), start(t, bromo.Config{MaxHeap: 16 << 20, Stdout: io.Discard}), start(t, bromo.Config{})
	for range 2 {
		threw(t, errOf(vm.CallStatic(ctx, "Fixture", "hoard")), "java.lang.OutOfMemoryError")
		threw(t, errOf(vm.CallStatic(ctx, "Fixture", "recurse", 0)), "java.lang.StackOverflowError")
	}
	bystander := make(chan error)
	go func() { bystander <- errOf(vm.CallStatic(ctx, "Fixture", "stubborn", "spin")) }()
	fixture(t, vm, "awaitStart")
	for _, err := range []error{vm.RunMain(ctx, "Fixture", "exit"), <-bystander, errOf(vm.CallStatic(ctx, "Fixture", "id", 1))} {
		exit, _ := errors.AsType[*bromo.ExitError](err)
		equal(t, exit, &bromo.ExitError{Status: 3})
	}
	equal(t, fixture(t, other, "id", 1), int32(1))
}

func TestEachVMHasItsOwnSurroundings(t *testing.T) {
	vms, outs := map[string]*bromo.VM{}, map[string]*bytes.Buffer{}
	for _, name := range []string{"one", "two"} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "file"), []byte(name), 0o600))
		outs[name] = new(bytes.Buffer)
		vms[name] = start(t, bromo.Config{Dir: dir, Env: []string{"WHO=" + name}, Properties: map[string]string{"who": name},
			Stdin: strings.NewReader(name), Stderr: outs[name]})
		equal(t, field(t, vms[name], "counter"), int32(0))
		check(t, vms[name].SetStaticField(t.Context(), "Fixture", "counter", 1))
	}
	for name, vm := range vms {
		equal(t, static(t, vm, "java.lang.System", "getenv", "WHO"), name)
		equal(t, static(t, vm, "java.lang.System", "getProperty", "who"), name)
		equal(t, static(t, vm, "java.nio.file.Files", "readString", static(t, vm, "java.nio.file.Path", "of", "file")), name)
		in, _ := vm.StaticField(t.Context(), "java.lang.System", "in")
		stderr, _ := vm.StaticField(t.Context(), "java.lang.System", "err")
		call(t, in, "transferTo", stderr)
		equal(t, outs[name].String(), name)
	}
}

func TestClose(t *testing.T) {
	ctx, vm := t.Context(), start(t, bromo.Config{})
	o, failed := construct(t, vm, "Fixture"), make(chan error)
	go func() { failed <- errOf(vm.CallStatic(ctx, "Fixture", "stubborn", "spin")) }()
	go func() {
		failed <- errOf(vm.CallStatic(ctx, "Fixture", "attempt", func(ctx context.Context) (any, error) {
			failed <- nil
			<-ctx.Done()
			return nil, ctx.Err()
		}))
	}()
	check(t, <-failed)
	fixture(t, vm, "awaitStart")
	check(t, vm.Close())
	for _, err := range []error{<-failed, <-failed, errOf(o.Call(ctx, "toString")), vm.RunMain(ctx, "Fixture"), vm.WithThread(ctx, nil)} {
		is(t, err, bromo.ErrClosed)
	}
	o.Release()
}

func TestCloseInACallback(t *testing.T) {
	vm, err := bromo.New(t.Context(), bromo.Config{JavaHome: javatest.Home(t), ClassPath: []string{fixturePath(t)}})
	check(t, err)
	is(t, errOf(vm.CallStatic(t.Context(), "Fixture", "locked", func() { err = vm.Close() })), bromo.ErrClosed)
	failsWith(t, err, "released only when")
}

func TestHandles(t *testing.T) {
	ctx, vm, other := t.Context(), start(t, bromo.Config{MaxHeap: 16 << 20}), start(t, bromo.Config{})
	kept := construct(t, vm, "java.lang.StringBuilder", "kept")
	for range 200 { // far more than the heap holds, and too little of Go's to start its collector
		fixture(t, vm, "megabyte")
	}
	equal(t, call(t, kept, "toString"), "kept")
	failsWith(t, errOf(other.CallStatic(ctx, "Fixture", "same", kept)), "another VM")
	failsWith(t, errOf(other.CallStatic(ctx, "Fixture", "same", []any{kept})), "another VM")

	weak := fixture(t, vm, "weakly", kept)
	kept.Release()
	kept.Release()
	static(t, vm, "java.lang.System", "gc")
	equal(t, call(t, weak, "get"), nil)
	failsWith(t, errOf(kept.Call(ctx, "toString")), "released")
	runtime.KeepAlive(kept)
}

func fixtureJar(t *testing.T) []byte {
	var jar bytes.Buffer
	w := zip.NewWriter(&jar)
	check(t, w.AddFS(os.DirFS(fixturePath(t))))
	check(t, w.Close())
	return jar.Bytes()
}

func TestClassFS(t *testing.T) {
	jar := fixtureJar(t)
	files := fstest.MapFS{"lib/fixture.jar": {Data: jar}, "note.txt": {Data: []byte("loose")},
		"META-INF/services/Fixture$Greeter": {Data: []byte("Fixture$Derived\n")}}
	vm := start(t, bromo.Config{ClassFS: files})
	equal(t, fixture(t, vm, "resource", "/note.txt"), "loose")
	equal(t, static(t, vm, "java.lang.ClassLoader", "getSystemResource", "go.mod"), nil) // nothing comes from the working directory
	services := static(t, vm, "java.util.ServiceLoader", "load", static(t, vm, "java.lang.Class", "forName", "Fixture$Greeter"))
	equal(t, call(t, call(t, call(t, services, "iterator"), "next"), "name"), "derived")

	files["lib/cut.jar"] = &fstest.MapFile{Data: jar[:100]}
	failsWith(t, errOf(bromo.New(t.Context(), bromo.Config{JavaHome: javatest.Home(t), ClassFS: files})), "lib/cut.jar", "not a valid zip")
}

func TestClassFSFollowsLinks(t *testing.T) {
	notOnWindows(t, "making a symbolic link is a privilege")
	root, elsewhere := t.TempDir(), t.TempDir()
	check(t, os.WriteFile(filepath.Join(elsewhere, "note.txt"), []byte("linked"), 0o600))
	check(t, os.WriteFile(filepath.Join(elsewhere, "fixture.jar"), fixtureJar(t), 0o600))
	for name, target := range map[string]string{"lib": elsewhere, "circle": root, "dangling": "nowhere"} {
		check(t, os.Symlink(target, filepath.Join(root, name)))
	}
	vm := start(t, bromo.Config{ClassFS: os.DirFS(root)})
	equal(t, fixture(t, vm, "resource", "/lib/note.txt"), "linked")

	const loose = "/.bromo/fs.jar"
	entry := call(t, construct(t, vm, "java.util.jar.JarInputStream", construct(t, vm, "java.io.FileInputStream", loose)), "getNextEntry")
	equal(t, call(t, entry, "getName"), "circle/")
	equal(t, call(t, construct(t, vm, "java.io.File", loose), "lastModified").(int64) > 0, true)
}

func TestBadConfig(t *testing.T) {
	home := javatest.Home(t)
	for want, cfg := range map[string]bromo.Config{
		`"no.jar" matches nothing`: {JavaHome: home, ClassPath: []string{".", "no.jar"}},
		`"docs/*" matches nothing`: {JavaHome: home, ClassPath: []string{"docs/*"}},
		"/no/jdk":                  {JavaHome: "/no/jdk"},
		"negative":                 {JavaHome: home, MaxHeap: -1},
		"maximum heap size":        {JavaHome: home, MaxHeap: 1},
		"working directory":        {JavaHome: home, Dir: "/no/folder"},
		"-Xnonsense":               {JavaHome: home, Options: []string{"-Xnonsense"}},
		"more than options":        {JavaHome: home, Options: []string{"-version"}},
		"an entry of its own":      {JavaHome: home, ClassPath: []string{"a.jar" + string(filepath.ListSeparator) + "b.jar"}},
		"boot layer":               {JavaHome: home, Options: []string{"--add-modules=no.such"}, Stdout: io.Discard},
		"ClassNotFoundException":   {JavaHome: home, Properties: map[string]string{"java.system.class.loader": "No"}},
	} {
		failsWith(t, errOf(bromo.New(t.Context(), cfg)), want)
	}
}
