//go:build !arm64

package features

import (
	"golang.org/x/sys/cpu"

	"github.com/bromovm/bromo/internal/cpu/x86"
)

// usedFeatures lists all that generated code uses where the CPU has it. A test compares it with the generators.
func usedFeatures() []feature {
	x := &cpu.X86
	return []feature{{"SSSE3", x.HasSSSE3}, {"SSE41", x.HasSSE41}, {"SSE42", x.HasSSE42}, {"POPCNT", x.HasPOPCNT},
		{"AVX", x.HasAVX}, {"AVX2", x.HasAVX2}, {"FMA", x.HasFMA}, {"BMI1", x.HasBMI1}, {"BMI2", x.HasBMI2}, {"ADX", x.HasADX},
		{"AES", x.HasAES}, {"PCLMULQDQ", x.HasPCLMULQDQ}, {"SHA", x86.HasSHA()}, {"LZCNT", x86.HasLZCNT()}}
}

// VectorBytes is the size of the vectors on which compiled code runs the Vector API, or zero if it does not.
func VectorBytes() int {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT {
		return 32
	}
	return 0
}
