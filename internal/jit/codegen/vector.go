package codegen

import (
	"math/bits"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/ir"
)

// What the code of a Vectors has in common on all CPUs.

// schedule lists the steps before the loop, and those in it.
func schedule(l *ir.VectorLoop) (once, repeated []ir.StepID) {
	for i, s := range l.Steps {
		if s.Once {
			once = append(once, ir.StepID(i+1))
		} else {
			repeated = append(repeated, ir.StepID(i+1))
		}
	}
	return once, repeated
}

// assignVectors gives each step a vector, counting from zero, and tells how many it takes.
func assignVectors(l *ir.VectorLoop) (vectors []int, used int) {
	const forever = -1
	once, repeated := schedule(l)
	order, lastUse := append(once, repeated...), make([]ir.StepID, len(l.Steps)+1)
	for _, id := range order {
		for _, arg := range l.Step(id).Args {
			lastUse[arg] = id
			if arg != 0 && l.Step(arg).Once && !l.Step(id).Once {
				lastUse[arg] = forever
			}
		}
	}
	vectors = make([]int, len(l.Steps)+1)
	var busy uint64
	for _, id := range order {
		s := l.Step(id)
		for _, arg := range s.Args {
			if arg != 0 && lastUse[arg] == id {
				busy &^= 1 << vectors[arg]
			}
		}
		if s.Updates != 0 {
			vectors[id] = vectors[s.Updates]
		} else if s.Op != ir.StoreElement {
			free := bits.TrailingZeros64(^busy)
			vectors[id], busy, used = free, busy|1<<free, max(used, free+1)
		}
	}
	return vectors, used
}

// laneResults is where a Vectors leaves its results. Only a call would overwrite them.
func laneResults(offset int) masm.Address { return stubs.Outgoing(0).Plus(int32(offset)) }
