// Package features tells which of the CPU's optional instructions generated code may be using.
package features

import (
	"golang.org/x/sys/cpu"

	"github.com/bromovm/bromo/internal/cpu/x86"
)

// Set has a bit for each of usedFeatures.
type Set uint32

type feature struct {
	name    string
	present bool
}

// usedFeatures lists all that generated code uses where the CPU has it. A test compares it with the generators.
func usedFeatures() []feature {
	x := &cpu.X86
	return []feature{{"SSSE3", x.HasSSSE3}, {"SSE41", x.HasSSE41}, {"SSE42", x.HasSSE42}, {"POPCNT", x.HasPOPCNT},
		{"AVX", x.HasAVX}, {"AVX2", x.HasAVX2}, {"FMA", x.HasFMA}, {"BMI1", x.HasBMI1}, {"BMI2", x.HasBMI2}, {"ADX", x.HasADX},
		{"AES", x.HasAES}, {"PCLMULQDQ", x.HasPCLMULQDQ}, {"SHA", x86.HasSHA()}, {"LZCNT", x86.HasLZCNT()}}
}

// OfThisCPU are those that this CPU has.
func OfThisCPU() (all Set) {
	for bit, f := range usedFeatures() {
		if f.present {
			all |= 1 << bit
		}
	}
	return all
}

// Names lists the features of a set.
func (set Set) Names() (names []string) {
	for bit, f := range usedFeatures() {
		if set&(1<<bit) != 0 {
			names = append(names, f.name)
		}
	}
	return names
}
