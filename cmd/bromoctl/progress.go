package main

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"
)

// status shows what a command is doing, on one line of a terminal. Anywhere else it shows nothing.
type status struct {
	mu    sync.Mutex
	drawn time.Time
}

// show replaces the line. An empty step clears it.
func (s *status) show(step string) {
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&fs.ModeCharDevice != 0 {
		fmt.Fprint(os.Stderr, "\r\x1b[K", step)
	}
}

// bar shows a download, though not at every block of it.
func (s *status) bar(what string, done, total int64) {
	const width, interval, megabyte = 30, 50 * time.Millisecond, 1e6
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.drawn) < interval {
		return
	}
	s.drawn, total = time.Now(), max(total, done, 1)
	s.show(fmt.Sprintf("[%-*s] %.1f of %.1f MB, %s", width, strings.Repeat("=", int(width*done/total)), float64(done)/megabyte, float64(total)/megabyte, what))
}
