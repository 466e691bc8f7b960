// Package x86 encodes x86-64 instructions.
//
// Operands are in Intel order, destination first. Each instruction takes its
// shortest encoding and allocates nothing. An impossible instruction is a bug
// in the generator that asked for it, and panics.
package x86

import (
	"encoding/binary"
	"fmt"
)

// Label names a position in code. The zero Label names none.
type Label uint32

const unbound = -1

// A fixup is a displacement field that Finish fills in. Every such field ends
// its instruction, so the displacement counts from the field's end.
type fixup struct {
	end    uint32 // Index in code just past the field.
	target Label
	width  Size
}

// Assembler accumulates the code for one contiguous stretch.
type Assembler struct {
	code   []byte
	origin uint32
	labels []int64 // Offsets, origin included, by Label-1.
	fixups []fixup
}

// New returns an assembler for code that will live at the offset origin.
func New(origin uint32) *Assembler {
	return &Assembler{origin: origin}
}

// Reset starts new code at origin in the same storage. Earlier labels and the
// result of Finish become invalid.
func (a *Assembler) Reset(origin uint32) {
	*a = Assembler{code: a.code[:0], origin: origin, labels: a.labels[:0], fixups: a.fixups[:0]}
}

// Offset returns the offset of the next instruction, origin included.
func (a *Assembler) Offset() uint32 { return a.origin + uint32(len(a.code)) }

// NewLabel returns a label that Bind will place.
func (a *Assembler) NewLabel() Label { return a.addLabel(unbound) }

// Here returns a label bound to the next instruction.
func (a *Assembler) Here() Label { return a.LabelAt(a.Offset()) }

// LabelAt returns a label bound to an offset, which may lie outside this code.
func (a *Assembler) LabelAt(offset uint32) Label { return a.addLabel(int64(offset)) }

func (a *Assembler) addLabel(offset int64) Label {
	a.labels = append(a.labels, offset)
	return Label(len(a.labels))
}

// Bind places a label at the next instruction.
func (a *Assembler) Bind(label Label) {
	if a.labels[label-1] != unbound {
		panic("x86: label is bound twice")
	}
	a.labels[label-1] = int64(a.Offset())
}

// OffsetOf returns the offset of a bound label, origin included.
func (a *Assembler) OffsetOf(label Label) uint32 {
	offset := a.labels[label-1]
	if offset == unbound {
		panic("x86: label is not bound")
	}
	return uint32(offset)
}

// Finish resolves the uses of labels and returns the code. It panics if a label
// in use is unbound or out of its instruction's reach.
func (a *Assembler) Finish() []byte {
	for _, f := range a.fixups {
		end, target := a.origin+f.end, a.labels[f.target-1]
		distance := target - int64(end)
		switch {
		case target == unbound:
			panic(fmt.Sprintf("x86: the instruction ending at %#x uses an unbound label", end))
		case f.width == S8 && fitsInt8(distance):
			a.code[f.end-1] = byte(distance)
		case f.width == S32 && fitsInt32(distance):
			binary.LittleEndian.PutUint32(a.code[f.end-4:], uint32(distance))
		default:
			panic(fmt.Sprintf("x86: the instruction ending at %#x cannot reach %#x", end, target))
		}
	}
	a.fixups = a.fixups[:0]
	return a.code
}

// displacement emits a field that will hold the distance to target.
func (a *Assembler) displacement(width Size, target Label) {
	if target == 0 {
		panic("x86: use of the zero Label")
	}
	a.immediate(width, 0)
	a.fixups = append(a.fixups, fixup{end: uint32(len(a.code)), target: target, width: width})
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
		a.code = append(a.code, nops[start:start+length]...)
	}
}

// Data32 emits four bytes of data.
func (a *Assembler) Data32(value uint32) { a.code = binary.LittleEndian.AppendUint32(a.code, value) }

// Data64 emits eight bytes of data.
func (a *Assembler) Data64(value uint64) { a.code = binary.LittleEndian.AppendUint64(a.code, value) }
