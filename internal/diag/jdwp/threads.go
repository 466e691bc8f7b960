package jdwp

// The commands about threads and their groups.

import (
	"cmp"
	"slices"

	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const virtualClass = "java/lang/VirtualThread"

func isVirtual(javaThread object.Object) bool { return javaThread.Class().Name() == virtualClass }

// statusOfThread is zero for one that has not been started.
func statusOfThread(javaThread object.Object) thread.Status {
	const unstarted, terminated = 0, 99
	if holder := javaThread.Field(known.ThreadHolder); !holder.IsNull() {
		return thread.Status(object.GetField[int32](holder, known.FieldHolderThreadStatus))
	} else if !isVirtual(javaThread) {
		return thread.Runnable
	}
	switch carrier := javaThread.Field(known.VirtualThreadCarrierThread); object.GetField[int32](javaThread, known.VirtualThreadState) {
	case unstarted:
		return 0
	case terminated:
		return thread.Terminated
	default:
		if !carrier.IsNull() {
			return statusOfThread(carrier)
		}
		return thread.VirtualStatus(javaThread)
	}
}

func isAlive(javaThread object.Object) bool { return statusOfThread(javaThread)&1 != 0 }

func (x *exchange) debuggee(javaThread object.Handle) (d *debuggee) {
	x.locked(func() { d = x.debuggeeOf(javaThread.Get()) })
	return d
}

// suspensionsOf is zero for a thread that has ended.
func (x *exchange) suspensionsOf(javaThread object.Handle) (count int) {
	x.locked(func() {
		if d := x.debuggees[idOf(javaThread.Get())]; d != nil {
			count = d.suspensions
		} else if isAlive(javaThread.Get()) {
			count = x.suspensions
		}
	})
	if statusOfThread(javaThread.Get()) == thread.Terminated {
		return 0
	}
	return count
}

// shownThreads needs a stopped world.
func (x *exchange) shownThreads() (shown []object.Handle) {
	for _, t := range threads.Alive(x.World) {
		if t != x.env.Thread && !t.Self().Get().Field(known.ThreadName).IsNull() {
			shown = append(shown, x.env.Handle(t.Self().Get()))
		}
	}
	for _, d := range x.debuggees {
		if d.listed != nil {
			shown = append(shown, x.env.Handle(d.listed.ref.In(x.env.Range())))
		}
	}
	slices.SortFunc(shown, func(a, b object.Handle) int { return cmp.Compare(idOf(a.Get()), idOf(b.Get())) })
	return shown
}

func (x *exchange) allThreads() { x.stopped(func() { list(&x.out, x.shownThreads(), x.out.handle) }) }

func (x *exchange) threadName() { x.out.string(x.thread().Get().Field(known.ThreadName).Text()) }

func (x *exchange) suspendThread() {
	if javaThread := x.thread(); statusOfThread(javaThread.Get()) != thread.Terminated {
		x.locked(func() { x.change(x.debuggeeOf(javaThread.Get()), 1) })
		x.settle(x.env.Thread)
	}
}

func (x *exchange) resumeThread() {
	if javaThread := x.thread(); x.suspensionsOf(javaThread) > 0 {
		d := x.debuggee(javaThread)
		x.then = func() { x.locked(func() { x.change(d, -1) }) }
	}
}

func (x *exchange) threadStatus() {
	const unstarted, zombie, running, sleeping, monitor, waiting = -1, 0, 1, 2, 3, 4
	javaThread := x.thread()
	switch statusOfThread(javaThread.Get()) {
	case 0:
		x.out.int(unstarted)
	case thread.Terminated:
		x.out.int(zombie)
	case thread.Runnable:
		x.out.int(running)
	case thread.Sleeping:
		x.out.int(sleeping)
	case thread.Blocked:
		x.out.int(monitor)
	default:
		x.out.int(waiting)
	}
	x.out.int(min(x.suspensionsOf(javaThread), 1))
}

func (x *exchange) groupOf(javaThread object.Object) object.Object {
	switch holder := javaThread.Field(known.ThreadHolder); {
	case statusOfThread(javaThread) == thread.Terminated:
		return object.Object{}
	case isVirtual(javaThread):
		return x.Loaders.Loaded(x.Loaders.Boot(), known.ThreadConstantsVirtualGroup.Declaration().Class).Static(known.ThreadConstantsVirtualGroup)
	case holder.IsNull():
		return object.Object{}
	default:
		return holder.Field(known.FieldHolderGroup)
	}
}

func (x *exchange) threadGroup() {
	javaThread := x.thread()
	if isVirtual(javaThread.Get()) {
		_, err := x.env.Class(known.ThreadConstantsVirtualGroup.Declaration().Class)
		check(err)
	}
	x.out.object(x.groupOf(javaThread.Get()))
}

// interruptThread does without Java where it can, since a suspended thread may hold the locks of Thread.interrupt.
func (x *exchange) interruptThread() { x.interrupt(x.thread()) }

func (x *exchange) interrupt(javaThread object.Handle) {
	if isVirtual(javaThread.Get()) {
		_, err := x.env.Call(javaThread, "interrupt", "()V")
		check(err)
	} else if t := x.World.Find(javaThread.Get()); t != nil {
		object.SetField(javaThread.Get(), known.ThreadInterrupted, true)
		t.Wake()
	}
}

func (x *exchange) stopThread() {
	javaThread, exception := x.thread(), x.instanceOf("java/lang/Throwable", invalidObject)
	need(isAlive(javaThread.Get()), invalidThread)
	var isHeld bool
	x.stopped(func() { // which makes it poll
		d := x.debuggeeOf(javaThread.Get())
		d.throws, isHeld = x.ids.pin(exception.Get()), d.held != nil
		x.updateAttention()
	})
	if !isHeld && statusOfThread(javaThread.Get()) != thread.Runnable {
		x.interrupt(javaThread)
	}
}

func (x *exchange) group() object.Handle { return x.instanceOf(groupClass, invalidThreadGroup) }

func (x *exchange) topGroups() {
	x.out.int(1)
	x.out.object(x.env.Globals.MainGroup.In(x.env.Range()).Get().Field(known.ThreadGroupParent))
}

func (x *exchange) groupName() { x.out.string(x.group().Get().Field(known.ThreadGroupName).Text()) }

func (x *exchange) groupParent() { x.out.object(x.group().Get().Field(known.ThreadGroupParent)) }

func (x *exchange) groupChildren() {
	group := x.group()
	x.stopped(func() {
		isStranger := func(javaThread object.Handle) bool {
			return isVirtual(javaThread.Get()) || x.groupOf(javaThread.Get()) != group.Get()
		}
		list(&x.out, slices.DeleteFunc(x.shownThreads(), isStranger), x.out.handle)
		var children []object.Object
		for _, field := range []known.Field{known.ThreadGroupGroups, known.ThreadGroupWeaks} {
			for i, array := 0, group.Get().Field(field); !array.IsNull() && i < int(array.Length()); i++ {
				child := array.Element(i)
				if field == known.ThreadGroupWeaks && !child.IsNull() {
					child = child.Object(x.env.Globals.Offsets.Referent)
				}
				if !child.IsNull() {
					children = append(children, child)
				}
			}
		}
		list(&x.out, children, x.out.object)
	})
}
