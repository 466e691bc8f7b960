package ffi

// C keeps state in its thread's variables, its JNIEnv among them. So a Java thread that calls C stays on that system
// thread from then on: until it ends or, if it runs on a goroutine of the Go program's, until that program's call does.
// The JNIEnv belongs to the system thread, so a copy that C keeps there stays good for the next Java thread.

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// systemThread is used by its thread alone.
type systemThread struct {
	call   cabi.Call // first, where generated code looks
	envs   []*env
	ending bool
}

// currentSystemThread needs the goroutine to be locked to its thread.
func currentSystemThread() *systemThread {
	p := &process
	if s := at[systemThread](callC(p.c.getSpecific, uintptr(p.selfKey))); s != nil {
		return s
	}
	s := new(systemThread)
	p.mu.Lock()
	p.threads[s] = true
	p.mu.Unlock()
	s.setKey(p.selfKey)
	return s
}

func (s *systemThread) setKey(key uint32) { callC(process.c.setSpecific, uintptr(key), addressOf(s)) }

// invoke is callC for a function that may call back, or crash.
func (s *systemThread) invoke(function uintptr, arguments ...uintptr) uintptr {
	s.call.Function = function
	copy(s.call.Words[:], arguments)
	cabi.Invoke(process.plainCall, &s.call)
	return uintptr(s.call.Integer)
}

// find returns the thread's env for a VM, or nil. The thread may be nil too.
func (s *systemThread) find(vm *javaVM) *env {
	if s != nil {
		for _, x := range s.envs {
			if x.vm == vm {
				return x
			}
		}
	}
	return nil
}

// envFor is find, but makes an env if need be.
func (s *systemThread) envFor(b *Bridge) *env {
	vm := b.vm.Load()
	x := s.find(vm)
	if x != nil {
		return x
	}
	x = &env{table: addressOf(&process.envTable), system: s, vm: vm}
	s.envs = append(s.envs, x)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.envs[x] = true
	return x
}

// end follows the end of a thread that C has attached. It lets a round of C's own destructors pass, which may use the JNIEnv.
func (s *systemThread) end() {
	if !s.ending && repeatsDestructors {
		s.ending = true
		s.setKey(process.selfKey)
		s.setKey(process.endKey)
		return
	}
	s.setKey(process.selfKey) // for any native method that Thread.exit calls
	for _, x := range s.envs {
		x.detach()
		if b := x.vm.bridge.Load(); b != nil {
			b.mu.Lock()
			delete(b.envs, x)
			b.mu.Unlock()
		}
	}
	callC(process.c.setSpecific, uintptr(process.selfKey), 0)
	process.mu.Lock()
	defer process.mu.Unlock()
	delete(process.threads, s)
}

// env is a JNIEnv. Generated code uses it too.
type env struct {
	table uintptr
	// block is that of the Java thread while quick functions may use it, and else zero.
	block uintptr
	// pending is the exception that C has yet to see or to return with, or thread.Unwinding.
	pending object.Ref

	// Env is the Java thread, and bridge is its VM's. Both are nil while there is none.
	*binding.Env
	bridge *Bridge
	system *systemThread
	vm     *javaVM
	locals localTable
	// arguments are those of the calls of Java that are in progress. Clearing room on the stack would take a tenth of a call.
	arguments []object.Value
	// outer holds the Java threads that this one's tether has displaced, because Go code that they called calls Java.
	outer []*binding.Env

	// attachment is what state a thread that C has attached is in, and depth counts that thread's calls of doors.
	attachment atomic.Uint32
	depth      int
	daemon     bool
	// unchecked names the call whose exception C has not asked about, under -Xcheck:jni.
	unchecked string
}

// The values of env.attachment. A VM that closes takes an idle thread away from C, which may never detach it.
const (
	notAttached = iota
	idle
	busy
	evicted
)

func (x *env) visitRoots(v heap.Visitor) {
	if x.pending != thread.Unwinding {
		v.Slot(&x.pending)
	}
	x.locals.visit(v)
}

// envOf returns a running thread's env.
func (b *Bridge) envOf(e *binding.Env) *env {
	if x, isTied := e.Tether.(*env); isTied {
		return x
	}
	runtime.LockOSThread()
	x := currentSystemThread().envFor(b)
	x.outer, e.Tether = append(x.outer, x.Env), x
	x.serveFor(b, e)
	return x
}

func (x *env) serveFor(b *Bridge, e *binding.Env) {
	x.Env, x.bridge, x.block = e, b, 0
	if e == nil {
		x.bridge = nil
	} else if !b.checked {
		x.block = addressOf(e.Block)
	}
}

// Cut implements thread.Tether.
func (x *env) Cut() {
	last := len(x.outer) - 1
	if last < 0 { // C attached the thread
		return
	}
	x.serveFor(x.bridge, x.outer[last])
	x.outer = slices.Delete(x.outer, last, last+1)
	runtime.UnlockOSThread()
}

// attach gives the calling thread of C's a Java thread, which it returns running and busy: leave must follow.
func (b *Bridge) attach(name string, daemon bool) (*env, error) {
	e, err := b.services.Machine.Attach(name, daemon)
	if err != nil {
		return nil, err
	}
	s := currentSystemThread()
	s.setKey(process.endKey)
	x := s.envFor(b)
	x.serveFor(b, e)
	x.daemon, x.depth, e.Tether = daemon, 1, x
	x.attachment.Store(busy)
	if name == "" {
		if numbered, err := e.CallStatic("java/lang/Thread", "genThreadName", "()Ljava/lang/String;"); err == nil {
			e.Self().Get().SetField(known.ThreadName, numbered.Handle.Get())
		}
		e.ReleaseHandles(0)
	}
	return x, nil
}

// detach ends the Java thread of a thread that C attached, unless that is in Java. An exception that is pending is uncaught.
func (x *env) detach() (ok bool) {
	if !x.attachment.CompareAndSwap(idle, busy) {
		return x.attachment.Load() == evicted || x.Env == nil
	}
	x.depth = 1
	x.serveFor(x.bridge, x.Env)
	x.LeaveSafe()
	if exception := x.takePending(); !exception.IsNull() {
		_, _ = x.Calls.CallSpecial(x.Thread, x.Globals.Classes.Thread.Get(), "dispatchUncaughtException", "(Ljava/lang/Throwable;)V",
			x.Self().Value(), exception.Value()) // the handler's own exception is dropped
	}
	x.retire()
	x.depth = 0
	x.attachment.Store(notAttached)
	return true
}

// retire ends the Java thread, which is running.
func (x *env) retire() {
	x.locals, x.pending = localTable{}, 0
	x.Machine.Retire(x.Env, x.daemon)
	x.serveFor(nil, nil)
}

// evict ends an attached thread that is idle. Any goroutine may call it, once the VM has stopped.
func (x *env) evict() {
	if x.attachment.CompareAndSwap(idle, evicted) {
		x.LeaveSafe()
		x.retire()
	}
}

// enter makes the thread running as it comes from C. It reports false if there is no Java thread any more.
func (x *env) enter() bool {
	if x.depth > 0 {
		x.depth++
	} else if state := x.attachment.Load(); state != notAttached {
		if !x.attachment.CompareAndSwap(idle, busy) && state != busy {
			return false
		}
		x.depth = 1
		x.serveFor(x.bridge, x.Env)
	}
	if x.Env == nil {
		return false
	}
	if x.Critical == 0 {
		x.LeaveSafe()
	}
	return true
}

// leave undoes enter.
func (x *env) leave() {
	b, isCritical := x.bridge, x.Critical > 0
	if !isCritical {
		x.EnterSafe()
	}
	if x.depth == 0 {
		return
	}
	if x.depth--; x.depth > 0 {
		return
	}
	x.block = 0 // a quick function would not keep the thread from being evicted
	if !isCritical {
		x.attachment.Store(idle)
		if b.closed.Load() && !b.services.Settings.OwnsProcess {
			x.evict()
		}
	}
}

// raise makes an error the pending exception. A forced unwind cannot pass through C's frames, so it waits there as an
// exception that cannot be cleared.
func (x *env) raise(err error) {
	exception := x.Calls.Exception(x.Thread, err)
	switch {
	case !exception.IsNull() && x.pending != thread.Unwinding:
		x.pending = exception.Get().Ref()
	case exception.IsNull():
		x.Abort(err)
		x.pending = thread.Unwinding
		x.awaitEndOfProcess()
	}
}

// awaitEndOfProcess keeps a thread from going back to C with a made-up result, in the moment before the process exits.
func (x *env) awaitEndOfProcess() {
	if x.Settings.OwnsProcess {
		x.EnterSafe()
		select {}
	}
}

// takePending clears the pending exception, and returns it. A forced unwind stays, and is null.
func (x *env) takePending() object.Handle {
	if x.pending == thread.Unwinding {
		return object.Handle{}
	}
	exception := x.Handle(x.pending.In(x.Range()))
	x.pending = 0
	return exception
}

// visit is what a call of C changes in an env, and must put back.
type visit struct {
	locals  localFrame
	pending object.Handle
}

// begin precedes a call of C that gets the JNIEnv.
func (x *env) begin() (v visit) {
	if x.pending != 0 { // C has called Java in spite of it
		v.pending = x.takePending()
	}
	v.locals = x.locals.enter()
	return v
}

// end follows it, and returns its exception.
func (x *env) end(v visit) (err error) {
	x.locals.leave(v.locals)
	x.Critical, x.unchecked = 0, ""
	switch x.pending {
	case 0:
	case thread.Unwinding:
		err = x.Aborted()
	default:
		err = &throw.Thrown{Exception: x.takePending()}
	}
	x.pending = v.pending.Get().Ref()
	return err
}

// invoke calls C in the safe state.
func (x *env) invoke(function uintptr, arguments ...uintptr) uintptr {
	x.EnterSafe()
	defer x.LeaveSafe()
	return x.system.invoke(function, arguments...)
}

// serve runs a function of the JNIEnv's table.
func (x *env) serve(f *cabi.Frame) {
	function := &process.functions[f.Door]
	if x.system != at[systemThread](f.Thread) && x.vm.bridge.Load() != nil && x.vm.bridge.Load().checked {
		fatal(nil, "Using JNIEnv in the wrong thread")
	}
	if !x.enter() {
		f.Return(function.failure)
		return
	}
	t, checked := x.Thread, x.bridge.checked // read now, since the loads would stall after the call
	height := t.Handles()
	if checked {
		x.check(function, f)
	}
	result, err := x.guard(function.run, f)
	if err != nil {
		x.raise(err)
		result = function.failure
	}
	if checked {
		x.noteCall(function, f, result)
	}
	f.Return(result)
	t.ReleaseHandles(height)
	x.leave()
}

// guard keeps a panic from crossing C's frames.
func (x *env) guard(run func(*env, *cabi.Frame) (uint64, error), f *cabi.Frame) (result uint64, err error) {
	returned := false
	defer func() {
		if !returned {
			err = routines.PanicError(recover())
		}
	}()
	result, err = run(x, f)
	returned = true
	return result, err
}
