package interp

// Breakpoints and stepping change no template and no threaded code. A thread is given other dispatch tables. Unless they
// are the plain ones, every operation of a state leads to one stub:
//
//	watching   goes on to the template, unless the frame's method is marked as watched
//	stepping   always puts the top of the stack in memory, and calls the routine Step
//
// Step returns the instruction's own operation, so fused sequences run one by one. All this is generated only if
// Stubs.Steppable is set.

import (
	"slices"
	"strings"
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// detour is a thread's dispatch tables, with the ordinary ones at a fixed distance for the stubs to go on through.
type detour struct{ ordinary, own [states][maxOps]uintptr }

type detours struct {
	tables [modes]detour
	first  Mode // that a new thread has
}

// Mode is which bytecodes a thread reports.
type Mode int

// The modes.
const (
	Watching Mode = iota
	Stepping      // it also enters no compiled code from the interpreter
	Plain
	modes
)

// dispatchPastStubs jumps to an operation's template itself.
func (g *generator) dispatchPastStubs(s state, op Register) {
	distance := 0
	if g.Stubs.Steppable {
		distance = int(unsafe.Offsetof(detour{}.own))
	}
	g.JumpTo(Indexed(Table, op, 8, int(s)*maxOps*8-distance))
}

func (g *generator) detours(base arena.Base, ordinary *[states][maxOps]uintptr) *detours {
	d := new(detours)
	for mode := range d.tables {
		d.tables[mode] = detour{*ordinary, *ordinary}
	}
	g.at = 0
	for s := range states {
		watched := g.NewLabel()
		watch := g.Start("watch: " + stateNames[s])
		g.Move(S32, T0, At(FP, frame.MethodOffset))
		g.BranchBits(NotEqual, S32, stubs.Metadata(T0, unsafe.Offsetof(object.Method{}.Marks)), Imm(object.Watched), watched)
		g.dispatchPastStubs(s, Method)

		step := g.Start("step: " + stateNames[s])
		g.Bind(watched)
		g.push(s)
		g.callVM(stubs.Step)
		g.dispatchPastStubs(void, Tos)
		for op := range maxOps {
			d.tables[Watching].own[s][op], d.tables[Stepping].own[s][op] = watch.Address(base), step.Address(base)
		}
	}
	return d
}

// SetMode is for the thread itself, or a stopped world.
func (in *Interpreter) SetMode(t *thread.Thread, mode Mode) {
	t.Dispatch, t.EntryCell = uintptr(unsafe.Pointer(&in.detours.tables[mode].own)), 0
	if mode == Stepping {
		t.EntryCell = uint32(unsafe.Offsetof(object.Method{}.InterpreterEntry) - unsafe.Offsetof(object.Method{}.Entry))
	}
}

// SetFirstMode sets the mode of new threads, which is Watching otherwise. There must be none yet.
func (in *Interpreter) SetFirstMode(mode Mode) { in.detours.first = mode }

// Op is the instruction's own operation, whatever it has been fused with.
func (s Site) Op() Op { return s.op() }

// Templates names the templates that run the bytecode, as they are now. A return may take three.
func (s Site) Templates() (names []string) {
	bcis := s.method.BCIs()
	for bci := bcis[s.at]; s.at < len(bcis) && bcis[s.at] == bci; {
		t := &s.in.templates[s.op()]
		names, s.at = append(names, t.name), s.at+t.words
		if t.out == leaves {
			break
		}
	}
	return names
}

// TemplatesOf names the templates that may run a bytecode, before and after it is resolved.
func TemplatesOf(op bc.Op) (names []string) {
	in, _ := bc.Decode(append([]byte{byte(op)}, make([]byte, 16)...), 0) // for its normal form
	op = sameAs(in.Op)
	prefixes, known := map[bc.Op][]string{
		bc.Lconst0: {"long"}, bc.Lconst1: {"long"}, bc.Dconst0: {"double"}, bc.Dconst1: {"double"},
		bc.Fconst0: {"word"}, bc.Fconst1: {"word"}, bc.Fconst2: {"word"}, bc.Jsr: {"word", "goto"},
		bc.Ldc: {"word", "reference"}, bc.Ldc2W: {"long", "double"}, bc.Anewarray: {"newarray"},
		bc.Invokestatic: {"call static"}, bc.Invokespecial: {"call direct"}, bc.Invokedynamic: {"call dynamic"},
		bc.Invokevirtual: {"call virtual", "call direct", "call handle"}, bc.Invokeinterface: {"call interface"},
	}[op]
	if !known {
		prefixes = []string{op.String()}
	}
	for _, t := range templateTable(lengthsFor(false)) {
		if t.name == op.String() || slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(t.name+" ", p+" ") }) {
			names = append(names, t.name)
		}
	}
	return names
}

var stateNames = [states]string{"void", "word", "long", "float", "double"}

// StateAt names the state of the top of the stack in which dispatch leads to some code, or is empty if it does not.
func (in *Interpreter) StateAt(code arena.Code) string {
	for s := range states {
		if slices.Contains(in.dispatch[s][:], code.Address(in.arena.Base())) {
			return stateNames[s]
		}
	}
	return ""
}

// StateOfTable names the state whose dispatch table lies at a displacement from the Table register.
func StateOfTable(displacement int) string {
	return stateNames[(displacement/(maxOps*8)+int(states))%int(states)]
}
