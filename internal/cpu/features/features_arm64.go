package features

import "golang.org/x/sys/cpu"

// usedFeatures lists all that generated code uses where the CPU has it. A test compares it with the generators.
func usedFeatures() []feature {
	a := &cpu.ARM64
	return []feature{{"ATOMICS", a.HasATOMICS}, {"CRC32", a.HasCRC32}, {"AES", a.HasAES}, {"PMULL", a.HasPMULL}, {"SHA1", a.HasSHA1}, {"SHA2", a.HasSHA2}}
}

// VectorBytes is the size of the vectors on which compiled code runs the Vector API, or zero if it does not.
func VectorBytes() int { return 0 }
