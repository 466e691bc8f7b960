// Command calls measures Math.addExact(5, 8) on Bromo and on HotSpot through JNI, in one process, and how long a
// spinning call takes to cancel. Start it with ./run.
//
// The ways of calling take turns, so that a change in the machine's load falls on all alike. Each figure is the
// median of its rounds.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/benchmarks/calls/hotspot"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

func main() {
	rounds, calls := flag.Int("rounds", 41, "rounds of each measurement"), flag.Int("calls", 200_000, "calls in a round")
	flag.Parse()
	background := context.Background()
	cancellable, cancel := context.WithCancel(background)
	defer cancel()
	jni := must(hotspot.Start())
	vm := must(bromo.New(background, bromo.Config{}))
	defer vm.Close()
	add := must(bromo.Func2[int32, int32, int32](background, vm, "java.lang.Math", "addExact"))
	byName := func(ctx context.Context) int32 {
		return must(vm.CallStatic(ctx, "java.lang.Math", "addExact", 5, 8)).(int32)
	}
	ways := []struct {
		name    string
		call    func() int32
		samples []float64
	}{
		{name: "HotSpot, cgo and JNI", call: func() int32 { return must(jni.AddExact(5, 8)) }},
		{name: "Bromo, prepared", call: func() int32 { return must(add(background, 5, 8)) }},
		{name: "Bromo, prepared, cancellable", call: func() int32 { return must(add(cancellable, 5, 8)) }},
		{name: "Bromo, by name", call: func() int32 { return byName(background) }},
		{name: "Bromo, by name, cancellable", call: func() int32 { return byName(cancellable) }},
	}
	for range *rounds {
		for i := range ways {
			way, start := &ways[i], time.Now()
			for range *calls {
				if sum := way.call(); sum != 13 {
					log.Fatalf("%s: 5 + 8 = %d", way.name, sum)
				}
			}
			way.samples = append(way.samples, float64(time.Since(start))/float64(*calls))
		}
	}
	fmt.Printf("%-30s %8s %7s %7s\n", "Math.addExact(5, 8)", "ns", "x JNI", "allocs")
	for _, way := range ways {
		ns := median(way.samples)
		fmt.Printf("%-30s %8.1f %7.2f %7.0f\n", way.name, ns, ns/median(ways[0].samples), testing.AllocsPerRun(1000, func() { way.call() }))
	}
	for _, after := range []time.Duration{100 * time.Microsecond, 20 * time.Millisecond} {
		var samples []float64
		for range *rounds {
			samples = append(samples, cancelSpin(vm, after).Seconds()*1000)
		}
		fmt.Printf("cancelling after %v of spinning: %.3f ms at the median, %.3f ms at most\n", after, median(samples), slices.Max(samples))
	}
}

// cancelSpin returns the time from cancel until the call has returned.
func cancelSpin(vm *bromo.VM, after time.Duration) time.Duration {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	endless := must(vm.CallStatic(ctx, "java.util.stream.LongStream", "range", 0, int64(math.MaxInt64))).(*bromo.Object)
	cancelled := make(chan time.Time, 1)
	time.AfterFunc(after, func() {
		cancelled <- time.Now()
		cancel()
	})
	if _, err := endless.Call(ctx, "sum"); !errors.Is(err, context.Canceled) {
		log.Fatalf("the spinning call ended with %v", err)
	}
	return time.Since(<-cancelled)
}
