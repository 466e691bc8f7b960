//go:build linux && amd64

package bromo_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

var soak = flag.Bool("soak", false, "open 1,000 VMs and make 10 million calls, not a few")

// footprint is what the process holds.
type footprint struct{ descriptors, goroutines, mappings, residentKiB, goHeapKiB int }

func measure(t *testing.T) (f footprint) {
	debug.FreeOSMemory()
	descriptors, err := os.ReadDir("/proc/self/fd")
	check(t, err)
	mappings, err := os.ReadFile("/proc/self/maps")
	check(t, err)
	sizes, err := os.ReadFile("/proc/self/statm")
	check(t, err)
	check(t, errOf(fmt.Sscan(string(sizes), new(int), &f.residentKiB)))
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return footprint{len(descriptors), runtime.NumGoroutine(), strings.Count(string(mappings), "\n"), f.residentKiB * os.Getpagesize() >> 10, int(stats.HeapAlloc >> 10)}
}

// staysFlat compares the footprint after a warm-up with that after all the steps. Go's own heap and threads may
// take a few more mappings, and a goroutine may need a moment to end.
func staysFlat(t *testing.T, steps int, step func(i int)) {
	const slackResidentKiB, slackGoHeapKiB = 48 << 10, 8 << 10
	slackMappings, warmUp := 20, steps/10
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		// The detector maps memory of its own as it goes, about 50 MiB in all, and most of it early.
		slackMappings, warmUp, steps = math.MaxInt32, steps, 2*steps
	}
	var before, after footprint
	for i := range steps {
		if step(i); i == warmUp {
			before = measure(t)
		}
	}
	for range 100 {
		if after = measure(t); after.descriptors <= before.descriptors && after.goroutines <= before.goroutines &&
			after.mappings <= before.mappings+slackMappings && after.residentKiB <= before.residentKiB+slackResidentKiB &&
			after.goHeapKiB <= before.goHeapKiB+slackGoHeapKiB {
			t.Logf("%d steps: from %+v to %+v", steps, before, after)
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Errorf("%d steps: grew from %+v to %+v", steps, before, after)
}

func TestSoakVMs(t *testing.T) {
	steps, cfg := 12, bromo.Config{JavaHome: javatest.Home(t), ClassPath: []string{fixturePath(t)}, ClassFS: fstest.MapFS{}, Stdout: io.Discard}
	if *soak {
		steps = 1000
	}
	staysFlat(t, steps, func(i int) {
		vm, err := bromo.New(t.Context(), cfg)
		check(t, err)
		// Each leaves behind an open file, a socket, threads that wait and spin, and Go values.
		construct(t, vm, "java.io.FileInputStream", "/dev/null")
		is(t, errOf(vm.CallStatic(cancelledOnceStarted(t, vm), "Fixture", "stubborn", "accept")), context.Canceled)
		construct(t, vm, "java.util.Timer")
		call(t, construct(t, vm, "java.lang.Thread", func(ctx context.Context) { _, _ = vm.CallStatic(ctx, "Fixture", "stubborn", "spin") }), "start")
		if i%2 == 0 {
			failsWith(t, vm.RunMain(t.Context(), "Fixture", "exit"), "status 3")
		}
		check(t, vm.Close())
	})
}

func TestSoakCalls(t *testing.T) {
	steps, vm := 200_000, start(t, bromo.Config{MaxHeap: 64 << 20})
	if *soak {
		steps = 10_000_000
	}
	staysFlat(t, steps, func(i int) {
		var err error
		switch {
		case i%100 == 0:
			_, err = vm.CallStatic(t.Context(), "Fixture", "same", []any{i, "text"})
		case i%100 == 1:
			_, err = vm.CallStatic(t.Context(), "Fixture", "overloaded", func() {})
		case i%2 == 0:
			_, err = vm.NewObject(t.Context(), "java.lang.StringBuilder", 100)
		default:
			_, err = vm.CallStatic(t.Context(), "java.util.List", "of") // an object, for which Java allocates nothing
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
