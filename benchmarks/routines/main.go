// Command routines compares the throughput of the JDK's checksums, digests, codecs and ciphers: on Bromo, on Bromo
// without its hand-written routines, and on HotSpot.
//
//	make build && go -C benchmarks run ./routines
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

//go:embed Routines.java
var source []byte

func main() {
	bromo := flag.String("vm", "../bin/bromo", "the bromo command")
	flag.Parse()
	err := program.With("Routines", source, func(p program.Program) error {
		var names []string
		rates := map[string]string{}
		for i, vm := range [][]string{{*bromo}, {*bromo, "-XX:DisablePass=routines"}, {p.HotSpot}} {
			lines, err := p.Run(vm)
			if err != nil {
				return err
			}
			for _, line := range lines {
				name, rate, _ := strings.Cut(line, "\t")
				if rates[name] += fmt.Sprintf("%13s", rate); i == 0 {
					names = append(names, name)
				}
			}
		}
		fmt.Printf("%-20s%13s%13s%13s\n", "MB/s", "Bromo", "no routines", "HotSpot")
		for _, name := range names {
			fmt.Printf("%-20s%s\n", name, rates[name])
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}
