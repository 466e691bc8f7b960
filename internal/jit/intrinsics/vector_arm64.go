package intrinsics

import (
	"golang.org/x/sys/cpu"

	. "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code
)

type encoder = Assembler

// maskSize is that of what topBits gathers.
const maskSize = S64

// spareVector is free between two operations here, and spare0 to spare3 are free in all routines.
const spareVector, spare0, spare1, spare2, spare3 = V30, X8, X9, X10, X11

func vectorWidth(bool) int32 { return narrow }

func (g *generator) optionalRoutines() {
	if g.macros.Baseline {
		return
	}
	if cpu.ARM64.HasSHA1 && cpu.ARM64.HasSHA2 {
		g.sha1()
		g.sha256()
	}
	if cpu.ARM64.HasCRC32 {
		g.crc32c()
	}
	if cpu.ARM64.HasAES && cpu.ARM64.HasPMULL {
		g.aes()
		g.ghash()
	}
}

func (g *generator) moveNarrow(dst, src Operand) { g.macros.MoveFloat(S128, dst, src) }

func (g *generator) moveVector(dst, src Operand) { g.moveNarrow(dst, src) }

// loadVectors fills some registers in a row.
func (g *generator) loadVectors(first Vector, count int32, from Address) {
	g.inPairs(g.Load, g.LoadPair, first, count, from)
}

func (g *generator) storeVectors(first Vector, count int32, to Address) {
	g.inPairs(g.Store, g.StorePair, first, count, to)
}

func (g *generator) inPairs(one func(Size, Operand, Address), pair func(Size, Operand, Operand, Address), v Vector, count int32, at Address) {
	if !at.FitsPair(S128) {
		g.macros.LoadAddress(S64, spare0, at)
		at = At(spare0, 0)
	}
	for ; count > 1; v, count, at = v+2, count-2, at.Plus(2*narrow) {
		pair(S128, v, v+1, at)
	}
	if count == 1 {
		one(S128, v, at)
	}
}

func (g *generator) andVectors(dst, src Vector) { g.Lanes(Vand, All(S8), dst, dst, src) }

func (g *generator) xorNarrow(dst, src Vector) { g.Lanes(Veor, All(S8), dst, dst, src) }

// compareLanes sets each lane of dst to all ones if it equals that of src, and else to zero.
func (g *generator) compareLanes(v view, dst, src Vector) {
	g.Lanes(Vcmeq, All(v.size()), dst, dst, src)
}

// topBits gathers the top bit of each byte, four times over.
func (g *generator) topBits(dst Register, src Vector) {
	g.LanesUnary(Vcmltz, All(S8), spareVector, src)
	g.ShiftLanes(Vshrn, Low(S8), spareVector, spareVector, 4)
	g.FmovOut(S64, dst, spareVector)
}

// firstByte gives the position of the first byte that a mask of topBits has, or 16.
func (g *generator) firstByte(dst, mask Register) {
	g.Rbit(S64, dst, mask)
	g.Clz(S64, dst, dst)
	g.Shift(LSR, S32, dst, dst, Imm(2))
}

// thinMask leaves one bit of such a mask for each element.
func (g *generator) thinMask(mask Register, v view) {
	g.And(S64, mask, mask, [...]Imm{0x1111111111111111, 0x0101010101010101}[v.shift])
}

// spread copies the low 64 bits of x to the rest of it.
func (g *generator) spread(x Vector) { g.Dup(S64, x, x) }

func (g *generator) spreadNarrow(x Vector) { g.spread(x) }

// leaveVectors has nothing to do on this CPU.
func (g *generator) leaveVectors() {}
