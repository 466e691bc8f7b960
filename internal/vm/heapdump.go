package vm

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/bromovm/bromo/internal/diag/hprof"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// DumpHeap collects, and writes what is left. The caller must not be a running thread.
func (vm *VM) DumpHeap(path string, gzipLevel int) error {
	return vm.writeDump(path, gzipLevel, func(w io.Writer) error {
		return vm.inspect(func(t *thread.Thread) (err error) {
			t.StopTheWorld(func() {
				vm.diagnostics.dumping = true
				t.Heap().Collect()
				vm.diagnostics.dumping = false
				err = hprof.Write(w, &vm.world, vm.visitHeld)
			})
			return err
		})
	})
}

// writeDump leaves a whole file or none.
func (vm *VM) writeDump(path string, gzipLevel int, write func(io.Writer) error) error {
	file, err := vm.Host.Output().CreatePrivate(path) // a heap holds the program's secrets
	if err != nil {
		return err
	}
	if gzipLevel == 0 {
		err = write(file)
	} else {
		packed, _ := gzip.NewWriterLevel(file, min(max(gzipLevel, gzip.BestSpeed), gzip.BestCompression)) // the level is valid
		err = errors.Join(write(packed), packed.Close())
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, vm.Host.Output().Remove(path))
	}
	return nil
}

// dumpForFlag makes a dump where the flags say, and tells of it as HotSpot does. Later dumps get a number.
func (vm *VM) dumpForFlag(dump func(path string, gzipLevel int) error) {
	flags, files, out := vm.Settings.Flags, vm.Host.Output(), vm.messages()
	path, level := vm.withPID(flags.Get("HeapDumpPath").Text), int(flags.Int("HeapDumpGzipLevel"))
	if info, err := files.Stat(cmp.Or(path, ".")); err == nil && info.IsDir() {
		path = filepath.Join(path, vm.withPID("java_pid%p.hprof"))
		if level > 0 {
			path += ".gz"
		}
	}
	if earlier := vm.diagnostics.dumps.Add(1) - 1; earlier > 0 {
		path += fmt.Sprint(".", earlier)
	}
	start := time.Now()
	fmt.Fprintf(out, "Dumping heap to %s ...\n", path)
	if err := dump(path, level); err != nil {
		fmt.Fprintf(out, "Unable to create %s: %v\n", path, err)
	} else if info, err := files.Stat(path); err == nil {
		fmt.Fprintf(out, "Heap dump file created [%d bytes in %.3f secs]\n", info.Size(), time.Since(start).Seconds())
	}
}

// dumpAfterFullCollection serves both flags for that, since a dump holds only live objects. The world is stopped.
func (vm *VM) dumpAfterFullCollection() {
	d, flags := &vm.diagnostics, vm.Settings.Flags
	limit := flags.Int("FullGCHeapDumpLimit")
	if d.dumping || !flags.IsOn("HeapDumpBeforeFullGC") && !flags.IsOn("HeapDumpAfterFullGC") || limit > 0 && d.collectionDumps >= limit {
		return
	}
	d.collectionDumps++
	vm.dumpForFlag(func(path string, gzipLevel int) error {
		return vm.writeDump(path, gzipLevel, func(w io.Writer) error { return hprof.Write(w, &vm.world, vm.visitHeld) })
	})
}
