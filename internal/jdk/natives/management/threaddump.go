//go:build linux || darwin || windows

package management

import (
	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/continuation"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives/trace"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// A ThreadSnapshot is one thread, platform or virtual, of HotSpotDiagnosticMXBean.dumpThreads.
const (
	snapshotClass = "jdk/internal/vm/ThreadSnapshot"
	heldLockClass = snapshotClass + "$ThreadLock"
)

func bindThreadDump(r *binding.Registry) {
	r.Class(snapshotClass).Bind("create", "(L"+threadClass+";)L"+snapshotClass+";", binding.Func1(createSnapshot))
}

// takeVirtualSnapshot is nil for a thread that has no frames. The world must be stopped.
func takeVirtualSnapshot(e *binding.Env, virtual object.Object) *snapshot {
	s := &snapshot{status: thread.VirtualStatus(virtual), waiting: threads.Parked}
	s.stack = trace.Capture(e, trace.VirtualActivations(e.World, virtual), e.Settings.TraceDepth, true)
	if len(s.stack) == 0 {
		return nil
	}
	frozen := continuation.Inspect(virtual.Field(known.VirtualThreadCont))
	if t := trace.CarrierOf(e.World, virtual); t != nil {
		s.carrier = e.Handle(t.Self().Get())
		frozen.Monitor, frozen.IsWaiting = t.Awaited()
		if !frozen.Monitor.IsNull() {
			s.status = t.Status()
		}
		for o, depth := range t.OwnedMonitors() {
			frozen.Locks = append(frozen.Locks, continuation.HeldLock{Object: o, Depth: depth})
		}
	}
	for _, lock := range frozen.Locks {
		if lock.Depth < len(s.stack) {
			s.monitors = append(s.monitors, heldMonitor{e.Handle(lock.Object), int32(lock.Depth)})
		}
	}
	switch {
	case frozen.Monitor.IsNull():
		s.lock = e.Handle(virtual.Field(known.ThreadParkBlocker))
	case frozen.IsWaiting && s.status != thread.Blocked:
		s.lock, s.waiting = e.Handle(frozen.Monitor), threads.InWaitSet
	default:
		s.lock, s.waiting = e.Handle(frozen.Monitor), threads.AtMonitor
	}
	return s
}

func createSnapshot(e *binding.Env, javaThread object.Handle) (object.Object, error) {
	var s *snapshot
	e.StopTheWorld(func() {
		if trace.IsOnContinuation(javaThread.Get()) {
			s = takeVirtualSnapshot(e, javaThread.Get())
		} else if t := e.World.Find(javaThread.Get()); t != nil {
			s = takeSnapshot(e, t, threads.FindMonitorOwners(e.World), e.Settings.TraceDepth)
			s.addMonitors(e, t)
		}
	})
	if s == nil {
		return object.Object{}, nil
	}
	stack, err := e.Keep(trace.NewElements(e, s.stack))
	if err != nil {
		return object.Object{}, err
	}
	locks, err := e.Keep(binding.NewArrayOf(e, heldLockClass, s.monitors, func(m heldMonitor) (object.Object, error) {
		lock, err := e.New(heldLockClass, "()V")
		if err == nil {
			object.SetField(lock.Get(), known.ThreadLockDepth, m.depth)
			lock.Get().SetField(known.ThreadLockObj, m.monitor.Get())
		}
		return lock.Get(), err
	}))
	if err != nil {
		return object.Object{}, err
	}
	made, err := e.New(snapshotClass, "()V")
	if err != nil {
		return object.Object{}, err
	}
	o := made.Get()
	o.SetField(known.ThreadSnapshotName, javaThread.Get().Field(known.ThreadName))
	o.SetField(known.ThreadSnapshotCarrierThread, s.carrier.Get())
	o.SetField(known.ThreadSnapshotStackTrace, stack.Get())
	o.SetField(known.ThreadSnapshotLocks, locks.Get())
	o.SetField(known.ThreadSnapshotBlockerObject, s.lock.Get())
	object.SetField(o, known.ThreadSnapshotBlockerTypeOrdinal, int32(s.waiting))
	object.SetField(o, known.ThreadSnapshotThreadStatus, int32(s.status))
	return o, nil
}
