package x86

// AVX is an instruction on vectors that has a VEX prefix. All but the marked ones are in AVX2.
//
//	C4  ^R ^X ^B map:5   W ^x:4 L prefix:2   opcode
//
// A value holds the map, the byte after it and the opcode, from the high byte down. Above them it may have the
// opcode's extension.
type AVX uint32

const (
	vex0F   AVX = 1 << 16
	vex0F38 AVX = 2 << 16
	vex0F3A AVX = 3 << 16
	vex66   AVX = 1 << 8
	vexF3   AVX = 2 << 8
	vexL    AVX = 4 << 8
	vexW    AVX = 0x80 << 8

	ymm66   = vex0F | vex66 | vexL
	ymm6638 = vex0F38 | vex66 | vexL
	ymm663A = vex0F3A | vex66 | vexL
	ymmPS   = vex0F | vexL
)

// The instructions with two sources, on 256 bits.
const (
	Vpaddb      = ymm66 | 0xfc
	Vpaddw      = ymm66 | 0xfd
	Vpaddd      = ymm66 | 0xfe
	Vpaddq      = ymm66 | 0xd4
	Vpsubb      = ymm66 | 0xf8
	Vpsubw      = ymm66 | 0xf9
	Vpsubd      = ymm66 | 0xfa
	Vpsubq      = ymm66 | 0xfb
	Vpmullw     = ymm66 | 0xd5
	Vpmulld     = ymm6638 | 0x40
	Vpmuldq     = ymm6638 | 0x28
	Vpmuludq    = ymm66 | 0xf4
	Vpand       = ymm66 | 0xdb
	Vpor        = ymm66 | 0xeb
	Vpxor       = ymm66 | 0xef
	Vpminsd     = ymm6638 | 0x39
	Vpmaxsd     = ymm6638 | 0x3d
	Vpminsb     = ymm6638 | 0x38
	Vpminsw     = ymm66 | 0xea
	Vpmaxsb     = ymm6638 | 0x3c
	Vpmaxsw     = ymm66 | 0xee
	Vminps      = ymmPS | 0x5d
	Vminpd      = ymm66 | 0x5d
	Vpcmpeqb    = ymm66 | 0x74
	Vpcmpeqw    = ymm66 | 0x75
	Vpcmpgtb    = ymm66 | 0x64
	Vpcmpgtw    = ymm66 | 0x65
	Vpackuswb   = ymm66 | 0x67
	Vpackusdw   = ymm6638 | 0x2b
	Vpblendd    = ymm663A | 0x02 // for VectorSelect
	Vperm2i128  = ymm663A | 0x46 // likewise
	Vpcmpeqd    = ymm66 | 0x76
	Vpcmpeqq    = ymm6638 | 0x29
	Vpcmpgtd    = ymm66 | 0x66
	Vpcmpgtq    = ymm6638 | 0x37
	Vpsllvd     = ymm6638 | 0x47
	Vpsllvq     = ymm6638 | vexW | 0x47
	Vpsrlvd     = ymm6638 | 0x45
	Vpsrlvq     = ymm6638 | vexW | 0x45
	Vpsravd     = ymm6638 | 0x46
	Vpackssdw   = ymm66 | 0x6b
	Vpacksswb   = ymm66 | 0x63
	Vaddps      = ymmPS | 0x58
	Vaddpd      = ymm66 | 0x58
	Vsubps      = ymmPS | 0x5c
	Vsubpd      = ymm66 | 0x5c
	Vmulps      = ymmPS | 0x59
	Vmulpd      = ymm66 | 0x59
	Vdivps      = ymmPS | 0x5e
	Vdivpd      = ymm66 | 0x5e
	Vcmpps      = ymmPS | 0xc2 // for VectorCompare, as is the next
	Vcmppd      = ymm66 | 0xc2
	Vfmadd231ps = ymm6638 | 0xb8 // FMA, as is the next
	Vfmadd231pd = ymm6638 | vexW | 0xb8
)

// The shifts of all lanes by the first 64 bits of a second source.
const (
	VpsllwBy = ymm66 | 0xf1
	VpslldBy = ymm66 | 0xf2
	VpsllqBy = ymm66 | 0xf3
	VpsrlwBy = ymm66 | 0xd1
	VpsrldBy = ymm66 | 0xd2
	VpsrlqBy = ymm66 | 0xd3
	VpsrawBy = ymm66 | 0xe1
	VpsradBy = ymm66 | 0xe2
)

// The instructions with one source, of which the result or the source has 256 bits.
const (
	Vmovdqu      = vex0F | vexF3 | vexL | 0x6f
	Vpabsd       = ymm6638 | 0x1e
	Vsqrtps      = ymmPS | 0x51
	Vsqrtpd      = ymm66 | 0x51
	Vpmovsxbw    = ymm6638 | 0x20
	Vpmovsxbq    = ymm6638 | 0x22
	Vpmovsxwq    = ymm6638 | 0x24
	Vpmovsxbd    = ymm6638 | 0x21
	Vpmovsxwd    = ymm6638 | 0x23
	Vpmovsxdq    = ymm6638 | 0x25
	Vpmovzxbd    = ymm6638 | 0x31
	Vpmovzxwd    = ymm6638 | 0x33
	Vcvtdq2ps    = ymmPS | 0x5b
	Vcvtdq2pd    = vex0F | vexF3 | vexL | 0xe6
	Vcvttps2dq   = vex0F | vexF3 | vexL | 0x5b
	Vcvttpd2dq   = ymm66 | 0xe6
	Vcvtps2pd    = ymmPS | 0x5a
	Vcvtpd2ps    = ymm66 | 0x5a
	Vpbroadcastb = ymm6638 | 0x78
	Vpbroadcastw = ymm6638 | 0x79
	Vpbroadcastd = ymm6638 | 0x58
	Vpbroadcastq = ymm6638 | 0x59
)

// The instructions with one source and an immediate. The shifts take their source in a register.
const (
	Vpshufd  = ymm66 | 0x70
	Vpermq   = ymm663A | vexW // its opcode is zero
	Vroundpd = ymm663A | 0x09
	Vpsllw   = 6<<24 | ymm66 | 0x71
	Vpslld   = 6<<24 | ymm66 | 0x72
	Vpsllq   = 6<<24 | ymm66 | 0x73
	Vpsrld   = 2<<24 | ymm66 | 0x72
	Vpsrlq   = 2<<24 | ymm66 | 0x73
	Vpsrad   = 4<<24 | ymm66 | 0x72
)

// Vector sets dst to x op y.
func (a *Assembler) Vector(op AVX, dst, x XMM, y Operand) { a.vex(op, dst.field(), x, floatPlace(y)) }

// VectorUnary sets dst to op src.
func (a *Assembler) VectorUnary(op AVX, dst XMM, src Operand) { a.Vector(op, dst, 0, src) }

// VectorImmediate sets dst to src op immediate.
func (a *Assembler) VectorImmediate(op AVX, dst, src XMM, immediate uint8) {
	if digit := uint8(op >> 24); digit != 0 {
		a.vex(op, extension(digit), dst, floatPlace(src))
	} else {
		a.VectorUnary(op, dst, src)
	}
	a.bytes(immediate)
}

// VectorCompare sets each lane to all ones if x equals y or, if asked, is greater.
func (a *Assembler) VectorCompare(op AVX, dst, x, y XMM, orGreater bool) {
	const equal, greaterOrEqual = 0, 0x1d
	if orGreater {
		a.VectorSelect(op, dst, x, y, greaterOrEqual)
	} else {
		a.VectorSelect(op, dst, x, y, equal)
	}
}

// VectorSelect is Vector for an instruction that also takes a selector.
func (a *Assembler) VectorSelect(op AVX, dst, x, y XMM, selector uint8) {
	a.Vector(op, dst, x, y)
	a.bytes(selector)
}

// VectorToGeneral copies the first 64 bits of src.
func (a *Assembler) VectorToGeneral(dst Register, src XMM) {
	a.vex(vectorMove(8)|fromVector, src.field(), 0, integerPlace(S64, dst))
}

// fromVector turns a move round.
const fromVector = 0x10

// VectorBlend takes each byte from yes if that byte of mask is negative, and else from no.
func (a *Assembler) VectorBlend(dst, mask, yes, no XMM) {
	a.Vector(ymm663A|0x4c, dst, no, yes)
	a.bytes(uint8(mask) << 4)
}

// VectorLoad loads 4, 8, 16 or 32 bytes, and clears the rest of dst. Up to 8 may come from a general register.
func (a *Assembler) VectorLoad(bytes int, dst XMM, src Operand) {
	a.vex(vectorMove(bytes), dst.field(), 0, integerPlace(S64, src))
}

// VectorStore stores the first 4, 8, 16 or 32 bytes of src.
func (a *Assembler) VectorStore(bytes int, dst Address, src XMM) {
	a.vex(vectorMove(bytes)|fromVector, src.field(), 0, dst.place())
}

func vectorMove(bytes int) AVX {
	switch bytes {
	case 4:
		return vex0F | vex66 | 0x6e
	case 8:
		return vex0F | vex66 | vexW | 0x6e
	case 16:
		return Vmovdqu &^ vexL
	case 32:
		return Vmovdqu
	default:
		panic("x86: a vector has 4, 8, 16 or 32 bytes")
	}
}

// scalarAsAVX encodes an instruction with a VEX prefix, if it is one of SSE's on floats and doubles.
func (a *Assembler) scalarAsAVX(size Size, op opcode, reg field, rm place) bool {
	if op>>8&0xffff != 0x0f {
		return false
	}
	var first XMM // the source that SSE takes from the destination
	switch byte(op) {
	case 0x10, 0x11, 0x28, 0x29, 0x2c, 0x2e, 0x6e, 0x7e: // the moves, a truncation and a comparison have none
	case 0x2a, 0x51, 0x54, 0x57, 0x58, 0x59, 0x5a, 0x5c, 0x5d, 0x5e, 0x5f:
		if first = XMM(reg.number & 7); reg.rex != 0 {
			first += 8
		}
	default:
		return false
	}
	form := vex0F | map[byte]AVX{0x66: vex66, 0xf3: vexF3, 0xf2: vexF3 | vex66}[byte(op>>24)] | AVX(byte(op))
	if size == S64 {
		form |= vexW
	}
	a.vex(form, reg, first, rm)
	return true
}

func (a *Assembler) vex(op AVX, reg field, x XMM, rm place) {
	a.bytes(0xc4, ^(reg.rex|rm.rex)<<5|byte(op>>16), ^uint8(x)&15<<3|byte(op>>8), byte(op))
	a.modRM(reg, rm)
}
