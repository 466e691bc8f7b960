//go:build linux

// Command profiling measures what taking a profile costs. Each class that it is given must have a static method round,
// with no parameters. It runs that in short turns with and without a profile, so that a busy machine slows both alike,
// and compares the processor time of the whole process.
//
//	go -C benchmarks run ./profiling /path/to/classes Class...
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"slices"
	"syscall"
	"time"

	"github.com/bromovm/bromo"
)

var (
	turns = flag.Int("turns", 9, "how many times to run each class with each profile")
	turn  = flag.Duration("turn", 200*time.Millisecond, "the processor time of one turn")
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// perRound is the mean processor time of a round, with what it takes to start and write the profile.
func perRound(vm *bromo.VM, class string, length time.Duration, profile func(io.Writer) (func() error, error)) float64 {
	start, rounds, stop := processorTime(), 0, must(profile(io.Discard))
	for ; processorTime()-start < length; rounds++ {
		must(vm.CallStatic(context.Background(), class, "round"))
	}
	must(0, stop())
	return float64(processorTime()-start) / float64(rounds)
}

// measure gives the median ratios to a turn with no profile: of another such turn, of CPU, and of allocation.
func measure(classPath, class string) (medians [3]float64) {
	vm := must(bromo.New(context.Background(), bromo.Config{ClassPath: []string{classPath}}))
	defer vm.Close()
	none := func(io.Writer) (func() error, error) { return func() error { return nil }, nil }
	profiles := [...]func(io.Writer) (func() error, error){none, vm.StartCPUProfile, vm.StartAllocationProfile, none}
	perRound(vm, class, 8**turn, none) // to warm up
	var ratios [len(medians)][]float64
	for i := range *turns {
		var times [len(profiles)]float64
		for j := range profiles {
			next := (i + j) % len(profiles)
			times[next] = perRound(vm, class, *turn, profiles[next])
		}
		for j := range ratios {
			ratios[j] = append(ratios[j], times[j]/times[len(ratios)])
		}
	}
	for j := range medians {
		slices.Sort(ratios[j])
		medians[j] = ratios[j][*turns/2]
	}
	return medians
}

func main() {
	if flag.Parse(); flag.NArg() < 2 || *turns < 1 {
		log.Fatal("usage: profiling [-turns n] [-turn duration] folder class...")
	}
	const row = "%-18s %10.3f %10.3f %10.3f\n"
	classes, means := flag.Args()[1:], [...]float64{1, 1, 1}
	fmt.Printf("%-18s %10s %10s %10s\n", "", "no profile", "CPU", "allocation")
	for _, class := range classes {
		m := measure(flag.Arg(0), class)
		fmt.Printf(row, class, m[0], m[1], m[2])
		for j := range means {
			means[j] *= math.Pow(m[j], 1/float64(len(classes)))
		}
	}
	fmt.Printf(row, "geometric mean", means[0], means[1], means[2])
}
