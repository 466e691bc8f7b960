//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/benchmarks/internal/program"
)

// call starts a VM, and makes one call that allocates and formats.
func call(cfg bromo.Config) (*bromo.VM, error) {
	vm, err := bromo.New(context.Background(), cfg)
	if err != nil {
		return nil, err
	}
	text, err := vm.CallStatic(context.Background(), "java.lang.String", "format", "%d and %s", 5, "eight")
	if err == nil && text != "5 and eight" {
		err = fmt.Errorf("the call gave %q", text)
	}
	return vm, err
}

func measureInProcess(hello time.Duration) error {
	const rounds, alive = 1001, 500
	origin, err := call(bromo.Config{})
	if err != nil {
		return err
	}
	snapshot, err := origin.Snapshot(context.Background(), nil)
	if err = errors.Join(err, origin.Close()); err != nil {
		return err
	}
	defer snapshot.Close()

	times := make([]time.Duration, rounds)
	for i := range times {
		start := time.Now()
		vm, err := call(bromo.Config{Snapshot: snapshot})
		if err != nil {
			return err
		}
		if err := vm.Close(); err != nil {
			return err
		}
		times[i] = time.Since(start)
	}
	took := program.Median(times)

	before, err := privateMemory()
	for i := 0; i < alive && err == nil; i++ {
		var vm *bromo.VM
		if vm, err = call(bromo.Config{Snapshot: snapshot}); err == nil {
			defer vm.Close()
		}
	}
	if err != nil {
		return err
	}
	after, err := privateMemory()
	fmt.Printf("A VM from a snapshot, in a Go process\n  New, a call, Close   %7.2f ms  %5.3fx of java's hello world\n"+
		"  each of %d alive    %7.2f MiB of private memory\n", took.Seconds()*1000, took.Seconds()/hello.Seconds(), alive, float64(after-before)/alive/(1<<20))
	return err
}

// privateMemory counts the process's anonymous pages, which include its copies of a snapshot's, and its page tables.
func privateMemory() (bytes int64, err error) {
	debug.FreeOSMemory()
	status, err := os.ReadFile("/proc/self/status")
	for _, match := range regexp.MustCompile(`(?:RssAnon|VmPTE):\s*(\d+) kB`).FindAllSubmatch(status, -1) {
		kibibytes, _ := strconv.ParseInt(string(match[1]), 10, 64) // it is all digits
		bytes += kibibytes << 10
	}
	return bytes, err
}
