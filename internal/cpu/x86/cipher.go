package x86

// The instructions that ciphers, checksums and codecs are made of.

// These need the AES feature.
const (
	Aesenc     = Packed(prefix66 | 0x0f38dc)
	Aesenclast = Packed(prefix66 | 0x0f38dd)
	Aesdec     = Packed(prefix66 | 0x0f38de)
	Aesdeclast = Packed(prefix66 | 0x0f38df)
)

// Pclmulqdq multiplies halves without carries. Bit 0 of its selector picks dst's half, and bit 4 that of src.
const Pclmulqdq = Packed(prefix66 | 0x0f3a44)

// Operations that sum neighbouring lanes, and that move bits between them.
const (
	Psadbw    = Packed(prefix66 | 0x0ff6)
	Pmaddwd   = Packed(prefix66 | 0x0ff5)
	Pmaddubsw = Packed(prefix66 | 0x0f3804) // SSSE3
	Pmulhuw   = Packed(prefix66 | 0x0fe4)
	Psubusb   = Packed(prefix66 | 0x0fd8)
)

// Crc32c continues the checksum in dst with a byte, or with 64 bits. It needs SSE4.2.
func (a *Assembler) Crc32c(size Size, dst Register, src Operand) {
	a.emitSized(size, prefixF2|0x0f38f0, dst.field(S32), integerPlace(size, src))
}

// Psrlq shifts both 64-bit lanes right.
func (a *Assembler) Psrlq(dst XMM, count uint8) { a.shiftHalves(2, dst, count) }

// Psllq shifts both 64-bit lanes left.
func (a *Assembler) Psllq(dst XMM, count uint8) { a.shiftHalves(6, dst, count) }

func (a *Assembler) shiftHalves(digit uint8, dst XMM, count uint8) {
	a.emit(S32, prefix66|0x0f73, extension(digit), floatPlace(dst))
	a.bytes(count)
}
