// Command locks compares the cost of contended monitors, locks and queues on Bromo and on HotSpot.
//
//	make build && go -C benchmarks run ./locks
package main

import (
	_ "embed"
	"flag"
	"log"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

//go:embed Locks.java
var source []byte

func main() {
	bromo := flag.String("vm", "../bin/bromo", "the bromo command")
	flag.Parse()
	err := program.With("Locks", source, func(p program.Program) error {
		return p.Compare("ns", program.Column{Title: "Bromo", VM: []string{*bromo}}, program.Column{Title: "HotSpot", VM: []string{p.HotSpot}})
	})
	if err != nil {
		log.Fatal(err)
	}
}
