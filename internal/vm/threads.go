package vm

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// census counts a VM's threads.
type census struct {
	mu            sync.Mutex
	alive, users  int64 // users are those that are not daemons
	started, peak int64
	changed       chan struct{} // closed when a thread ends, if anybody waits
}

func (c *census) add(threads int64, daemon bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.alive += threads
	if !daemon {
		c.users += threads
	}
	c.started, c.peak = c.started+max(threads, 0), max(c.peak, c.alive)
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}

// awaitZero blocks until one of the counts is zero.
func (c *census) awaitZero(count *int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for *count > 0 {
		if c.changed == nil {
			c.changed = make(chan struct{})
		}
		changed := c.changed
		c.mu.Unlock()
		<-changed
		c.mu.Lock()
	}
}

func (c *census) awaitNone() { c.awaitZero(&c.alive) }

// ThreadCounts implements binding.Machine.
func (vm *VM) ThreadCounts(resetPeak bool) (started, peak int64) {
	c := &vm.census
	c.mu.Lock()
	defer c.mu.Unlock()
	if resetPeak {
		c.peak = c.alive
	}
	return c.started, c.peak
}

// attach makes a thread, in the safe state, for live to run.
func (vm *VM) attach(stackSize uint64, daemon bool) (*binding.Env, error) {
	vm.census.add(1, daemon) // first, so that Close waits for the thread or refuses it
	t, err := vm.world.Attach(stackSize)
	if err != nil {
		vm.census.add(-1, daemon)
		return nil, err
	}
	return routines.Attach(t, &vm.Services, &vm.code.Code), nil
}

// ErrUncaught says that a thread ended with an exception, which its handler has seen.
var ErrUncaught = errors.New("the thread ended with an uncaught exception")

// live is a thread's whole life: it runs body, reports its exception, and ends the thread.
func (vm *VM) live(e *binding.Env, daemon bool, body func() error) error {
	e.LeaveSafe()
	return vm.liveOn(e, daemon, e.Checkpoint(), body)
}

// liveOn is as much of a life as passes on one goroutine.
func (vm *VM) liveOn(e *binding.Env, daemon bool, start thread.Checkpoint, body func() error) (err error) {
	defer func() {
		if errors.Is(err, thread.ErrSuspended) {
			vm.suspend(e, daemon, start)
			return
		}
		e.MaySuspend = false
		e.Rewind(start) // a callback may have called runtime.Goexit
		if !errors.Is(err, ErrBoot) {
			exit(e)
		}
		vm.detach(e, daemon)
	}()

	if err = body(); err == nil || errors.Is(err, thread.ErrSuspended) {
		return err
	}
	e.MaySuspend = false
	if e.CancelCause() != nil { // whoever cancelled the thread needs no report
		return ErrUncaught
	}
	if !e.Self().IsNull() && throw.Is(err, "java/lang/Throwable") {
		exception := e.Calls.Exception(e.Thread, err)
		_, err = e.Calls.CallSpecial(e.Thread, e.Globals.Classes.Thread.Get(), "dispatchUncaughtException", "(Ljava/lang/Throwable;)V",
			e.Self().Value(), exception.Value())
		reportHandlerFailure(e, err)
		err = ErrUncaught
	}
	return err
}

// reportHandlerFailure names the exception of an uncaught-exception handler, which is otherwise dropped.
func reportHandlerFailure(e *binding.Env, err error) {
	if thrown, ok := errors.AsType[*throw.Thrown](err); ok {
		class, name := thrown.Exception.Class().String(), e.Name()
		e.Blocking(func() {
			fmt.Fprintf(e.Host.Stderr(), "\nException: %s thrown from the UncaughtExceptionHandler in thread %q\n", class, name)
		})
	}
}

func (vm *VM) suspend(e *binding.Env, daemon bool, start thread.Checkpoint) {
	e.Suspend(func() {
		_ = vm.liveOn(e, daemon, start, func() error { // only a thread that nobody waits for may suspend
			_, err := vm.Calls.Continue(e.Thread)
			return err
		})
	})
}

// exit tells the JDK that a thread has ended.
func exit(e *binding.Env) {
	if e.Self().IsNull() {
		return
	}
	e.Recover()
	_, _ = e.Calls.CallSpecial(e.Thread, e.Globals.Classes.Thread.Get(), "exit", "()V", e.Self().Value()) // its exception is dropped too

	e.ReleaseLooseLocks()
	e.Announce(&e.World.Events.Ending)
	defer e.UnlockTo(e.LockTop)
	if e.Lock(e.Self()) == nil {
		e.SetStatus(thread.Terminated)
		object.Set[int64](e.Self().Get(), e.Globals.Offsets.ThreadEetop, 0)
		_ = e.Notify(e.Self().Get(), true) // the lock is held
	}
}

// detach undoes attach, for a thread that is running.
func (vm *VM) detach(e *binding.Env, daemon bool) {
	e.Untether()
	e.EnterSafe()
	e.Detach()
	vm.leaveFamily(e.Thread)
	vm.refundThread(e.Thread)
	vm.census.add(-1, daemon)
}

// Attach makes a thread that belongs to no goroutine, and returns it running. Retire ends it. The error holds no handle.
func (vm *VM) Attach(name string, daemon bool) (*binding.Env, error) {
	e, err := vm.attach(vm.Settings.StackSize, daemon)
	if err != nil {
		return nil, err
	}
	e.LeaveSafe()
	if err = makeThreadObject(e, name, daemon); err == nil {
		e.ReleaseHandles(0)
		return e, nil
	}
	if thrown, ok := errors.AsType[*throw.Thrown](err); ok {
		err = throw.New(strings.Clone(thrown.Exception.Class().Name()), "%s", thrown.Message())
	}
	vm.detach(e, daemon)
	return nil, err
}

// Retire ends a running thread that Attach made.
func (vm *VM) Retire(e *binding.Env, daemon bool) {
	defer vm.detach(e, daemon)
	exit(e)
}

func isDaemon(t *thread.Thread, javaThread object.Object) bool {
	holder := javaThread.Object(t.Globals.Offsets.ThreadHolder)
	return holder.IsNull() || object.GetField[bool](holder, known.FieldHolderDaemon)
}

// bind makes a java.lang.Thread the object of a thread.
func bind(t *thread.Thread, javaThread object.Object) {
	t.Object, t.Current = javaThread.Ref(), javaThread.Ref()
	object.Set(javaThread, t.Globals.Offsets.ThreadEetop, int64(t.ID))
	t.SetStatus(thread.Runnable)
}

// StartThread implements binding.Machine.
func (vm *VM) StartThread(e *binding.Env, javaThread object.Handle) (err error) {
	holder := javaThread.Get().Object(e.Globals.Offsets.ThreadHolder)
	daemon := object.GetField[bool](holder, known.FieldHolderDaemon)
	stackSize := cmp.Or(uint64(max(object.GetField[int64](holder, known.FieldHolderStackSize), 0)), vm.Settings.StackSize)
	if err := vm.chargeThread(e, stackSize); err != nil {
		return err
	}
	var child *binding.Env
	if e.Blocking(func() { child, err = vm.attach(stackSize, daemon) }); err != nil {
		return err
	}
	vm.noteThread(child.Thread, stackSize)
	bind(child.Thread, javaThread.Get())
	for _, hear := range vm.Events().Starting.All() {
		hear(e.Thread, javaThread)
	}
	child.MaySuspend = true
	if !daemon {
		vm.inheritFamily(e.Thread, child.Thread)
	}
	go func() {
		_ = vm.live(child, daemon, func() error { // nobody waits for the outcome
			child.Announce(&vm.Events().Started)
			_, err := vm.Calls.CallVirtual(child.Thread, child.Globals.Classes.Thread.Get(), "run", "()V", child.Self().Value())
			return err
		})
	}()
	return nil
}

// makeThreadObject gives a thread that Go started its java.lang.Thread.
func makeThreadObject(e *binding.Env, name string, daemon bool) error {
	threads := e.Globals.Classes.Thread.Get()
	if err := e.Resolver.Initialize(e.Thread, threads); err != nil {
		return err
	}
	text, err := e.Keep(e.NewString(name))
	if err != nil {
		return err
	}
	self, err := e.NewInstance(threads)
	if err != nil {
		return err
	}
	bind(e.Thread, self) // the constructor knows this case by finding itself the current thread
	_, err = e.Calls.CallSpecial(e.Thread, threads, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
		e.Self().Value(), e.Globals.MainGroup.In(e.Range()).Value(), text.Value())
	if err == nil {
		object.SetField(e.Self().Get().Object(e.Globals.Offsets.ThreadHolder), known.FieldHolderDaemon, daemon)
		e.SetStatus(thread.Runnable)
		e.Announce(&e.World.Events.Started)
	}
	return err
}

// Run implements binding.Machine.
func (vm *VM) Run(name string, body func(*binding.Env) error) error { return vm.run(name, true, body) }

// RunAsMain is Run on a thread like the one that boots: named main, no daemon, with the system loader as its context.
func (vm *VM) RunAsMain(body func(*binding.Env) error) error {
	return vm.run("main", false, func(e *binding.Env) error {
		loader, err := e.CallStatic("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;")
		if err == nil {
			_, err = e.Call(e.Self(), "setContextClassLoader", "(Ljava/lang/ClassLoader;)V", loader)
		}
		if err != nil {
			return err
		}
		return body(e)
	})
}

func (vm *VM) run(name string, daemon bool, body func(*binding.Env) error) error {
	e, err := vm.attach(vm.Settings.StackSize, daemon)
	if err != nil {
		return err
	}
	return vm.live(e, daemon, func() error {
		if err := makeThreadObject(e, name, daemon); err != nil {
			return err
		}
		return body(e)
	})
}
