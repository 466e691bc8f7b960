// Package cache gives hints to the CPU's data cache.
package cache
