// Package x86 encodes x86-64 instructions.
//
// Operands are in Intel order, destination first. Each instruction takes its
// shortest encoding and allocates nothing. An impossible instruction is a bug
// in the generator that asked for it, and panics.
package x86

import (
	"encoding/binary"
	"fmt"

	"github.com/bromovm/bromo/internal/cpu/assembly"
)

// Label names a position in code. The zero Label names none.
type Label = assembly.Label

// A fixup is a displacement field that Finish fills in. Every such field ends
// its instruction, so the displacement counts from the field's end.
type fixup struct {
	end    uint32 // Index in code just past the field.
	target Label
	width  Size
}

// Assembler accumulates the code for one contiguous stretch.
type Assembler struct {
	assembly.Buffer
	fixups []fixup
	// AvoidsSSE gives the scalar instructions their AVX forms. The old ones stall while a register's upper half is in use.
	AvoidsSSE bool
}

// New returns an assembler for code that will live at the offset origin.
func New(origin uint32) *Assembler {
	a := new(Assembler)
	a.Reset(origin)
	return a
}

// Reset starts new code at origin in the same storage. Earlier labels and the
// result of Finish become invalid.
func (a *Assembler) Reset(origin uint32) {
	a.Buffer.Reset(origin)
	a.fixups = a.fixups[:0]
}

// Finish resolves the uses of labels and returns the code. It panics if a label
// in use is unbound or out of its instruction's reach.
func (a *Assembler) Finish() []byte {
	for _, f := range a.fixups {
		end, target := a.Origin()+f.end, a.OffsetOf(f.target)
		distance := int64(target) - int64(end)
		switch {
		case f.width == S8 && fitsInt8(distance):
			a.Code[f.end-1] = byte(distance)
		case f.width == S32 && fitsInt32(distance):
			binary.LittleEndian.PutUint32(a.Code[f.end-4:], uint32(distance))
		default:
			panic(fmt.Sprintf("x86: the instruction ending at %#x cannot reach %#x", end, target))
		}
	}
	a.fixups = a.fixups[:0]
	return a.Code
}

// displacement emits a field that will hold the distance to target.
func (a *Assembler) displacement(width Size, target Label) {
	if target == 0 {
		panic("x86: use of the zero Label")
	}
	a.immediate(width, 0)
	a.fixups = append(a.fixups, fixup{end: uint32(len(a.Code)), target: target, width: width})
}

// nops holds a single no-op instruction of each length from 1 to 9, end to end.
const nops = "\x90" +
	"\x66\x90" +
	"\x0f\x1f\x00" +
	"\x0f\x1f\x40\x00" +
	"\x0f\x1f\x44\x00\x00" +
	"\x66\x0f\x1f\x44\x00\x00" +
	"\x0f\x1f\x80\x00\x00\x00\x00" +
	"\x0f\x1f\x84\x00\x00\x00\x00\x00" +
	"\x66\x0f\x1f\x84\x00\x00\x00\x00\x00"

const longestNop = 9

// Align pads with no-ops until Offset is a multiple of n.
func (a *Assembler) Align(n int) {
	for gap := (n - int(a.Offset()%uint32(n))) % n; gap > 0; gap -= longestNop {
		length := min(gap, longestNop)
		start := length * (length - 1) / 2
		a.Code = append(a.Code, nops[start:start+length]...)
	}
}
