// Package cache gives hints to the CPU's data cache.
package cache

// LineSize is the least that the cache loads at once.
const LineSize = 64
