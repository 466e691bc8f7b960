//go:build linux

// Command peak times the project's kernels, as whole processes, on Bromo and on HotSpot in turn. It prints rows for the
// table in docs/performance.md.
//
//	make build && go -C benchmarks run ./peak [kernel...]
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

func main() {
	bromo := flag.String("bromo", "../bin/bromo", "the command to measure, with options")
	runs := flag.Uint("runs", 3, "runs of each kernel on each VM")
	flag.Parse()
	if err := measure(strings.Fields(*bromo), max(int(*runs), 1), flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func measure(bromo []string, runs int, names []string) error {
	if len(names) == 0 {
		sources, _ := filepath.Glob("kernels/*.java") // the pattern is well formed
		for _, source := range sources {
			names = append(names, strings.TrimSuffix(filepath.Base(source), ".java"))
		}
	}
	meanTime, meanMemory := 1.0, 1.0
	for _, name := range names {
		source, err := os.ReadFile(filepath.Join("kernels", name+".java"))
		if err != nil {
			return err
		}
		if err := program.With(name, source, func(p program.Program) error {
			figures, err := p.Race(runs, []string{p.HotSpot}, bromo)
			if err != nil {
				return err
			}
			time, memory := figures[1].Time.Seconds()/figures[0].Time.Seconds(), float64(figures[1].Resident)/float64(figures[0].Resident)
			fmt.Printf("| %s | %.2f | %.2f |\n", name, time, memory)
			meanTime, meanMemory = meanTime*math.Pow(time, 1/float64(len(names))), meanMemory*math.Pow(memory, 1/float64(len(names)))
			return nil
		}); err != nil {
			return err
		}
	}
	fmt.Printf("| **Kernels** | **%.2f** | **%.2f** |\n", meanTime, meanMemory)
	return nil
}
