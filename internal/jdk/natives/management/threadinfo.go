//go:build linux || darwin || windows

package management

import (
	"math"

	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jdk/natives/trace"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const infoClass = "java/lang/management/ThreadInfo"

// snapshot is a thread at a safepoint, kept until the world runs again and a ThreadInfo can be made.
type snapshot struct {
	self, lock, lockOwner object.Handle
	carrier               object.Handle // of a virtual thread
	status                thread.Status
	blocked, waited       int64
	blockedFor, waitedFor int64 // in milliseconds, or unknown
	stack                 []frame.Activation
	waiting               threads.WaitKind
	monitors              []heldMonitor
	synchronizers         []object.Handle
}

type heldMonitor struct {
	monitor object.Handle
	depth   int32 // of the frame that took it, or unknown
}

// takeSnapshot leaves out the locks that the thread holds. The world must be stopped.
func takeSnapshot(e *binding.Env, t *thread.Thread, owners threads.MonitorOwners, depth int) *snapshot {
	o := owners.ObstacleOf(t)
	s := &snapshot{self: e.Handle(t.Self().Get()), lock: e.Handle(o.Lock), waiting: o.Waiting, status: t.Status(), stack: trace.Capture(e, t.PlatformActivations(), depth, true)}
	s.blocked, s.waited = t.WaitCounts()
	s.blockedFor, s.waitedFor = unknown, unknown
	if e.Globals.Watches.Contention {
		blocked, waited := t.WaitTimes()
		s.blockedFor, s.waitedFor = blocked.Milliseconds(), waited.Milliseconds()
	}
	if o.Owner != nil {
		s.lockOwner = e.Handle(o.Owner.Self().Get())
	}
	return s
}

// takeSnapshots describes the threads of a long[] of IDs, or all threads if it is null. One that is gone is nil.
func takeSnapshots(e *binding.Env, ids object.Handle, depth int32, withMonitors, withSynchronizers bool) (snapshots []*snapshot) {
	if depth < 0 {
		depth = math.MaxInt32
	}
	e.StopTheWorld(func() {
		chosen, owners := platformThreads(e), threads.FindMonitorOwners(e.World)
		if !ids.IsNull() {
			chosen = threadsByID(e, object.Elements[int64](ids.Get()))
		}
		var synchronizers map[object.Ref][]object.Handle
		if withSynchronizers {
			synchronizers = ownedSynchronizers(e)
		}
		snapshots = make([]*snapshot, len(chosen))
		for i, t := range chosen {
			if t == nil {
				continue
			}
			s := takeSnapshot(e, t, owners, int(depth))
			s.synchronizers = synchronizers[t.Object]
			if withMonitors {
				s.addMonitors(e, t)
			}
			snapshots[i] = s
		}
	})
	return snapshots
}

func (s *snapshot) addMonitors(e *binding.Env, t *thread.Thread) {
	for monitor, depth := range t.OwnedMonitors() {
		if depth >= len(s.stack) {
			depth = unknown
		}
		s.monitors = append(s.monitors, heldMonitor{e.Handle(monitor), int32(depth)})
	}
}

// ownedSynchronizers searches the heap for the java.util.concurrent locks of each Thread. The world must be stopped.
func ownedSynchronizers(e *binding.Env) map[object.Ref][]object.Handle {
	owned := map[object.Ref][]object.Handle{}
	ownable := e.Loaders.Loaded(e.Loaders.Boot(), threads.OwnableClass)
	if ownable == nil {
		return owned
	}
	for o := range e.Heap().Objects() {
		if o.IsInstanceOf(ownable) {
			if owner := threads.ExclusiveOwner(o); !owner.IsNull() {
				owned[owner.Ref()] = append(owned[owner.Ref()], e.Handle(o))
			}
		}
	}
	return owned
}

func (s *snapshot) newInfo(e *binding.Env) (object.Object, error) {
	if s == nil {
		return object.Object{}, nil
	}
	objects := e.Globals.Classes.Object.Get()
	monitors, depths := make([]object.Handle, len(s.monitors)), make([]int32, len(s.monitors))
	for i, held := range s.monitors {
		monitors[i], depths[i] = held.monitor, held.depth
	}
	args := []object.Value{s.self.Value(), object.Int(int32(s.status)), s.lock.Value(), s.lockOwner.Value(),
		object.Long(s.blocked), object.Long(s.blockedFor), object.Long(s.waited), object.Long(s.waitedFor)}
	for _, newArray := range []func() (object.Object, error){
		func() (object.Object, error) { return trace.NewElements(e, s.stack) },
		func() (object.Object, error) { return e.Resolver.NewArrayOf(e.Thread, objects, monitors) },
		func() (object.Object, error) { return newInts(e, depths) },
		func() (object.Object, error) { return e.Resolver.NewArrayOf(e.Thread, objects, s.synchronizers) },
	} {
		array, err := e.Keep(newArray())
		if err != nil {
			return object.Object{}, err
		}
		args = append(args, array.Value())
	}
	const descriptor = "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V"
	info, err := e.New(infoClass, descriptor, args...)
	return info.Get(), err
}

func newInts(e *binding.Env, values []int32) (object.Object, error) {
	array, err := e.NewPrimitiveArray(classfile.Int, len(values))
	if err == nil {
		copy(object.Elements[int32](array), values)
	}
	return array, err
}

func dumpThreads(e *binding.Env, ids object.Handle, withMonitors, withSynchronizers bool, depth int32) (object.Object, error) {
	snapshots := takeSnapshots(e, ids, depth, withMonitors, withSynchronizers)
	return binding.NewArrayOf(e, infoClass, snapshots, func(s *snapshot) (object.Object, error) { return s.newInfo(e) })
}

func fillInfos(e *binding.Env, ids object.Handle, depth int32, result object.Handle) error {
	infos, err := dumpThreads(e, ids, false, false, depth)
	if err != nil {
		return err
	}
	for i := range infos.Refs() {
		result.Get().SetElement(i, infos.Element(i))
	}
	return nil
}
