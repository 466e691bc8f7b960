package x86

func cpuid(leaf uint32) (a, b, c uint32)
