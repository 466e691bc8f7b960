// Package jit decides what to compile and when, runs the compiler, and keeps track of the code.
//
// The interpreter reports methods and loops that grow hot (policy.go). They wait in a queue for a background thread,
// which takes each through the pipeline (compile.go) and publishes the result in the method's entry cells. Code is
// retired when better code replaces it or an assumption fails, and freed once no frame runs it (code.go).
//
// docs/compiler.md is the guide.
package jit

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/elementary"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/jit/codegen"
	"github.com/bromovm/bromo/internal/jit/opt"
	"github.com/bromovm/bromo/internal/jit/tuning"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Config describes a broker.
type Config struct {
	tuning.Flags
	// Eager is -Xcomp: a method is compiled before its first run.
	Eager bool

	World   *thread.World
	Loaders *loader.Registry
	Stubs   *stubs.Stubs
	Log     io.Writer
}

// Broker is a VM's compiler.
type Broker struct {
	Config
	// StopsAt, if set before anything is compiled, says where the code of a watched method is to trap.
	StopsAt func(frame.Activation) bool
	// KeepsLocals, likewise, lets a debugger read any local of a compiled frame.
	KeepsLocals bool
	statistics  atomic.Pointer[Statistics]
	atWork      atomic.Pointer[thread.Thread]

	target      backend.Target
	interpreter *interp.Interpreter
	routines    map[backend.Name]backend.Routine
	started     time.Time

	// mu guards what follows, and Method.Overridden. Only running threads take it, and never across a safepoint.
	mu      sync.Mutex
	methods map[*object.Method]*record
	queue   []*unit
	codeTable
	background     *thread.Thread
	startingThread bool
	campaign       campaign
	// frozen reads the records and the code of a snapshot. It is nil once they have been needed.
	frozen                               func() *Saved
	trapsWhileFrozen, samplesWhileFrozen int
	// changes counts the calls of Drop since the last compilation began.
	changes int

	// compiling guards pipeline. A thread waits for it in the safe state.
	compiling sync.Mutex
	pipeline  *pipeline
	stopped   sync.WaitGroup
}

// record is what the broker knows of a method.
type record struct {
	whole unit
	loops map[int]*unit
	// losses counts the compilations that have lost each wager in the method, whichever method they were of.
	losses map[opt.Wager]int
	// earlyReports counts how often the method was found hot, for as long as its class is being initialized.
	earlyReports int
	// size is that of the method's code at the first stage. Later stages inline more, which says nothing of the method.
	size int
}

// unit is something to compile: a method, or the rest of one from a loop.
type unit struct {
	record  *record
	method  *object.Method
	loopBCI int
	locks   int

	code         *code
	compilations int
	// lostRounds counts the compilations that lost wagers have caused.
	lostRounds int
	queued     bool
	refused    bool
	// heat is what makes a unit go first: reports from its loops and traps. calls is Method.Calls when it was queued.
	heat, calls uint32
	progress
}

// New makes a broker. Generate must follow.
func New(config Config) (*Broker, error) {
	for _, name := range config.DisabledPasses {
		if !opt.IsOptional(name) && !slices.Contains([]string{"inline", "fold", "number", "loads", "catch", "thread", "peel", "routines", "survey"}, name) {
			return nil, fmt.Errorf("-XX:DisablePass: there is no optional pass %q; docs/compiler.md lists them", name)
		}
	}
	if config.Eager {
		config.Foreground = true
	}
	if config.CodeCacheSize != 0 {
		config.World.Heap.Arena().LimitCode(max(config.CodeCacheSize, smallestCodeCache))
	}
	config.Threshold = cmp.Or(config.Threshold, defaultThreshold)
	config.SampleInterval = cmp.Or(config.SampleInterval, defaultSampleInterval)
	b := &Broker{Config: config, target: codegen.Machine{Baseline: config.BaselineCPU}, started: time.Now(),
		methods: map[*object.Method]*record{}, codeTable: newCodeTable()}
	config.World.Events.Defining.Add(b.classDefined)
	config.World.Events.Kept.Add(b.kept)
	config.World.Events.Redefined.Add(b.redefined)
	config.World.Events.Unloading.Add(b.unloading)
	return b, nil
}

const smallestCodeCache = 256 << 10

// Generate emits the interpreter that feeds the broker, and the routines that compiled code calls.
func (b *Broker) Generate() (_ *interp.Interpreter, err error) {
	a := b.World.Heap.Arena()
	if b.interpreter, err = interp.Generate(a, b.Stubs, b.thresholds()); err == nil && !b.without("routines") {
		b.routines, err = b.target.GenerateRoutines(a, b.Stubs)
	}
	return b.interpreter, err
}

func (b *Broker) without(pass string) bool { return slices.Contains(b.DisabledPasses, pass) }

func nameOf(m *object.Method) string { return m.Class().String() + "." + m.Name() }

func matches(patterns []string, m *object.Method) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.ReplaceAll(nameOf(m), "/", ".")) // a malformed pattern matches nothing
		return matched
	})
}

// excluded reports whether a method must stay interpreted.
func (b *Broker) excluded(m *object.Method) bool {
	// The JDK asks the VM for an argument of this one's frame.
	if m.Name() == "runWith" && m.Class().Package() == "java/lang" {
		return true
	}
	return m.Is(object.Observed) || matches(b.Exclude, m) || len(b.Only) > 0 && !matches(b.Only, m)
}

// unitOf needs b.mu.
func (b *Broker) unitOf(m *object.Method, loopBCI int) *unit {
	r := b.methods[m]
	if r == nil {
		r = &record{}
		r.whole = unit{record: r, method: m, loopBCI: compiled.NoLoop,
			refused: b.excluded(m) || interp.ElementaryOf(m) != elementary.None} // its bytecode is only for unusual arguments
		b.methods[m] = r
	}
	if loopBCI == compiled.NoLoop {
		return &r.whole
	}
	if r.loops[loopBCI] == nil {
		*r.loop(loopBCI) = unit{record: r, method: m, loopBCI: loopBCI, refused: b.excluded(m)}
	}
	return r.loops[loopBCI]
}

// loop adds an empty unit for a loop.
func (r *record) loop(bci int) *unit {
	if r.loops == nil {
		r.loops = map[int]*unit{}
	}
	r.loops[bci] = new(unit)
	return r.loops[bci]
}

// enqueue needs b.mu. The caller must go on to serve.
func (b *Broker) enqueue(u *unit) {
	if !u.queued && !u.refused {
		u.queued, u.calls, b.queue = true, u.method.Calls, append(b.queue, u)
	}
}

// serve sees to it that the queue is worked off: by the calling thread, or by the background one.
func (b *Broker) serve(t *thread.Thread) {
	if b.Foreground {
		for b.compileNext(t) {
		}
		return
	}
	b.lock()
	defer b.mu.Unlock()
	if b.background != nil {
		b.background.Wake()
	} else if !b.startingThread && len(b.queue) > 0 {
		b.startingThread = true
		b.stopped.Go(b.work)
	}
}

// work is the background thread. It ends when the VM aborts all threads.
func (b *Broker) work() {
	t, err := b.World.Attach(thread.MinStackSize)
	if err != nil {
		return
	}
	defer t.Detach()
	t.LeaveSafe()
	defer t.EnterSafe()
	b.lock()
	b.background = t
	b.mu.Unlock()
	for t.Await(b.untilProbe(), b.hasWork) == nil {
		if !b.hasWork() && b.untilProbe() <= 0 {
			b.probe(t)
			continue
		}
		b.atWork.Store(t)
		b.compileNext(t)
		b.atWork.Store(nil)
	}
}

// Wait returns once the background thread has ended, which it does when the VM is stopped.
func (b *Broker) Wait() { b.stopped.Wait() }

func (b *Broker) hasWork() bool {
	b.lock()
	defer b.mu.Unlock()
	return len(b.queue) > 0
}

// hottest takes the unit that has run most while it waited, or returns nil.
func (b *Broker) hottest() *unit {
	b.lock()
	defer b.mu.Unlock()
	if len(b.queue) == 0 {
		return nil
	}
	urgency := func(u *unit) uint64 { return uint64(u.method.Calls-u.calls) + uint64(u.heat) }
	best := 0
	for i, u := range b.queue {
		if urgency(u) > urgency(b.queue[best]) {
			best = i
		}
	}
	u := b.queue[best]
	b.queue = slices.Delete(b.queue, best, best+1)
	return u
}

func (b *Broker) print(u *unit, format string, args ...any) {
	if !b.Print {
		return
	}
	name := nameOf(u.method)
	if u.loopBCI != compiled.NoLoop {
		name += fmt.Sprintf(" @ %d", u.loopBCI)
	}
	_, _ = fmt.Fprintf(b.Log, "%7d  %s %s\n", time.Since(b.started).Milliseconds(), name, fmt.Sprintf(format, args...)) // a log must not stop the program
}
