package build_test

import (
	"testing"

	"github.com/bromovm/bromo/internal/jit/build"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/survey"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/vmtest"
)

const source = `public class Shapes {
	static final int[] TABLE = {1, 2, 3};
	static int counter;
	static int twice(int x) { return 2 * x; }
	static boolean within(int x) { return x > 10 && x < 30; }

	static int inline(int x) { return twice(x); }
	static int fold(int x) { return TABLE.length; }
	static int number(int x) { return (x ^ 5) + (x ^ 5); }
	static int loads(int x) { counter = x; return counter; }
	static int thread(int x) { if (within(x)) return 1; counter++; return 2; }
	static int peel(int x) { for (int i = 0; i < 3; i++) x += TABLE[i]; return x; }
	static int rare(int x) { return x < 0 ? x * x : 1; }

	static abstract class Shape { abstract int sides(); }
	static class Four extends Shape { int sides() { return 4; } }
	static class Square extends Four {}
	static class Kite extends Four {}
	static class Three extends Shape { int sides() { return 3; } }
	static final Shape[] ALL = {new Four(), new Square(), new Kite(), new Three()};
	static int sides(Shape s) { return s.sides(); }

	static void warm() {
		for (int x = 0; x < 40; x++) {
			inline(x); fold(x); number(x); loads(x); thread(x); peel(x); rare(x); sides(ALL[x % 4]);
		}
	}
}`

type rig struct {
	vmtest.Main
	*testing.T
}

func withProfiles(t *testing.T, body func(rig)) {
	vmtest.Program{Name: "Shapes", Source: source, Options: "-XX:CompileThreshold=1000000"}.Run(t, func(m vmtest.Main) {
		m.Do("warm")
		body(rig{m, t})
	})
}

// build counts the operations of a method's graph.
func (r rig) build(method, without string, request build.Request) (map[ir.Op]int, build.Result) {
	b := build.New(build.Config{Interpreter: r.Code.Interpreter, Loaders: r.Loaders,
		Has:          func(ir.Op) bool { return true },
		MayInline:    func(*object.Method) bool { return true },
		CodeSize:     func(*object.Method) int { return 0 },
		FindingsOf:   func(*object.Method) survey.Findings { return nil },
		IsOverridden: func(m *object.Method) bool { return m.Overridden },
		Without:      func(name string) bool { return name == without },
	})
	var g ir.Graph
	request.Method, request.LoopBCI = r.Method(method), compiled.NoLoop
	result := vmtest.Must(b.Build(r.Thread, &g, request))
	g.Analyze()
	if err := g.Check(); err != nil {
		r.Errorf("%s: %v\n%s", method, err, &g)
	}
	counts := map[ir.Op]int{}
	for _, block := range g.Order {
		for _, v := range g.Block(block).Values {
			counts[g.At(v).Op]++
		}
	}
	return counts, result
}

func TestEachOptimizationRemovesAnOperation(t *testing.T) {
	withProfiles(t, func(r rig) {
		for name, op := range map[string]ir.Op{"inline": ir.Call, "fold": ir.Length, "number": ir.Xor, "loads": ir.Load, "thread": ir.If} {
			with, _ := r.build(name, "", build.Request{})
			if without, _ := r.build(name, name, build.Request{}); with[op] != without[op]-1 {
				t.Errorf("%s leaves %d of %v, against %d", name, with[op], op, without[op])
			}
		}
	})
}

func TestAShortLoopIsPeeledOnceItsMethodIsHot(t *testing.T) {
	withProfiles(t, func(r rig) {
		for isHot, loads := range map[bool]int{false: 1, true: 3} {
			if got, _ := r.build("peel", "", build.Request{Hot: isHot}); got[ir.LoadElement] != loads || (got[ir.If] == 0) != isHot {
				t.Errorf("hot is %t, and the graph has %v", isHot, got)
			}
		}
	})
}

func TestAWayThatNeverRanIsLeftOut(t *testing.T) {
	withProfiles(t, func(r rig) {
		pruned, _ := r.build("rare", "", build.Request{Prune: true})
		if whole, _ := r.build("rare", "", build.Request{}); pruned[ir.Mul] != 0 || pruned[ir.Guard] != 1 || whole[ir.Mul] != 1 {
			t.Errorf("pruned it has %v, and whole %v", pruned, whole)
		}
	})
}

func TestFindingsDecideAVirtualCall(t *testing.T) {
	withProfiles(t, func(r rig) {
		call := survey.Place{BCI: 1}
		having := func(classes ...string) build.Request {
			findings := survey.Findings{{BCI: survey.Entry}: {{Times: 1000}}}
			for _, name := range classes {
				findings[call] = append(findings[call], survey.Count{Outcome: survey.Outcome(arena.PtrTo(r.Load("Shapes$" + name))), Times: 300})
			}
			return build.Request{Prune: true, Hot: true, MayGuess: true, Findings: findings}
		}
		burnt := having("Three")
		burnt.Wrong = map[survey.Place]bool{call: true}
		for why, c := range map[string]struct {
			request                         build.Request
			tests, calls, guesses, counters int
		}{
			"the interpreter has seen four classes": {build.Request{Prune: true}, 1, 1, 0, 0},
			"a survey counts them":                  {build.Request{Prune: true, Surveys: true}, 1, 1, 0, 1},
			"one class is guessed":                  {having("Three"), 0, 0, 1, 0},
			"so is one method of three classes":     {having("Four", "Square", "Kite"), 0, 0, 1, 0},
			"a wrong guess is not made again":       {burnt, 1, 1, 0, 0},
		} {
			ops, result := r.build("sides", "", c.request)
			if ops[ir.If] != c.tests || ops[ir.CallIndirect] != c.calls || len(result.Guesses) != c.guesses || ops[ir.CountClass] != c.counters {
				t.Errorf("%s, but got %v and the guesses %v", why, ops, result.Guesses)
			}
		}
	})
}
