package tests

import (
	"regexp"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const compiledSource = `
import java.lang.invoke.*;

public class Hot {
    static class Base { int value() { return 1; } }
    static class Late extends Base { int value() { return 2; } }
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static Base base = new Base();

    static int square(int x) { return x * x; }
    static int virtual() { return base.value(); }
    static int dynamic() throws Throwable { return (int) INVOKER.invokeExact(); }
    static int rare(int x) { return x < 0 ? -1 : 1; }

    static final RuntimeException ODD = new RuntimeException();
    static void check(int x) { if (x % 2 != 0) throw ODD; }
    static int caught(int x) { try { check(x); return 0; } catch (RuntimeException e) { return 1; } }

    public static void main(String[] args) throws Throwable {
        long sum = -15_000;
        for (int i = 0; i < 30_000; i++) sum += caught(i);
        for (int i = 0; i < 30_000; i++) sum += square(i & 7) + virtual() + dynamic() + rare(i);
        base = (Base) Class.forName("Hot$Late").getDeclaredConstructor().newInstance();
        for (int round = 0; round < 200; round++) {
            SITE.setTarget(MethodHandles.constant(int.class, round));
            for (int i = 0; i < 1_000; i++) sum += virtual() + dynamic() + rare(-i);
        }
        System.out.println("sum " + sum);
    }
}`

func TestCompilerFlags(t *testing.T) {
	classes := javatest.CompileText(t, "Hot", compiledSource).ClassPath
	for _, c := range []struct {
		flags, pattern string
		least, most    int
	}{
		{"", `Hot.square \(4 bytes, 0 inlined\)`, 1, 1},
		{"", `Hot.main @ \d+ \(`, 1, 30},
		{"", `Hot.virtual is invalid: a method was overridden`, 1, 1},
		{"", `Hot.dynamic is invalid: a call site was retargeted`, 1, 10}, // not once for each of 200 targets
		{"", `Hot.rare keeps trapping`, 1, 1},
		{"", `Hot.caught keeps trapping`, 0, 0},
		{"-XX:CompileCommand=dontinline,Hot::check", `Hot.caught keeps trapping`, 0, 0},
		{"-XX:DisablePass=catch", `Hot.caught keeps trapping`, 1, 20},
		{"-XX:CompileCommand=print,Hot::caught", `= Caught|Throw v|Throw o`, 0, 0}, // the throw is a jump
		{"-XX:CompileCommand=print,Hot::caught -XX:CompileCommand=dontinline,Hot::check", `(?s)after order.*Ref = Caught`, 1, 1},
		{"-Xint", `bytes of code`, 0, 0},
		{"-Xcomp", `Hot.main \(`, 1, 10},
		{"-XX:CompileCommand=exclude,Hot::sq*", `Hot.square`, 0, 0},
		{"-XX:CompileCommand=compileonly,Hot::square", `bytes of code`, 1, 1},
		{"-XX:CompileCommand=print,Hot::square", `(?s)after order.*= Mul.*imul`, 1, 1},
		{"-XX:ReservedCodeCacheSize=256k -XX:CompileThreshold=1", `the code cache is full`, 1, 1 << 20},
	} {
		t.Run(c.flags+" "+c.pattern, func(t *testing.T) {
			args := append(strings.Fields(c.flags), "-Xbatch", "-XX:+VerifyIR", "-XX:+PrintCompilation", "-cp", classes, "Hot")
			got := javatest.Command{Args: bromo(t, args...)}.Run(t)
			if got.Status != 0 || !strings.Contains(got.Stdout, "sum 20715400\n") {
				t.Fatalf("status %d, with no sum or the wrong one:\n%s%s", got.Status, got.Stdout[max(len(got.Stdout)-2000, 0):], got.Stderr)
			}
			if n := len(regexp.MustCompile(c.pattern).FindAllString(got.Stdout, -1)); n < c.least || n > c.most {
				t.Errorf("%d matches, want %d to %d", n, c.least, c.most)
			}
		})
	}
}
