// Package backend says what the compiler needs of a CPU. Everything above it is the same for all.
package backend

import (
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

// Target is a CPU's back end.
type Target interface {
	regalloc.Machine
	// Has reports whether there is an instruction for an operation.
	Has(ir.Op) bool
	// CanRun reports whether there are the instructions and the registers for a loop.
	CanRun(*ir.VectorLoop) bool
	// GenerateRoutines emits the code that stands in for some methods, before any method is compiled.
	GenerateRoutines(*arena.Arena, *stubs.Stubs) (map[Name]Routine, error)
	// NewEmitter makes an emitter. With shaky, every guard counts down the thread's Shake, and fails when that runs out.
	NewEmitter(a *arena.Arena, s *stubs.Stubs, shaky bool) Emitter
}

// Emitter writes one method's code at a time.
type Emitter interface {
	// Emit gives a blob, which has its Method, LoopBCI and Objects, its code and tables.
	Emit(*ir.Graph, *regalloc.Program, *compiled.Blob) error
}

// Name identifies a method of the boot loader.
type Name struct{ Class, Method, Descriptor string }

// Routine stands in for a method.
type Routine struct {
	Entry arena.Code
	Pure  bool // writes no Java memory
	// Members are passed as more arguments, because no class is laid out yet when the routines are generated.
	Members []Member
	// ForPrimitives, if the routine has them, are quicker entries for arrays that are not null and are known to be of one
	// primitive type, by the logarithm of its size.
	ForPrimitives [4]arena.Code
}

// Member stands for the offset of a field of the boot loader, or with no Field for the class itself.
type Member struct{ Class, Field string }
