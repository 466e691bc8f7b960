package x86

import (
	"sync"

	"golang.org/x/sys/cpu"
)

// The features that package cpu does not report. Each is asked for once, since a hypervisor makes that slow.

// HasSHA reports whether the CPU has the SHA instructions, and AVX2 to use them with.
var HasSHA = sync.OnceValue(func() bool {
	const structuredFeatures, sha = 7, 1 << 29 // a CPU with AVX2 has that leaf
	_, b, _ := cpuid(structuredFeatures)
	return cpu.X86.HasAVX2 && b&sha != 0
})

// HasLZCNT reports whether the CPU has lzcnt. One that does not runs it as bsr, which gives another result.
var HasLZCNT = sync.OnceValue(func() bool {
	const extendedFeatures, lzcnt = 0x80000001, 1 << 5 // every x86-64 has that leaf
	_, _, c := cpuid(extendedFeatures)
	return c&lzcnt != 0
})
