// Package mutants defines damaged classes in a real VM, and runs every method of those that link.
// A LinkageError and a safe run are the only outcomes allowed: anything else fails the test, or crashes it.
package mutants

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/testkit/classtest"
	"github.com/bromovm/bromo/internal/testkit/javatest"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

var (
	mutants = flag.Int("mutants", 10_000, "how many mutated classes to try")
	seed    = flag.Uint64("seed", 1, "the mutations' seed")
	options = flag.String("options", "", "more options for the VM, such as -Xcomp")
	trail   = flag.String("trail", "", "a file to hold each mutant before it is tried, to find one that crashes")
)

// A mutant may loop for ever, so it is cancelled. Cancellation waits for class initializers, and an abort does not.
const cancelAfter, abortAfter = 10 * time.Millisecond, 2 * time.Second

var errTimeUp = errors.New("the mutant's time is up")

// originals returns the classes to mutate, each also as version 49, which is verified by inference.
func originals(t *testing.T, folder string) [][]byte {
	paths, err := filepath.Glob(filepath.Join(folder, "Seeds$*.class"))
	check(t, err)
	var list [][]byte
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(t, err)
		if list = append(list, data); !bytes.Contains(data, []byte("BootstrapMethods")) {
			list = append(list, slices.Concat(data[:6], classgen.U2(classfile.Java5), data[8:]))
		}
	}
	const allocate = " iconst_2 anewarray C=java/lang/Object "
	return append(list, classgen.New(classfile.Java5, "Subroutines").Method(classfile.Static, "run:(I)Ljava/lang/Object;", 4, 4,
		"top: iload_0 istore_1 jsr >outer iload_1 pop"+allocate+"astore_1 jsr >outer iinc #0 #255 iload_0 ifgt >top aload_1 areturn "+
			"outer: astore_2 iload_0 iconst_1 iand ifeq >out jsr >inner out: ret #2 inner: astore_3"+allocate+"pop ret #3").Bytes())
}

func TestMutantsAreRefusedOrRunSafely(t *testing.T) {
	folder := javatest.Compile(t, "testdata/Seeds.java")[0].ClassPath
	line := append(strings.Fields("-Xmx24m -Xss256k -XX:GCStress=3000 -XX:+VerifyHeap "+*options), "-cp", folder, "Seeds")
	parsed, err := cmdline.Parse(line, func(string) string { return "" }, io.Discard)
	check(t, err)
	machine, err := vm.New(vm.Config{JavaHome: javatest.Home(t), Options: parsed})
	check(t, err)
	defer func() { check(t, machine.Close()) }()

	list, random := originals(t, folder), rand.New(rand.NewPCG(*seed, 0))
	check(t, machine.Boot(func(e *binding.Env) error {
		system, err := e.CallStatic("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;")
		check(t, err)
		seeds, err := e.Loaders.Load(e.Thread, e.Loaders.Of(system.Handle.Get()), "Seeds")
		check(t, err)
		r := &runner{Env: e, test: t, seeds: seeds, outcomes: map[string]int{}}
		for _, original := range list {
			returned := r.outcomes["returned"]
			if r.try(original, false); r.outcomes["returned"] == returned {
				t.Fatalf("%s does not run: %v", classtest.Parse(t, original).Name(), r.outcomes)
			}
		}
		clear(r.outcomes)
		for i := 0; i < *mutants && !t.Failed(); i++ {
			data := classtest.Mutate(t, random, list[random.IntN(len(list))])
			if *trail != "" {
				check(t, os.WriteFile(*trail, data, 0o644))
			}
			if r.try(data, true); t.Failed() {
				t.Logf("mutant %d: %x", i, data)
			}
		}
		t.Log(r.outcomes)
		if r.outcomes["refused"] == 0 || r.outcomes["threw"] == 0 || r.outcomes["returned"] == 0 {
			t.Errorf("the mutations miss an outcome: %v", r.outcomes)
		}
		return nil
	}))
}

type runner struct {
	*binding.Env
	test     *testing.T
	seeds    *object.Class
	outcomes map[string]int // of classes, and of calls
}

func (r *runner) try(data []byte, bounded bool) {
	defer r.ReleaseHandles(r.Handles())
	classLoader, err := r.Calls.Construct(r.Thread, r.seeds, "()V")
	check(r.test, err)
	c, err := r.Loaders.Define(r.Thread, loader.Request{Loader: r.Loaders.Of(classLoader.Get()), Bytes: data})
	if err == nil {
		err = r.Resolver.Link(r.Thread, c)
	}
	if err != nil {
		// As on HotSpot, a class that has come to name itself java.* gets a SecurityException.
		if r.outcomes["refused"]++; !throw.Is(err, throw.Linkage) && !throw.Is(err, "java/lang/SecurityException") {
			r.test.Errorf("refused with %v", err)
		}
		return
	}
	r.outcomes["linked"]++
	if bounded {
		defer r.startClock()()
	}
	r.callAll(c)
}

func (r *runner) startClock() (stop func()) {
	stopped := make(chan struct{})
	var clock sync.WaitGroup
	clock.Go(func() {
		for _, step := range []struct {
			after time.Duration
			end   func(error)
		}{{cancelAfter, r.Thread.Throw}, {abortAfter, r.Abort}} {
			select {
			case <-stopped:
				return
			case <-time.After(step.after):
				step.end(errTimeUp)
			}
		}
	})
	return func() {
		close(stopped)
		clock.Wait()
		r.Recover()
	}
}

// callAll calls the constructors, and then the other methods, on the last instance that was made.
func (r *runner) callAll(c *object.Class) {
	var instance object.Handle
	methods := c.Methods.Get()
	for i := range methods {
		if m := &methods[i]; m.IsConstructor() {
			if made, err := r.Calls.ConstructWith(r.Thread, m, r.arguments(m)...); r.note(err) {
				instance = made
			}
		}
	}
	for i := range methods {
		if m := &methods[i]; m.Name()[0] != '<' && r.Aborted() == nil {
			args := r.arguments(m)
			if !m.IsStatic() {
				args = slices.Insert(args, 0, instance.Value())
			}
			result, err := r.Calls.Invoke(r.Thread, m, args...)
			if r.note(err) && strings.HasSuffix(m.Descriptor(), ")Ljava/lang/String;") &&
				!result.Handle.IsNull() && result.Handle.Class() != r.Globals.Classes.String.Get() {
				r.test.Errorf("%s returned a %s", m, result.Handle.Class())
			}
		}
	}
}

func (r *runner) note(err error) (returned bool) {
	switch {
	case err == nil:
		r.outcomes["returned"]++
	case errors.Is(err, errTimeUp):
		r.outcomes["cancelled"]++
	case !throw.Is(err, "java/lang/Throwable") || strings.Contains(err.Error(), "Go panic"):
		r.test.Error(err)
	default:
		r.outcomes["threw"]++
	}
	return err == nil
}

func (r *runner) arguments(m *object.Method) (args []object.Value) {
	hold := func(o object.Object, err error) object.Value {
		check(r.test, err)
		return r.Handle(o).Value()
	}
	for p := range classfile.Parameters(m.Descriptor()) {
		var arg object.Value
		switch p {
		case "I":
			arg = object.Int(3)
		case "J":
			arg = object.Long(0x1234_5678_9abc)
		case "F":
			arg = object.Float(1.5)
		case "D":
			arg = object.Double(-2.5)
		case "[I":
			arg = hold(r.NewPrimitiveArray(classfile.Int, 4))
		case "Ljava/lang/String;", "Ljava/lang/Object;":
			arg = hold(r.NewString("text"))
		}
		args = append(args, arg)
	}
	return args
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
