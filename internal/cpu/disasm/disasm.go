// Package disasm prints generated machine code. It is apart from the encoder
// so that the VM does not link a decoder.
package disasm

import (
	"fmt"
	"strings"
)

// Disassemble lists x86-64 code that lives at origin, in Intel syntax. name,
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
