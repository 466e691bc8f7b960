package vm

import (
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/format/perfdata"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// counters encodes the counters that jps and jstat read, under HotSpot's names. Those of parts that Bromo lacks are left
// out, and jstat shows a dash for them.
func (vm *VM) counters() ([]byte, error) {
	var f perfdata.File
	s := vm.Settings
	capabilities := "0"
	if vm.isAttachable() {
		capabilities = "1"
	}
	f.Text("sun.rt.jvmCapabilities", capabilities+strings.Repeat("0", 63))
	f.Text("sun.rt.javaCommand", s.Property("sun.java.command"))
	f.Text("java.rt.vmArgs", strings.Join(s.Arguments, " "))
	f.Text("java.rt.vmFlags", "")
	for _, name := range []string{"java.home", "java.class.path", "java.vm.name", "java.vm.vendor", "java.vm.version", "java.vm.info",
		"java.vm.specification.version"} {
		f.Text("java.property."+name, s.Property(name))
	}
	f.Number("sun.os.hrt.frequency", perfdata.Hertz, int64(time.Second))
	f.Number("sun.os.hrt.ticks", perfdata.Ticks, int64(time.Since(s.Start)))
	f.Number("sun.rt.createVmBeginTime", perfdata.Plain, s.Start.UnixMilli())
	err := vm.inspect(func(t *thread.Thread) error {
		figures := vm.statistics(t)
		countWork(&f, figures)
		countHeap(&f, t.Heap(), figures.Collector)
		return nil
	})
	return f.Encode(), err
}

func countWork(f *perfdata.File, s Statistics) {
	f.Number("java.threads.live", perfdata.Plain, s.Threads)
	f.Number("java.threads.livePeak", perfdata.Plain, s.PeakThreads)
	f.Number("java.cls.loadedClasses", perfdata.Events, s.DefinedClasses)
	f.Number("java.cls.unloadedClasses", perfdata.Events, s.Collector.UnloadedClasses)
	for _, none := range []string{"java.cls.sharedLoadedClasses", "java.cls.sharedUnloadedClasses"} { // jstat adds them to those
		f.Number(none, perfdata.Events, 0)
	}
	f.Number("sun.ci.totalCompiles", perfdata.Events, s.Compiler.Compiled)
	f.Number("sun.ci.totalBailouts", perfdata.Events, s.Compiler.Failed)
	f.Number("java.ci.totalTime", perfdata.Ticks, int64(s.Compiler.Time))
}

func countHeap(f *perfdata.File, h *heap.Heap, s heap.Statistics) {
	space := func(name string, pool heap.Pool) {
		u := h.Usage(pool)
		f.Number(name+".used", perfdata.Bytes, int64(u.Used))
		f.Number(name+".capacity", perfdata.Bytes, int64(u.Committed))
		f.Number(name+".maxCapacity", perfdata.Bytes, int64(u.Max))
	}
	space("sun.gc.generation.0", heap.YoungPool)
	space("sun.gc.generation.0.space.0", heap.YoungPool)
	space("sun.gc.generation.1", heap.OldPool)
	space("sun.gc.generation.1.space.0", heap.OldPool)
	space("sun.gc.metaspace", heap.MetadataPool)
	collector := func(name string, count int64, took time.Duration) {
		f.Number(name+".invocations", perfdata.Events, count)
		f.Number(name+".time", perfdata.Ticks, int64(took))
	}
	collector("sun.gc.collector.0", s.Young, s.YoungTime)
	collector("sun.gc.collector.1", s.Full, s.FullTime)
	collector("sun.gc.collector.2", s.Cycles, 0) // a cycle's pauses are young ones
}
