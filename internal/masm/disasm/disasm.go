// Package disasm prints generated machine code. It is apart from the encoder
// so that the VM does not link a decoder.
package disasm

import (
	"fmt"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// Disassemble lists x86-64 code that lives at origin, in Intel syntax. name,
// which may be nil, gives the label of an offset, or "" if it has none. Bytes
// that are no instruction are listed as data.
func Disassemble(code []byte, origin uint32, name func(offset uint32) string) string {
	if name == nil {
		name = func(uint32) string { return "" }
	}
	symbol := func(address uint64) (string, uint64) { return name(uint32(address)), address }
	var listing strings.Builder
	for offset := origin; len(code) > 0; {
		if label := name(offset); label != "" {
			fmt.Fprintf(&listing, "%s:\n", label)
		}
		text, length := fmt.Sprintf(".byte %#02x", code[0]), 1
		if inst, err := x86asm.Decode(code, 64); err == nil && inst.Op != 0 {
			text, length = x86asm.IntelSyntax(inst, uint64(offset), symbol), inst.Len
		}
		fmt.Fprintf(&listing, "  %08x  %-22x  %s\n", offset, code[:length], text)
		code, offset = code[length:], offset+uint32(length)
	}
	return listing.String()
}
