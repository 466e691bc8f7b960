package x86

import "testing"

func TestCipherInstructions(t *testing.T) {
	c := newChecker(t)
	for _, x := range xmms {
		for _, rm := range floatPlaces {
			for name, op := range map[string]Packed{
				"AESENC": Aesenc, "AESENCLAST": Aesenclast, "AESDEC": Aesdec, "AESDECLAST": Aesdeclast, "PSADBW": Psadbw,
				"PMADDWD": Pmaddwd, "PMADDUBSW": Pmaddubsw, "PMULHUW": Pmulhuw, "PSUBUSB": Psubusb,
			} {
				c.Packed(op, x, rm)
				c.expect(name, arg{16, x}, arg{16, rm})
			}
			c.PackedSelect(Pclmulqdq, x, rm, 17)
			c.expect("PCLMULQDQ", arg{16, x}, arg{16, rm}, arg{S8, Imm(17)})
		}
		c.Psrlq(x, 7)
		c.expect("PSRLQ", arg{16, x}, arg{S8, Imm(7)})
		c.Psllq(x, 7)
		c.expect("PSLLQ", arg{16, x}, arg{S8, Imm(7)})
	}
	for _, r := range registers {
		c.Crc32c(S8, r, RSI)
		c.expect("CRC32", arg{S32, r}, arg{S8, RSI})
		c.Crc32c(S64, r, R9)
		c.expect("CRC32", arg{S64, r}, arg{S64, R9})
	}
}
