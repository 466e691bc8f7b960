//go:build linux

// Command startup times hello world, as a whole process, on Bromo and on HotSpot in turn.
//
//	make build && go -C benchmarks run ./startup
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/bromovm/bromo/internal/jdk"
)

const source = `public class Hello { public static void main(String[] args) { System.out.println("Hello, world"); } }`

func main() {
	bromo := flag.String("bromo", "../bin/bromo", "the command to measure")
	runs := flag.Uint("runs", 41, "runs of each command")
	flag.Parse()
	if err := measure(*bromo, max(int(*runs), 1)); err != nil {
		log.Fatal(err)
	}
}

func measure(bromo string, runs int) error {
	home, err := jdk.Find("")
	if err != nil {
		return err
	}
	classes, err := os.MkdirTemp("", "bromo-startup")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(classes) }()
	file := filepath.Join(classes, "Hello.java")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		return err
	}
	if output, err := exec.Command(home+"/bin/javac", file).CombinedOutput(); err != nil {
		return fmt.Errorf("javac: %w\n%s", err, output)
	}

	contenders := []struct {
		name    string
		command []string
		times   []time.Duration
		peaks   []int64
	}{
		{name: "java -Xshare:off", command: []string{home + "/bin/java", "-Xshare:off"}},
		{name: "java", command: []string{home + "/bin/java"}},
		{name: "bromo", command: []string{bromo}},
	}
	for range runs {
		for i := range contenders {
			c := &contenders[i]
			cmd, start := exec.Command(c.command[0], slices.Concat(c.command[1:], []string{"-cp", classes, "Hello"})...), time.Now()
			if output, err := cmd.CombinedOutput(); err != nil || string(output) != "Hello, world\n" {
				return fmt.Errorf("%s printed %q, and ended with %v", c.name, output, cmd.ProcessState)
			}
			c.times = append(c.times, time.Since(start))
			c.peaks = append(c.peaks, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
	}
	for _, c := range contenders {
		slices.Sort(c.times)
		slices.Sort(c.peaks)
		took := c.times[runs/2].Seconds()
		fmt.Printf("%-18s %6.1f ms  %.2fx  %3d MiB\n", c.name, took*1000, took/contenders[0].times[runs/2].Seconds(), c.peaks[runs/2]>>10)
	}
	return nil
}
