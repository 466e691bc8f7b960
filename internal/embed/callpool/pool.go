// Package callpool puts the Go program's calls on Java threads, and stops them when their contexts end.
//
// A call borrows an idle thread from a pool, which takes one atomic exchange, and runs it on the caller's
// own goroutine (this file). A context can lend a thread instead, so that the calls of a callback nest in the Java
// call that made it (lease.go). Cancellation costs a short call nothing (watch.go). A call from a test's
// synctest bubble steps out of it (bubble.go).
package callpool

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/goroutine"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
	"github.com/bromovm/bromo/internal/vm"
)

// maxPooled bounds the threads that are kept. A call that finds them all busy gets a thread for itself alone.
const maxPooled = 1024

// Pool serves the calls into one VM.
type Pool struct {
	machine *vm.VM
	// export turns an error that may hold a handle into one that can leave the call. The thread is running,
	// or nil if there is none.
	export func(*Thread, error) error

	threads atomic.Pointer[[]*Thread] // replaced, never changed
	armed   atomic.Bool               // the nudger will fire
	leases  atomic.Int64              // how many contexts lend a thread
	nudger  *time.Timer
	closing atomic.Bool

	lifetime context.Context // ends when the VM stops
	inGo     atomic.Int64    // how many threads wait for the program's own Go code

	mu       sync.Mutex       // guards replacing threads, and attached
	attached map[*Thread]bool // pooled or not
	serial   atomic.Int64

	loader       object.Handle // the application's
	loaderOffset object.Offset // of Thread.contextClassLoader
}

// Thread is a Java thread, as the Go program's calls use it.
type Thread struct {
	*binding.Env
	pool   *Pool
	daemon bool
	pooled bool

	ctx       context.Context // of the innermost call
	unwatched bool            // ctx is not among the watches yet
	watches   *watch
	bubble    *bubble // that the innermost call has left, if any
	// crossings counts the passages between Java and the program's Go code, and so is odd while that runs.
	crossings atomic.Uint32
}

// New makes the pool of a VM that has booted, on one of its running threads.
func New(machine *vm.VM, e *binding.Env, loader *object.Loader, export func(*Thread, error) error) *Pool {
	p := &Pool{machine: machine, export: export, loader: loader.Object(), attached: map[*Thread]bool{},
		loaderOffset: e.Globals.Classes.Thread.Get().OffsetOf(known.ThreadContextClassLoader)}
	p.threads.Store(new([]*Thread))
	p.nudger = time.AfterFunc(nudgeAfter, p.nudge)
	lifetime, end := context.WithCancel(context.Background())
	p.lifetime = lifetime
	go func() {
		<-machine.Ended()
		end()
	}()
	return p
}

// Do runs body on a running thread, and cancels it if ctx ends. The handles that body makes end with it.
func (p *Pool) Do(ctx context.Context, body func(*Thread) error) error {
	if ctx.Err() != nil {
		return refusal(ctx)
	}
	if goroutine.InBubble() {
		return p.doOutside(ctx, body)
	}
	return p.do(ctx, body)
}

// do is apart from Do so that doOutside does not recurse, which would move every body to the heap.
func (p *Pool) do(ctx context.Context, body func(*Thread) error) error {
	if p.leases.Load() != 0 {
		if l := p.borrow(ctx); l != nil {
			return l.do(ctx, body)
		}
	}
	if p.closing.Load() {
		return p.errClosed()
	}
	t := p.claim()
	if t != nil {
		t.refresh()
	} else {
		var err error
		if t, err = p.grow(); err != nil {
			return err
		}
	}
	t.ctx, t.unwatched = ctx, true
	if !t.pooled {
		t.Linger()
	} else if !p.armed.Load() && ctx.Done() != nil {
		p.arm()
	}
	return t.run(nil, body)
}

// DoAlone is Do on a new thread of that name, which ends with the call. An empty name is a numbered one.
func (p *Pool) DoAlone(ctx context.Context, name string, daemon bool, body func(*Thread) error) error {
	left := bubbleOf(ctx)
	return Outside(ctx, func(ctx context.Context) error {
		t, err := p.attach(name, daemon)
		if err != nil {
			return err
		}
		t.ctx, t.unwatched, t.bubble = ctx, true, left
		t.Linger()
		return t.run(nil, body)
	})
}

// claim takes an idle thread, if there is one, and makes it running.
// The search starts at a place that depends on the goroutine's stack,
// so that goroutines tend to keep to threads of their own.
func (p *Pool) claim() *Thread {
	threads := *p.threads.Load()
	const stackShift, goldenRatio = 13, 0x9e3779b9
	i := int(uint64(uint32(uintptr(unsafe.Pointer(&threads))>>stackShift)*goldenRatio) * uint64(len(threads)) >> 32)
	for range threads {
		if t := threads[i]; t.IsShelved() && t.Take() {
			return t
		}
		if i++; i == len(threads) {
			i = 0
		}
	}
	return nil
}

// refresh keeps what one call did to its thread from surprising the next.
func (t *Thread) refresh() {
	self := t.Self().Get()
	if loader := t.pool.loader.Get(); *self.Slot(t.pool.loaderOffset) != loader.Ref() {
		self.SetObject(t.pool.loaderOffset, loader)
	}
	object.Set(self, t.Globals.Offsets.ThreadInterrupted, false)
}

func (p *Pool) attach(name string, daemon bool) (*Thread, error) {
	if p.closing.Load() {
		return nil, p.errClosed()
	}
	if name == "" {
		name = fmt.Sprintf("Go-%d", p.serial.Add(1))
	}
	e, err := p.machine.Attach(name, daemon)
	if err != nil {
		return nil, p.export(nil, err)
	}
	t := &Thread{Env: e, pool: p, daemon: daemon}
	e.Embedder = t
	t.refresh()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.attached[t] = true
	return t, nil
}

func (p *Pool) grow() (*Thread, error) {
	t, err := p.attach("", true)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if threads := *p.threads.Load(); len(threads) < maxPooled {
		threads, t.pooled = append(slices.Clip(threads), t), true
		p.threads.Store(&threads)
	}
	return t, nil
}

// retire ends a thread that is claimed and running.
func (t *Thread) retire() {
	p := t.pool
	p.mu.Lock()
	delete(p.attached, t)
	if t.pooled {
		threads := slices.DeleteFunc(slices.Clone(*p.threads.Load()), func(other *Thread) bool { return other == t })
		p.threads.Store(&threads)
	}
	p.mu.Unlock()
	p.machine.Retire(t.Env, t.daemon)
}

// run makes the call, on a thread that l lent or else that was claimed, and gives the thread back.
func (t *Thread) run(l *lease, body func(*Thread) error) (err error) {
	start, handles, returned := t.Checkpoint(), t.Handles(), false
	defer func() {
		if !returned {
			err = t.salvage(start, recover())
		}
		t.ReleaseHandles(handles)
		t.Untether() // the goroutine is the caller's
		if l == nil {
			t.giveBack(returned)
		}
	}()
	if err = t.Aborted(); err == nil {
		err = body(t)
	}
	if err != nil || t.CancelCause() != nil {
		err = t.explain(err)
	}
	returned = true
	return err
}

// explain gives the error of a call. Code that has heard of a cancellation answers it in its own way, with any exception
// or with half a result, so that is the outcome, whatever the code says.
func (t *Thread) explain(err error) error {
	if t.CancelCause() == nil || throw.IsUnwind(err) {
		err = t.pool.export(t, err)
	}
	if cause := t.CancelCause(); cause != nil && t.Aborted() == nil {
		return t.pool.export(nil, cause)
	}
	return err
}

// salvage repairs the thread after a panic, or after runtime.Goexit, for which the value is nil.
func (t *Thread) salvage(start thread.Checkpoint, panicked any) error {
	t.Rewind(start)
	t.pool.machine.Taint()
	if err, ok := panicked.(error); ok && errors.Is(err, arena.ErrFull) {
		return t.pool.export(nil, throw.New(throw.OutOfMemory, "Metaspace"))
	}
	return fmt.Errorf("bromo: panic in a call: %v\n%s", panicked, debug.Stack())
}

// giveBack retires a thread that was stopped by force, since its thread locals may be in any state.
func (t *Thread) giveBack(sound bool) {
	sound = sound && !t.WasForced()
	if t.watches != nil {
		t.unwatch()
	}
	t.ctx, t.unwatched = nil, false
	if !sound || !t.pooled {
		t.retire()
		return
	}
	t.Shelve()
}

// RetireIdle ends the threads that serve no call.
func (p *Pool) RetireIdle() {
	for t := p.claim(); t != nil; t = p.claim() {
		t.retire()
	}
}

// StartClosing refuses new calls, but for those that nest in a callback, and interrupts those in progress.
func (p *Pool) StartClosing() {
	p.closing.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	for t := range p.attached {
		t.Interrupt(vm.ErrClosed)
	}
}

// errClosed tells why the VM has ended, or is about to.
func (p *Pool) errClosed() error {
	select {
	case <-p.machine.Ended():
		return p.export(nil, p.machine.Wait())
	default:
		return p.export(nil, vm.ErrClosed)
	}
}

// WaitsForGo reports whether any thread waits for the program's own Go code, which nothing can stop.
func (p *Pool) WaitsForGo() bool { return p.inGo.Load() > 0 }

// Drain retires the threads of a VM that was stopped, as their calls end. It returns once done is closed.
func (p *Pool) Drain(done <-chan struct{}) {
	p.nudger.Stop()
	for pause := 50 * time.Microsecond; ; pause = min(2*pause, time.Second) {
		p.RetireIdle()
		select {
		case <-done:
			return
		case <-time.After(pause): // a call was ending as the VM stopped, and a signal would cost every call
		}
	}
}

// CallStatic is Do for a static method whose class is initialized, and whose result is a primitive.
func (p *Pool) CallStatic(ctx context.Context, m *object.Method, args []object.Value) (bits uint64, err error) {
	body := func(t *Thread) error {
		v, err := t.Calls.Call(t.Thread, m, args...)
		bits = v.Bits
		return err
	}
	if ctx.Err() != nil || goroutine.InBubble() {
		err = p.Do(ctx, body)
	} else {
		err = p.do(ctx, body) // which spares the quickest calls a frame
	}
	return bits, err
}
