//go:build linux

package management

import (
	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/jdk/natives/trace"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// A ThreadSnapshot is one thread, platform or virtual, of HotSpotDiagnosticMXBean.dumpThreads.
const (
	snapshotClass = "jdk/internal/vm/ThreadSnapshot"
	heldLockClass = snapshotClass + "$ThreadLock"
)

func bindThreadDump(r *binding.Registry) {
	r.Class(snapshotClass).Bind("create", "(L"+threadClass+";)L"+snapshotClass+";", binding.Func1(createSnapshot))
}

func createSnapshot(e *binding.Env, javaThread object.Handle) (object.Object, error) {
	var s *snapshot
	e.StopTheWorld(func() {
		if t := e.World.Find(javaThread.Get()); t != nil {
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
			binding.Set(lock.Get(), binding.Field{Class: heldLockClass, Name: "depth"}, m.depth)
			binding.Field{Class: heldLockClass, Name: "obj"}.SetObject(lock.Get(), m.monitor.Get())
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
	o, field := made.Get(), func(name string) binding.Field { return binding.Field{Class: snapshotClass, Name: name} }
	field("name").SetObject(o, binding.Field{Class: threadClass, Name: "name"}.Object(javaThread.Get()))
	field("stackTrace").SetObject(o, stack.Get())
	field("locks").SetObject(o, locks.Get())
	field("blockerObject").SetObject(o, s.lock.Get())
	binding.Set(o, field("blockerTypeOrdinal"), int32(s.waiting))
	binding.Set(o, field("threadStatus"), int32(s.status))
	return o, nil
}
