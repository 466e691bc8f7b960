// Command servers puts a service under loopback load, on Bromo and on HotSpot in alternate turns. It checks every answer, and
// reports errors, throughput, processor time and resident memory over time.
//
//	make build && go -C benchmarks run ./servers -time 1m tomcat|spring-boot
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"strings"
	"time"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

//go:embed services
var services embed.FS

var (
	bromo    = flag.String("vm", "../bin/bromo", "the bromo command")
	options  = flag.String("flags", "-Xmx512m", "options for both VMs")
	hotSpot  = flag.Bool("hotspot", true, "run on HotSpot too")
	duration = flag.Duration("time", time.Minute, "how long to load each VM")
	clients  = flag.Int("clients", 4, "connections, each with one request at a time")
	rate     = flag.Int("rate", 0, "the most requests a second, from all clients; 0 for no limit")
)

const (
	// rows is how many are printed for each VM. The second half counts as the steady state.
	rows = 10
	turn = time.Second
)

func main() {
	flag.Parse()
	if err := run(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(service string) error {
	if *clients < 1 || *rate < 0 || *duration < rows*turn {
		return fmt.Errorf("-clients must be at least 1, -rate at least 0 and -time at least %v", rows*turn)
	}
	source, err := services.ReadFile("services/" + service + ".java")
	if err != nil {
		return errors.New("name a service: tomcat or spring-boot")
	}
	jars, err := program.Libraries(source)
	if err != nil {
		return err
	}
	command, err := filepath.Abs(*bromo)
	if err != nil {
		return err
	}
	return program.WithLibraries("service.Server", source, jars, func(p program.Program) (err error) {
		vms := [][2]string{{"Bromo", command}, {"HotSpot", p.HotSpot}}
		if !*hotSpot {
			vms = vms[:1]
		}
		var servers []*server
		for _, vm := range vms {
			s, failure := start(vm[0], p.Command(append([]string{vm[1]}, strings.Fields(*options)...)), exchanges[service])
			if failure != nil {
				return failure
			}
			defer func() { err = errors.Join(err, s.stop()) }()
			servers = append(servers, s)
		}
		return compare(servers)
	})
}

func compare(servers []*server) error {
	var gap time.Duration
	if *rate > 0 {
		gap = time.Second * time.Duration(*clients) / time.Duration(*rate)
	}
	fmt.Printf("%18s  requests/s  CPU µs/request  errors  resident MiB\n", "")
	for row := range rows + 1 {
		for turns := *duration / rows / turn; row > 0 && turns > 0; turns-- {
			for _, s := range servers {
				s.apply(*clients, gap, turn)
			}
		}
		for _, s := range servers {
			if err := s.takeSample(); err != nil {
				return err
			}
			if row > 0 {
				fmt.Printf("%8s  %-8s  %s\n", s.samples[row].loaded.Round(time.Second), s.name, s.samples[row].since(s.samples[row-1]))
			}
		}
	}
	for _, s := range servers {
		fmt.Printf("%8s  %-8s  %s\n", "2nd half", s.name, s.samples[rows].since(s.samples[rows/2]))
	}
	return nil
}
