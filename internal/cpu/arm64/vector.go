package arm64

// Arrangement divides a vector into lanes.
type Arrangement struct {
	Lane Size
	// Full means all 128 bits. Where an instruction widens or narrows, Lane is the narrow one, and Full picks the upper
	// half of the narrow vector.
	Full bool
}

// All is the lanes of 128 bits.
func All(lane Size) Arrangement { return Arrangement{lane, true} }

// Low is the lanes of the lower 64.
func Low(lane Size) Arrangement { return Arrangement{lane, false} }

func (r Arrangement) full() uint32 {
	if r.Full {
		return 1 << 30
	}
	return 0
}

// SIMD is an operation on lanes. The bits above its opcode say how it names their size.
type SIMD uint64

const (
	floating SIMD = 1 << (32 + iota)
	unsized
	shiftsRight
)

// The operations with two sources.
const (
	Vadd   SIMD = 0x0e208400
	Vsub   SIMD = 0x2e208400
	Vmul   SIMD = 0x0e209c00
	Vmla   SIMD = 0x0e209400
	Vcmeq  SIMD = 0x2e208c00
	Vcmgt  SIMD = 0x0e203400
	Vcmtst SIMD = 0x0e208c00
	Vsmin  SIMD = 0x0e206c00
	Vsmax  SIMD = 0x0e206400
	Vsshl  SIMD = 0x0e204400
	Vushl  SIMD = 0x2e204400
	Vsmull SIMD = 0x0e20c000
	Vumull SIMD = 0x2e20c000
	Vumlal SIMD = 0x2e208000
	Vpmull SIMD = 0x0e20e000
	Vuzp1  SIMD = 0x0e001800

	Vand = 0x0e201c00 | unsized
	Vorr = 0x0ea01c00 | unsized
	Veor = 0x2e201c00 | unsized
	Vbsl = 0x2e601c00 | unsized

	Vfadd  = 0x0e20d400 | floating
	Vfsub  = 0x0ea0d400 | floating
	Vfmul  = 0x2e20dc00 | floating
	Vfdiv  = 0x2e20fc00 | floating
	Vfmla  = 0x0e20cc00 | floating
	Vfcmeq = 0x0e20e400 | floating
	Vfcmge = 0x2e20e400 | floating

	Sha1c     = 0x5e000000 | unsized
	Sha1p     = 0x5e001000 | unsized
	Sha1m     = 0x5e002000 | unsized
	Sha1su0   = 0x5e003000 | unsized
	Sha256h   = 0x5e004000 | unsized
	Sha256h2  = 0x5e005000 | unsized
	Sha256su1 = 0x5e006000 | unsized
)

// The operations with one source. Vfcvtl and Vfcvtn name the lanes of their doubles.
const (
	Vabs    SIMD = 0x0e20b800
	Vneg    SIMD = 0x2e20b800
	Vcnt    SIMD = 0x0e205800
	Vcmltz  SIMD = 0x0e20a800
	Vxtn    SIMD = 0x0e212800
	Vsqxtn  SIMD = 0x0e214800
	Vrev32  SIMD = 0x2e200800
	Vrev64  SIMD = 0x0e200800
	Vaddv   SIMD = 0x0e31b800
	Vuaddlv SIMD = 0x2e303800

	Vrbit = 0x2e605800 | unsized

	Vfsqrt  = 0x2ea1f800 | floating
	Vfrintn = 0x0e218800 | floating
	Vfrintm = 0x0e219800 | floating
	Vfrintp = 0x0ea18800 | floating
	Vscvtf  = 0x0e21d800 | floating
	Vfcvtzs = 0x0ea1b800 | floating
	Vfcvtl  = 0x0e217800 | floating
	Vfcvtn  = 0x0e216800 | floating

	Aese      = 0x4e284800 | unsized
	Aesd      = 0x4e285800 | unsized
	Aesmc     = 0x4e286800 | unsized
	Aesimc    = 0x4e287800 | unsized
	Sha1h     = 0x5e280800 | unsized
	Sha1su1   = 0x5e281800 | unsized
	Sha256su0 = 0x5e282800 | unsized
)

// The shifts by a constant.
const (
	Vshl   SIMD = 0x0f005400
	Vsshll SIMD = 0x0f00a400
	Vushll SIMD = 0x2f00a400

	Vsshr = 0x0f000400 | shiftsRight
	Vushr = 0x2f000400 | shiftsRight
	Vshrn = 0x0f008400 | shiftsRight
)

// Lanes sets d to n op m.
func (a *Assembler) Lanes(op SIMD, r Arrangement, d, n, m Vector) {
	word := uint32(op) | r.full() | fields(d, n, m)
	if op&floating != 0 {
		word |= r.Lane.wide() << 22
	} else if op&unsized == 0 {
		word |= r.Lane.log() << 22
	}
	a.emit(word)
}

// LanesUnary sets d to op n.
func (a *Assembler) LanesUnary(op SIMD, r Arrangement, d, n Vector) { a.Lanes(op, r, d, n, 0) }

// ShiftLanes shifts each lane: to the left by less than its width, or to the right by 1 up to that.
func (a *Assembler) ShiftLanes(op SIMD, r Arrangement, d, n Vector, count uint32) {
	width := 8 * uint32(r.Lane)
	if op&shiftsRight != 0 {
		count = width - count
	}
	need(count < width, "shift does not fit")
	a.emit(uint32(op) | r.full() | (width+count)<<16 | fields(d, n, none))
}

// Vmov copies a vector.
func (a *Assembler) Vmov(d, n Vector) { a.Lanes(Vorr, All(S8), d, n, n) }

// Dup fills each lane with a Register, or with the first lane of a Vector.
func (a *Assembler) Dup(lane Size, d Vector, n Operand) {
	if v, ok := n.(Vector); ok {
		a.emit(0x4e000400 | uint32(lane)<<16 | fields(d, v, none))
	} else {
		a.emit(0x4e000c00 | uint32(lane)<<16 | fields(d, n.(Register), none))
	}
}

// Ext sets d to the bytes of n from some position on, followed by those of m.
func (a *Assembler) Ext(d, n, m Vector, position uint32) {
	a.emit(0x6e000000 | position<<11 | fields(d, n, m))
}
