//go:build linux

// Command applications gives libraries from Maven Central some work, on Bromo and on HotSpot in turn. It times a process
// that does the work once, and the work in a process that has repeated it for a while. It prints rows for the table in
// docs/performance.md.
//
//	make build && go -C benchmarks run ./applications [name...]
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

// rounds is the main class, which follows each file of work.
//
//go:embed Rounds.java
var rounds []byte

var (
	bromo   = flag.String("bromo", "../bin/bromo", "the command to measure, with options")
	against = flag.String("against", "", "the command to compare it with, if not HotSpot")
	folder  = flag.String("folder", "work", "the applications: work, or documents")
	runs    = flag.Int("runs", 5, "whole runs of each application on each VM")
	seconds = flag.Int("seconds", 12, "how long each VM repeats the work")
	debug   = flag.Bool("debugger", false, "attach an idle debugger to the command to measure")
)

// ratios are Bromo's figures over HotSpot's: the time and the peak memory of a whole run, and the time when warm.
type ratios [3]float64

func main() {
	flag.Parse()
	if *debug {
		option, err := idleDebugger()
		if err != nil {
			log.Fatal(err)
		}
		*bromo += " " + option
	}
	names := flag.Args()
	if len(names) == 0 {
		files, _ := filepath.Glob(filepath.Join("applications", *folder, "*.java")) // a malformed pattern finds nothing
		for _, file := range files {
			names = append(names, strings.TrimSuffix(filepath.Base(file), ".java"))
		}
	}
	mean := ratios{1, 1, 1}
	for _, name := range names {
		r, err := measure(name)
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		fmt.Printf("| %s | %.2f | %.2f | %.2f |\n", name, r[0], r[1], r[2])
		for i := range mean {
			mean[i] *= math.Pow(r[i], 1/float64(len(names)))
		}
	}
	fmt.Printf("| **Applications** | **%.2f** | **%.2f** | **%.2f** |\n", mean[0], mean[1], mean[2])
}

func measure(name string) (r ratios, err error) {
	work, err := os.ReadFile(filepath.Join("applications", *folder, name+".java"))
	if err != nil {
		return r, err
	}
	jars, err := program.Libraries(work)
	if err != nil {
		return r, err
	}
	err = program.WithLibraries("Rounds", append(work, rounds...), jars, func(p program.Program) error {
		vms := [][]string{strings.Fields(*bromo), {p.HotSpot}}
		if *against != "" {
			vms[1] = strings.Fields(*against)
		}
		whole, err := p.Race(max(*runs, 1), vms...)
		if err != nil {
			return err
		}
		warm, err := p.InTurns(time.Duration(max(*seconds, 1))*time.Second, vms[0], vms[1])
		r = ratios{whole[0].Time.Seconds() / whole[1].Time.Seconds(), float64(whole[0].Resident) / float64(whole[1].Resident), warm}
		return err
	})
	return r, err
}
