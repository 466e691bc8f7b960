package javacalls_test

import (
	"strconv"
	"testing"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/testkit/vmtest"
)

const source = `public class Calls {
	public interface Adder { int add(int a, int b); }
	public static class Base implements Adder {
		final int sum;
		public Base(int a, int b) { sum = a + b; }
		public int add(int a, int b) { return a + b; }
	}
	public static class Derived extends Base {
		public Derived(int a, int b) { super(a, b); }
		public int add(int a, int b) { return 100 + super.add(a, b); }
	}
	static int add(int a, int b) { return a + b; }
	static double mix(long a, float b, double c) { return a + b + c; }

	static native String down(String path, int n);
	static String up(String path, int n) {
		String mine = new String("j" + n);
		System.gc();
		return n == 0 ? path + n : down(path + mine, n) + mine;
	}
}`

func onMainThread(t *testing.T, down binding.Function, body func(e *binding.Env, load func(string) *object.Class)) {
	program := vmtest.Program{Name: "Calls", Source: source, Options: "-XX:+VerifyHeap", Native: down}
	program.Run(t, func(m vmtest.Main) { body(m.Env, m.Load) })
}

func TestEachKindOfCall(t *testing.T) {
	onMainThread(t, binding.Function{}, func(e *binding.Env, load func(string) *object.Class) {
		c, five, eight, base := e.Calls, object.Int(5), object.Int(8), load("Calls$Base")
		made := vmtest.Must(c.Construct(e.Thread, load("Calls$Derived"), "(II)V", five, eight))
		for kind, sums := range map[string][2]int32{
			"static":      {vmtest.Must(c.CallStatic(e.Thread, load("Calls"), "add", "(II)I", five, eight)).Int(), 13},
			"constructor": {object.Get[int32](made.Get(), base.FieldOffset(base.Name(), "sum")), 13},
			"virtual":     {vmtest.Must(c.CallVirtual(e.Thread, base, "add", "(II)I", made.Value(), five, eight)).Int(), 113},
			"interface":   {vmtest.Must(c.CallVirtual(e.Thread, load("Calls$Adder"), "add", "(II)I", made.Value(), five, eight)).Int(), 113},
			"special":     {vmtest.Must(c.CallSpecial(e.Thread, base, "add", "(II)I", made.Value(), five, eight)).Int(), 13},
		} {
			if sums[0] != sums[1] {
				t.Errorf("the %s call gave %d, want %d", kind, sums[0], sums[1])
			}
		}
		if got := vmtest.Must(c.CallStatic(e.Thread, load("Calls"), "mix", "(JFD)D", object.Long(1<<20), object.Float(0.5), object.Double(0.25))).Double(); got != 1<<20+0.75 {
			t.Errorf("wide arguments gave %v", got)
		}
		if _, err := c.CallVirtual(e.Thread, base, "add", "(II)I", object.Value{}, five, eight); !throw.Is(err, throw.NullPointer) {
			t.Errorf("a null receiver gave %v", err)
		}
		if _, err := c.CallStatic(e.Thread, base, "add", "(II)I", five, eight); !throw.Is(err, throw.IncompatibleClassChange) {
			t.Errorf("a static call of an instance method gave %v", err)
		}
	})
}

// Each level, Go's and Java's, holds a new string across a collection at every level below.
func TestNestingSurvivesCollections(t *testing.T) {
	const descriptor = "(Ljava/lang/String;I)Ljava/lang/String;"
	var calls *object.Class
	down := func(e *binding.Env, path object.Handle, n int32) (object.Object, error) {
		mine := vmtest.Must(e.Keep(e.NewString("g" + strconv.Itoa(int(n)))))
		e.StopTheWorld(e.Heap().Collect)
		entries := 0
		for f := range frame.Walk(e.Range(), e.Anchor) {
			if f.IsEntry() {
				entries++
			}
		}
		if entries != int(4-n) {
			t.Errorf("level %d sees %d entry frames", n, entries)
		}
		below, err := e.Calls.CallStatic(e.Thread, calls, "up", descriptor, path.Value(), object.Int(n-1))
		if err != nil {
			return object.Object{}, err
		}
		e.StopTheWorld(e.Heap().Collect)
		return e.NewString(below.Handle.Text() + mine.Text())
	}
	onMainThread(t, binding.Func2(down), func(e *binding.Env, load func(string) *object.Class) {
		calls = load("Calls")
		got := vmtest.Must(e.Calls.CallStatic(e.Thread, calls, "up", descriptor, vmtest.Must(e.Keep(e.NewString(">"))).Value(), object.Int(3))).Handle.Text()
		if want := ">j3j2j10g1j1g2j2g3j3"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
