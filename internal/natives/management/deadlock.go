//go:build linux

package management

// Each thread waits for at most one lock, and a lock has at most one owner, so "waits for" is a function on threads.
// The deadlocked threads are those on its cycles. Everything here needs the world to be stopped.

import (
	"slices"

	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/natives/reflection"
	"github.com/bromovm/bromo/internal/object"
	"github.com/bromovm/bromo/internal/thread"
)

const ownableClass = "java/util/concurrent/locks/AbstractOwnableSynchronizer"

// obstacle is what a thread waits for.
type obstacle struct {
	lock    object.Object // null if the thread waits for nothing, or only for time to pass
	owner   *thread.Thread
	waiting waitKind
}

// waitKind is how a thread waits, numbered as ThreadSnapshot.BlockerLockType is.
type waitKind int32

const (
	parked waitKind = iota
	atMonitor
	inWaitSet
)

// monitorOwners maps each locked object to its owner.
type monitorOwners map[object.Ref]*thread.Thread

func findMonitorOwners(e *native.Env) monitorOwners {
	owners := monitorOwners{}
	for _, t := range e.World.Threads() {
		for o := range t.OwnedMonitors() {
			owners[o.Ref()] = t
		}
	}
	return owners
}

// exclusiveOwner is the Thread that owns a java.util.concurrent lock, or null if o is none or is free.
func exclusiveOwner(o object.Object) object.Object {
	if o.IsNull() || !reflection.Extends(o.Class(), ownableClass) {
		return object.Object{}
	}
	return native.Field{Class: ownableClass, Name: "exclusiveOwnerThread"}.Object(o)
}

func (owners monitorOwners) obstacleOf(t *thread.Thread) obstacle {
	if lock, inWait := t.Awaited(); inWait {
		return obstacle{lock, owners[lock.Ref()], inWaitSet}
	} else if !lock.IsNull() {
		return obstacle{lock, owners[lock.Ref()], atMonitor}
	}
	if status := statusOf(t); status != thread.Parked && status != thread.TimedParked {
		return obstacle{}
	}
	o := obstacle{lock: native.Field{Class: threadClass, Name: "parkBlocker"}.Object(t.Self().Get())}
	if owner := exclusiveOwner(o.lock); !owner.IsNull() {
		o.owner = t.World.Find(owner)
	}
	return o
}

func statusOf(t *thread.Thread) thread.Status {
	return thread.Status(object.Get[int32](holderOf(t), t.Globals.Offsets.HolderStatus))
}

func findDeadlocked(withSynchronizers bool) native.Function {
	return native.Func0(func(e *native.Env) (object.Object, error) {
		return selectThreads(e, func(threads []*thread.Thread) []*thread.Thread {
			owners, waitsFor := findMonitorOwners(e), map[*thread.Thread]*thread.Thread{}
			for _, t := range threads {
				if o := owners.obstacleOf(t); o.waiting == atMonitor || withSynchronizers && o.waiting == parked {
					waitsFor[t] = o.owner
				}
			}
			return onCycles(threads, waitsFor)
		})
	})
}

// onCycles follows next from each node, and returns the nodes to which a path comes back.
func onCycles[T any](nodes []*T, next map[*T]*T) []*T {
	var cyclic []*T
	seen := map[*T]bool{}
	for _, at := range nodes {
		var path []*T
		for ; at != nil && !seen[at]; at = next[at] {
			seen[at], path = true, append(path, at)
		}
		if i := slices.Index(path, at); i >= 0 {
			cyclic = append(cyclic, path[i:]...)
		}
	}
	return cyclic
}
