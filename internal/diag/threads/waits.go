// Package threads tells what threads wait for, finds deadlocks, and prints thread dumps.
//
// Each thread waits for at most one lock, and a lock has at most one owner, so "waits for" is a function on threads.
// The deadlocked threads are those on its cycles. Everything here needs the world to be stopped.
package threads

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const (
	// OwnableClass is the superclass of the java.util.concurrent locks that have an owner.
	OwnableClass = "java/util/concurrent/locks/AbstractOwnableSynchronizer"
)

// Obstacle is what a thread waits for.
type Obstacle struct {
	Lock    object.Object // null if the thread waits for nothing, or only for time to pass
	Owner   *thread.Thread
	Waiting WaitKind
}

// WaitKind is how a thread waits, numbered as ThreadSnapshot.BlockerLockType is.
type WaitKind int32

// The ways to wait.
const (
	Parked WaitKind = iota
	AtMonitor
	InWaitSet
)

// MonitorOwners maps each locked object to its owner.
type MonitorOwners map[object.Ref]*thread.Thread

// FindMonitorOwners looks at every thread's locks.
func FindMonitorOwners(w *thread.World) MonitorOwners {
	owners := MonitorOwners{}
	for _, t := range w.Threads() {
		for o := range t.OwnedMonitors() {
			owners[o.Ref()] = t
		}
	}
	return owners
}

func extends(c *object.Class, bootClass string) bool {
	for c != nil && c.Name() != bootClass {
		c = c.Super.Get()
	}
	return c != nil && c.DefiningLoader().IsBoot()
}

// ExclusiveOwner is the Thread that owns a java.util.concurrent lock, or null if o is none or is free.
func ExclusiveOwner(o object.Object) object.Object {
	if o.IsNull() || !extends(o.Class(), OwnableClass) {
		return object.Object{}
	}
	return o.Field(known.AbstractOwnableSynchronizerExclusiveOwnerThread)
}

// ObstacleOf tells what t waits for.
func (owners MonitorOwners) ObstacleOf(t *thread.Thread) Obstacle {
	if lock, inWait := t.Awaited(); inWait {
		return Obstacle{lock, owners[lock.Ref()], InWaitSet}
	} else if !lock.IsNull() {
		return Obstacle{lock, owners[lock.Ref()], AtMonitor}
	}
	if status := t.Status(); status != thread.Parked && status != thread.TimedParked {
		return Obstacle{}
	}
	self := t.Self().Get()
	o := Obstacle{Lock: self.Field(known.ThreadParkBlocker)}
	if owner := ExclusiveOwner(o.Lock); !owner.IsNull() {
		o.Owner = t.World.Find(owner)
	}
	return o
}

// holderOf is where a thread keeps its status, priority and daemon flag. It is null early in the Thread's constructor.
func holderOf(t *thread.Thread) object.Object {
	return t.Self().Get().Object(t.Globals.Offsets.ThreadHolder)
}

// Alive lists the threads whose java.lang.Thread is alive.
func Alive(w *thread.World) []*thread.Thread {
	return slices.DeleteFunc(slices.Clone(w.Threads()), func(t *thread.Thread) bool { return t.Self().IsNull() || w.Find(t.Self().Get()) != t })
}

// IsVirtual reports whether a thread's java.lang.Thread is a virtual one.
func IsVirtual(t *thread.Thread) bool {
	return extends(t.Self().Class(), "java/lang/BaseVirtualThread")
}

// Deadlocks returns the cycles among some threads, each in the order in which its members wait for each other.
func (owners MonitorOwners) Deadlocks(threads []*thread.Thread, withSynchronizers bool) (cycles [][]*thread.Thread) {
	waitsFor, seen := map[*thread.Thread]*thread.Thread{}, map[*thread.Thread]bool{}
	for _, t := range threads {
		if o := owners.ObstacleOf(t); o.Waiting == AtMonitor || withSynchronizers && o.Waiting == Parked {
			waitsFor[t] = o.Owner
		}
	}
	for _, at := range threads {
		var path []*thread.Thread
		for ; at != nil && !seen[at]; at = waitsFor[at] {
			seen[at], path = true, append(path, at)
		}
		if i := slices.Index(path, at); i >= 0 {
			cycles = append(cycles, path[i:])
		}
	}
	return cycles
}
