package commands

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func ofHeap() []command {
	return []command{
		{name: "GC.run", description: "Collect the whole heap.", isPlain: true, run: func(e *binding.Env, _ arguments) (string, error) {
			e.StopTheWorld(e.Heap().Collect)
			return "", nil
		}},
		{name: "GC.run_finalization", description: "Run the finalizers that are due.", run: func(e *binding.Env, _ arguments) (string, error) {
			_, err := e.CallStatic("java/lang/System", "runFinalization", "()V")
			return "", err
		}},
		{name: "GC.heap_info", description: "Print the sizes of the heap.", isPlain: true, run: heapInfo},
		{name: "GC.class_histogram", description: "Count the live objects of each class.", parameters: []string{"-all", "-parallel"}, isPlain: true, run: histogram},
		{name: "GC.heap_dump", description: "Write the live objects to a file in the HPROF format.", parameters: []string{"-all", "-gz", "-overwrite", "-parallel", "filename"},
			isPlain: true, isForTools: true, run: dumpHeap},
	}
}

func heapInfo(e *binding.Env, _ arguments) (string, error) {
	var out strings.Builder
	for pool, name := range []string{heap.YoungPool: "young space", heap.OldPool: "old space", heap.MetadataPool: "Metaspace", heap.CodePool: "code"} {
		u := e.Heap().Usage(heap.Pool(pool))
		fmt.Fprintf(&out, " %-12s total %dK, used %dK\n", name, u.Committed>>10, u.Used>>10)
	}
	return out.String(), nil
}

type tally struct {
	name             string
	instances, bytes uint64
}

// histogram collects first even with -all, since dead objects may have lost their classes.
func histogram(e *binding.Env, _ arguments) (string, error) {
	tallies := map[*object.Class]*tally{}
	e.StopTheWorld(func() {
		e.Heap().Collect()
		for o := range e.Heap().Objects() {
			c := o.Class()
			if tallies[c] == nil {
				tallies[c] = &tally{name: nameWithModule(c)}
			}
			tallies[c].instances++
			tallies[c].bytes += o.Size()
		}
	})
	var out strings.Builder
	var total tally
	out.WriteString(" num     #instances         #bytes  class name (module)\n" + strings.Repeat("-", 55) + "\n")
	largestFirst := func(a, b *tally) int { return cmp.Or(cmp.Compare(b.bytes, a.bytes), cmp.Compare(a.name, b.name)) }
	for i, t := range slices.SortedFunc(maps.Values(tallies), largestFirst) {
		fmt.Fprintf(&out, "%4d: %13d  %13d  %s\n", i+1, t.instances, t.bytes, t.name)
		total.instances, total.bytes = total.instances+t.instances, total.bytes+t.bytes
	}
	fmt.Fprintf(&out, "Total %13d  %13d\n", total.instances, total.bytes)
	return out.String(), nil
}

func nameWithModule(c *object.Class) string {
	name := mutf8.ToUTF8(c.String())
	if m := c.Module.Get(); m.IsNamed() {
		name += " (" + strings.TrimSuffix(m.Name.String()+"@"+m.Version.String(), "@") + ")"
	}
	return name
}

func dumpHeap(e *binding.Env, a arguments) (text string, err error) {
	level, err := strconv.Atoi(cmp.Or(a["gz"], "0"))
	if err != nil || level < 0 || level > 9 {
		return fmt.Sprintf("Compression level out of range (1-9): %s\n", a["gz"]), nil //nolint:nilerr // the command prints it
	}
	path, files, start := withPID(a["filename"]), e.Host.Output(), time.Now()
	text = fmt.Sprintf("Dumping heap to %s ...\n", path)
	e.Blocking(func() {
		if a.isOn("overwrite") {
			_ = files.Remove(path) // if it stays, the dump says so
		}
		if err = e.Machine.DumpHeap(path, level); err != nil {
			text += fmt.Sprintf("Unable to create %s: %v\n", path, err)
		} else if info, err := files.Stat(path); err == nil {
			text += fmt.Sprintf("Heap dump file created [%d bytes in %.3f secs]\n", info.Size(), time.Since(start).Seconds())
		}
	})
	if throw.IsUnwind(err) {
		return "", err
	}
	return text, nil
}
