package jit

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/bromovm/bromo/internal/cpu/disasm"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/jit/build"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/opt"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// pipeline is the stages of the compiler, with the memory that they reuse.
type pipeline struct {
	graph     ir.Graph
	builder   *build.Builder
	allocator regalloc.Allocator
	emitter   backend.Emitter
}

func (b *Broker) newPipeline() *pipeline {
	return &pipeline{
		builder: build.New(build.Config{Interpreter: b.interpreter, Loaders: b.Loaders, Routines: b.routines, Has: b.target.Has, Without: b.without,
			MayInline:    func(m *object.Method) bool { return !b.excluded(m) && !matches(b.DontInline, m) },
			CodeSize:     b.codeSize,
			FindingsOf:   b.findingsOf,
			IsOverridden: b.isOverridden,
			StopsAt:      b.StopsAt,
			KeepsLocals:  b.KeepsLocals,
		}),
		allocator: regalloc.Allocator{Machine: b.target},
		emitter:   b.target.NewEmitter(b.World.Heap.Arena(), b.Stubs, b.DeoptimizeAtRandom > 0),
	}
}

// errFault marks a fault of the compiler's own.
var errFault = errors.New("compiler fault")

// compileNext compiles one unit, and reports false if there was none.
func (b *Broker) compileNext(t *thread.Thread) bool {
	if !b.hasWork() {
		return false
	}
	t.Blocking(b.compiling.Lock)
	defer b.compiling.Unlock()
	u := b.hottest()
	if u == nil {
		return false
	}
	defer t.ReleaseHandles(t.Handles())
	t.Handle(u.method.Class().Mirror().Get())
	if b.pipeline == nil {
		b.pipeline = b.newPipeline()
	}

	start := kernel.Now()
	blob, result, err := b.compile(t, u)
	if err == nil {
		err = b.install(u, blob, result)
	}
	b.noteOutcome(blob, kernel.Since(start), err)
	if err == nil {
		b.print(u, "(%d bytes, %d inlined): %d bytes of code in %.2f ms%s", len(u.method.Code().Bytes), result.Inlined, blob.Size,
			kernel.Since(start).Seconds()*1000, b.stageOf(u).suffix())
	} else {
		b.print(u, "is not compiled: %v", err)
		if blob != nil {
			b.free(blob)
		}
		b.giveUp(u, err)
	}
	if b.Verify && errors.Is(err, errFault) {
		panic(fmt.Errorf("%s: %w", nameOf(u.method), err))
	}
	if b.shouldReclaim(errors.Is(err, arena.ErrCodeFull)) {
		t.StopTheWorld(b.reclaim)
	}
	return true
}

// compile makes a blob, which the caller must free if there is an error too. A fault in the compiler only leaves the
// method interpreted.
func (b *Broker) compile(t *thread.Thread, u *unit) (blob *compiled.Blob, result build.Result, err error) {
	defer func() {
		p := recover()
		if cause, ok := p.(error); ok && errors.Is(cause, arena.ErrFull) {
			err = cause
		} else if p != nil {
			err = fmt.Errorf("%w: %v\n%s", errFault, p, debug.Stack())
		}
	}()
	b.lock()
	b.changes = 0
	request := build.Request{Method: u.method, LoopBCI: u.loopBCI, Locks: u.locks, Prune: u.compilations < mostPruned}
	options := opt.Options{CanRun: b.target.CanRun, Without: b.without}
	u.brief(&request)
	request.Hot = request.Hot || u.stage == first && b.without("survey") // no later stage will do more
	b.mu.Unlock()

	options.Metadata = func(offset int64) int32 { return *(*int32)(t.Range().At(uint64(offset))) }
	options.HasField = func(c arena.Ptr[object.Class], f arena.Ptr[object.Field]) bool {
		return c.In(t.Range()).IsSubtypeOf(f.In(t.Range()).Class())
	}

	p, dump := b.pipeline, matches(b.Dump, u.method)
	result, err = p.builder.Build(t, &p.graph, request)
	if err == nil && b.surveyAgain(u, &request, result) {
		result, err = p.builder.Build(t, &p.graph, request)
	}
	if err != nil {
		return nil, result, err
	}
	p.graph.IsSampled = b.stageOf(u).isSampled() && !b.without("survey")
	slices.Sort(result.Methods)
	result.Methods = slices.Compact(result.Methods)
	options.Losses = b.lossesFor(u, result.Methods)
	if dump || b.Verify {
		options.After = func(pass string) error { return b.inspect(u, pass, dump) }
	}
	var space arena.Space
	blob = arena.Make[compiled.Blob](t.Heap().Arena(), &space)
	blob.Space, blob.Method, blob.LoopBCI = space, arena.PtrTo(u.method), int32(u.loopBCI)
	blob.Objects = arena.SpanOf(arena.MakeSlice[object.Ref](t.Heap().Arena(), &blob.Space, len(result.Objects)))
	if request.Surveys {
		blob.Counters = arena.SpanOf(arena.MakeSlice[uint32](t.Heap().Arena(), &blob.Space, result.Plan.Words))
	}
	blob.Methods = arena.SpanOf(arena.Copy(t.Heap().Arena(), &blob.Space, result.Methods))
	t.Blocking(func() { // the rest reads only metadata, which the result's handles keep
		if err = opt.Run(&p.graph, options); err == nil {
			err = p.emitter.Emit(&p.graph, p.allocator.Allocate(&p.graph), blob)
		}
	})
	if dump && err == nil {
		_, _ = fmt.Fprint(b.Log, disasm.Disassemble(t.Range().Bytes(uint64(blob.Start), uint64(blob.Size)), uint32(blob.Start), b.Stubs.Names()))
	}
	return blob, result, err
}

func (b *Broker) inspect(u *unit, pass string, dump bool) error {
	if dump {
		_, _ = fmt.Fprintf(b.Log, "%s%s after %s\n%s", nameOf(u.method), u.method.Descriptor(), pass, &b.pipeline.graph)
	}
	if err := b.pipeline.graph.Check(); err != nil {
		return fmt.Errorf("%w: %w\n%s", errFault, err, &b.pipeline.graph)
	}
	return nil
}

// giveUp leaves a unit to the interpreter: for a while if the cause may pass, and else for good.
func (b *Broker) giveUp(u *unit, cause error) {
	b.lock()
	defer b.mu.Unlock()
	if u.code != nil {
		b.retire(u.code)
	}
	u.queued, u.heat, u.advancing = false, 0, false
	u.compilations++
	u.refused = !errors.Is(cause, errOutdated) && !errors.Is(cause, arena.ErrCodeFull)
	if u.refused && u.stage != first { // more inlining may be what it could not take
		u.progress, u.refused = progress{stage: settled}, false
	}
	if u.loopBCI == compiled.NoLoop {
		b.callLater(u)
	}
}
