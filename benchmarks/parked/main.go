// Command parked reports the resident memory of many parked virtual threads, on Bromo and on HotSpot.
//
//	make build && go -C benchmarks run ./parked
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

//go:embed Parked.java
var source []byte

func main() {
	bromo := flag.String("vm", "../bin/bromo", "the bromo command")
	threads := flag.Uint("threads", 100_000, "how many threads to park")
	flag.Parse()
	err := program.With("Parked", source, func(p program.Program) error {
		const row = "%-8s  %10s  %8s  %10s  %9s\n"
		fmt.Printf(row, "", "parked MiB", "peak MiB", "to park ms", "to end ms")
		for _, vm := range [][2]string{{"Bromo", *bromo}, {"HotSpot", p.HotSpot}} {
			lines, err := p.Run(vm[1:], fmt.Sprint(*threads))
			if err != nil {
				return err
			}
			figures := strings.Fields(lines[len(lines)-1])
			fmt.Printf(row, vm[0], figures[0], figures[1], figures[2], figures[3])
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}
