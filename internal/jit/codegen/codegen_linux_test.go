package codegen_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/vmtest"
)

// Each operator is compiled with its second operand in a register and as each of some constants, since those choose
// the instruction. The interpreter is the oracle, and is itself held to HotSpot by the Java programs.
var operators = map[string][]string{
	"int": {"x + y", "x - y", "y - x", "x * y", "x / y", "x % y", "x & y", "x | y", "x ^ y", "x << y", "x >> y", "x >>> y", "Math.min(x, y)", "x < y ? x : -x", "Integer.rotateLeft(x, y)", "Integer.numberOfLeadingZeros(x & y)", "(byte) (x + y)",
		"x << y | x >>> -y", "x >>> y | x << 32 - y", "x << y ^ x >>> 32 - y", "x >> 24 & y"},
	"long": {"x + y", "y - x", "x * y", "x / y", "x % y", "x & y", "x ^ y", "x << y", "x >>> y", "Math.max(x, y)", "Math.multiplyHigh(x, y)", "Long.compare(x, y)", "Long.numberOfTrailingZeros(x | y)", "Math.abs(x - y)",
		"x >> y", "(x << y) + (x >>> 64 - y)", "x >> 32 & y"},
	"double": {"x + y", "y - x", "x * y", "y / x", "x % y", "Math.min(x, y)", "Math.max(x, y)", "x < y ? 1 : 0", "x >= y ? 1 : 0", "x == y ? 1 : 0", "(int) (x * y)", "(long) (x + y)", "(float) x - y", "Math.floor(x / y)"},
}

var constants = map[string][]string{
	"int":    {"y", "1", "-1", "5", "7", "32", "255", "4096", "Integer.MIN_VALUE"},
	"long":   {"y", "-1L", "10L", "255L", "0xffffffffL", "Long.MIN_VALUE"},
	"double": {"y", "0.0", "-2.5"},
}

func inputs(kind string) (values []object.Value) {
	if kind == "double" {
		for _, x := range []float64{0, math.Copysign(0, -1), 1.5, -7, 1e10, -1e300, math.Inf(1), math.NaN()} {
			values = append(values, object.Double(x))
		}
		return values
	}
	for _, x := range []int64{1, -1, 31, -200, math.MaxInt32, math.MinInt32, 1<<40 | 3, math.MinInt64 | 1} {
		if kind == "long" {
			values = append(values, object.Long(x))
		} else {
			values = append(values, object.Int(int32(x)))
		}
	}
	return values
}

func TestEachOperandFormAgreesWithTheInterpreter(t *testing.T) {
	type method struct{ name, kind, expression string }
	var methods []method
	source := "public class Forms {\n"
	for _, kind := range []string{"int", "long", "double"} {
		for _, operator := range operators[kind] {
			for _, y := range constants[kind] {
				m := method{fmt.Sprint("m", len(methods)), kind, strings.NewReplacer("byte", "byte", "multiply", "multiply", "y", "("+y+")").Replace(operator)}
				source += fmt.Sprintf("static %[1]s %s(%[1]s x, %[1]s y) { return %[3]s; }\n", kind, m.name, m.expression)
				methods = append(methods, m)
			}
		}
	}
	results := func(options string) (all []string) {
		vmtest.Program{Name: "Forms", Source: source + "}", Options: options}.Run(t, func(main vmtest.Main) {
			for _, m := range methods {
				for _, x := range inputs(m.kind) {
					for _, y := range inputs(m.kind) {
						result := main.Do(m.name, x, y)
						shown := map[string]any{"int": result.Int(), "long": result.Long(), "double": result.Double()}[m.kind]
						all = append(all, fmt.Sprintf("%s %s of %#x and %#x is %v", m.kind, m.expression, x.Bits, y.Bits, shown))
					}
				}
				if options != "-Xint" && main.Method(m.name).LoadEntry() < main.Globals.FirstCompiled {
					t.Errorf("%s was not compiled", m.expression)
				}
			}
		})
		return all
	}
	want := results("-Xint")
	const compiling = "-Xbatch -XX:CompileThreshold=2 -XX:+VerifyIR -XX:CompileCommand=compileonly,Forms.*"
	for _, options := range []string{compiling, compiling + " -XX:+UseBaselineCPU"} {
		for i, got := range results(options) {
			if got != want[i] {
				t.Fatalf("with %s, %s; want: %s", options, got, want[i])
			}
		}
	}
}
