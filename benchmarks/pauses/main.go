// Command pauses reports the collector's pauses with a live heap and with ten times as much, on Bromo and on HotSpot's
// G1 and Serial collectors. It reads them from -verbose:gc.
//
//	make build && go -C benchmarks run ./pauses
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"regexp"
	"slices"
	"strconv"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

//go:embed Pauses.java
var source []byte

func main() {
	bromo := flag.String("vm", "../bin/bromo", "the bromo command")
	live := flag.Int("live", 32, "the smaller live heap, in MiB")
	flag.Parse()
	err := program.With("Pauses", source, func(p program.Program) error {
		fmt.Println("collector  live MiB   young: count  median ms  longest ms    full: count  median ms  longest ms")
		for _, vm := range []struct {
			name    string
			command []string
		}{{"Bromo", []string{*bromo}}, {"G1", []string{p.HotSpot, "-XX:+UseG1GC"}}, {"Serial", []string{p.HotSpot, "-XX:+UseSerialGC"}}} {
			for _, size := range []int{*live, *live * 10} {
				lines, err := p.Run(append(vm.command, "-verbose:gc", fmt.Sprintf("-Xmx%dm", *live*64)), strconv.Itoa(size))
				if err != nil {
					return err
				}
				fmt.Printf("%-9s  %8d  %s  %s\n", vm.name, size, summary(lines, "young"), summary(lines, "full"))
			}
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}

// summary describes every pause between the lines that name a phase and the program's next line.
func summary(lines []string, phase string) string {
	pause := regexp.MustCompile(`Pause .* ([\d.]+)ms$`)
	var pauses []float64
	var current string
	for _, line := range lines {
		if match := pause.FindStringSubmatch(line); match != nil && current == phase {
			milliseconds, _ := strconv.ParseFloat(match[1], 64)
			pauses = append(pauses, milliseconds)
		} else if line != "" && line[0] != '[' {
			current = line
		}
	}
	if len(pauses) == 0 {
		return fmt.Sprintf("%13d  %9s  %10s", 0, "-", "-")
	}
	slices.Sort(pauses)
	return fmt.Sprintf("%13d  %9.2f  %10.2f", len(pauses), pauses[len(pauses)/2], slices.Max(pauses))
}
