// Package intrinsics generates routines that compiled code calls in place of hot methods of the JDK.
//
// A routine takes its arguments as a compiled method does, with ints and references zero-extended. It may destroy
// every register that a compiled method may, builds no frame, and reaches no safepoint. When an exception is due, the
// case is unusual, or the input is so long that a poll is owed, it jumps to the adapter with the method and its
// arguments intact, and the real method runs.
//
// A routine may read up to heap.Overread bytes past the end of an array. It never tears an
// aligned element.
//
// Checks and control flow are written once, over the macro-assembler. Each CPU supplies operations on vectors.
package intrinsics

import (
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Name and Member are those of package backend, in a form that the tables here can spell briefly.
type (
	Name   backend.Name
	Member backend.Member
)

// Generate emits the routines into a range. With baseline set, they use no optional instructions.
// Like the stubs, they must be generated before any method is compiled.
func Generate(a *arena.Arena, s *stubs.Stubs, baseline bool) (map[backend.Name]backend.Routine, error) {
	g := &generator{stubs: s, routines: make(map[backend.Name]backend.Routine, 64), width: vectorWidth(baseline)}
	g.Reset(uint32(a.NextCode()))
	g.macros = &stubs.Generator{Assembler: Over(&g.encoder, stubs.BlockLayout()), Globals: object.GlobalsOf(a.Base())}
	g.macros.Baseline = baseline
	g.fallBacks()
	g.copies()
	g.fills()
	g.comparisons()
	g.searches()
	g.coders()
	g.hashCode()
	g.products()
	g.optionalRoutines()

	return g.routines, stubs.Install(a, g.Finish())
}
