//go:build linux

package management

import (
	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/natives/trace"
	"github.com/bromovm/bromo/internal/object"
)

// A ThreadSnapshot is one thread, platform or virtual, of HotSpotDiagnosticMXBean.dumpThreads.
const (
	snapshotClass = "jdk/internal/vm/ThreadSnapshot"
	heldLockClass = snapshotClass + "$ThreadLock"
)

func bindThreadDump(r *native.Registry) {
	r.Class(snapshotClass).Bind("create", "(L"+threadClass+";)L"+snapshotClass+";", native.Func1(createSnapshot))
}

func createSnapshot(e *native.Env, javaThread object.Handle) (object.Object, error) {
	var s *snapshot
	e.StopTheWorld(func() {
		if t := e.World.Find(javaThread.Get()); t != nil {
			s = takeSnapshot(e, t, threads.FindMonitorOwners(e.World), trace.MaxDepth)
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
	locks, err := e.Keep(native.NewArrayOf(e, heldLockClass, s.monitors, func(m heldMonitor) (object.Object, error) {
		lock, err := e.New(heldLockClass, "()V")
		if err == nil {
			native.Set(lock.Get(), native.Field{Class: heldLockClass, Name: "depth"}, m.depth)
			native.Field{Class: heldLockClass, Name: "obj"}.SetObject(lock.Get(), m.monitor.Get())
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
	o, field := made.Get(), func(name string) native.Field { return native.Field{Class: snapshotClass, Name: name} }
	field("name").SetObject(o, native.Field{Class: threadClass, Name: "name"}.Object(javaThread.Get()))
	field("stackTrace").SetObject(o, stack.Get())
	field("locks").SetObject(o, locks.Get())
	field("blockerObject").SetObject(o, s.lock.Get())
	native.Set(o, field("blockerTypeOrdinal"), int32(s.waiting))
	native.Set(o, field("threadStatus"), int32(s.status))
	return o, nil
}
