//go:build !race

package thread

// Synchronize does nothing without the race detector.
func (t *Thread) Synchronize() { _ = &t.World.raceWord }
