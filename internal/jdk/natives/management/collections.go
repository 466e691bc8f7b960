//go:build linux || darwin || windows

package management

// What the beans tell of single collections, and the thresholds of the pools.
//
// The natives only record who listens, in the VM's globals. A Notifier hears of each collection while the world is
// stopped, and tells the listeners later, on a thread that lasts as long as collections keep coming.

import (
	"sync"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const (
	extendedCollectorClass = "com/sun/management/internal/GarbageCollectorExtImpl"
	infoBuilderClass       = "com/sun/management/internal/GcInfoBuilder"
	gcInfoClass            = "com/sun/management/GcInfo"
	sensorClass            = "sun/management/Sensor"
	aCollector             = "Ljava/lang/management/GarbageCollectorMXBean;"
	usages                 = "[L" + usageClass + ";"
)

func watchOf(g *object.Globals, full bool) *object.Watch {
	if full {
		return &g.Watches.Full
	}
	return &g.Watches.Young
}

func keep(e *binding.Env, w *object.Watch, listener object.Handle) {
	if w.Listener == 0 {
		w.Listener = e.Heap().NewCell(e.Loaders.Boot(), listener.Get())
	} else {
		e.Heap().FillCell(w.Listener, listener.Get())
	}
}

func bindCollections(r *binding.Registry) {
	r.Class(extendedCollectorClass).Bind("setNotificationEnabled", "(Lcom/sun/management/GarbageCollectorMXBean;Z)V",
		binding.Proc3(func(e *binding.Env, this, _ object.Handle, enabled bool) error {
			w := watchOf(e.Globals, managerOf(this).name != scavenger)
			keep(e, w, this)
			w.IsOn = enabled
			return nil
		}))

	c := r.Class(infoBuilderClass)
	c.Bind("getNumGcExtAttributes", "("+aCollector+")I", binding.Func2(func(_ *binding.Env, _, _ object.Handle) (int32, error) { return 0, nil }))
	c.Bind("fillGcAttributeInfo", "("+aCollector+"I["+aString+"[C["+aString+")V",
		binding.Proc6(func(_ *binding.Env, _, _ object.Handle, _ int32, _, _, _ object.Handle) error { return nil }))
	c.Bind("getLastGcInfo0", "("+aCollector+"I[Ljava/lang/Object;[C"+usages+usages+")L"+gcInfoClass+";",
		binding.Func7(func(e *binding.Env, this, collector object.Handle, _ int32, _, _, _, _ object.Handle) (object.Object, error) {
			if last := e.Heap().LastCollection(managerOf(collector).name != scavenger); last.Number > 0 {
				return newGcInfo(e, this, last)
			}
			return object.Object{}, nil
		}))

	c = r.Class(poolClass)
	bindThreshold := func(sensor, threshold string, watches func(*object.Watches) []object.Watch) {
		watch := func(e *binding.Env, pool object.Handle) *object.Watch {
			return &watches(&e.Globals.Watches)[poolOf(pool).id]
		}
		c.Bind(sensor, "(L"+sensorClass+";)V", binding.Proc2(func(e *binding.Env, this, sensor object.Handle) error {
			keep(e, watch(e, this), sensor)
			return nil
		}))
		c.Bind(threshold, "(JJ)V", binding.Proc3(func(e *binding.Env, this object.Handle, _, bytes int64) error {
			watch(e, this).Threshold = uint64(bytes)
			return nil
		}))
	}
	bindThreshold("setPoolUsageSensor", "setUsageThreshold0", func(w *object.Watches) []object.Watch { return w.Usage[:] })
	bindThreshold("setPoolCollectionSensor", "setCollectionThreshold0", func(w *object.Watches) []object.Watch { return w.Collected[:] })
}

func newGcInfo(e *binding.Env, builder object.Handle, c heap.Collection) (object.Object, error) {
	start := c.Start.Sub(e.Settings.Start)
	args := []object.Value{builder.Value(), object.Long(c.Number), object.Long(start.Milliseconds()), object.Long((start + c.Pause).Milliseconds())}
	for _, all := range [][]heap.Usage{c.PoolsBefore[:], c.PoolsAfter[:]} {
		array, err := e.Keep(binding.NewArrayOf(e, usageClass, all, func(u heap.Usage) (object.Object, error) { return newUsage(e, u) }))
		if err != nil {
			return object.Object{}, err
		}
		args = append(args, array.Value())
	}
	none, err := e.Keep(e.Resolver.NewArrayOf(e.Thread, e.Globals.Classes.Object.Get(), nil))
	if err != nil {
		return object.Object{}, err
	}
	info, err := e.New(gcInfoClass, "(L"+infoBuilderClass+";JJJ"+usages+usages+"[Ljava/lang/Object;)V", append(args, none.Value())...)
	return info.Get(), err
}

// Notifier tells the beans' listeners of collections.
type Notifier struct {
	Machine binding.Machine
	Globals *object.Globals

	mu      sync.Mutex
	queue   []notice
	courier *thread.Thread // nil until it has attached
	isBusy  bool           // there is a courier, or one is starting
}

type notice func(*binding.Env) error

// Collected hears of a collection while the world is stopped.
func (n *Notifier) Collected(c heap.Collection) {
	watches := &n.Globals.Watches
	if w := watchOf(n.Globals, c.Full); w.IsOn {
		n.post(func(e *binding.Env) error { return describe(e, w.Listener.In(e.Range()), c) })
	}
	for pool, after := range c.PoolsAfter {
		if w := &watches.Usage[pool]; w.Threshold > 0 && after.Used >= w.Threshold != w.IsOn {
			n.sense(w, after)
		}
		w, wasCollected := &watches.Collected[pool], heap.Pool(pool) == heap.YoungPool || c.Full || c.EndsCycle
		if wasCollected && w.Threshold > 0 && (after.Used >= w.Threshold || w.IsOn) {
			n.sense(w, after)
		}
	}
}

// sense triggers a sensor, or clears it.
func (n *Notifier) sense(w *object.Watch, u heap.Usage) {
	exceeded := u.Used >= w.Threshold
	w.IsOn = exceeded
	n.post(func(e *binding.Env) error {
		sensor := w.Listener.In(e.Range())
		if !exceeded {
			_, err := e.Call(sensor, "clear", "()V")
			return err
		}
		usage, err := e.Keep(newUsage(e, u))
		if err == nil {
			_, err = e.Call(sensor, "trigger", "(IL"+usageClass+";)V", object.Int(1), usage.Value())
		}
		return err
	})
}

func describe(e *binding.Env, collector object.Handle, c heap.Collection) error {
	class := collector.Class()
	builder, err := e.Calls.CallSpecial(e.Thread, class, "getGcInfoBuilder", "()L"+infoBuilderClass+";", collector.Value())
	if err != nil {
		return err
	}
	info, err := e.Keep(newGcInfo(e, builder.Handle, c))
	if err != nil {
		return err
	}
	action, cause := "end of minor GC", "Allocation Failure"
	if c.Full {
		action = "end of major GC"
	}
	if c.WasRequested {
		cause = "System.gc()"
	}
	args := []object.Value{object.Long(time.Now().UnixMilli())}
	for _, text := range []string{collector.Get().Field(known.MemoryManagerImplName).Text(), action, cause} {
		s, err := e.Keep(e.Intern(text))
		if err != nil {
			return err
		}
		args = append(args, s.Value())
	}
	_, err = e.Call(collector, "createGCNotification", "(J"+aString+aString+aString+"L"+gcInfoClass+";)V", append(args, info.Value())...)
	return err
}

func (n *Notifier) post(what notice) {
	const longestQueue = 4096 // behind a listener that never returns
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.queue) < longestQueue {
		n.queue = append(n.queue, what)
	}
	if n.courier != nil {
		n.courier.Wake()
	}
	if n.isBusy {
		return
	}
	n.isBusy = true
	go func() {
		if n.Machine.Run("Notification Thread", n.deliver) != nil { // the VM has ended, or has no room for a thread now
			n.mu.Lock()
			defer n.mu.Unlock()
			n.courier, n.isBusy = nil, false
		}
	}()
}

// deliver ends when all is quiet, because a snapshot could not save its thread.
func (n *Notifier) deliver(e *binding.Env) error {
	const linger = time.Second
	for {
		err := e.Await(linger, func() bool {
			n.mu.Lock()
			defer n.mu.Unlock()
			n.courier = e.Thread
			return len(n.queue) > 0
		})
		if err != nil {
			return err
		}
		batch := n.takeOrRetire()
		if len(batch) == 0 {
			return nil
		}
		for _, tell := range batch {
			height := e.Handles()
			_ = tell(e) // one listener's exception must not silence the others
			e.ReleaseHandles(height)
		}
	}
}

func (n *Notifier) takeOrRetire() (batch []notice) {
	n.mu.Lock()
	defer n.mu.Unlock()
	batch, n.queue = n.queue, nil
	if len(batch) == 0 {
		n.courier, n.isBusy = nil, false
	}
	return batch
}
