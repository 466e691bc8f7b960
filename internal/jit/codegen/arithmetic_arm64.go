package codegen

import (
	"math/bits"

	. "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

func operator(op ir.Op) masm.Operator {
	return [...]masm.Operator{ir.Add: masm.Add, ir.Sub: masm.Sub, ir.Mul: masm.Mul, ir.Div: masm.Div, ir.Rem: masm.Rem,
		ir.And: masm.And, ir.Or: masm.Or, ir.Xor: masm.Xor, ir.Shl: masm.Shl, ir.Shr: masm.Shr, ir.Ushr: masm.Ushr}[op]
}

func (e *Emitter) integer(v *ir.Value, dst Register, args []regalloc.Operand) {
	size, x := sizeOf(v.Type), gpr(args[0])
	switch from := e.typeOf(args[0]); v.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr, ir.Ushr:
		e.binary(v.Op, size, dst, args)
	case ir.MulHigh:
		e.multiplyHigh(size, dst, x, gpr(args[1]))
	case ir.RotateLeft:
		if count, isConstant := e.operand(args[1]).(Imm); isConstant {
			e.Shift(ROR, size, dst, x, -count)
		} else {
			e.Neg(S32, scratch, gpr(args[1]))
			e.Shift(ROR, size, dst, x, scratch)
		}
	case ir.Min:
		e.Csel(e.compare(ir.Less, args), size, dst, x, gpr(args[1]))
	case ir.Max:
		e.Csel(e.compare(ir.Greater, args), size, dst, x, gpr(args[1]))
	case ir.Select:
		e.Csel(e.compare(v.Cond, args), size, dst, gpr(args[2]), gpr(args[3]))
	case ir.Test:
		e.Cset(e.compare(v.Cond, args), dst)
	case ir.Order:
		if from.IsFloat() {
			e.macros.OrderFloats(sizeOf(from), dst, vector(args[0]), vector(args[1]), int(v.Aux))
		} else {
			e.macros.Order(sizeOf(from), dst, x, gpr(args[1]))
		}
	case ir.Neg:
		e.Neg(size, dst, x)
	case ir.Abs:
		e.Cmp(size, x, Imm(0))
		e.Cneg(Less, size, dst, x)
	case ir.BitCount:
		e.FmovIn(sizeOf(from), floatScratch, x)
		e.LanesUnary(Vcnt, Low(S8), floatScratch, floatScratch)
		e.LanesUnary(Vaddv, Low(S8), floatScratch, floatScratch)
		e.FmovOut(S32, dst, floatScratch)
	case ir.LeadingZeros:
		e.Clz(sizeOf(from), dst, x)
	case ir.TrailingZeros:
		e.Rbit(sizeOf(from), dst, x)
		e.Clz(sizeOf(from), dst, dst)
	case ir.ReverseBytes:
		e.Rev(size, dst, x)
	case ir.Narrow:
		e.extend(v.Kind, dst, x)
	case ir.Bits:
		e.FmovOut(size, dst, vector(args[0]))
	case ir.Convert:
		switch {
		case from.IsFloat():
			e.Fcvtzs(size, sizeOf(from), dst, vector(args[0]))
		case v.Type == ir.Long:
			e.Sxt(S64, S32, dst, x)
		default:
			e.Mov(S32, dst, x)
		}
	default:
		panic("codegen: no integer " + v.Op.String())
	}
}

func (e *Emitter) binary(op ir.Op, size Size, dst Register, args []regalloc.Operand) {
	if e.folded != nil {
		e.combine(op, size, dst, args)
		return
	}
	y := e.operand(args[1])
	if constant, isConstant := y.(Imm); isConstant && op < ir.Shl && MovLength(size, constant) > 2 {
		e.move(ir.Long, scratch, constant)
		y = scratch
	}
	e.macros.ComputeInto(operator(op), size, dst, gpr(args[0]), y)
}

// combine is binary with a folded argument.
func (e *Emitter) combine(op ir.Op, size Size, dst Register, args []regalloc.Operand) {
	inner, parts, other := e.g.At(e.folded.Value), e.program.Operands(e.folded.Args), args[0]
	if other.Value == e.folded.Value {
		other = args[1]
	}
	count := int(e.g.At(parts[1].Value).Aux & (inner.Type.Bits() - 1))
	switch mask, isField := e.operand(other).(Imm); {
	case inner.Op == ir.Mul && op == ir.Add:
		e.Madd(size, dst, gpr(parts[0]), gpr(parts[1]), gpr(other))
	case inner.Op == ir.Mul:
		e.Msub(size, dst, gpr(parts[0]), gpr(parts[1]), gpr(other))
	case isField:
		e.Ubfx(size, dst, gpr(parts[0]), uint32(count), uint32(min(bits.Len64(uint64(mask)), 8*int(size)-count)))
	default:
		shift := [...]Shift{LSL, ASR, LSR}[inner.Op-ir.Shl]
		e.macros.ComputeInto(operator(op), size, dst, gpr(other), Shifted{Register: gpr(parts[0]), Shift: shift, Count: uint8(count)})
	}
}

func (e *Emitter) multiplyHigh(size Size, dst, x, y Register) {
	if size == S64 {
		e.Smulh(dst, x, y)
	} else {
		e.Smull(dst, x, y)
		e.Shift(LSR, S64, dst, dst, Imm(32))
	}
}

func (e *Emitter) floating(v *ir.Value, dst Vector, args []regalloc.Operand) {
	size, x := sizeOf(v.Type), vector(args[0])
	switch from := e.typeOf(args[0]); v.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Min, ir.Max:
		op := [...]Scalar{ir.Add: Fadd, ir.Sub: Fsub, ir.Mul: Fmul, ir.Div: Fdiv, ir.Min: Fmin, ir.Max: Fmax}[v.Op]
		e.Float(op, size, dst, x, vector(args[1]))
	case ir.Neg, ir.Abs, ir.Sqrt:
		e.FloatUnary([...]Scalar{ir.Neg: Fneg, ir.Abs: Fabs, ir.Sqrt: Fsqrt}[v.Op], size, dst, x)
	case ir.Round:
		e.FloatUnary([...]Scalar{Frintn, Frintm, Frintp}[v.Aux], size, dst, x)
	case ir.Fma:
		e.Fmadd(size, dst, x, vector(args[1]), vector(args[2]))
	case ir.Bits:
		e.FmovIn(size, dst, gpr(args[0]))
	case ir.Convert:
		if from.IsFloat() {
			e.Fcvt(size, dst, x)
		} else {
			e.Scvtf(size, sizeOf(from), dst, gpr(args[0]))
		}
	default:
		panic("codegen: no floating-point " + v.Op.String())
	}
}
