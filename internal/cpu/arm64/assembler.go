// Package arm64 encodes A64 instructions.
//
// Operands are in the manual's order, and a method makes one instruction unless it says otherwise. An impossible
// instruction is a bug in the generator that asked for it, and panics: package masm finds ways around large constants
// and far addresses.
package arm64

import (
	"encoding/binary"
	"fmt"

	"github.com/bromovm/bromo/internal/cpu/assembly"
)

// Label names a position in code. The zero Label names none.
type Label = assembly.Label

// InstructionSize is the length of every instruction.
const InstructionSize = 4

// A fixup is a field that Finish fills with the distance from its instruction to a label, in instructions.
type fixup struct {
	at           uint32 // index in the code
	target       Label
	shift, width uint8
}

// Assembler accumulates the code for one contiguous stretch.
type Assembler struct {
	assembly.Buffer
	fixups []fixup
}

// New returns an assembler for code that will live at the offset origin.
func New(origin uint32) *Assembler {
	a := new(Assembler)
	a.Reset(origin)
	return a
}

// Reset starts new code at origin in the same storage. Earlier labels and the result of Finish become invalid.
func (a *Assembler) Reset(origin uint32) {
	a.Buffer.Reset(origin)
	a.fixups = a.fixups[:0]
}

// Finish resolves the uses of labels and returns the code. It panics if one is unbound or out of reach.
func (a *Assembler) Finish() []byte {
	for _, f := range a.fixups {
		from, target := a.Origin()+f.at, a.OffsetOf(f.target)
		distance := (int64(target) - int64(from)) / InstructionSize
		if !fitsSigned(distance, f.width) {
			panic(fmt.Sprintf("arm64: the instruction at %#x cannot reach %#x", from, target))
		}
		word := a.Code[f.at:]
		binary.LittleEndian.PutUint32(word, binary.LittleEndian.Uint32(word)|signedField(distance, f.width)<<f.shift)
	}
	a.fixups = a.fixups[:0]
	return a.Code
}

// Align pads with no-ops until Offset is a multiple of n.
func (a *Assembler) Align(n int) {
	for a.Offset()%uint32(n) != 0 {
		a.Nop()
	}
}

func fitsSigned(n int64, width uint8) bool { return n<<(64-width)>>(64-width) == n }

func signedField(n int64, width uint8) uint32 { return uint32(n) & (1<<width - 1) }

func need(possible bool, what string) {
	if !possible {
		panic("arm64: " + what)
	}
}

type anyRegister interface{ Register | Vector }

// fields places registers where nearly all instructions have them.
func fields[D, N, M anyRegister](d D, n N, m M) uint32 {
	return uint32(d) | uint32(n)<<5 | uint32(m)<<16
}

// none fills a field that an instruction does not have.
const none = X0

func (a *Assembler) emit(word uint32) { a.Data32(word) }

func (a *Assembler) emitToward(word uint32, target Label, shift, width uint8) {
	need(target != 0, "use of the zero Label")
	a.fixups = append(a.fixups, fixup{uint32(len(a.Code)), target, shift, width})
	a.emit(word)
}
