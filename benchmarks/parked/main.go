// Command parked reports the resident memory of many parked virtual threads, and the processor time of as many short
// tasks, on Bromo and on HotSpot.
//
//	make build && go -C benchmarks run ./parked
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

var (
	//go:embed Parked.java
	parked []byte
	//go:embed Tasks.java
	tasks []byte

	bromo   = flag.String("vm", "../bin/bromo", "the bromo command")
	threads = flag.Uint("threads", 1_000_000, "how many threads to start")
)

func main() {
	flag.Parse()
	if err := errors.Join(
		table("Parked", parked, "parked MiB", "peak MiB", "to park ms", "to end ms"),
		table("Tasks", tasks, "CPU ms"),
	); err != nil {
		log.Fatal(err)
	}
}

// table runs a program whose last line has a figure for each heading.
func table(name string, source []byte, headings ...string) error {
	row := func(title string, cells []string) {
		fmt.Printf("%-8s", title)
		for _, cell := range cells {
			fmt.Printf("%12s", cell)
		}
		fmt.Println()
	}
	return program.With(name, source, func(p program.Program) error {
		row(name, headings)
		for _, vm := range [][2]string{{"Bromo", *bromo}, {"HotSpot", p.HotSpot}} {
			lines, err := p.Run(vm[1:], fmt.Sprint(*threads))
			if err != nil {
				return err
			}
			row(vm[0], strings.Fields(lines[len(lines)-1]))
		}
		return nil
	})
}
