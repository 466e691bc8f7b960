package tests

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const (
	programsAtOnce    = 2
	defaultStressRate = "2000"
)

func TestPrograms(t *testing.T) {
	compareAll(t, func(javatest.Program) []string { return nil })
}

func TestProgramsUnderGCStress(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	compareAll(t, func(p javatest.Program) []string {
		return []string{"-XX:GCStress=" + header(p, "stress", defaultStressRate), "-XX:+VerifyHeap"}
	})
}

func TestProgramsCompiled(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	fixed := func(text string) optionsFor { return func(javatest.Program) []string { return strings.Fields(text) } }
	compareAll(t,
		fixed("-XX:CompileThreshold=2 -Xbatch -XX:+VerifyIR"),
		fixed("-Xcomp -XX:+VerifyIR"),
		fixed("-XX:CompileThreshold=30 -XX:SampleInterval=307 -Xbatch -XX:+VerifyIR -XX:DeoptimizeAtRandom=200"))
}

// optionsFor gives a program further options, for Bromo alone.
type optionsFor func(javatest.Program) []string

// compareAll runs every program once on HotSpot, and on Bromo with each set of options.
func compareAll(t *testing.T, sets ...optionsFor) {
	sources, err := filepath.Glob("testdata/*/*.java")
	if len(sources) == 0 {
		t.Fatalf("no programs (%v)", err)
	}
	vm := bromo(t)
	turns := make(chan struct{}, programsAtOnce)
	for _, p := range javatest.Compile(t, sources...) {
		t.Run(filepath.Base(filepath.Dir(p.Source))+"/"+p.Name, func(t *testing.T) {
			t.Parallel()
			turns <- struct{}{}
			defer func() { <-turns }()
			compare(t, p, vm, sets)
		})
	}
}

func compare(t *testing.T, p javatest.Program, vm []string, sets []optionsFor) {
	if first := header(p, "jdk", "21"); strconv.Itoa(javatest.Feature(t)) < first {
		t.Skipf("it needs JDK %s", first)
	}
	for _, file := range p.Header("needs") {
		javatest.Installed(t, file)
	}
	args := append(p.Header("flags"), "-cp", p.ClassPath, p.Name)
	want := onHotSpot(t, p, args)
	// A program that breaks in the same way on both VMs must not pass.
	if want.Stdout == "" || strconv.Itoa(want.Status) != header(p, "status", "0") {
		t.Fatalf("the program is wrong: on HotSpot it ends with status %d\n%s%s", want.Status, want.Stdout, want.Stderr)
	}
	for _, options := range sets {
		command := slices.Concat(vm, options(p), args)
		got := javatest.Command{Args: command}.Run(t)
		diff := cmp.Diff(strings.Split(want.Stdout, "\n"), strings.Split(got.Stdout, "\n"))
		if diff != "" || got.Status != want.Status {
			t.Errorf("%s\nstatus %d, want %d\nstdout (-HotSpot +Bromo):\n%s\nstderr:\n%s",
				strings.Join(command, " "), got.Status, want.Status, diff, got.Stderr)
		}
	}
}

// answers has HotSpot's result for each program's source, since several tests ask.
var answers sync.Map

func onHotSpot(t *testing.T, p javatest.Program, args []string) javatest.Result {
	answer, isKnown := answers.Load(p.Source)
	if !isKnown {
		answer = javatest.Command{Args: slices.Concat([]string{javatest.Tool(t, "java"), "-Xint"}, args)}.Run(t)
		answers.Store(p.Source, answer)
	}
	return answer.(javatest.Result)
}

func header(p javatest.Program, key, fallback string) string {
	if words := p.Header(key); len(words) > 0 {
		return words[0]
	}
	return fallback
}
