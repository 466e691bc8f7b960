//go:build linux

package management

import (
	"slices"

	"github.com/bromovm/bromo/internal/diag/threads"
	"github.com/bromovm/bromo/internal/native"
	"github.com/bromovm/bromo/internal/object"
	"github.com/bromovm/bromo/internal/thread"
)

const (
	threadClass = "java/lang/Thread"
	threadArray = "[L" + threadClass + ";"
	threadBean  = "sun/management/ThreadImpl"
)

func bindThreads(r *native.Registry) {
	c := r.Class(vmManagement)
	c.Bind("getLiveThreadCount", "()I", threadCount(func(*thread.Thread) bool { return true }))
	c.Bind("getDaemonThreadCount", "()I", threadCount(isDaemon))
	c.Bind("getTotalThreadCount", "()J", getter(func(e *native.Env) int64 {
		started, _ := e.Machine.ThreadCounts(false)
		return started
	}))
	c.Bind("getPeakThreadCount", "()I", getter(func(e *native.Env) int32 {
		_, peak := e.Machine.ThreadCounts(false)
		return int32(peak)
	}))
	// Threads always keep these two figures. The bean has its own switches, and reports -1 while one is off.
	for _, figure := range []string{"CpuTime", "AllocatedMemory"} {
		c.Bind("isThread"+figure+"Enabled", "()Z", getter(func(*native.Env) bool { return true }))
		r.Class(threadBean).Bind("setThread"+figure+"Enabled0", "(Z)V", native.Proc1(func(*native.Env, bool) error { return nil }))
	}

	c = r.Class(threadBean)
	c.Bind("getThreads", "()"+threadArray, native.Func0(func(e *native.Env) (object.Object, error) {
		return selectThreads(e, func(all []*thread.Thread) []*thread.Thread { return all })
	}))
	c.Bind("resetPeakThreadCount0", "()V", native.Proc0(func(e *native.Env) error {
		e.Machine.ThreadCounts(true)
		return nil
	}))
	bindFigure(c, "getThreadTotalCpuTime", cpuTime)
	bindFigure(c, "getThreadUserCpuTime", cpuTime)
	bindFigure(c, "getThreadAllocatedMemory", func(_ *native.Env, t *thread.Thread) int64 { return int64(t.Buffer.Allocated()) })
	c.Bind("getTotalThreadAllocatedMemory", "()J", native.Func0(func(e *native.Env) (total int64, _ error) {
		e.StopTheWorld(func() { total = int64(e.World.Allocated()) })
		return total, nil
	}))
	c.Bind("findMonitorDeadlockedThreads0", "()"+threadArray, findDeadlocked(false))
	c.Bind("findDeadlockedThreads0", "()"+threadArray, findDeadlocked(true))
	c.Bind("getThreadInfo1", "([JI[L"+infoClass+";)V", native.Proc3(fillInfos))
	c.Bind("dumpThreads0", "([JZZI)[L"+infoClass+";", native.Func4(dumpThreads))
}

// platformThreads lists the threads that the beans know: those alive and not virtual. The world must be stopped.
func platformThreads(e *native.Env) []*thread.Thread {
	return slices.DeleteFunc(threads.Alive(e.World), threads.IsVirtual)
}

// threadsByID finds platform threads by Thread.threadId, with nil for one that is gone. The world must be stopped.
func threadsByID(e *native.Env, ids []int64) []*thread.Thread {
	known := map[int64]*thread.Thread{}
	for _, t := range platformThreads(e) {
		known[native.Get[int64](t.Self().Get(), native.Field{Class: threadClass, Name: "tid"})] = t
	}
	found := make([]*thread.Thread, len(ids))
	for i, id := range ids {
		found[i] = known[id]
	}
	return found
}

// holderOf is where a platform thread keeps its status and its daemon flag.
func holderOf(t *thread.Thread) object.Object {
	return t.Self().Get().Object(t.Globals.Offsets.ThreadHolder)
}

func isDaemon(t *thread.Thread) bool {
	return native.Get[bool](holderOf(t), native.Field{Class: threadClass + "$FieldHolder", Name: "daemon"})
}

func threadCount(counts func(*thread.Thread) bool) native.Function {
	return getter(func(e *native.Env) (n int32) {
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
func selectThreads(e *native.Env, choose func([]*thread.Thread) []*thread.Thread) (object.Object, error) {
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
func cpuTime(e *native.Env, t *thread.Thread) int64 {
	return int64(min(t.BusyTime(), e.Host.CPUTime()))
}

// bindFigure binds the pair of natives that measure one thread, where 0 is the current one, and several.
func bindFigure(c native.Binder, name string, measure func(*native.Env, *thread.Thread) int64) {
	measureAll := func(e *native.Env, ids, figures []int64) {
		for i, t := range threadsByID(e, ids) {
			if figures[i] = unknown; t != nil {
				figures[i] = measure(e, t)
			}
		}
	}
	c.Bind(name+"0", "(J)J", native.Func1(func(e *native.Env, id int64) (int64, error) {
		if id == 0 {
			return measure(e, e.Thread), nil
		}
		var figure [1]int64
		e.StopTheWorld(func() { measureAll(e, []int64{id}, figure[:]) })
		return figure[0], nil
	}))
	c.Bind(name+"1", "([J[J)V", native.Proc2(func(e *native.Env, ids, figures object.Handle) error {
		e.StopTheWorld(func() { measureAll(e, object.Elements[int64](ids.Get()), object.Elements[int64](figures.Get())) })
		return nil
	}))
}
