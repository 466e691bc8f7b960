package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// server is a process that prints its port, and serves until its input ends.
type server struct {
	load
	name    string
	cmd     *exec.Cmd
	input   io.Closer
	log     strings.Builder
	samples []sample
}

func start(name string, cmd *exec.Cmd, exchanges []exchange) (_ *server, err error) {
	s := &server{name: name, cmd: cmd, load: load{exchanges: exchanges}}
	folder, folderErr := os.MkdirTemp("", "bromo-server-")
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(folderErr, inputErr, outputErr); err != nil {
		return nil, err
	}
	cmd.Dir, cmd.Stderr, s.input = folder, &s.log, input
	var port int
	if err = cmd.Start(); err == nil {
		_, err = fmt.Fscan(output, &port)
	}
	if err != nil {
		return nil, errors.Join(err, s.stop())
	}
	s.url = fmt.Sprint("http://127.0.0.1:", port)
	return s, nil
}

func (s *server) stop() error {
	err := errors.Join(s.input.Close(), s.cmd.Wait(), os.RemoveAll(s.cmd.Dir))
	if first := s.firstFailure.Load(); first != nil {
		err = errors.Join(err, fmt.Errorf("%d requests failed, the first with: %w", s.failed.Load(), *first))
	}
	if err != nil {
		return fmt.Errorf("%s%s: %w", &s.log, s.name, err)
	}
	return nil
}

// sample is the totals at one moment.
type sample struct {
	loaded         time.Duration
	served, failed int64
	usage
}

func (s *server) takeSample() error {
	used, err := usageOf(s.cmd.Process.Pid)
	s.samples = append(s.samples, sample{s.loaded, s.served.Load(), s.failed.Load(), used})
	return err
}

func (to sample) since(from sample) string {
	served := to.served - from.served
	return fmt.Sprintf("%10.0f  %14.0f  %6d  %12d", float64(served)/(to.loaded-from.loaded).Seconds(),
		float64((to.cpu-from.cpu).Microseconds())/float64(served), to.failed-from.failed, to.resident>>20)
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
