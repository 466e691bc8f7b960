//go:build linux || darwin || windows

package management

import (
	"slices"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	poolClass      = "sun/management/MemoryPoolImpl"
	managerClass   = "sun/management/MemoryManagerImpl"
	collectorClass = "sun/management/GarbageCollectorImpl"
	poolBean       = "java/lang/management/MemoryPoolMXBean"
	managerBean    = "java/lang/management/MemoryManagerMXBean"
	usageClass     = "java/lang/management/MemoryUsage"
)

// unknown is what the beans report for a figure that has no value.
const unknown = -1

// A bean finds what it stands for by its name. Monitoring tools pick the old space out by "Old Gen".
type pool struct {
	name string
	id   heap.Pool
}

func (p pool) isHeap() bool { return p.id == heap.YoungPool || p.id == heap.OldPool }

func pools() []pool {
	return []pool{{"Bromo Young Gen", heap.YoungPool}, {"Bromo Old Gen", heap.OldPool}, {"Metaspace", heap.MetadataPool}, {"CodeCache", heap.CodePool}}
}

type manager struct {
	name, class string
	pools       []heap.Pool
}

const scavenger = "Bromo Scavenge"

func managers() []manager {
	return []manager{
		{scavenger, collectorClass, []heap.Pool{heap.YoungPool}},
		{"Bromo MarkCompact", collectorClass, []heap.Pool{heap.YoungPool, heap.OldPool}},
		{"Metaspace Manager", managerClass, []heap.Pool{heap.MetadataPool}},
		{"CodeCacheManager", managerClass, []heap.Pool{heap.CodePool}},
	}
}

func poolOf(bean object.Handle) pool {
	name, all := bean.Get().Field(known.MemoryPoolImplName).Text(), pools()
	return all[slices.IndexFunc(all, func(p pool) bool { return p.name == name })]
}

func managerOf(bean object.Handle) manager {
	name, all := bean.Get().Field(known.MemoryManagerImplName).Text(), managers()
	return all[slices.IndexFunc(all, func(m manager) bool { return m.name == name })]
}

func bindMemory(r *binding.Registry) {
	const allPools, allManagers, aUsage = "()[L" + poolBean + ";", "()[L" + managerBean + ";", "L" + usageClass + ";"
	c := r.Class("sun/management/MemoryImpl")
	c.Bind("getMemoryPools0", allPools, binding.Func0(func(e *binding.Env) (object.Object, error) { return newPools(e, pools()) }))
	c.Bind("getMemoryManagers0", allManagers, binding.Func0(func(e *binding.Env) (object.Object, error) { return newManagers(e, managers()) }))
	c.Bind("getMemoryUsage0", "(Z)"+aUsage, binding.Func2(totalUsage))

	c = r.Class(poolClass)
	c.Bind("getUsage0", "()"+aUsage, poolUsage((*heap.Heap).Usage))
	c.Bind("getPeakUsage0", "()"+aUsage, poolUsage((*heap.Heap).PeakUsage))
	c.Bind("getCollectionUsage0", "()"+aUsage, binding.Func1(func(e *binding.Env, this object.Handle) (object.Object, error) {
		if p := poolOf(this); p.isHeap() {
			return newUsage(e, e.Heap().CollectedUsage(p.id))
		}
		return object.Object{}, nil
	}))
	c.Bind("resetPeakUsage0", "()V", binding.Proc1(func(e *binding.Env, this object.Handle) error {
		e.Heap().ResetPeak(poolOf(this).id)
		return nil
	}))
	c.Bind("getMemoryManagers0", allManagers, binding.Func1(func(e *binding.Env, this object.Handle) (object.Object, error) {
		id := poolOf(this).id
		return newManagers(e, slices.DeleteFunc(managers(), func(m manager) bool { return !slices.Contains(m.pools, id) }))
	}))

	r.Class(managerClass).Bind("getMemoryPools0", allPools, binding.Func1(func(e *binding.Env, this object.Handle) (object.Object, error) {
		managed := managerOf(this).pools
		return newPools(e, slices.DeleteFunc(pools(), func(p pool) bool { return !slices.Contains(managed, p.id) }))
	}))

	// RMI's distributed collector asks how long it is since every object was last looked at.
	r.Class("sun/rmi/transport/GC").Bind("maxObjectInspectionAge", "()J", binding.Func0(func(e *binding.Env) (int64, error) {
		return time.Since(e.Heap().Statistics().LastFull).Milliseconds(), nil
	}))

	c = r.Class(collectorClass)
	c.Bind("getCollectionCount", "()J", binding.Func1(func(e *binding.Env, this object.Handle) (int64, error) {
		count, _ := collections(e, this)
		return count, nil
	}))
	c.Bind("getCollectionTime", "()J", binding.Func1(func(e *binding.Env, this object.Handle) (int64, error) {
		_, spent := collections(e, this)
		return spent.Milliseconds(), nil
	}))
}

func collections(e *binding.Env, collector object.Handle) (int64, time.Duration) {
	s := e.Heap().Statistics()
	if managerOf(collector).name == scavenger {
		return s.Young, s.YoungTime
	}
	return s.Full, s.FullTime
}

// newNamed constructs a bean whose first argument is its name.
func newNamed(e *binding.Env, class, name, moreParameters string, more ...object.Value) (object.Object, error) {
	text, err := e.Keep(e.Intern(name))
	if err != nil {
		return object.Object{}, err
	}
	bean, err := e.New(class, "("+aString+moreParameters+")V", append([]object.Value{text.Value()}, more...)...)
	return bean.Get(), err
}

func newPools(e *binding.Env, chosen []pool) (object.Object, error) {
	return binding.NewArrayOf(e, poolBean, chosen, func(p pool) (object.Object, error) {
		var usageThreshold, collectionThreshold int64
		if p.id == heap.YoungPool { // it is always about to be full
			usageThreshold = unknown
		} else if !p.isHeap() {
			collectionThreshold = unknown
		}
		return newNamed(e, poolClass, p.name, "ZJJ", object.Bool(p.isHeap()), object.Long(usageThreshold), object.Long(collectionThreshold))
	})
}

func newManagers(e *binding.Env, chosen []manager) (object.Object, error) {
	return binding.NewArrayOf(e, managerBean, chosen, func(m manager) (object.Object, error) {
		if m.class == collectorClass && hasExtensions(e) {
			m.class = extendedCollectorClass
		}
		return newNamed(e, m.class, m.name, "")
	})
}

// hasExtensions reports whether the module jdk.management is there.
func hasExtensions(e *binding.Env) bool {
	_, err := e.Loaders.LoadBoot(e.Thread, extendedCollectorClass)
	return err == nil
}

// newUsage keeps used <= committed <= max, which figures that are read one by one could break. The initial size is not kept.
func newUsage(e *binding.Env, u heap.Usage) (object.Object, error) {
	committed := max(u.Used, u.Committed)
	usage, err := e.New(usageClass, "(JJJJ)V",
		object.Long(unknown), object.Long(int64(u.Used)), object.Long(int64(committed)), object.Long(int64(max(committed, u.Max))))
	return usage.Get(), err
}

func poolUsage(measure func(*heap.Heap, heap.Pool) heap.Usage) binding.Function {
	return binding.Func1(func(e *binding.Env, this object.Handle) (object.Object, error) {
		return newUsage(e, measure(e.Heap(), poolOf(this).id))
	})
}

func totalUsage(e *binding.Env, _ object.Handle, ofHeap bool) (object.Object, error) {
	if ofHeap {
		return newUsage(e, e.Heap().Total())
	}
	metadata, code := e.Heap().Usage(heap.MetadataPool), e.Heap().Usage(heap.CodePool)
	return newUsage(e, heap.Usage{Used: metadata.Used + code.Used, Committed: metadata.Committed + code.Committed, Max: metadata.Max + code.Max})
}
