package jdwp

// The commands about the frames of a suspended thread. A frame's ID is its height on the stack.

import (
	"iter"
	"slices"

	"github.com/bromovm/bromo/internal/exec/continuation"
	"github.com/bromovm/bromo/internal/exec/routines"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// stack is what a java.lang.Thread is doing. Its objects are raw.
type stack struct {
	scopes  []routines.Scope // the innermost first
	locks   []continuation.HeldLock
	awaited object.Object
}

// isShown is false of a method handle's linker, which has no place in its class.
func isShown(m *object.Method) bool { return !m.Is(object.Polymorphic) }

func scopesOf(frames iter.Seq[frame.Frame], locate func(index int, f frame.Frame) func() frame.Frame, isCopy bool) (scopes []routines.Scope) {
	for index, f := range slices.Collect(frames) {
		add := func(m *object.Method, bci, inlined int) {
			if isShown(m) {
				scopes = append(scopes, routines.Scope{Activation: frame.Activation{Method: m, BCI: bci}, Frame: locate(index, f), Inlined: inlined, IsCopy: isCopy})
			}
		}
		if kind := f.Kind(); kind == frame.Interpreted {
			add(f.Method(), f.BCI(), 0)
		} else if kind == frame.Compiled {
			inlined := 0
			for scope := range f.Site().State {
				add(scope.Method.Get(), int(scope.BCI), inlined)
				inlined++
			}
		}
	}
	return scopes
}

// stackOf needs a stopped world.
func (x *exchange) stackOf(javaThread object.Handle) (s stack) {
	o := javaThread.Get()
	if isVirtual(o) && continuation.IsFrozen(o.Field(known.VirtualThreadCont)) {
		return x.frozenStack(x.env.Handle(o.Field(known.VirtualThreadCont)))
	}
	if isVirtual(o) {
		if o = o.Field(known.VirtualThreadCarrierThread); o.IsNull() {
			return stack{}
		}
	}
	t := x.World.Find(o)
	if t == nil || o != javaThread.Get() && t.Carried() == nil {
		return stack{}
	}
	frames, skipped := frame.Walk(t.Range(), t.Anchor), 0
	if m := t.Carried(); m != nil && o != javaThread.Get() {
		frames = frame.WalkBelow(t.Range(), t.Anchor, m.Entered.SP)
	} else if m != nil {
		frames, skipped = frame.Walk(t.Range(), m.Entered), heightOf(t)
	}
	s.scopes = scopesOf(frames, func(_ int, f frame.Frame) func() frame.Frame { return func() frame.Frame { return f } }, false)
	for monitor, depth := range t.OwnedMonitors() {
		if depth < 0 || skipped <= depth && depth < skipped+len(s.scopes) {
			s.locks = append(s.locks, continuation.HeldLock{Object: monitor, Depth: max(depth-skipped, -1)})
		}
	}
	if skipped == 0 {
		s.awaited, _ = t.Awaited()
	}
	return s
}

func (x *exchange) frozenStack(frozen object.Handle) stack {
	inspected := continuation.Inspect(frozen.Get())
	x.copied = continuation.CopyFrames(frozen.Get())
	return stack{locks: inspected.Locks, awaited: inspected.Monitor,
		scopes: scopesOf(slices.Values(x.copied.Frames), func(index int, _ frame.Frame) func() frame.Frame {
			return func() frame.Frame {
				x.copied.Refresh(frozen.Get())
				return x.copied.Frames[index]
			}
		}, true)}
}

// withStack reads a thread that must be suspended, and shows its stack while the world is stopped.
func (x *exchange) withStack(use func(stack)) object.Handle {
	javaThread := x.thread()
	need(statusOfThread(javaThread.Get()) != thread.Terminated, invalidThread)
	need(x.suspensionsOf(javaThread) > 0, threadNotSuspended)
	x.stopped(func() { use(x.stackOf(javaThread)) })
	return javaThread
}

func (x *exchange) frameCount() { x.withStack(func(s stack) { x.out.int(len(s.scopes)) }) }

func (x *exchange) frames() {
	x.withStack(func(s stack) {
		first, count := x.in.int(), x.in.int()
		if count == -1 {
			count = len(s.scopes) - first
		}
		need(0 <= first && first <= len(s.scopes), invalidIndex)
		need(0 <= count && count <= len(s.scopes)-first, invalidLength)
		height := len(s.scopes) - first
		list(&x.out, s.scopes[first:][:count], func(scope routines.Scope) {
			x.out.id(uint64(height))
			x.out.location(scope.Activation)
			height--
		})
	})
}

// ownedMonitors names each monitor once, with the frame that took it last.
func (x *exchange) ownedMonitors(withDepths bool) {
	x.withStack(func(s stack) {
		seen := map[object.Object]bool{}
		list(&x.out, slices.DeleteFunc(s.locks, func(lock continuation.HeldLock) bool {
			isRepeat := seen[lock.Object]
			seen[lock.Object] = true
			return isRepeat
		}), func(lock continuation.HeldLock) {
			if x.out.tagged(lock.Object); withDepths {
				x.out.int(lock.Depth)
			}
		})
	})
}

func (x *exchange) contendedMonitor() { x.withStack(func(s stack) { x.out.tagged(s.awaited) }) }

// scope reads a thread and one of its frames, and returns how deep that lies.
func (x *exchange) scope() (javaThread object.Handle, scopes []routines.Scope, depth int) {
	javaThread = x.withStack(func(s stack) { scopes = s.scopes })
	height := x.in.id()
	need(0 < height && height <= uint64(len(scopes)), invalidFrame)
	return javaThread, scopes, len(scopes) - int(height)
}

func (x *exchange) javaScope() routines.Scope {
	_, scopes, depth := x.scope()
	need(!scopes[depth].Method.IsNative(), opaqueFrame)
	return scopes[depth]
}

func (x *exchange) getLocals() {
	s, count := x.javaScope(), x.in.count()
	x.out.int(count)
	for range count {
		slot, kind := x.in.int(), kindOfTag(x.in.byte())
		need(kind != classfile.Void, invalidTag)
		v, err := routines.Of(x.env.Thread).ReadLocal(s, slot, kind)
		check(err)
		x.out.value(value{v, kind})
	}
}

func (x *exchange) setLocals() {
	s := x.javaScope()
	for range x.in.count() {
		slot, v := x.in.int(), x.value()
		need(v.kind != classfile.Void, invalidTag)
		for local := range s.Method.Pool().Locals(s.Method.Code()) {
			if local.Slot == slot && local.Start <= s.BCI && s.BCI < local.End {
				fit(v, local.Descriptor)
			}
		}
		check(routines.Of(x.env.Thread).WriteLocal(s, slot, v.kind, v.Value))
	}
}

func (x *exchange) thisObject() {
	var this object.Value
	if _, scopes, depth := x.scope(); !scopes[depth].Method.IsStatic() {
		this, _ = routines.Of(x.env.Thread).ReadLocal(scopes[depth], 0, classfile.Reference) // the slot may have been reused
	}
	x.out.tagged(this.Handle.Get())
}

// movable is the hold of a thread whose frames can be changed.
func (x *exchange) movable(d *debuggee) (h *hold) {
	x.locked(func() { h = d.held })
	need(h != nil && h.freedom == mayMove && h.invocation == nil, opaqueFrame)
	return h
}

// popFrames has the thread pop them, and waits for that.
func (x *exchange) popFrames() {
	javaThread, scopes, depth := x.scope()
	need(depth+1 < len(scopes), noMoreFrames)
	d := x.debuggee(javaThread)
	h, outcome := x.movable(d), make(chan errorCode, 1)
	x.locked(func() {
		h.errand = func(t *thread.Thread) error {
			if !routines.Of(t).CanPop(depth + 1) {
				outcome <- opaqueFrame
				return nil
			}
			err := routines.Of(t).Pop(depth + 1)
			if d.repeat = innermost(t); d.step != nil {
				d.step.restart(d.repeat, heightOf(t))
			}
			x.locked(func() { d.early = nil })
			outcome <- 0
			return err
		}
		d.wake()
	})
	code := vmDead
	x.env.Blocking(func() {
		select {
		case code = <-outcome:
		case <-x.Ended:
		}
	})
	need(code == 0, code)
}

func (x *exchange) forceEarlyReturn() {
	var scopes []routines.Scope
	d := x.debuggee(x.withStack(func(s stack) { scopes = s.scopes }))
	need(len(scopes) > 0, noMoreFrames)
	m, result := scopes[0].Method, x.value()
	need(!m.IsNative(), opaqueFrame)
	x.movable(d)
	if result.kind != classfile.Reference && result.kind != classfile.Void && m.Kind == classfile.Int && result.kind.Size() < m.Kind.Size() {
		result.kind = m.Kind
	}
	early := x.pinValue(fit(result, classfile.Result(m.Descriptor())))
	x.locked(func() { d.early = early })
}
