//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

// Package guest tests that Java code leaves Go's scheduler, collector and tools working.
package guest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"testing"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, options ...string) *bromo.VM {
	vm, err := bromo.New(t.Context(), bromo.Config{JavaHome: javatest.Home(t), MaxHeap: 32 << 20, Options: options,
		ClassPath: []string{javatest.Compile(t, "testdata/Guest.java")[0].ClassPath}})
	check(t, err)
	t.Cleanup(func() { check(t, vm.Close()) })
	return vm
}

// spin returns once Java is busy in the method.
func spin(ctx context.Context, t *testing.T, vm *bromo.VM, method string) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := vm.CallStatic(ctx, "Guest", method)
		ended <- err
	}()
	for spinning := any(false); spinning == false; runtime.Gosched() {
		var err error
		spinning, err = vm.StaticField(ctx, "Guest", "spinning")
		check(t, err)
	}
	return ended
}

// A failure here is a hang.
func TestGoRunsWhileJavaSpins(t *testing.T) {
	for _, processors := range []int{1, 4} {
		for _, method := range []string{"spin", "recurse"} {
			t.Run(fmt.Sprint(method, " on ", processors), func(t *testing.T) {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(processors))
				vm := start(t)
				ended := spin(t.Context(), t, vm, method)
				for range 3 {
					runtime.GC()
				}
				runtime.Stack(make([]byte, 1<<16), true)
				if len(ended) > 0 {
					t.Fatal("Java stopped early:", <-ended)
				}
				check(t, vm.SetStaticField(t.Context(), "Guest", "stop", true))
				check(t, <-ended)
			})
		}
	}
}

func TestCancellationOnOneProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	ctx, cancel := context.WithCancel(t.Context())
	ended := spin(ctx, t, start(t), "spin")
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestCollectorLeavesGoAProcessor(t *testing.T) {
	for _, c := range []struct {
		processors   int
		option, want string
	}{
		{1, "-XX:ActiveProcessorCount=4", "1"},
		{4, "-XX:ActiveProcessorCount=4", "3"},
		{4, "-XX:ActiveProcessorCount=2", "2"},
		{4, "-XX:ParallelGCThreads=4", "4"},
	} {
		t.Run(fmt.Sprint(c.option, " on ", c.processors), func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(c.processors))
			got, err := start(t, c.option).CallStatic(t.Context(), "Guest", "flag", "ParallelGCThreads")
			if err != nil || got != c.want {
				t.Errorf("got %v workers, %v; want %s", got, err, c.want)
			}
		})
	}
}

// work has Java threads call Go, and Go call Java in turn, while both collectors run and Go's stacks grow.
func work(t *testing.T, vm *bromo.VM) {
	const threads, rounds = 4, 2000
	add, err := bromo.Func2[int, int, int](t.Context(), vm, "java.lang.Math", "addExact")
	check(t, err)
	total, err := vm.CallStatic(t.Context(), "Guest", "work", threads, rounds, func(ctx context.Context, n int) (int, error) {
		if n == rounds/3 {
			runtime.GC()
			grow(2000)
		}
		return add(ctx, n, n)
	})
	if want := int64(threads * rounds * (rounds - 1)); err != nil || total != want {
		t.Fatalf("got %v, %v; want %d", total, err, want)
	}
}

func grow(depth int) byte {
	var frame [256]byte
	if depth > 0 {
		frame[depth%len(frame)] = grow(depth - 1)
	}
	return frame[0]
}

func TestWork(t *testing.T) { work(t, start(t)) }

// Close has to wake the threads that have no goroutine.
func TestACrowdOfWaitingThreadsHoldsFewGoroutines(t *testing.T) {
	const threads = 3000
	before := runtime.NumGoroutine()
	_, err := start(t).CallStatic(t.Context(), "Guest", "crowd", threads)
	check(t, err)
	if more := runtime.NumGoroutine() - before; more > threads/2 {
		t.Errorf("%d threads hold %d goroutines", threads, more)
	}
}

func TestUnderTheCPUProfiler(t *testing.T) {
	var profile bytes.Buffer
	check(t, pprof.StartCPUProfile(&profile))
	defer pprof.StopCPUProfile()
	vm := start(t)
	spin(t.Context(), t, vm, "spin") // so that samples fall in generated code
	work(t, vm)
	if pprof.StopCPUProfile(); profile.Len() == 0 {
		t.Error("the profile is empty")
	}
}

func TestUnderTheExecutionTracer(t *testing.T) {
	var events bytes.Buffer
	check(t, trace.Start(&events))
	defer trace.Stop()
	vm := start(t)
	spin(t.Context(), t, vm, "spin")
	work(t, vm)
	if trace.Stop(); !bytes.Contains(events.Bytes(), []byte("stubs.trampoline")) {
		t.Error("no stack of the trace passes through the trampoline")
	}
}
