// Command servers puts a service under loopback load, on Bromo and then on HotSpot. It checks every answer, and
// reports errors, throughput, processor time and resident memory over time.
//
//	make build && go -C benchmarks run ./servers -time 1m tomcat|spring-boot
package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

//go:embed services
var services embed.FS

// samples is the number of rows for each VM. The second half counts as the steady state.
const samples = 10

type settings struct {
	bromo, flags  string
	hotSpot       bool
	duration      time.Duration
	clients, rate int
}

func main() {
	var s settings
	flag.StringVar(&s.bromo, "vm", "../bin/bromo", "the bromo command")
	flag.StringVar(&s.flags, "flags", "-Xmx256m", "options for both VMs")
	flag.BoolVar(&s.hotSpot, "hotspot", true, "run on HotSpot too")
	flag.DurationVar(&s.duration, "time", time.Minute, "how long to load each VM")
	flag.IntVar(&s.clients, "clients", 4, "connections, each with one request at a time")
	flag.IntVar(&s.rate, "rate", 0, "the most requests a second, from all clients; 0 for no limit")
	flag.Parse()
	if err := s.run(flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (s settings) run(service string) error {
	if s.clients < 1 || s.rate < 0 || s.duration < time.Second {
		return errors.New("-clients must be at least 1, -rate at least 0 and -time at least 1s")
	}
	source, err := services.ReadFile("services/" + service + ".java")
	if err != nil {
		return errors.New("name a service: tomcat or spring-boot")
	}
	jars, err := program.Libraries(source)
	if err != nil {
		return err
	}
	if s.bromo, err = filepath.Abs(s.bromo); err != nil {
		return err
	}
	return program.WithLibraries("service.Server", source, jars, func(p program.Program) error {
		command := func(vm string) *exec.Cmd { return p.Command(append([]string{vm}, strings.Fields(s.flags)...)) }
		err := s.measure("Bromo", command(s.bromo), exchanges[service])
		if s.hotSpot {
			err = errors.Join(err, s.measure("HotSpot", command(p.HotSpot), exchanges[service]))
		}
		return err
	})
}

func (s settings) measure(name string, cmd *exec.Cmd, exchanges []exchange) error {
	folder, err := os.MkdirTemp("", "bromo-server-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	var log strings.Builder
	cmd.Dir, cmd.Stderr = folder, &log
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var port int
	_, err = fmt.Fscan(output, &port)
	if err == nil {
		err = s.watch(name, cmd.Process.Pid, &load{url: fmt.Sprint("http://127.0.0.1:", port), exchanges: exchanges})
	}
	if err = errors.Join(err, input.Close(), cmd.Wait()); err != nil {
		return fmt.Errorf("%s%s: %w", &log, name, err)
	}
	return nil
}

// sample is the totals at one moment.
type sample struct {
	at             time.Time
	served, failed int64
	usage
}

func (to sample) since(from sample) string {
	served := to.served - from.served
	return fmt.Sprintf("%10.0f  %14.0f  %6d  %12d", float64(served)/to.at.Sub(from.at).Seconds(),
		float64((to.cpu-from.cpu).Microseconds())/float64(served), to.failed-from.failed, to.resident>>20)
}

func (s settings) watch(name string, pid int, l *load) error {
	var gap time.Duration
	if s.rate > 0 {
		gap = time.Second * time.Duration(s.clients) / time.Duration(s.rate)
	}
	ctx, stop := context.WithCancel(context.Background())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for range s.clients {
		clients.Go(func() { l.client(ctx, gap) })
	}
	fmt.Printf("%-8s  requests/s  CPU µs/request  errors  resident MiB\n", name)
	var all [samples + 1]sample
	for i := range all {
		time.Sleep(time.Until(all[0].at.Add(time.Duration(i) * s.duration / samples)))
		used, err := usageOf(pid)
		if err != nil {
			return err
		}
		if all[i] = (sample{time.Now(), l.served.Load(), l.failed.Load(), used}); i > 0 {
			fmt.Printf("%8s  %s\n", time.Duration(i)*s.duration/samples, all[i].since(all[i-1]))
		}
	}
	fmt.Printf("%8s  %s\n\n", "2nd half", all[samples].since(all[samples/2]))
	if first := l.firstFailure.Load(); first != nil {
		return fmt.Errorf("%d requests failed, the first with: %w", l.failed.Load(), *first)
	}
	return nil
}

// usage is what Linux says of a process.
type usage struct {
	cpu      time.Duration
	resident int64
}

func usageOf(pid int) (usage, error) {
	const tick, userField, systemField, pagesField = 10 * time.Millisecond, 14, 15, 24 // proc_pid_stat(5)
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return usage{}, err
	}
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:])) // from the third on
	var user, system, pages int64
	_, err = fmt.Sscan(fields[userField-3]+" "+fields[systemField-3]+" "+fields[pagesField-3], &user, &system, &pages)
	return usage{time.Duration(user+system) * tick, pages * int64(os.Getpagesize())}, err
}
