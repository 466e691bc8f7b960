// Package disasm prints generated machine code. It is apart from the encoder
// so that the VM does not link a decoder.
package disasm

import (
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/cpu/masm"
)

// Disassemble lists code that lives at origin. name,
// which may be nil, gives the label of an offset, or "" if it has none. Bytes
// that are no instruction are listed as data.
func Disassemble(code []byte, origin uint32, name func(offset uint32) string) string {
	if name == nil {
		name = func(uint32) string { return "" }
	}
	var listing strings.Builder
	for _, in := range Decode(code, origin) {
		if label := name(in.Offset); label != "" {
			fmt.Fprintf(&listing, "%s:\n", label)
		}
		fmt.Fprintf(&listing, "  %08x  %-22x  %s\n", in.Offset, in.Bytes, in.Text(name))
	}
	return listing.String()
}

// Instruction is a decoded instruction, or data that is none.
type Instruction struct {
	Offset uint32
	Bytes  []byte
	// Operands are those that are general registers, addresses with a base, or constants, the destination first.
	// Any other is nil.
	Operands []masm.Operand
	// Target is where a direct branch or call leads, or zero.
	Target uint32

	inst decoded
}
