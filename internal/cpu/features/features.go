// Package features tells which of the CPU's optional instructions generated code may be using.
package features

// Set has a bit for each of usedFeatures.
type Set uint32

type feature struct {
	name    string
	present bool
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
