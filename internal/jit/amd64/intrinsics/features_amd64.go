package intrinsics

// hasSHA asks the CPU, since package cpu does not. The CPU must have AVX2, which is reported in the same place.
func hasSHA() bool
