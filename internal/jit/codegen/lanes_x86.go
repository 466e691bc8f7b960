//go:build !arm64

package codegen

// The operations on values of type Vector, in AVX2.

import (
	"math/bits"

	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

// byLane has an instruction for bytes, shorts, ints, longs, floats and doubles.
type byLane [6]AVX

func (b byLane) of(kind classfile.Kind) AVX {
	i := bits.TrailingZeros(uint(kind.Size()))
	if ir.TypeOf(kind).IsFloat() {
		i += 2
	}
	return b[i]
}

func laneInstructions(op ir.Op, cond ir.Cond) byLane {
	switch op {
	case ir.Add:
		return byLane{Vpaddb, Vpaddw, Vpaddd, Vpaddq, Vaddps, Vaddpd}
	case ir.Sub:
		return byLane{Vpsubb, Vpsubw, Vpsubd, Vpsubq, Vsubps, Vsubpd}
	case ir.Mul:
		return byLane{1: Vpmullw, Vpmulld, Vpmuludq, Vmulps, Vmulpd}
	case ir.Div:
		return byLane{4: Vdivps, Vdivpd}
	case ir.And, ir.Or, ir.Xor:
		all := [...]AVX{Vpand, Vpor, Vpxor}[op-ir.And]
		return byLane{all, all, all, all, all, all}
	case ir.Shl:
		return byLane{2: Vpsllvd, Vpsllvq}
	case ir.Ushr:
		return byLane{2: Vpsrlvd, Vpsrlvq}
	case ir.Shr:
		return byLane{2: Vpsravd}
	case ir.Min:
		return byLane{Vpminsb, Vpminsw, Vpminsd, 0, Vminps, Vminpd}
	case ir.Max:
		return byLane{Vpmaxsb, Vpmaxsw, Vpmaxsd}
	case ir.Sqrt:
		return byLane{4: Vsqrtps, Vsqrtpd}
	case ir.Fma:
		return byLane{4: Vfmadd231ps, Vfmadd231pd}
	default:
		if cond == ir.Equal {
			return byLane{Vpcmpeqb, Vpcmpeqw, Vpcmpeqd, Vpcmpeqq, Vcmpps, Vcmppd}
		}
		return byLane{Vpcmpgtb, Vpcmpgtw, Vpcmpgtd, Vpcmpgtq, Vcmpps, Vcmppd}
	}
}

func (e *Emitter) onLanes(in *regalloc.Instruction, args []regalloc.Operand) {
	v, dst := e.g.At(in.Value), XMM(in.Result-firstFloat)
	switch v.Op {
	case ir.LoadVector:
		e.VectorLoad(int(v.Aux), dst, e.address(v, args))
	case ir.StoreVector:
		e.VectorStore(int(v.Aux), e.address(v, args), xmm(args[2]))
	case ir.Lanewise:
		e.lanewise(v, dst, args)
	case ir.ShiftLanes:
		shifts := [...]byLane{{1: VpsllwBy, VpslldBy, VpsllqBy}, {1: VpsrawBy, VpsradBy}, {1: VpsrlwBy, VpsrldBy, VpsrlqBy}}
		e.Vector(shifts[ir.Op(v.Aux)-ir.Shl].of(v.Kind), dst, xmm(args[0]), xmm(args[1]))
	case ir.Broadcast:
		e.broadcast(&ir.Step{Width: v.Kind.Size()}, dst, gpr(args[0]))
	case ir.Recast:
		e.recast(classfile.Kind(max(v.Aux, -v.Aux)), v.Kind, v.Aux < 0, dst, xmm(args[0]))
	case ir.Window:
		e.window(dst, xmm(args[0]), v.Aux>>8, v.Aux&0xff)
	case ir.FirstWord:
		e.VectorToGeneral(Register(in.Result), xmm(args[0]))
	case ir.SignBits:
		e.WideMask(Register(in.Result), xmm(args[0]))
	}
}

func (e *Emitter) window(dst, x XMM, from, bytes int64) {
	const ascending, upperHalfAndZeroes = 0b11_10_01_00, 0x81
	switch {
	case from == 16 && bytes == 16:
		e.VectorSelect(Vperm2i128, dst, x, x, upperHalfAndZeroes)
		return
	case from+bytes <= 16: // within a half, which is quicker
		e.VectorImmediate(Vpshufd, dst, x, uint8(ascending>>(from/2)))
	default:
		e.VectorImmediate(Vpermq, dst, x, uint8(ascending>>(from/4)))
	}
	e.Vector(Vpxor, floatScratch, floatScratch, floatScratch)
	e.VectorSelect(Vpblendd, dst, floatScratch, dst, uint8(1<<(bytes/4)-1))
}

func (e *Emitter) lanewise(v *ir.Value, dst XMM, args []regalloc.Operand) {
	op, x := ir.Op(v.Aux), xmm(args[0])
	switch instruction := laneInstructions(op, v.Cond).of(v.Kind); {
	case op == ir.Select:
		e.VectorBlend(dst, x, xmm(args[1]), xmm(args[2]))
	case op == ir.Sqrt:
		e.VectorUnary(instruction, dst, x)
	case op == ir.Fma && dst == xmm(args[2]):
		e.Vector(instruction, dst, x, e.source(args[1]))
	case op == ir.Fma:
		e.moveVector(floatScratch, xmm(args[2]))
		e.Vector(instruction, floatScratch, x, e.source(args[1]))
		e.moveVector(dst, floatScratch)
	case instruction == Vcmpps || instruction == Vcmppd:
		const equal, greaterOrEqual, greater = 0, 0x1d, 0x1e
		e.VectorSelect(instruction, dst, x, xmm(args[1]), [...]uint8{ir.Equal: equal, ir.GreaterEqual: greaterOrEqual, ir.Greater: greater}[v.Cond])
	default:
		e.Vector(instruction, dst, x, e.source(args[1]))
	}
}

func (e *Emitter) recast(from, to classfile.Kind, unsigned bool, dst, x XMM) {
	if to.Size() < from.Size() && from != classfile.Double { // each half is packed by itself
		if from == classfile.Long {
			e.VectorImmediate(Vpshufd, dst, x, evenOnes)
		} else {
			e.Vector(byLane{Vpackuswb, Vpackusdw}.of(to), dst, x, x)
		}
		e.VectorImmediate(Vpermq, dst, dst, evenOnes)
		return
	}
	conversions := map[classfile.Kind]byLane{
		classfile.Byte: {1: Vpmovsxbw, Vpmovsxbd, Vpmovsxbq}, classfile.Short: {2: Vpmovsxwd, Vpmovsxwq},
		classfile.Int: {3: Vpmovsxdq, Vcvtdq2ps, Vcvtdq2pd}, classfile.Float: {2: Vcvttps2dq, 5: Vcvtps2pd}, classfile.Double: {4: Vcvtpd2ps},
	}
	instruction := conversions[from].of(to)
	if unsigned {
		instruction += Vpmovzxbd - Vpmovsxbd
	}
	e.VectorUnary(instruction, dst, x)
}

// moveVector is move for a Vector, whose only constant is zero.
func (e *Emitter) moveVector(to, from Operand) {
	dst, toRegister := to.(XMM)
	src, fromRegister := from.(XMM)
	switch {
	case to == from:
	case toRegister && from == Imm(0):
		e.Vector(Vpxor, dst, dst, dst)
	case toRegister:
		e.VectorUnary(Vmovdqu, dst, from)
	case fromRegister:
		e.VectorStore(ir.VectorBytes, to.(Address), src)
	default:
		for at := int32(0); at < ir.VectorBytes; at += 8 {
			word := from
			if address, inMemory := from.(Address); inMemory {
				word = address.Plus(at)
			}
			e.move(ir.Long, to.(Address).Plus(at), word)
		}
	}
}

// leaveVectors spares the SSE code that follows the cost of registers with something in their upper halves.
func (e *Emitter) leaveVectors() {
	if len(e.g.Boxes) > 0 {
		e.Vzeroupper()
	}
}
