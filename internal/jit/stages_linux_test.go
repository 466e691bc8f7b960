package jit_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/vmtest"
)

const source = `public class Stages {
	static final Object[] KEYS = {"a", 1, 2L, 'c'};
	static int shared(Object key) { return key.hashCode() + 1; }
	static void pollute() { for (int i = 0; i < 40; i++) shared(KEYS[i % 4]); }
	static int hot(int key) { return shared(KEYS[key]) + opaque(); }
	static int opaque() { return 0; }
	static int search(int[] a, int limit) {
		int sum = 0;
		for (int i = 0; i < limit && a[i] == 0; i++) sum++;
		return sum;
	}
	static final int[] ENDED = {0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
	static int[] ended() { return ENDED; }
	static int early() { return search(ENDED, 100); }
	static long stay(int n) {
		long sum = 0;
		for (int i = 0; i < n; i++) sum += shared(KEYS[0]);
		return sum;
	}
}`

var program = vmtest.Program{Name: "Stages", Source: source, Options: "-Xbatch -XX:CompileThreshold=50 -XX:SampleInterval=20 -XX:+VerifyIR " +
	"-XX:+PrintCompilation -XX:CompileCommand=dontinline,Stages.opaque -XX:CompileCommand=exclude,java.lang.invoke.*"}

// history lists the stages in which a method or its loop was compiled, and each time that it kept trapping or was reviewed.
func history(m vmtest.Main, method string) string {
	var events []string
	for _, match := range regexp.MustCompile(`Stages\.`+method+` .*(ms|surveying|informed|trapping|reviewed)\n`).FindAllStringSubmatch(m.Output(), -1) {
		events = append(events, strings.Replace(match[1], "ms", "first", 1))
	}
	return strings.Join(events, " ")
}

func TestHotCodeSettlesAndRecoversFromAWrongGuess(t *testing.T) {
	program.Run(t, func(m vmtest.Main) {
		m.Do("pollute")
		for _, phase := range []struct {
			key, want int32
			history   string
		}{
			{0, 'a' + 1, "first surveying informed"},
			{1, 2, "first surveying informed trapping surveying informed"},
			{2, 3, "first surveying informed trapping surveying informed"},
		} {
			for range 3000 {
				if got := m.Do("hot", object.Int(phase.key)).Int(); got != phase.want {
					t.Fatalf("hot(%d) is %d", phase.key, got)
				}
			}
			if got := history(m, "hot"); got != phase.history {
				t.Errorf("after key %d: got %q, want %q", phase.key, got, phase.history)
			}
		}
	})
}

func TestALostWagerIsNotMadeAgainWhereItsMethodIsInlined(t *testing.T) {
	program := program
	program.Options += " -XX:DisablePass=survey"
	program.Run(t, func(m vmtest.Main) {
		for range 40 { // too few for the caller to be compiled
			m.Do("early")
		}
		for range 40 {
			m.Do("search", m.Do("ended"), object.Int(100))
		}
		for range 1000 {
			if got := m.Do("early").Int(); got != 9 {
				t.Fatalf("found %d", got)
			}
		}
		if got, want := history(m, "search")+"; "+history(m, "early"), "first trapping first trapping first; first"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAFrameThatStaysInALoopMovesOn(t *testing.T) {
	program.Run(t, func(m vmtest.Main) {
		const n = 20000
		if got := m.Do("stay", object.Int(n)).Long(); got != n*('a'+1) {
			t.Errorf("the sum is %d", got)
		}
		if got := history(m, "stay"); got != "first surveying informed" {
			t.Errorf("got %q", got)
		}
	})
}

func TestCodeThatStaysHotIsReviewed(t *testing.T) {
	var steps strings.Builder
	for bit := range 40 { // enough branches to be worth it
		fmt.Fprintf(&steps, "if ((x >> %d & 1) != 0) sum++;", bit)
	}
	program := vmtest.Program{Name: "Stages", Options: "-XX:SampleInterval=160 -XX:+VerifyIR -XX:+PrintCompilation -XX:CompileCommand=dontinline,Stages.*",
		Source: `public class Stages {
			static int opaque() { return 0; }
			static int bits(long x) { int sum = opaque(); ` + steps.String() + ` return sum; }
			static int wrong() {
				int wrong = 0;
				for (long i = 0, x = 1; i < 20000; i++, x = x * 6364136223846793005L + 1) if (bits(x) != Long.bitCount(x << 24)) wrong++;
				return wrong;
			}
		}`}
	program.Run(t, func(m vmtest.Main) {
		const want, mostRounds = "informed reviewed surveying informed", 20000
		for round := 0; !strings.HasSuffix(history(m, "bits"), want); round++ {
			if wrong := m.Do("wrong").Int(); wrong != 0 || round == mostRounds {
				t.Fatalf("%d wrong results after %q", wrong, history(m, "bits"))
			}
		}
	})
}
