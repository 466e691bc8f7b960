// Package kernel reaches the system's thread under a goroutine, for what Go's runtime does too coarsely or not at all.
package kernel
