//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func startLifecycle(t *testing.T, cfg bromo.Config) *bromo.VM {
	t.Helper()
	cfg.ClassPath = []string{javatest.Compile(t, "testdata/Lifecycle.java")[0].ClassPath}
	return start(t, cfg)
}

func cancelledAtWork(t *testing.T, vm *bromo.VM) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		is(t, errOf(vm.CallStatic(t.Context(), "Lifecycle", "awaitStart")), nil)
	}()
	return ctx
}

func lifecycleField(t *testing.T, vm *bromo.VM, name string) any {
	t.Helper()
	value, err := vm.StaticField(t.Context(), "Lifecycle", name)
	check(t, err)
	return value
}

func TestCancellationLeavesTheVMSound(t *testing.T) {
	stdin, silent := io.Pipe()
	defer silent.Close()
	vm := startLifecycle(t, bromo.Config{Stdin: stdin})
	runnable, err := vm.ValueOf(t.Context(), "java.lang.Runnable", func() {})
	check(t, err)
	stream, err := vm.ValueOf(t.Context(), "java.io.InputStream", stdin)
	check(t, err)
	cleanUps := int32(0)
	for how, work := range map[string]struct {
		argument any
		ending   string
	}{
		"sleep":         {nil, "InterruptedException"},
		"wait":          {nil, "InterruptedException"},
		"take":          {nil, "InterruptedException"},
		"child":         {inputReader, "InterruptedException"},
		"stdin":         {nil, "IOException"},
		"accept":        {nil, "IOException"},
		"socket":        {nil, "SocketException"},
		"stream":        {stream, "InterruptedIOException"},
		"callback":      {runnable, "CancellationException"},
		"poll the flag": {nil, "return"},
		"file":          {filepath.Join(t.TempDir(), "store"), "return"},
	} {
		result, err := vm.CallStatic(cancelledAtWork(t, vm), "Lifecycle", "work", how, work.argument)
		is(t, err, context.Canceled)
		cleanUps++
		equal(t, []any{how, result, lifecycleField(t, vm, "ending")}, []any{how, nil, work.ending})
		equal(t, []any{how, lifecycleField(t, vm, "cleanUps"), call(t, lifecycleField(t, vm, "LOCK"), "isLocked"), vm.Tainted()},
			[]any{how, cleanUps, false, false})
		if t.Failed() {
			return // later work would wait for a lock that this one kept
		}
	}
	equal(t, static(t, vm, "Lifecycle", "write"), int32(1))
	queue := lifecycleField(t, vm, "QUEUE")
	call(t, queue, "put", "job")
	equal(t, call(t, queue, "take"), "job")

	is(t, errOf(vm.CallStatic(cancelledAtWork(t, vm), "Lifecycle", "initializeOnceInterrupted")), context.Canceled)
	equal(t, static(t, vm, "Lifecycle.Cold", "answer"), int32(42))

	is(t, vm.RunMain(cancelledAtWork(t, vm), "Lifecycle"), context.Canceled)
	equal(t, []any{lifecycleField(t, vm, "cleanUps"), vm.Tainted()}, []any{cleanUps + 1, false})
}

func TestForcedCodeRunsItsFinallyBlocks(t *testing.T) {
	for _, mode := range []string{"-Xint", "-Xbatch"} {
		vm := startLifecycle(t, bromo.Config{Options: []string{mode}})
		is(t, errOf(vm.CallStatic(cancelledAtWork(t, vm), "Lifecycle", "work", "spin", nil)), context.Canceled)
		equal(t, []any{call(t, lifecycleField(t, vm, "LOCK"), "isLocked"), vm.Tainted()}, []any{false, true})
	}
}

func TestDeferredUnlockSurvivesCancellation(t *testing.T) {
	vm := startLifecycle(t, bromo.Config{})
	lock := construct(t, vm, "java.util.concurrent.locks.ReentrantLock")
	unlock, err := bromo.Func1[*bromo.Object, any](t.Context(), vm, "java.util.concurrent.locks.Lock", "unlock")
	check(t, err)
	for name, body := range map[string]func(context.Context) error{
		"in a call": func(ctx context.Context) error { return errOf(vm.CallStatic(ctx, "Lifecycle", "work", "sleep", nil)) },
		"between calls": func(ctx context.Context) error {
			static(t, vm, "java.lang.Thread", "yield")
			_, _ = vm.CallStatic(ctx, "Lifecycle", "initializeOnceInterrupted")
			return errOf(lock.Call(ctx, "lock")) // refused
		},
	} {
		is(t, vm.WithThread(cancelledAtWork(t, vm), func(ctx context.Context) error {
			check(t, errOf(lock.Call(ctx, "lock")))
			defer lock.Call(ctx, "unlock") //nolint:errcheck // as the docs have it
			check(t, errOf(lock.Call(ctx, "lock")))
			defer func() { check(t, errOf(unlock(ctx, lock))) }()
			return body(ctx)
		}), context.Canceled)
		equal(t, []any{name, call(t, lock, "isLocked"), vm.Tainted()}, []any{name, false, false})
	}
}

func TestALockThatWasTakenIsReported(t *testing.T) {
	vm := start(t, bromo.Config{})
	permits := construct(t, vm, "java.util.concurrent.Semaphore", 0)
	ctx, cancel := context.WithCancel(t.Context())
	taken := make(chan error)
	go func() { taken <- errOf(permits.Call(ctx, "acquireUninterruptibly")) }()
	for call(t, permits, "hasQueuedThreads") == false {
		time.Sleep(time.Millisecond)
	}
	cancel()
	time.Sleep(20 * time.Millisecond)
	call(t, permits, "release")
	check(t, <-taken)
}

func TestCloseRunsTheHooks(t *testing.T) {
	for _, hang := range []bool{false, true} {
		var out bytes.Buffer
		temporary := filepath.Join(t.TempDir(), "temporary")
		check(t, os.WriteFile(temporary, nil, 0o600))
		vm, err := bromo.New(t.Context(), bromo.Config{JavaHome: javatest.Home(t), Stdout: &out,
			ClassPath: []string{javatest.Compile(t, "testdata/Lifecycle.java")[0].ClassPath}})
		check(t, err)
		static(t, vm, "Lifecycle", "prepareExit", temporary, hang)
		working := make(chan error)
		go func() { working <- errOf(vm.CallStatic(t.Context(), "Lifecycle", "work", "sleep", nil)) }()
		static(t, vm, "Lifecycle", "awaitStart")

		if hang {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			failsWith(t, vm.Shutdown(ctx), "hooks had not ended")
		} else {
			check(t, vm.Close())
		}
		is(t, <-working, bromo.ErrClosed)
		equal(t, out.String(), "flushed")
		is(t, errOf(os.Stat(temporary)), fs.ErrNotExist)
	}
}

func TestCloseEndsGrandchildren(t *testing.T) {
	notOnWindows(t, "TestCloseEndsDescendants does this without sh")
	vm := startLifecycle(t, bromo.Config{})
	var pids []any
	for _, script := range []string{"sleep 100 & echo $!; wait", "env -i sleep 100 & echo $!; wait", "sleep 100 & echo $!", "setsid sleep 100 & echo $!"} {
		pids = append(pids, static(t, vm, "Lifecycle", "start", script))
	}
	runs := func(pid any) bool {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err == nil && !strings.Contains(string(status), ") Z ")
	}
	check(t, vm.Close())
	for i, pid := range pids {
		for tries := 0; runs(pid); tries++ {
			if tries == 1000 {
				t.Fatalf("the grandchild of script %d lives on", i)
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func TestCallsFromABubble(t *testing.T) {
	shared, pool := startLifecycle(t, bromo.Config{}), newPool(t, 2)
	use := func(t *testing.T, vm *bromo.VM) {
		static(t, vm, "java.lang.Thread", "sleep", 2)
		static(t, vm, "java.lang.System", "gc")
		call(t, static(t, vm, "java.util.concurrent.CompletableFuture", "runAsync", func() {}), "get")
		heard := make(chan bool, 1)
		fixture(t, vm, "locked", func(ctx context.Context) {
			brief, cancel := context.WithTimeout(ctx, time.Hour)
			defer cancel()
			heard <- errOf(vm.CallStatic(brief, "Fixture", "id", 1)) == nil
		})
		equal(t, <-heard, true)
		r, w := io.Pipe()
		go func() { _ = w.CloseWithError(errOf(w.Write([]byte("ab")))) }()
		equal(t, fixture(t, vm, "copy", r, io.Discard), int64(2))
		is(t, vm.WithThread(cancelledAtWork(t, vm), func(ctx context.Context) error {
			return errOf(vm.CallStatic(ctx, "Lifecycle", "work", "sleep", nil))
		}), context.Canceled)
		check(t, pool.Do(t.Context(), func(vm *bromo.VM) error { return errOf(vm.CallStatic(t.Context(), "Warm", "next")) }))
	}
	for range 2 {
		synctest.Test(t, func(t *testing.T) { use(t, shared) })
		use(t, shared)
	}
	synctest.Test(t, func(t *testing.T) { use(t, startLifecycle(t, bromo.Config{})) })
}
