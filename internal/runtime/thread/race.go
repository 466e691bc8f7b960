//go:build race

package thread

// Synchronize tells Go's race detector of an ordering that it cannot see, because it ignores atomics on mapped
// memory and everything that generated code does. Every transition calls it.
func (t *Thread) Synchronize() { t.World.raceWord.Add(1) }
