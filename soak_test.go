//go:build (linux || darwin) && (amd64 || arm64)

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

// growth describes what the process has kept of some steps, or is empty. A leak grows in every stretch of them, while
// caches and Go's own heap and threads grow only now and then. So it is the quietest stretch that counts, and that may
// grow by very little: less than a step could leak.
func growth(t *testing.T, steps int, allowed footprint, step func(i int)) string {
	const stretches = 4
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		allowed.mappings, allowed.residentKiB = math.MaxInt32, math.MaxInt32 // the detector maps memory of its own as it goes
	}
	var marks []footprint
	for i := range steps {
		step(i)
		if (i+1)%(steps/(stretches+1)) == 0 { // the first stretch warms up
			time.Sleep(50 * time.Millisecond) // for clean-ups to run, and goroutines to end
			marks = append(marks, measure(t))
		}
	}
	t.Logf("%d steps: %+v", steps, marks)
	for name, of := range map[string]func(footprint) int{
		"descriptors": func(f footprint) int { return f.descriptors }, "goroutines": func(f footprint) int { return f.goroutines },
		"mappings": func(f footprint) int { return f.mappings }, "resident memory": func(f footprint) int { return f.residentKiB },
		"Go's heap": func(f footprint) int { return f.goHeapKiB },
	} {
		least := math.MaxInt
		for i := range stretches {
			least = min(least, of(marks[i+1])-of(marks[i]))
		}
		if least > of(allowed) {
			return fmt.Sprintf("%s grew by at least %d in each stretch", name, least)
		}
	}
	return ""
}

// slack is for a stretch of four VMs.
var slack = footprint{residentKiB: 1024, goHeapKiB: 32}

func staysFlat(t *testing.T, steps int, allowed footprint, step func(i int)) {
	if *soak { // whose stretches are fifty times as long
		allowed.residentKiB, allowed.goHeapKiB = 8*allowed.residentKiB, 8*allowed.goHeapKiB
	}
	if grown := growth(t, steps, allowed, step); grown != "" {
		t.Error(grown)
	}
}

func TestSoakSeesLeaks(t *testing.T) {
	vm := start(t, bromo.Config{})
	var kept []any
	for what, leak := range map[string]func(){
		"a VM":         func() { start(t, bromo.Config{}) },
		"a descriptor": func() { kept = append(kept, construct(t, vm, "java.io.FileInputStream", "/dev/null")) },
		"64 KiB in Go": func() { kept = append(kept, make([]byte, 64<<10)) },
	} {
		if growth(t, 5, slack, func(int) { leak() }) == "" {
			t.Errorf("leaking %s in each step goes unseen", what)
		}
	}
	runtime.KeepAlive(kept)
}

func TestSoakVMs(t *testing.T) {
	steps, cfg := 20, bromo.Config{JavaHome: javatest.Home(t), ClassPath: []string{fixturePath(t)}, ClassFS: fstest.MapFS{}, Stdout: io.Discard}
	if *soak {
		steps = 1000
	}
	staysFlat(t, steps, slack, func(i int) {
		vm, err := bromo.New(t.Context(), cfg)
		check(t, err)
		// Each leaves behind an open file, a socket, threads that wait and spin, and Go values.
		construct(t, vm, "java.io.FileInputStream", "/dev/null")
		if i%4 == 0 { // this takes over a second
			is(t, errOf(vm.CallStatic(cancelledOnceStarted(t, vm), "Fixture", "stubborn", "accept")), context.Canceled)
		}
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
	// Go's functions wait for a collection in Java. A word that each call leaked would still be more than this.
	staysFlat(t, steps, footprint{residentKiB: 2048, goHeapKiB: 256}, func(i int) {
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
