//go:build linux || darwin || windows

package management

import (
	"slices"

	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const (
	threadClass = "java/lang/Thread"
	threadArray = "[L" + threadClass + ";"
	threadBean  = "sun/management/ThreadImpl"
)

func bindThreads(r *binding.Registry) {
	c := r.Class(vmManagement)
	c.Bind("getLiveThreadCount", "()I", threadCount(func(*thread.Thread) bool { return true }))
	c.Bind("getDaemonThreadCount", "()I", threadCount(isDaemon))
	c.Bind("getTotalThreadCount", "()J", getter(func(e *binding.Env) int64 {
		started, _ := e.Machine.ThreadCounts(false)
		return started
	}))
	c.Bind("getPeakThreadCount", "()I", getter(func(e *binding.Env) int32 {
		_, peak := e.Machine.ThreadCounts(false)
		return int32(peak)
	}))
	// Threads always keep these two figures. The bean has its own switches, and reports -1 while one is off.
	for _, figure := range []string{"CpuTime", "AllocatedMemory"} {
		c.Bind("isThread"+figure+"Enabled", "()Z", getter(func(*binding.Env) bool { return true }))
		r.Class(threadBean).Bind("setThread"+figure+"Enabled0", "(Z)V", binding.Proc1(func(*binding.Env, bool) error { return nil }))
	}

	c.Bind("isThreadContentionMonitoringEnabled", "()Z", getter(func(e *binding.Env) bool { return e.Globals.Watches.Contention }))

	c = r.Class(threadBean)
	c.Bind("setThreadContentionMonitoringEnabled0", "(Z)V", binding.Proc1(func(e *binding.Env, on bool) error {
		e.StopTheWorld(func() { e.Globals.Watches.Contention = on })
		return nil
	}))
	c.Bind("resetContentionTimes0", "(J)V", binding.Proc1(func(e *binding.Env, _ int64) error { // the JDK only ever means all threads
		e.StopTheWorld(func() {
			for _, t := range e.World.Threads() {
				t.ResetWaitTimes()
			}
		})
		return nil
	}))
	c.Bind("getThreads", "()"+threadArray, binding.Func0(func(e *binding.Env) (object.Object, error) {
		return selectThreads(e, func(all []*thread.Thread) []*thread.Thread { return all })
	}))
	c.Bind("resetPeakThreadCount0", "()V", binding.Proc0(func(e *binding.Env) error {
		e.Machine.ThreadCounts(true)
		return nil
	}))
	bindFigure(c, "getThreadTotalCpuTime", cpuTime)
	bindFigure(c, "getThreadUserCpuTime", cpuTime)
	bindFigure(c, "getThreadAllocatedMemory", func(_ *binding.Env, t *thread.Thread) int64 { return int64(t.Buffer.Allocated()) })
	c.Bind("getTotalThreadAllocatedMemory", "()J", binding.Func0(func(e *binding.Env) (total int64, _ error) {
		e.StopTheWorld(func() { total = int64(e.World.Allocated()) })
		return total, nil
	}))
	c.Bind("findMonitorDeadlockedThreads0", "()"+threadArray, findDeadlocked(false))
	c.Bind("findDeadlockedThreads0", "()"+threadArray, findDeadlocked(true))
	c.Bind("getThreadInfo1", "([JI[L"+infoClass+";)V", binding.Proc3(fillInfos))
	c.Bind("dumpThreads0", "([JZZI)[L"+infoClass+";", binding.Func4(dumpThreads))
}

// platformThreads lists the threads that the beans know: those alive and not virtual. The world must be stopped.
func platformThreads(e *binding.Env) []*thread.Thread {
	return slices.DeleteFunc(threads.Alive(e.World), threads.IsVirtual)
}

// threadsByID finds platform threads by Thread.threadId, with nil for one that is gone. The world must be stopped.
func threadsByID(e *binding.Env, ids []int64) []*thread.Thread {
	byID := map[int64]*thread.Thread{}
	for _, t := range platformThreads(e) {
		byID[object.GetField[int64](t.Self().Get(), known.ThreadTID)] = t
	}
	found := make([]*thread.Thread, len(ids))
	for i, id := range ids {
		found[i] = byID[id]
	}
	return found
}

// holderOf is where a platform thread keeps its status and its daemon flag.
func holderOf(t *thread.Thread) object.Object {
	return t.Self().Get().Object(t.Globals.Offsets.ThreadHolder)
}

func isDaemon(t *thread.Thread) bool {
	return object.GetField[bool](holderOf(t), known.FieldHolderDaemon)
}

func threadCount(counts func(*thread.Thread) bool) binding.Function {
	return getter(func(e *binding.Env) (n int32) {
		e.StopTheWorld(func() {
			for _, t := range platformThreads(e) {
				if counts(t) {
					n++
				}
			}
		})
		return n
	})
}

// selectThreads makes a Thread[] of those that choose picks from the platform threads while the world is stopped.
func selectThreads(e *binding.Env, choose func([]*thread.Thread) []*thread.Thread) (object.Object, error) {
	var chosen []object.Handle
	e.StopTheWorld(func() {
		for _, t := range choose(platformThreads(e)) {
			chosen = append(chosen, e.Handle(t.Self().Get()))
		}
	})
	return e.Resolver.NewArrayOf(e.Thread, e.Globals.Classes.Thread.Get(), chosen)
}

// cpuTime is an upper bound. The system meters its own threads and not goroutines, so this is the time that the thread
// has not been waiting, or the whole process's CPU time if that is less.
func cpuTime(e *binding.Env, t *thread.Thread) int64 {
	return int64(min(t.BusyTime(), e.Host.Machine.CPUTime()))
}

// bindFigure binds the pair of natives that measure one thread, where 0 is the current one, and several.
func bindFigure(c binding.Binder, name string, measure func(*binding.Env, *thread.Thread) int64) {
	measureAll := func(e *binding.Env, ids, figures []int64) {
		for i, t := range threadsByID(e, ids) {
			if figures[i] = unknown; t != nil {
				figures[i] = measure(e, t)
			}
		}
	}
	c.Bind(name+"0", "(J)J", binding.Func1(func(e *binding.Env, id int64) (int64, error) {
		if id == 0 {
			return measure(e, e.Thread), nil
		}
		var figure [1]int64
		e.StopTheWorld(func() { measureAll(e, []int64{id}, figure[:]) })
		return figure[0], nil
	}))
	c.Bind(name+"1", "([J[J)V", binding.Proc2(func(e *binding.Env, ids, figures object.Handle) error {
		e.StopTheWorld(func() { measureAll(e, object.Elements[int64](ids.Get()), object.Elements[int64](figures.Get())) })
		return nil
	}))
}
