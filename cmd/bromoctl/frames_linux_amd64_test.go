package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

// lockedBuffer takes the writes of the tool and of the program's threads.
type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// bromoctl runs a command line, in which "classes" stands for the compiled examples and test programs.
func bromoctl(t *testing.T, line string, more ...string) (string, error) {
	t.Helper()
	t.Setenv("JAVA_HOME", javatest.Home(t))
	var folders []string
	for _, p := range javatest.Compile(t, "../../examples/first/First.java", "../../examples/first/Huge.java", "testdata/Shown.java") {
		folders = append(folders, p.ClassPath)
	}
	words := strings.Fields(line)
	for i, word := range words {
		if words[i] = strings.Trim(word, "'"); word == "classes" {
			words[i] = strings.Join(folders, string(filepath.ListSeparator))
		}
	}
	var out lockedBuffer
	root := newRoot()
	root.SetArgs(append(words, more...))
	root.SetOut(&out)
	root.SetErr(&out)
	err := root.Execute()
	return out.text.String(), err
}

// expect finds some parts in a command's output, in their order, whatever the width of its blanks. It returns the output.
func expect(t *testing.T, line string, parts ...string) string {
	t.Helper()
	out, err := bromoctl(t, line)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	rest := regexp.MustCompile(` +`).ReplaceAllString(out, " ")
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%s: %q is missing, or out of order, in\n%s", line, part, out)
		}
	}
	return out
}

func expectErrors(t *testing.T, messages map[string]string) {
	t.Helper()
	for line, want := range messages {
		if _, err := bromoctl(t, line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want %q", line, err, want)
		}
	}
}

func TestFramesOfAddInterpreted(t *testing.T) {
	out := expect(t, "frames --at First.add -- -cp classes First",
		`Thread "main" is about to run First.add at 0: iload_0`, "javacalls.Calls.Call\n", "stubs.trampoline\n",
		"saved anchor's sp none", "- entry frame -", "result type void", "method First.main", "parameter count 1",
		"- interpreted First.main([Ljava/lang/String;)V, First.java:7", "return address into <call stub>", "pc 3: invokestatic",
		"- interpreted First.add(II)I, First.java:3", "fp+24 local 0 a 5 argument, pushed by First.main\n", "fp+16 local 1 b 8 argument, pushed by First.main\n",
		"frame anchor", "stubs.serve")
	if strings.Contains(out, "not in use") || strings.Contains(out, "13\n") {
		t.Errorf("a slot is unexplained, or the program went on:\n%s", out)
	}
}

func TestFramesOfAddCompiled(t *testing.T) {
	expect(t, "frames --at First.add --step 3 -- -Xcomp -XX:CompileCommand=compileonly,First.add -cp classes First",
		"- compiled First.add(II)I", "argument 0 5", "argument 1 8", "method First.add(II)I, First.java:3, at 0: iload_0", "local 0 a 5 in r", "local 1 b 8 in r",
		"Step 1: ", "at 1: iload_1", "- interpreted First.add", "Step 3: ", "operand 0 13")
}

func TestFramesShowInlinedMethods(t *testing.T) {
	// add is compiled on its own first, and later into outer.
	expect(t, "frames --at Shown.add(II) --compiled --skip 50000 --step 4 -- -Xbatch -XX:CompileCommand=exclude,Shown.main -cp classes Shown hot",
		"- interpreted Shown.main", "- compiled Shown.outer(IJ)I", "method Shown.outer(IJ)I, Shown.java:13", "local 2 big -7L", "local 3 point Shown$Point never allocated",
		"inlined Shown.add(II)I, Shown.java:7, at 0: iload_0", "local 0 a 5 constant", "local 1 b 8 constant",
		"Step 4: ", "- interpreted Shown.outer", "local 3 point Shown$Point\n", "operand 0 13")
}

func TestFramesShowEveryKindOfValue(t *testing.T) {
	expect(t, "frames --at Shown.kinds --step 10 -- -cp classes Shown kinds",
		"local 0 this Shown", "local 1 flag true", "local 2 letter 'λ'", "local 3 big (upper half)", "local 4 big 1099511627776L",
		"local 5 part 1.5f", `local 6 text "a\n\"b\""`, "local 7 grid int[3][]", "local 8 type java.lang.String.class", "local 9 (not set)",
		"Step 1: ", "operand 0 (upper half)", "operand 1 1099511627776L",
		"Step 5: ", "local 10 sum 1.0995116277765e+12d", "Step 6: ", "operand 0 1.5f", "Step 10: ", "operand 1 1.64926744166475e+12d", "operand 2 955")
}

func TestFramesInsideCallVM(t *testing.T) {
	expect(t, "frames --at newarray --step 1 -- -cp classes Shown array",
		"is inside CallVM, about to run the routine newarray", "- interpreted Shown.main", ": newarray int", "operand 0 java.io.PrintStream",
		"return address into <newarray> of CallVM", "the thread's anchor", "routines.Runtime.Serve",
		"Step 1: ", ": arraylength", "operand 1 int[7]")
	expect(t, "frames --at java.lang.Object.hashCode -- -cp classes Shown kinds", "the routine native", "- native java.lang.Object.hashCode()I", "local 0 java.lang.String.class")
}

func TestFramesOfJavaFromGoFromJava(t *testing.T) {
	out := expect(t, "frames --at Shown.add(II)I -- -cp classes Shown late",
		"- entry frame", "- interpreted Shown.main", "getstatic", "of CallVM", "the next wrapper's saved anchor",
		"- Go, on", "stubs.serve", "link.Resolver.Initialize", "stubs.trampoline",
		"- entry frame", "method Shown$Late.<clinit>", "parameter count 0", "- interpreted Shown$Late.<clinit>", "local 0 a 1", "local 1 b 2")
	if strings.Contains(out, "not in use") {
		t.Errorf("a slot is unexplained:\n%s", out)
	}
	anchor := regexp.MustCompile(`sp -> (-\d+), fp -> (-\d+)(?s:.*?)saved anchor's fp +-> (-\d+)\n.*saved anchor's sp +-> (-\d+)`).FindStringSubmatch(out)
	if anchor == nil || anchor[1] != anchor[4] || anchor[2] != anchor[3] {
		t.Errorf("the inner wrapper does not save the outer frame's anchor:\n%s", out)
	}
}

func TestFramesChoosesThePlace(t *testing.T) {
	expect(t, "frames --at First.add:2 -- -cp classes First", "at 2: iadd", "operand 0 5", "operand 1 8")
	expect(t, "frames --at Shown.outer --skip 54321 -- -cp classes Shown hot", "local 0 n 54321")
	expect(t, "frames --at Shown.add -- -cp classes Shown thread", `Thread "worker"`, "method java.lang.Thread.run", "local 0 a 5")
	expect(t, "frames --at Shown.add -- -Xint -cp classes Shown deep", "- 804 older frames", "local 0 a 5")
	expect(t, "frames --at java.io.PrintStream.println(I)V -- -cp classes First", "local 1 x 13")
}

// Everything is compiled by the time of the stop, so the thread must keep out of compiled code, and leave that of its callers.
func TestSteppingFollowsEveryCall(t *testing.T) {
	out := expect(t, "frames --at Shown.tour --skip 2999 --step 10000 -- -Xbatch -XX:CompileThreshold=100 -XX:GCStress=5000 -cp classes Shown tour",
		"1110\n", "Shown.tour at 0: aload_0", ".applyAsInt at 0", "Shown.add at 2: iadd", "operand 0 1\n", "operand 1 2\n",
		"invokeExact_MT at 0", "Shown.add at 2: iadd", "operand 0 3\n", "operand 1 4\n", "Shown.isOdd at 0", "Shown.isOdd at 0", ": idiv",
		"java.lang.ArithmeticException.<init> at 0", "operand 0 java.lang.ArithmeticException", "Shown.main at ", "java.io.PrintStream.println at 0",
		"The program ended after ")
	if n := strings.Count(out, "about to run Shown.add at"); n != 8 {
		t.Errorf("two calls of add took %d steps, want 8", n)
	}
}

func TestFramesSaysWhyItDidNotStop(t *testing.T) {
	const first = " -- -cp classes First"
	expectErrors(t, map[string]string{
		"frames --at First.ad" + first:                "First declares no method ad. Near names: add",
		"frames --at Frist.add" + first:               "loaded no class Frist. Near names: First",
		"frames --at String.length" + first:           "Near names: java.lang.String",
		"frames --at First.add(J)" + first:            "add(II)I, with bytecodes at 0 1 2 3",
		"frames --at First.main:2" + first:            "with bytecodes at 0 1 3 6",
		"frames --at First.main:x" + first:            "is not of the form",
		"frames --at First.<init>" + first:            "First.<init> was never reached",
		"frames --at First.add --skip 1" + first:      "it was reached 1 times",
		"frames --at First.add --compiled" + first:    "never reached in compiled code",
		"frames --at newaray" + first:                 "Near names: newarray",
		"frames --at monitorenter" + first:            "monitorenter was never reached",
		"frames --at First.add --step 10001" + first:  "from 0 to 10000",
		"frames --at First.add First":                 "goes after --",
		"frames --at First.add":                       "name a program",
		"frames --at First.add -- -Xodd First":        "Unrecognized option",
		"frames --at First.add --html gone/x" + first: "no such file",
	})
}
