package program

import (
	"bytes"
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// Figures are the medians of some whole runs of a command.
type Figures struct {
	Time     time.Duration
	Resident int64 // at the peak, in bytes
}

// Race runs commands in turn, after one round that does not count. They must succeed, and print the same.
func Race(runs int, commands ...[]string) ([]Figures, error) {
	times, peaks := make([][]time.Duration, len(commands)), make([][]int64, len(commands))
	var want []byte
	for round := range runs + 1 {
		for i, command := range commands {
			cmd, start := exec.Command(command[0], command[1:]...), time.Now()
			var complaints bytes.Buffer
			cmd.Stderr = &complaints
			output, err := cmd.Output()
			took := time.Since(start)
			if round == 0 && i == 0 {
				want = output
			}
			if err != nil || !bytes.Equal(output, want) {
				return nil, fmt.Errorf("%s printed %q for %q, and ended with %v\n%s", cmd, output, want, cmp.Or[any](err, cmd.ProcessState), &complaints)
			}
			if round > 0 {
				times[i], peaks[i] = append(times[i], took), append(peaks[i], cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
			}
		}
	}
	figures := make([]Figures, len(commands))
	for i := range figures {
		figures[i] = Figures{Median(times[i]), Median(peaks[i])}
	}
	return figures, nil
}

// Race is the function of that name, for the program on each VM.
func (p Program) Race(runs int, vms ...[]string) ([]Figures, error) {
	var commands [][]string
	for _, vm := range vms {
		commands = append(commands, slices.Concat([]string{"env", "JAVA_HOME=" + p.home}, vm, []string{"-cp", p.ClassPath, p.name}))
	}
	return Race(runs, commands...)
}

// Median sorts the values, and returns the middle one.
func Median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}
