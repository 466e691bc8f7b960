//go:build !arm64

// Package intrinsics generates x86-64 routines that compiled code calls in place of hot methods of the JDK.
//
// A routine takes its arguments as a compiled method does, with ints and references zero-extended. It may destroy
// every register that a compiled method may, builds no frame, and reaches no safepoint. When an exception is due, the
// case is unusual, or the input is so long that a poll is owed, it jumps to the adapter with the method and its
// arguments intact, and the real method runs.
//
// A routine may read up to 64 bytes past the end of an array, where the range is always mapped. It never tears an
// aligned element.
package intrinsics

import (
	"golang.org/x/sys/cpu"

	"github.com/bromovm/bromo/internal/cpu/masm"
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// Name and Member are those of package backend, in a form that the tables here can spell briefly.
type (
	Name   backend.Name
	Member backend.Member
)

// Generate emits the routines into a range. With baseline set, they use plain x86-64 only.
// Like the stubs, they must be generated before any method is compiled.
func Generate(a *arena.Arena, s *stubs.Stubs, baseline bool) (map[backend.Name]backend.Routine, error) {
	g := &generator{Assembler: New(uint32(a.NextCode())), stubs: s, routines: make(map[backend.Name]backend.Routine, 64), width: narrow}
	g.macros = &stubs.Generator{Assembler: masm.Over(g.Assembler, stubs.BlockLayout())}
	if !baseline && cpu.X86.HasAVX2 {
		g.width = wide
	}
	g.fallBacks()
	g.copies()
	g.fills()
	g.comparisons()
	g.searches()
	g.coders()
	g.hashCode()
	g.products()
	if g.width == wide && HasSHA() {
		g.sha1()
		g.sha256()
	}
	if g.width == wide {
		g.sha512()
		g.checksums()
		g.base64()
	}
	if g.width == wide && cpu.X86.HasAES && cpu.X86.HasPCLMULQDQ {
		g.aes()
		g.ghash()
	}

	return g.routines, stubs.Install(a, g.Finish())
}
