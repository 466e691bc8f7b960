package x86

// Packed is an operation on whole vectors. All but the marked ones are in SSE2.
type Packed opcode

// The operations. A suffix names the lanes: b, w, d and q are 8, 16, 32 and 64 bits wide.
const (
	Movdqa     = Packed(prefix66 | 0x0f6f)
	Paddb      = Packed(prefix66 | 0x0ffc)
	Paddq      = Packed(prefix66 | 0x0fd4)
	Pmullw     = Packed(prefix66 | 0x0fd5)
	Pcmpgtb    = Packed(prefix66 | 0x0f64)
	Paddd      = Packed(prefix66 | 0x0ffe)
	Paddusw    = Packed(prefix66 | 0x0fdd)
	Pand       = Packed(prefix66 | 0x0fdb)
	Por        = Packed(prefix66 | 0x0feb)
	Pxor       = Packed(prefix66 | 0x0fef)
	Pcmpeqb    = Packed(prefix66 | 0x0f74)
	Pcmpeqw    = Packed(prefix66 | 0x0f75)
	Packuswb   = Packed(prefix66 | 0x0f67)
	Punpcklbw  = Packed(prefix66 | 0x0f60)
	Punpckhbw  = Packed(prefix66 | 0x0f68)
	Punpcklqdq = Packed(prefix66 | 0x0f6c)
	Punpckhqdq = Packed(prefix66 | 0x0f6d)
	Pshufd     = Packed(prefix66 | 0x0f70)   // takes a selector
	Pshufb     = Packed(prefix66 | 0x0f3800) // SSSE3
	Palignr    = Packed(prefix66 | 0x0f3a0f) // SSSE3; takes a selector
	Pmulld     = Packed(prefix66 | 0x0f3840) // SSE4.1, as are the next four
	Pmovsxbd   = Packed(prefix66 | 0x0f3821)
	Pmovsxwd   = Packed(prefix66 | 0x0f3823)
	Pmovzxbd   = Packed(prefix66 | 0x0f3831)
	Pmovzxwd   = Packed(prefix66 | 0x0f3833)

	// These exist in AVX2 only.
	Pbroadcastb = Packed(prefix66 | 0x0f3878)
	Pbroadcastw = Packed(prefix66 | 0x0f3879)
	Pbroadcastd = Packed(prefix66 | 0x0f3858)
	Pbroadcastq = Packed(prefix66 | 0x0f3859)

	// These need the SHA feature, and have no AVX form. Sha1rnds4 takes a selector, and Sha256rnds2 reads X0.
	Sha1rnds4   Packed = 0x0f3acc
	Sha1nexte   Packed = 0x0f38c8
	Sha1msg1    Packed = 0x0f38c9
	Sha1msg2    Packed = 0x0f38ca
	Sha256rnds2 Packed = 0x0f38cb
	Sha256msg1  Packed = 0x0f38cc
	Sha256msg2  Packed = 0x0f38cd
)

// Packed sets dst to dst op src, on 128 bits. An Address must be aligned to 16 bytes.
func (a *Assembler) Packed(op Packed, dst XMM, src Operand) { a.sse(opcode(op), dst, src) }

// PackedSelect is Packed for the operations that take a selector.
func (a *Assembler) PackedSelect(op Packed, dst XMM, src Operand, selector uint8) {
	a.Packed(op, dst, src)
	a.bytes(selector)
}

// Pmovmskb gathers the top bit of each of 16 bytes.
func (a *Assembler) Pmovmskb(dst Register, src XMM) { a.sse(prefix66|0x0fd7, XMM(dst), src) }

// The methods named Wide work on the 256-bit register that an XMM is the low half of, and need AVX2. Their addresses
// need no alignment. Vzeroupper must follow them before any SSE instruction runs.

// Wide sets dst to x op y.
func (a *Assembler) Wide(op Packed, dst, x XMM, y Operand) { a.vex256(opcode(op), dst, x, y) }

// WideUnary is Wide for the operations with one source: the extensions and the broadcasts.
func (a *Assembler) WideUnary(op Packed, dst XMM, src Operand) { a.vex256(opcode(op), dst, 0, src) }

// WideMove moves 256 bits.
func (a *Assembler) WideMove(dst, src Operand) {
	if x, ok := dst.(XMM); ok {
		a.vex256(prefixF3|0x0f6f, x, 0, src)
	} else if x, ok := src.(XMM); ok {
		a.vex256(prefixF3|0x0f7f, x, 0, dst)
	} else {
		panic("x86: one operand must be an XMM")
	}
}

// WideMask gathers the top bit of each of 32 bytes.
func (a *Assembler) WideMask(dst Register, src XMM) { a.vex256(prefix66|0x0fd7, XMM(dst), 0, src) }

// WideUpperHalf copies the upper 128 bits of src.
func (a *Assembler) WideUpperHalf(dst, src XMM) {
	a.vex256(prefix66|0x0f3a39, src, 0, dst)
	a.bytes(1)
}

// Vzeroupper clears the upper halves of all vector registers.
func (a *Assembler) Vzeroupper() { a.bytes(0xc5, 0xf8, 0x77) }

// vex256 encodes the 256-bit form of an SSE opcode, whose prefix and escapes move into one of
//
//	C5  ^R ^x:4 L prefix:2
//	C4  ^R ^X ^B map:5   W ^x:4 L prefix:2
func (a *Assembler) vex256(op opcode, dst, x XMM, y Operand) {
	const length256 = 4
	reg, rm := dst.field(), floatPlace(y)
	last := ^uint8(x)&15<<3 | length256
	switch op >> 24 << 24 {
	case prefix66:
		last |= 1
	case prefixF3:
		last |= 2
	default:
		panic("x86: instruction has no 256-bit form")
	}
	extensions := ^(reg.rex | rm.rex) << 5
	switch escape := byte(op >> 8); {
	case escape == 0x38:
		a.bytes(0xc4, extensions|2, last)
	case escape == 0x3a:
		a.bytes(0xc4, extensions|3, last)
	case rm.rex != 0:
		a.bytes(0xc4, extensions|1, last)
	default:
		a.bytes(0xc5, extensions&0x80|last)
	}
	a.bytes(byte(op))
	a.modRM(reg, rm)
}
