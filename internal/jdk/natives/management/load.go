//go:build linux || darwin || windows

package management

import (
	"sync"
	"time"
)

type cpuSample struct{ busy, total time.Duration }

// loadMeters turn running totals into loads since the last reading, or at first since the machine started.
type loadMeters struct {
	mu   sync.Mutex
	last map[string]cpuSample
}

func (m *loadMeters) since(name string, now cpuSample) float64 {
	if now.total == 0 {
		return unknown
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.last[name]
	if now.total <= before.total {
		return 0
	}
	m.last[name] = now
	return min(max(float64(now.busy-before.busy)/float64(now.total-before.total), 0), 1)
}
