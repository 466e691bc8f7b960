// Package vmtest runs a test on the main thread of a whole VM, for the layers that need bytecode to run.
package vmtest

import (
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/javatest"
	"github.com/bromovm/bromo/internal/vm"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

// Program is a public class, which needs no main method, and how to run it.
type Program struct {
	Name, Source string
	Options      string
	// Native is the body of each native method of the program's.
	Native binding.Function
}

// Main is the main thread of a VM that has booted. Its methods panic if they meet an error.
type Main struct {
	*binding.Env
	Code *vm.Code

	program *object.Class
	output  *output
}

type output struct {
	sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.Lock()
	defer o.Unlock()
	return o.text.Write(p)
}

// Must returns a value, or panics with its error.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Run initializes the program's class in a new VM, and calls body.
func (p Program) Run(t *testing.T, body func(Main)) {
	t.Helper()
	words := append(strings.Fields(p.Options), "-cp", javatest.CompileText(t, p.Name, p.Source).ClassPath, p.Name)
	m := Main{output: new(output)}
	machine := Must(vm.New(vm.Config{JavaHome: javatest.Home(t), Host: host.Config{Stdout: m.output},
		Options: Must(cmdline.Parse(words, func(string) string { return "" }, io.Discard))}))
	defer machine.Close()
	m.Code, _ = machine.Code()
	machine.Natives.Application = func(*object.Method) *binding.Function { return &p.Native }
	err := machine.Boot(func(e *binding.Env) error {
		m.Env = e
		m.program = m.Load(p.Name)
		if err := e.Resolver.Initialize(e.Thread, m.program); err != nil {
			return err
		}
		body(m)
		if e.Anchor != (frame.Anchor{}) || e.Nesting != 0 {
			t.Errorf("the calls left the anchor %v and the nesting %d", e.Anchor, e.Nesting)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Load loads a class of the program's.
func (m Main) Load(name string) *object.Class {
	loader := Must(m.CallStatic("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;"))
	return Must(m.Loaders.Load(m.Thread, m.Loaders.Of(loader.Handle.Get()), name))
}

// Method finds a method of the program's class by its name alone.
func (m Main) Method(name string) *object.Method {
	methods := m.program.Methods.Get()
	for i := range methods {
		if methods[i].Name() == name {
			return &methods[i]
		}
	}
	panic("vmtest: there is no method " + name)
}

// Try calls a static method of the program's class.
func (m Main) Try(name string, args ...object.Value) (object.Value, error) {
	return m.Calls.Call(m.Thread, m.Method(name), args...)
}

// Do is Try for a call that must not throw.
func (m Main) Do(name string, args ...object.Value) object.Value { return Must(m.Try(name, args...)) }

// Output is what the VM has written to its standard output.
func (m Main) Output() string {
	m.output.Lock()
	defer m.output.Unlock()
	return m.output.text.String()
}
