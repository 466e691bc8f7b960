// Command routines compares the throughput of the JDK's checksums, digests, codecs and ciphers: on Bromo, on Bromo
// without its hand-written routines, and on HotSpot.
//
//	make build && go -C benchmarks run ./routines
package main

import (
	_ "embed"
	"flag"
	"log"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

//go:embed Routines.java
var source []byte

func main() {
	bromo := flag.String("vm", "../bin/bromo", "the bromo command")
	flag.Parse()
	err := program.With("Routines", source, func(p program.Program) error {
		return p.Compare("MB/s", program.Column{Title: "Bromo", VM: []string{*bromo}},
			program.Column{Title: "no routines", VM: []string{*bromo, "-XX:DisablePass=routines"}},
			program.Column{Title: "HotSpot", VM: []string{p.HotSpot}})
	})
	if err != nil {
		log.Fatal(err)
	}
}
