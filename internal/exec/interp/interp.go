// Package interp generates the template interpreter: machine code for each operation, and the method entries.
//
// The interpreter does not run a class file's bytes. A method's first call translates them into threaded code
// (translate.go), in which an instruction is one or more 32-bit words:
//
//	word 0   operation (low half) and a small operand: a constant, a local variable or a pool index
//	word 1…  wider operands, and what the instruction resolved to
//
// So a resolved instruction has its field offset or its method at hand, and there are enough operations to fuse
// frequent sequences into one (fuse.go). A parallel table gives each word's bytecode index, which is all that the
// rest of the VM sees.
//
// The top of the operand stack may be in a register. Each template says in which state it wants the stack and in
// which it leaves it (table.go), and ends by jumping through the dispatch table for that state, whose entries
// convert as needed.
package interp

import (
	"sync"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Interpreter is one VM's generated interpreter.
type Interpreter struct {
	arena     *arena.Arena
	templates []template // by Op
	entries   entries
	lengths
	Resumptions Resumptions
	// Handler is where a frame resumes to catch the exception in the VM result.
	Handler arena.Code
	// dispatch holds absolute addresses, and so lies outside the range.
	dispatch *[states][maxOps]uintptr
	detours  *detours // nil unless steppable

	mu         sync.Mutex // guards translator; never held across a safepoint
	translator translator
}

// The tables of templates, with profiles and without, never change once they are made, so all VMs share them.
var tables = map[bool]func() []template{false: lazyTable(false), true: lazyTable(true)}

func lazyTable(profiling bool) func() []template {
	return sync.OnceValue(func() []template {
		in := Interpreter{templates: templateTable(lengthsFor(profiling))}
		in.addFusions()
		return in.templates
	})
}

// Preload makes the table of templates that most VMs need, so that another goroutine can do so ahead of time.
func Preload() { tables[true]() }

func newInterpreter(a *arena.Arena, thresholds Thresholds) *Interpreter {
	profiling := thresholds != Thresholds{}
	in := &Interpreter{arena: a, lengths: lengthsFor(profiling), templates: tables[profiling](), dispatch: new([states][maxOps]uintptr)}
	in.translator = translator{templates: in.templates, thresholds: thresholds}
	return in
}

// Generate emits the interpreter into a range. Unless the thresholds are zero it feeds a compiler: see profile.go.
func Generate(a *arena.Arena, s *stubs.Stubs, thresholds Thresholds) (*Interpreter, error) {
	in := newInterpreter(a, thresholds)
	g := &generator{Generator: stubs.NewGenerator(a, s), profiling: thresholds != Thresholds{}, lengths: in.lengths}
	in.entries, in.Handler, in.Resumptions = g.methodEntries(), g.handlerEntry(), g.resumptions()

	illegal := g.Start("illegal state")
	g.Unreachable()
	for op := range in.templates {
		entries := [states]arena.Code{illegal, illegal, illegal, illegal, illegal}
		if parts := in.parts(Op(op)); parts != nil {
			g.template(parts, &entries)
		}
		for state, at := range entries {
			in.dispatch[state][op] = at.Address(a.Base())
		}
	}
	if s.Steppable {
		in.detours = g.detours(a.Base(), in.dispatch)
	}
	return in, g.Publish()
}

// Attach points a new thread at the dispatch tables.
func (in *Interpreter) Attach(t *thread.Thread) {
	t.Dispatch = uintptr(unsafe.Pointer(in.dispatch))
	if in.detours != nil {
		in.SetMode(t, in.detours.first)
	}
}
