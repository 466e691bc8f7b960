//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"weak"

	"github.com/bromovm/bromo"
)

func TestFunctionsAsInterfaces(t *testing.T) {
	ctx, vm := t.Context(), start(t, stressed())
	equal(t, fixture(t, vm, "overloaded", func() {}), "Runnable")
	equal(t, fixture(t, vm, "overloaded", func() (string, error) { return "", nil }), "Supplier")
	equal(t, fixture(t, vm, "overloaded", func(a, b int) int { return a + b }), "operator 13")
	equal(t, fixture(t, vm, "useHidden", func(n int32) int32 { return 2 * n }), int32(42))

	list := construct(t, vm, "java.util.ArrayList", static(t, vm, "java.util.List", "of", "ccc", "a", "bb"))
	call(t, list, "sort", func(a, b string) int { return len(a) - len(b) })
	equal(t, call(t, list, "toString"), "[a, bb, ccc]")

	greeter, err := vm.ValueOf(ctx, "Fixture.Greeter", map[string]any{"name": func() string { return "Go" }, "toString": func() string { return "a greeter" }})
	check(t, err)
	equal(t, call(t, greeter, "greet"), "hello, Go")
	equal(t, static(t, vm, "java.lang.String", "valueOf", greeter), "a greeter")
	partial, err := vm.ValueOf(ctx, "java.util.Iterator", map[string]any{"hasNext": func() bool { return true }})
	check(t, err)
	threw(t, errOf(partial.Call(ctx, "next")), "java.lang.AbstractMethodError")

	failsWith(t, errOf(vm.ValueOf(ctx, "java.util.Iterator", func() {})), "not a functional interface")
	failsWith(t, errOf(vm.ValueOf(ctx, "java.lang.Thread", func() {})), "not an interface")
	failsWith(t, errOf(vm.ValueOf(ctx, "java.lang.Runnable", func(int) {})), "func(int)", "run()")
	failsWith(t, errOf(vm.ValueOf(ctx, "java.lang.Runnable", map[string]any{"run": 1})), "not a function")
	threw(t, errOf(list.Call(ctx, "forEach", func(int) {})), "java.lang.ClassCastException")
}

func TestNativeMethods(t *testing.T) {
	ctx, vm := t.Context(), start(t, stressed())
	threw(t, errOf(vm.CallStatic(ctx, "Fixture", "down", 1)), "java.lang.UnsatisfiedLinkError")
	check(t, vm.RegisterNative(ctx, "Fixture", "wide", func(a int32, b int64, c float64, d string, e []byte) int64 {
		equal(t, []any{a, b, c, d, e}, []any{int32(-1), int64(1 << 40), 0.5, "é", []byte{1, 255}})
		return -b
	}))
	equal(t, fixture(t, vm, "wide", -1, 1<<40, 0.5, "é", []byte{1, 255}), int64(-1<<40))
	check(t, vm.RegisterNative(ctx, "Fixture", "describe", func(ctx context.Context, this *bromo.Object, loud bool) (string, error) {
		text, err := this.Field(ctx, "text")
		return fmt.Sprint(text, " ", loud), err
	}))
	o := construct(t, vm, "Fixture")
	check(t, o.SetField(ctx, "text", "mine"))
	equal(t, call(t, o, "describe", true), "mine true")

	failsWith(t, vm.RegisterNative(ctx, "Fixture", "down", func(string) int { return 0 }), "down(int)")
	failsWith(t, vm.RegisterNative(ctx, "Fixture", "up", func(int) int { return 0 }), "no native method up")
	failsWith(t, vm.RegisterNative(ctx, "java.lang.System", "nanoTime", func() int64 { return 0 }), "belongs to the JDK")
}

func TestNesting(t *testing.T) {
	vm := start(t, bromo.Config{})
	check(t, vm.RegisterNative(t.Context(), "Fixture", "down", func(ctx context.Context, n int) (any, error) {
		return vm.CallStatic(ctx, "Fixture", "up", n)
	}))
	equal(t, fixture(t, vm, "up", 500), int32(500*501/2))

	check(t, vm.RegisterNative(t.Context(), "Fixture", "down", func(ctx context.Context, n int) (any, error) {
		return vm.CallStatic(ctx, "Fixture", "down", n)
	}))
	threw(t, errOf(vm.CallStatic(t.Context(), "Fixture", "down", 0)), "java.lang.StackOverflowError")

	// The context carries the thread, with its monitors, even to another goroutine; and the collector never waits for Go.
	fixture(t, vm, "locked", func(ctx context.Context) {
		held := make(chan any)
		go func() {
			holds, _ := vm.CallStatic(ctx, "Fixture", "holdsLock")
			held <- holds
		}()
		equal(t, <-held, true)
		equal(t, fixture(t, vm, "holdsLock"), false)
		static(t, vm, "java.lang.System", "gc")
	})
	equal(t, field(t, vm, "handlerRan"), false)
}

func TestGoFailuresAreExceptions(t *testing.T) {
	ctx, vm := t.Context(), start(t, stressed())
	sentinel := errors.New("sentinel")
	failing := func(err error) func() (any, error) { return func() (any, error) { return nil, err } }
	equal(t, fixture(t, vm, "attempt", failing(sentinel)), "bromo.GoException: sentinel")
	equal(t, fixture(t, vm, "attempt", func() any { panic("boom") }), "bromo.GoException: panic: boom")
	equal(t, fixture(t, vm, "attempt", failing(&bromo.Exception{Class: "java.io.IOException", Message: "disk"})), "java.io.IOException: disk")
	equal(t, fixture(t, vm, "attempt", failing(&bromo.Exception{Class: "no.Such", Message: "m"})), "bromo.GoException: no.Such: m")
	equal(t, fixture(t, vm, "attempt", func(ctx context.Context) (any, error) { return vm.CallStatic(ctx, "Fixture", "fail") }),
		"java.lang.IllegalStateException: outer")

	future := static(t, vm, "java.util.concurrent.CompletableFuture", "supplyAsync", failing(sentinel))
	err := errOf(future.(*bromo.Object).Call(ctx, "get"))
	threw(t, err, "java.util.concurrent.ExecutionException")
	is(t, err, sentinel)
	equal(t, vm.Tainted(), false)
}

func TestCancellationPassesThroughCallbacks(t *testing.T) {
	vm := start(t, bromo.Config{})
	is(t, errOf(vm.CallStatic(cancelledOnceStarted(t, vm), "Fixture", "locked", func(ctx context.Context) {
		is(t, errOf(vm.CallStatic(context.WithoutCancel(ctx), "Fixture", "stubborn", "spin")), context.Canceled)
	})), context.Canceled)
	equal(t, fixture(t, vm, "lockIsFree"), true)

	equal(t, fixture(t, vm, "attempt", func(ctx context.Context) string {
		inner, cancel := context.WithCancel(ctx)
		context.AfterFunc(cancelledOnceStarted(t, vm), cancel)
		is(t, errOf(vm.CallStatic(inner, "Fixture", "stubborn", "spin")), context.Canceled)
		return "unharmed"
	}), "returned unharmed")
}

func TestGoexitInACallback(t *testing.T) {
	vm := start(t, bromo.Config{})
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err := vm.CallStatic(t.Context(), "Fixture", "locked", func(ctx context.Context) error {
			return errOf(vm.CallStatic(ctx, "Fixture", "locked", runtime.Goexit))
		})
		t.Error("the call returned", err)
	}()
	<-ended
	equal(t, fixture(t, vm, "lockIsFree"), true)
	equal(t, fixture(t, vm, "onThread", runtime.Goexit), false)
	static(t, vm, "java.lang.System", "gc")
	equal(t, fixture(t, vm, "lockIsFree"), true)
	equal(t, field(t, vm, "handlerRan"), false)
	equal(t, vm.Tainted(), true)
}

func TestJavaLetsGoValuesGo(t *testing.T) {
	vm := start(t, bromo.Config{})
	captured := func() weak.Pointer[[64]int] {
		p := new([64]int)
		fixture(t, vm, "locked", func() { p[0]++ })
		return weak.Make(p)
	}()
	static(t, vm, "java.lang.System", "gc")
	fixture(t, vm, "locked", func() {})
	runtime.GC()
	equal(t, captured.Value() == nil, true)
}

func TestStreams(t *testing.T) {
	ctx, vm := t.Context(), start(t, stressed())
	data := bytes.Repeat([]byte("\xffvolcano\x00"), 30_000)
	var out bytes.Buffer
	equal(t, fixture(t, vm, "copy", iotest.DataErrReader(bytes.NewReader(data)), bufio.NewWriter(&out)), int64(len(data)))
	equal(t, out.Bytes(), data)

	broken := errors.New("broken")
	err := errOf(vm.CallStatic(ctx, "Fixture", "copy", io.MultiReader(strings.NewReader("ab"), iotest.ErrReader(broken)), io.Discard))
	threw(t, err, "java.io.IOException")
	is(t, err, broken)

	out.Reset()
	zipper := construct(t, vm, "java.util.zip.GZIPOutputStream", &out).Writer(ctx)
	check(t, errOf(zipper.Write(data)))
	check(t, zipper.Close())
	unzipped, err := io.ReadAll(construct(t, vm, "java.util.zip.GZIPInputStream", &out).Reader(ctx))
	check(t, err)
	equal(t, unzipped, data)

	in, err := vm.ValueOf(ctx, "java.io.InputStream", strings.NewReader("abc"))
	check(t, err)
	threw(t, errOf(in.Call(ctx, "read", make([]byte, 2), 1, 2)), "java.lang.IndexOutOfBoundsException")
	call(t, in, "close")
	threw(t, errOf(in.Call(ctx, "read")), "java.io.IOException")
	failsWith(t, errOf(in.Writer(ctx).Write(data)), "is not a java.io.OutputStream")
}
