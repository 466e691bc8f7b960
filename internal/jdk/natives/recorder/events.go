package recorder

// The VM's events that tell of something as it happens.

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/jfr"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

func (r *Recorder) listen(events *thread.Events) {
	events.Initialized.Add(func(t *thread.Thread, c *object.Class) error {
		if !c.Is(object.IsEvent) {
			return nil
		}
		return r.offer(&binding.Env{Thread: t, Services: r.services}, c)
	})
	events.Defining.Add(func(t *thread.Thread, c *object.Class) {
		r.emitNow("jdk.ClassDefine", t, func() jfr.Values {
			return jfr.Values{"definedClass": r.classKey(c), "definingClassLoader": r.loaderKey(c.DefiningLoader())}
		})
	})
	events.Unloading.Add(r.unloading)
	events.Starting.Add(func(t *thread.Thread, child object.Handle) {
		r.emitNow("jdk.ThreadStart", t, func() jfr.Values {
			return jfr.Values{"thread": r.threadKey(child.Get()), "parentThread": r.threadKey(t.Current.In(t.Range()))}
		})
	})
	events.Ending.Add(func(t *thread.Thread) {
		r.emitNow("jdk.ThreadEnd", t, func() jfr.Values { return jfr.Values{"thread": r.threadKey(t.Self().Get())} })
		r.writers.release(t)
		r.excluded.Delete(idOf(t.Self().Get()))
		r.sampler.allocated.Delete(t.ID)
	})
	events.Paused.Add(r.paused)
	events.Sampled.Add(r.sampled)
	events.Collected.Add(r.collected)
}

func (r *Recorder) emitNow(name string, t *thread.Thread, describe func() jfr.Values) {
	if s := r.wanted(name); s != nil {
		r.emit(s, t, r.now(), describe)
	}
}

func (r *Recorder) paused(t *thread.Thread, p thread.Pause) {
	const none = int64(math.MinInt64)
	start, name := ticks(r.services.Settings, p.Start), [...]string{thread.AtMonitor: "jdk.JavaMonitorEnter", thread.InWait: "jdk.JavaMonitorWait", thread.InPark: "jdk.ThreadPark"}[p.Kind]
	if p.Kind == thread.InWait && p.Object.Class().Name() == "jdk/jfr/internal/management/HiddenWait" {
		return
	}
	r.emit(r.wanted(name), t, start, func() jfr.Values {
		if p.Kind != thread.InPark {
			return jfr.Values{"monitorClass": r.classKey(p.Object.Class()), "address": int64(t.IdentityHash(p.Object.Get())),
				"timeout": int64(p.Timeout % thread.Forever / time.Millisecond), "timedOut": p.TimedOut}
		}
		values := jfr.Values{"timeout": int64(p.Timeout), "until": none}
		if p.Timeout == thread.Forever {
			values["timeout"] = none
		}
		if blocker := t.Current.In(t.Range()).Field(known.ThreadParkBlocker); !blocker.IsNull() {
			values["parkedClass"], values["address"] = r.classKey(blocker.Class()), int64(t.IdentityHash(blocker))
		}
		return values
	})
	if t.Carried() != nil {
		r.emit(r.wanted("jdk.VirtualThreadPinned"), t, start, func() jfr.Values {
			return jfr.Values{"carrierThread": r.threadKey(t.Self().Get()), "pinnedReason": "Native or VM frame on stack",
				"blockingOperation": [...]string{thread.AtMonitor: "Contended monitor enter", thread.InWait: "Object.wait", thread.InPark: "LockSupport.park"}[p.Kind]}
		})
	}
}

// The names that the beans give the collectors.
const youngCollector, fullCollector = "Bromo Scavenge", "Bromo MarkCompact"

// collected runs while the world is stopped.
func (r *Recorder) collected(gc heap.Collection) {
	r.collections++
	if !r.isRecording.Load() {
		return
	}
	id, start, pause := r.collections, ticks(r.services.Settings, gc.Start), int64(gc.Pause)
	kind, collector, cause := "jdk.YoungGarbageCollection", youngCollector, "Allocation Failure"
	if gc.Full {
		kind, collector = "jdk.OldGarbageCollection", fullCollector
	}
	if gc.WasRequested {
		cause = "System.gc()"
	}
	r.emit(r.wanted("jdk.GarbageCollection"), nil, start, func() jfr.Values {
		return jfr.Values{jfr.Duration: pause, "gcId": id, "name": r.label("GCName", collector), "cause": r.label("GCCause", cause), "sumOfPauses": pause, "longestPause": pause}
	})
	r.emit(r.wanted(kind), nil, start, func() jfr.Values { return jfr.Values{jfr.Duration: pause, "gcId": id} })
	r.emit(r.wanted("jdk.GCPhasePause"), nil, start, func() jfr.Values { return jfr.Values{jfr.Duration: pause, "gcId": id, "name": "GC Pause"} })
	summarize := func(when string, at int64, used uint64, young, old heap.Usage) {
		committed, reserved := int64(young.Committed+old.Committed), int64(r.world.Load().Heap.Total().Max)
		r.emit(r.wanted("jdk.GCHeapSummary"), nil, at, func() jfr.Values {
			return jfr.Values{"gcId": id, "when": r.label("GCWhen", when), "heapUsed": int64(used),
				"heapSpace": jfr.Values{"committedEnd": committed, "committedSize": committed, "reservedEnd": reserved, "reservedSize": reserved}}
		})
	}
	summarize("Before GC", start, gc.Before, gc.PoolsBefore[heap.YoungPool], gc.PoolsBefore[heap.OldPool])
	summarize("After GC", start+pause, gc.After, gc.PoolsAfter[heap.YoungPool], gc.PoolsAfter[heap.OldPool])
}

const executionSample, allocationSample = "jdk.ExecutionSample", "jdk.ObjectAllocationSample"

// sampler asks the busy threads where they are. Each answers at its next poll.
type sampler struct {
	period    atomic.Int64
	isRunning atomic.Bool
	allocated sync.Map // of thread.ID to the thread's bytes at its last allocation sample
}

func (r *Recorder) setSamplingPeriod(e *binding.Env, id, milliseconds int64) error {
	if err := r.readTypes(e); err != nil || r.types[executionSample].ID != uint64(id) {
		return err
	}
	r.settings[uint64(id)].isEnabled.Store(milliseconds > 0)
	r.sampler.period.Store(int64(time.Duration(milliseconds) * time.Millisecond))
	if milliseconds > 0 && r.sampler.isRunning.CompareAndSwap(false, true) {
		go r.sample(e.World)
	}
	return nil
}

// sample ends with the VM, or once the period is zero.
func (r *Recorder) sample(w *thread.World) {
	const threadsPerPeriod = 2000 // each round looks at them all
	var busy []*thread.Thread
	for {
		period := time.Duration(r.sampler.period.Load())
		if period <= 0 {
			if r.sampler.isRunning.Store(false); r.sampler.period.Load() <= 0 || !r.sampler.isRunning.CompareAndSwap(false, true) {
				return
			}
			continue
		}
		select {
		case <-r.Ended:
			return
		case <-time.After(period * time.Duration(1+w.Count()/threadsPerPeriod)):
		}
		busy = w.Busy(busy[:0])
		for _, t := range busy {
			t.AskSample()
		}
	}
}

func (r *Recorder) sampled(t *thread.Thread) {
	r.emitNow(executionSample, t, func() jfr.Values {
		return jfr.Values{"sampledThread": r.threadKey(t.Current.In(t.Range())), jfr.StackTrace: r.stackKey(t, 0, nil), "state": r.label("ThreadState", "STATE_RUNNABLE")}
	})
}

// watchAllocation follows the setting, since sampling takes allocation off its fastest path.
func (r *Recorder) watchAllocation(w *thread.World, on bool) {
	if on {
		w.Observers.RecordedAllocation.Store(new(thread.AllocationObserver(r.allocated)))
	} else {
		w.Observers.RecordedAllocation.Store(nil)
	}
}

// allocated gives a sample the weight of all that its thread has allocated since the last one.
func (r *Recorder) allocated(t *thread.Thread, c *object.Class, size uint64) {
	s := r.wanted(allocationSample)
	if s == nil {
		return
	}
	now, last := r.now(), s.last.Load()
	if last != 0 && now-last < s.spacing.Load() || !s.last.CompareAndSwap(last, now) {
		return
	}
	weight := max(size, thread.BytesPerSample)
	if before, found := r.sampler.allocated.Swap(t.ID, t.Buffer.Allocated()); found {
		weight = max(size, t.Buffer.Allocated()-before.(uint64))
	}
	r.emit(s, t, now, func() jfr.Values { return jfr.Values{"objectClass": r.classKey(c), "weight": int64(weight)} })
}
