//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package bromo_test

import (
	"context"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bromovm/bromo"
)

func TestValuesRoundTrip(t *testing.T) {
	vm := start(t, stressed())
	for _, v := range []any{true, false, int8(-128), uint16(0xffff), int16(-32768), int32(math.MinInt32), int64(math.MinInt64), float32(-1.5), math.Pi} {
		equal(t, fixture(t, vm, "id", v), v)
		equal(t, fixture(t, vm, "same", v), v)
	}
	for _, v := range []any{nil, "", "a\x00b", "café", "火山 🌋"} {
		equal(t, fixture(t, vm, "same", v), v)
	}
	equal(t, fixture(t, vm, "id", -5), int32(-5))
	equal(t, fixture(t, vm, "id", 1<<31), int64(1<<31))
	equal(t, fixture(t, vm, "id", byte(200)), int8(-56))
	equal(t, fixture(t, vm, "id", time.Second), int64(1e9))
	equal(t, fixture(t, vm, "same", (*bromo.Object)(nil)), nil)
	equal(t, fixture(t, vm, "mix", int8(-1), 2, "c", float32(0.5)), "-1 2 c 0.5")
	equal(t, call(t, construct(t, vm, "java.lang.String", "🌋\x00"), "length"), int32(3))
	equal(t, fixture(t, vm, "id", construct(t, vm, "java.lang.Short", int16(7))), int16(7))
	equal(t, fixture(t, vm, "remember", "void"), nil)
}

func TestOverloadsResolveAsInJavac(t *testing.T) {
	vm := start(t, stressed())
	var picks []string
	for _, c := range [][]any{
		{"pick", int64(5)}, {"pick", float32(1.5)}, {"pick", true}, {"pick", "s"}, {"pick", []int32{0, 0}}, {"pick"}, {"pick", 1, 2},
		{"pick", 1, 2, 3}, {"pick", "s", 1, "t"}, {"pick", "s", []any{1, 2, 3}}, {"boxed", 1}, {"boxed", uint16('c')}, {"boxed", 1, 2},
		{"rest", int8(1), 2}, {"rest", 1, int64(2)}, {"rest"},
	} {
		picks = append(picks, fixture(t, vm, c[0].(string), c[1:]...).(string))
	}
	equal(t, picks, as[[]string](t, fixture(t, vm, "javacPicks")))
	equal(t, fixture(t, vm, "pick", 5), "long") // not the private one, and before boxing
	equal(t, fixture(t, vm, "pick(java.lang.Integer)", 5), "Integer")
	equal(t, fixture(t, vm, "tie(long, int)", 1, 2), "second")
	equal(t, fixture(t, vm, "id(byte)", 100), int8(100))
	equal(t, static(t, vm, "java.lang.String", "format", "%s-%03d", "a", 7), "a-007")

	list := construct(t, vm, "java.util.ArrayList(java.util.Collection)", static(t, vm, "java.util.List", "of", 10, 20, 0))
	equal(t, call(t, list, "remove", 0), int32(10))
	equal(t, call(t, list, "remove(java.lang.Object)", 0), true)
	equal(t, call(t, list, "toString"), "[20]")
	// Public methods of classes that are not public, and inherited through bridges.
	equal(t, call(t, static(t, vm, "java.util.Map", "entry", "k", 1), "getKey"), "k")
	equal(t, call(t, call(t, construct(t, vm, "java.lang.StringBuilder"), "append", uint16('x')), "length"), int32(1))
}

func TestBadCallsNameTheCause(t *testing.T) {
	ctx, vm := t.Context(), start(t, bromo.Config{})
	bad := func(class, method string, args ...any) error {
		return errOf(vm.CallStatic(ctx, class, method, args...))
	}
	failsWith(t, bad("java.lang.Math", "addExact", "5", 8), "(java.lang.String, int)", "addExact(int, int)", "addExact(long, long)")
	failsWith(t, bad("Fixture", "tie", 1, 2), "ambiguous", "tie(int, long)", "tie(long, int)")
	failsWith(t, bad("Fixture", "id(byte)", 300), "argument 1 of id(byte)", "cannot use int as byte")
	failsWith(t, bad("Fixture", "id", nil), "(null)")
	failsWith(t, bad("Fixture", "id", complex(1, 1)), "Go's complex128")
	failsWith(t, bad("Fixture", "absent"), "Fixture has no public static method absent")
	failsWith(t, bad("java.lang.String", "length"), "no public static method", "length()")
	for _, name := range []string{"", "<init>", "<clinit>", "("} {
		failsWith(t, bad("Fixture", name), "no public static method")
	}
	for _, name := range []string{"", "[", "java/lang/Math", "a..b", "[]", strings.Repeat("x", 1<<20)} {
		failsWith(t, bad(name, "abs"), "is not a class name")
	}
	failsWith(t, bad("a.Missing", "f"), "a.Missing")
	threw(t, bad("a.Missing", "f"), "java.lang.ClassNotFoundException")
	threw(t, errOf(vm.NewObject(ctx, "java.io.InputStream")), "java.lang.InstantiationException")
	failsWith(t, errOf(vm.NewObject(ctx, "java.util.List")), "no public constructor")
	failsWith(t, errOf((*bromo.Object)(nil).Call(ctx, "toString")), "null")

	circle := []any{nil}
	circle[0] = circle
	failsWith(t, bad("Fixture", "same", circle), "nested more deeply")
}

func TestExceptions(t *testing.T) {
	vm := start(t, stressed())
	e := caught(t, errOf(vm.CallStatic(t.Context(), "Fixture", "fail")), "java.lang.IllegalStateException")
	equal(t, call(t, e.Object, "getMessage"), "outer")
	isRuntime, err := e.Object.InstanceOf(t.Context(), "java.lang.RuntimeException")
	check(t, err)
	equal(t, isRuntime, true)
	circular := caught(t, errOf(vm.CallStatic(t.Context(), "Fixture", "failInCircles")), "java.lang.RuntimeException")
	equal(t, caught(t, caught(t, circular.Cause, "java.lang.Exception").Cause, "java.lang.Exception").Cause, nil)
	failsWith(t, errOf(vm.CallStatic(t.Context(), "Fixture", "className", nil)), `because "v" is null`)

	check(t, vm.Close())
	equal(t, e.Error(), "java.lang.IllegalStateException: outer")
	equal(t, caught(t, e.Cause, "java.io.IOException").Message, "inner")
	if len(e.Stack) != 1 || !strings.HasPrefix(e.Stack[0], "Fixture.fail(Fixture.java:") {
		t.Errorf("stack %q", e.Stack)
	}
}

func TestSpecialCalls(t *testing.T) {
	ctx, vm := t.Context(), start(t, bromo.Config{})
	derived := construct(t, vm, "Fixture.Derived")
	equal(t, call(t, derived, "name"), "derived")
	for class, want := range map[[2]string]string{{"Fixture$Base", "name"}: "base", {"Fixture.Greeter", "greet"}: "hello, derived"} {
		got, err := derived.CallSpecial(ctx, class[0], class[1])
		check(t, err)
		equal(t, got, want)
	}
	threw(t, errOf(derived.CallSpecial(ctx, "Fixture.Greeter", "name")), "java.lang.AbstractMethodError")
	failsWith(t, errOf(derived.CallSpecial(ctx, "java.lang.String", "length")), "is not a java.lang.String")
}

func TestFields(t *testing.T) {
	ctx, vm := t.Context(), start(t, stressed())
	equal(t, field(t, vm, "CONSTANT"), "constant")
	check(t, vm.SetStaticField(ctx, "Fixture", "counter", 7))
	equal(t, field(t, vm, "counter"), int32(7))
	o := construct(t, vm, "Fixture")
	for name, v := range map[string][2]any{"small": {-3, int8(-3)}, "real": {2, 2.0}, "text": {"é", "é"}, "numbers": {nil, nil}} {
		check(t, o.SetField(ctx, name, v[0]))
		got, err := o.Field(ctx, name)
		check(t, err)
		equal(t, got, v[1])
	}
	failsWith(t, vm.SetStaticField(ctx, "Fixture", "CONSTANT", "x"), "is final")
	failsWith(t, o.SetField(ctx, "text", 1), "cannot use int as java.lang.String")
	failsWith(t, o.SetField(ctx, "small", 128), "cannot use int as byte")
	failsWith(t, errOf(o.Field(ctx, "secret")), "no public field secret")
	failsWith(t, errOf(vm.StaticField(ctx, "Fixture", "text")), "not static")
}

func TestArrays(t *testing.T) {
	ctx, vm := t.Context(), start(t, stressed())
	for want, slice := range map[string]any{"byte[]": []byte{1}, "char[]": []uint16(nil), "int[]": []int{1}, "long[][]": [][]int{{1}, {1 << 40}},
		"java.lang.String[]": []string{"a"}, "java.lang.Object[]": []any{1, "a", nil}, "boolean[]": []bool{true}} {
		equal(t, fixture(t, vm, "className", slice), want)
	}
	equal(t, as[[][]float64](t, fixture(t, vm, "same", [][]float64{{1.5}, {}})), [][]float64{{1.5}, {}})
	equal(t, as[[]any](t, fixture(t, vm, "same", []any{1, "é", nil})), []any{int32(1), "é", nil})
	equal(t, as[[]int](t, fixture(t, vm, "same", []int8{-1, 2})), []int{-1, 2})
	equal(t, fixture(t, vm, "sum", []int{1, 2}), int64(3))
	equal(t, fixture(t, vm, "count", []*bromo.Object{construct(t, vm, "java.util.ArrayList"), nil}), int32(2))
	failsWith(t, errOf(vm.CallStatic(ctx, "Fixture", "count", []any{"text"})), "cannot use java.lang.String as java.util.List")

	array, err := vm.ValueOf(ctx, "int[]", []int{3, 1, 2})
	check(t, err)
	check(t, array.SetIndex(ctx, 0, 9))
	static(t, vm, "java.util.Arrays", "sort", array)
	equal(t, as[[]int32](t, array), []int32{1, 2, 9})
	last, err := array.Index(ctx, 2)
	check(t, err)
	equal(t, last, int32(9))
	threw(t, errOf(array.Index(ctx, 3)), "java.lang.ArrayIndexOutOfBoundsException")
	failsWith(t, errOf(bromo.As[[]int16](ctx, array)), "cannot use int as Go's int16")

	grid := construct(t, vm, "java.lang.String[][]", 2, 1)
	length, err := grid.Len(ctx)
	check(t, err)
	equal(t, length, 2)
	failsWith(t, grid.SetIndex(ctx, 0, "flat"), "cannot use")
	threw(t, errOf(vm.NewObject(ctx, "int[]", -1)), "java.lang.NegativeArraySizeException")
	failsWith(t, errOf(construct(t, vm, "Fixture").Len(ctx)), "not an array")
}

func TestPreparedCalls(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	vm := start(t, bromo.Config{})
	add, err := bromo.Func2[int32, int32, int32](ctx, vm, "java.lang.Math", "addExact")
	check(t, err)
	widened, err := bromo.Func1[int8, float64](ctx, vm, "Fixture", "id")
	check(t, err)
	newList, err := bromo.Func0[*bromo.Object](ctx, vm, "java.util.ArrayList", "new")
	check(t, err)
	push, err := bromo.Func3[*bromo.Object, int, int, any](ctx, vm, "java.util.List", "add")
	check(t, err)
	get, err := bromo.Func2[*bromo.Object, int, int](ctx, vm, "java.util.List", "get")
	check(t, err)
	length, err := bromo.Func1[string, int](ctx, vm, "java.lang.String", "length")
	check(t, err)
	sum, err := bromo.Func1[[]int64, int64](ctx, vm, "Fixture", "sum")
	check(t, err)
	mix, err := bromo.Func4[int8, int64, string, float64, string](ctx, vm, "Fixture", "mix")
	check(t, err)

	list, err := newList(ctx)
	check(t, err)
	check(t, errOf(push(ctx, list, 0, -1000)))
	text, err := mix(ctx, -1, 1<<40, "c", 0.5)
	check(t, err)
	equal(t, text, "-1 1099511627776 c 0.5")
	numbers := []int64{1 << 40, 1}
	callEach := func() {
		a, _ := add(ctx, 5, -8)
		b, _ := widened(ctx, -3)
		c, _ := get(ctx, list, 0)
		d, _ := length(ctx, "four")
		if e, _ := sum(ctx, numbers); a != -3 || b != -3 || c != -1000 || d != 4 || e != 1<<40+1 {
			t.Fatal(a, b, c, d, e)
		}
	}
	// The count is of the whole process, so a round also takes in what the compiler's thread allocates meanwhile.
	// What a call allocates shows in every round.
	allocations := math.Inf(1)
	for range 30 {
		allocations = min(allocations, testing.AllocsPerRun(200, callEach))
	}
	equal(t, allocations, 0.0)

	threw(t, errOf(add(ctx, math.MaxInt32, 1)), "java.lang.ArithmeticException")
	failsWith(t, errOf(get(ctx, nil, 0)), "null is not a java.util.List")
	failsWith(t, errOf(get(ctx, construct(t, vm, "Fixture"), 0)), "cannot use Fixture as java.util.List")
	failsWith(t, errOf(get(ctx, list, 1<<40)), "cannot use long as int")
	failsWith(t, errOf(bromo.Func2[int64, int64, int32](ctx, vm, "java.lang.Math", "addExact")), "int32 cannot hold the result")
	failsWith(t, errOf(bromo.Func1[string, int32](ctx, vm, "java.lang.Math", "abs")), "Go's string", "abs(int)")
	cancel()
	is(t, errOf(add(ctx, 1, 2)), context.Canceled)
	check(t, vm.Close())
	is(t, errOf(add(t.Context(), 1, 2)), bromo.ErrClosed)
}

func TestAnyGoroutineMayCall(t *testing.T) {
	vm := start(t, bromo.Config{MaxHeap: 16 << 20})
	const goroutines, calls = 1100, 10 // more than the pool keeps
	barrier, counts := construct(t, vm, "java.util.concurrent.CyclicBarrier", goroutines), construct(t, vm, "java.util.concurrent.ConcurrentLinkedQueue")
	var all sync.WaitGroup
	for range goroutines {
		all.Go(func() {
			_, err := barrier.Call(t.Context(), "await")
			for i := 0; i < calls && err == nil; i++ {
				_, err = counts.Call(t.Context(), "add", make([]byte, 100))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	equal(t, call(t, counts, "size"), int32(goroutines*calls))
}

func TestThreads(t *testing.T) {
	vm := start(t, bromo.Config{})
	fixture(t, vm, "spoilThread")
	equal(t, fixture(t, vm, "threadIsSound"), true)
	caller := call(t, static(t, vm, "java.lang.invoke.MethodHandles", "lookup"), "lookupClass")
	equal(t, call(t, call(t, caller, "getClassLoader"), "getName"), "app")

	lock := construct(t, vm, "java.util.concurrent.locks.ReentrantLock")
	check(t, vm.WithThread(t.Context(), func(ctx context.Context) error {
		check(t, errOf(vm.CallStatic(ctx, "Fixture", "remember", "mine")))
		check(t, errOf(lock.Call(ctx, "lock")))
		equal(t, fixture(t, vm, "recall"), nil)
		equal(t, call(t, lock, "tryLock"), false)

		// A call's own deadline stops that call, and leaves the thread.
		brief, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		is(t, errOf(vm.CallStatic(brief, "java.lang.Thread", "sleep", 1<<40)), context.DeadlineExceeded)
		return vm.WithThread(ctx, func(ctx context.Context) error {
			local, err := vm.CallStatic(ctx, "Fixture", "recall")
			check(t, err)
			equal(t, local, "mine")
			return errOf(lock.Call(ctx, "unlock"))
		})
	}))
	equal(t, call(t, lock, "tryLock"), true)
}
