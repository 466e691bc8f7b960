package interp_test

import (
	"slices"
	"testing"

	"github.com/bromovm/bromo/internal/exec/interp"
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/vmtest"
)

const source = `public class Sites {
	static int field;
	static int sign(int x) { if (x < 0) return field; return 1; }
	static int hash(Object o) { return o.hashCode(); }
	static void hashAll() {
		for (Object o : new Object[] {"a", "b", "c", 1, 2, 3L, 4.0}) hash(o);
	}
	static long sum(int[] values, int n) {
		long sum = 0;
		for (int i = 0; i < n; i++) sum += values == null ? i * 3 : values[i];
		return sum;
	}
}`

// The threshold keeps the compiler from ending the counting.
func run(t *testing.T, body func(vmtest.Main)) {
	vmtest.Program{Name: "Sites", Source: source, Options: "-XX:CompileThreshold=1000000"}.Run(t, body)
}

func instructions(m *object.Method) (all []bc.Instruction) {
	for bci, code := 0, m.Code().Bytes; bci < len(code); bci = all[len(all)-1].Next {
		all = append(all, vmtest.Must(bc.Decode(code, bci)))
	}
	return all
}

func siteOf(main vmtest.Main, method string, op bc.Op) interp.Site {
	m := main.Method(method)
	all := instructions(m)
	return main.Code.Interpreter.SiteAt(m, all[slices.IndexFunc(all, func(in bc.Instruction) bool { return in.Op == op })].BCI)
}

func TestAMethodIsTranslatedAndResolvedAsItRuns(t *testing.T) {
	run(t, func(m vmtest.Main) {
		if m.Code.Interpreter.HasTranslated(m.Method("sign")) {
			t.Error("translated before its first call")
		}
		m.Do("sign", object.Int(1))
		if !m.Code.Interpreter.HasTranslated(m.Method("sign")) || siteOf(m, "sign", bc.Getstatic).HasRun() {
			t.Error("want it translated, and the field that it has not read unresolved")
		}
		m.Do("sign", object.Int(-1))
		if !siteOf(m, "sign", bc.Getstatic).HasRun() {
			t.Error("the field is still unresolved")
		}
	})
}

func TestBranchesAndCallsAreCounted(t *testing.T) {
	run(t, func(m vmtest.Main) {
		for x := range int32(10) {
			m.Do("sign", object.Int(x-3))
		}
		if taken, notTaken := siteOf(m, "sign", bc.Ifge).Branch(); taken != 7 || notTaken != 3 || m.Method("sign").Calls != 10 {
			t.Errorf("taken %d times and not %d, in %d calls", taken, notTaken, m.Method("sign").Calls)
		}
		m.Do("hashAll")
		want := [2]interp.Receiver{{Class: arena.PtrTo(m.Load("java/lang/String")), Count: 3}, {Class: arena.PtrTo(m.Load("java/lang/Integer")), Count: 2}}
		if seen, others := siteOf(m, "hash", bc.Invokevirtual).Receivers(); seen != want || others != 2 {
			t.Errorf("got %v and %d others, want %v and 2", seen, others, want)
		}
	})
}

// Deoptimization may resume at any bytecode, even inside a run that has been fused.
func TestEveryBytecodeKeepsAWordOfItsOwn(t *testing.T) {
	run(t, func(m vmtest.Main) {
		if got := m.Do("sum", object.Value{}, object.Int(100)).Long(); got != 3*4950 {
			t.Errorf("the sum is %d", got)
		}
		sum, last := m.Method("sum"), -1
		for _, in := range instructions(sum) {
			word := interp.WordOf(sum, in.BCI)
			if word <= last || int(sum.BCIs()[word]) != in.BCI {
				t.Errorf("bytecode %d has word %d, after %d", in.BCI, word, last)
			}
			last = word
		}
	})
}
