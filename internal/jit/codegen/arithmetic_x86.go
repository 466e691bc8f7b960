//go:build !arm64

package codegen

import (
	"math"

	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

func (e *Emitter) integer(v *ir.Value, dst Register, args []regalloc.Operand) {
	size, x := sizeOf(v.Type), gpr(args[0])
	switch from := e.typeOf(args[0]); v.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		if y := e.source(args[1]); v.Op == ir.And && y == Imm(0xff) {
			e.Movzx(S8, dst, e.source(args[0]))
		} else {
			e.binary(v.Op, size, dst, x, y)
		}
	case ir.Div, ir.Rem:
		e.divide(size, args)
	case ir.MulHigh:
		e.move(v.Type, RAX, e.operand(args[0]))
		e.ImulWide(size, gpr(args[1]))
	case ir.Shl, ir.Shr, ir.Ushr, ir.RotateLeft:
		e.shift(v, dst, x, e.operand(args[1]))
	case ir.Min:
		e.Cmp(size, x, gpr(args[1]))
		e.choose(Less, dst, x, gpr(args[1]))
	case ir.Max:
		e.Cmp(size, x, gpr(args[1]))
		e.choose(Greater, dst, x, gpr(args[1]))
	case ir.Select:
		e.choose(e.compare(v.Cond, args), dst, gpr(args[2]), gpr(args[3]))
	case ir.Test:
		e.Set(e.compare(v.Cond, args), dst)
		e.Movzx(S8, dst, dst)
	case ir.Order:
		e.order(v, dst, args)
	case ir.Neg:
		e.move(v.Type, dst, x)
		e.Neg(size, dst)
	case ir.Abs:
		e.Mov(size, scratch, x)
		e.Neg(size, scratch)
		e.choose(Sign, dst, x, scratch)
	case ir.BitCount:
		e.Popcnt(sizeOf(from), dst, x)
	case ir.LeadingZeros, ir.TrailingZeros:
		e.countZeros(v.Op, sizeOf(from), dst, x)
	case ir.ReverseBytes:
		e.move(v.Type, dst, x)
		e.Bswap(size, dst)
	case ir.Narrow:
		e.extend(v.Kind, dst, x)
	case ir.Bits:
		e.Movd(size, dst, xmm(args[0]))
	case ir.Convert:
		switch {
		case from.IsFloat():
			e.truncate(size, sizeOf(from), dst, xmm(args[0]))
		case v.Type == ir.Long:
			e.Movsx(S64, S32, dst, x)
		default:
			e.Mov(S32, dst, x)
		}
	default:
		panic("codegen: no integer " + v.Op.String())
	}
}

func (e *Emitter) binary(op ir.Op, size Size, dst, x Register, y Operand) {
	constant, isConstant := y.(Imm)
	other, isRegister := y.(Register)
	switch {
	case op == ir.Mul && (y == Imm(3) || y == Imm(5) || y == Imm(9)):
		e.Lea(size, dst, Indexed(x, x, uint8(constant-1), 0))
		return
	case op == ir.And && y == Imm(math.MaxUint32):
		e.Mov(S32, dst, x)
		return
	case op == ir.Mul && isConstant:
		e.ImulImm(size, dst, x, int32(constant))
		return
	case op == ir.Add && dst != x && isConstant:
		e.Lea(size, dst, At(x, int32(constant)))
		return
	case op == ir.Add && dst != x && isRegister:
		e.Lea(size, dst, Indexed(x, other, 1, 0))
		return
	case dst == x:
	case y != dst:
		e.Mov(size, dst, x)
	case op == ir.Sub:
		e.Neg(size, dst)
		op, y = ir.Add, x
	default:
		y = x
	}
	switch op {
	case ir.Add:
		e.Add(size, dst, y)
	case ir.Sub:
		e.Sub(size, dst, y)
	case ir.Mul:
		e.Imul(size, dst, y)
	case ir.And:
		e.And(size, dst, y)
	case ir.Or:
		e.Or(size, dst, y)
	default:
		e.Xor(size, dst, y)
	}
}

// divide leaves the quotient in RAX and the remainder in RDX. The instruction would trap on the most negative
// dividend over -1.
func (e *Emitter) divide(size Size, args []regalloc.Operand) {
	e.move(e.typeOf(args[0]), RAX, e.operand(args[0]))
	minusOne, back := e.detour(func() {
		e.Neg(size, RAX)
		e.Xor(S32, RDX, RDX)
	})
	e.Cmp(size, gpr(args[1]), Imm(-1))
	e.Jcc(Equal, minusOne)
	e.SignExtendAccumulator(size)
	e.Idiv(size, gpr(args[1]))
	back()
}

func (e *Emitter) shift(v *ir.Value, dst, x Register, count Operand) {
	size := sizeOf(v.Type)
	if e.hasThreeOperands() && e.shiftWithThree(v.Op, size, dst, x, count) {
		return
	}
	if constant, isConstant := count.(Imm); isConstant {
		count = constant & Imm(8*size-1)
	} else {
		e.move(ir.Int, RCX, count)
		count = RCX
	}
	e.move(v.Type, dst, x)
	switch v.Op {
	case ir.Shl:
		e.Shl(size, dst, count)
	case ir.Shr:
		e.Sar(size, dst, count)
	case ir.Ushr:
		e.Shr(size, dst, count)
	default:
		e.Rol(size, dst, count)
	}
}

// shiftWithThree reports whether there is such a form.
func (e *Emitter) shiftWithThree(op ir.Op, size Size, dst, x Register, count Operand) bool {
	constant, isConstant := count.(Imm)
	switch {
	case isConstant != (op == ir.RotateLeft):
		return false
	case op == ir.RotateLeft:
		e.RotateRight(size, dst, x, uint8(-constant)&uint8(8*size-1))
	case op == ir.Shl:
		e.Shlx(size, dst, x, count.(Register))
	case op == ir.Shr:
		e.Sarx(size, dst, x, count.(Register))
	default:
		e.Shrx(size, dst, x, count.(Register))
	}
	return true
}

// choose sets dst to yes if the flags meet a condition, and else to no.
func (e *Emitter) choose(c Condition, dst, yes, no Register) {
	if dst == yes {
		c, yes, no = c.Negate(), no, yes
	}
	e.move(ir.Long, dst, no)
	e.Cmov(c, S64, dst, yes)
}

func (e *Emitter) order(v *ir.Value, dst Register, args []regalloc.Operand) {
	positive, negative := Above, Below // a NaN reads as below
	switch t := e.typeOf(args[0]); {
	case !t.IsFloat():
		e.Cmp(sizeOf(t), gpr(args[0]), gpr(args[1]))
		positive, negative = Greater, Less
	case v.Aux < 0:
		e.Ucomis(sizeOf(t), xmm(args[0]), xmm(args[1]))
	default:
		e.Ucomis(sizeOf(t), xmm(args[1]), xmm(args[0]))
		positive, negative = Below, Above
	}
	e.Set(positive, dst)
	e.Set(negative, scratch)
	e.Sub(S8, dst, scratch)
	e.Movsx(S32, S8, dst, dst)
}

func (e *Emitter) countZeros(op ir.Op, size Size, dst, x Register) {
	switch bits := Imm(8 * size); {
	case e.countsZeros() && op == ir.LeadingZeros:
		e.Lzcnt(size, dst, x)
	case e.countsZeros():
		e.Tzcnt(size, dst, x)
	case op == ir.LeadingZeros:
		e.Mov(S32, scratch, 2*bits-1)
		e.Bsr(size, dst, x)
		e.Cmov(Equal, S32, dst, scratch)
		e.Xor(S32, dst, bits-1)
	default:
		e.Mov(S32, scratch, bits)
		e.Bsf(size, dst, x)
		e.Cmov(Equal, S32, dst, scratch)
	}
}

// truncate converts as Java does. The instruction gives the most negative integer for anything out of range.
func (e *Emitter) truncate(to, from Size, dst Register, x XMM) {
	special, back := e.detour(func() {
		done := e.NewLabel()
		e.Xorps(floatScratch, floatScratch)
		e.Mov(S32, scratch, Imm(0))
		e.Ucomis(from, x, floatScratch)
		e.Cmov(Parity, to, dst, scratch)
		e.JccShort(Below, done)
		e.Not(to, dst)
		e.Bind(done)
	})
	e.Cvtts2si(to, from, dst, x)
	e.Cmp(to, dst, Imm(1))
	e.Jcc(Overflow, special)
	back()
}

// quietly keeps a rounding from raising the inexact flag.
const quietly = 8

func (e *Emitter) floating(v *ir.Value, dst XMM, args []regalloc.Operand) {
	size, x := sizeOf(v.Type), xmm(args[0])
	signBit := Imm(-1) << (8*size - 1)
	switch from := e.typeOf(args[0]); v.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.Div:
		e.floatBinary(v, dst, x, e.source(args[1]))
	case ir.Min, ir.Max:
		e.floatExtreme(v, dst, x, xmm(args[1]))
	case ir.Neg:
		e.move(v.Type, floatScratch, signBit)
		e.move(v.Type, dst, x)
		e.Xorps(dst, floatScratch)
	case ir.Abs:
		e.move(v.Type, floatScratch, ^signBit)
		e.move(v.Type, dst, x)
		e.Andps(dst, floatScratch)
	case ir.Sqrt: // in place, since these instructions would wait for the rest of dst
		e.move(v.Type, dst, x)
		e.Sqrts(size, dst, dst)
	case ir.Round:
		e.move(v.Type, dst, x)
		e.Rounds(size, dst, dst, uint8(v.Aux)|quietly)
	case ir.Fma:
		e.move(v.Type, floatScratch, xmm(args[2]))
		e.Fma231(size, floatScratch, x, xmm(args[1]))
		e.move(v.Type, dst, floatScratch)
	case ir.Bits:
		e.Movd(size, dst, gpr(args[0]))
	case ir.Convert:
		if from.IsFloat() {
			e.move(from, dst, x)
			e.Cvts2s(size, dst, dst)
		} else {
			e.Xorps(dst, dst)
			e.Cvtsi2s(size, sizeOf(from), dst, gpr(args[0]))
		}
	default:
		panic("codegen: no floating-point " + v.Op.String())
	}
}

func (e *Emitter) floatBinary(v *ir.Value, dst, x XMM, y Operand) {
	if bits, isConstant := y.(Imm); isConstant {
		y = e.literal(bits)
	}
	if e.hasThreeOperands() {
		e.Scalar([...]AVX{Vaddps, Vsubps, Vmulps, Vdivps}[v.Op-ir.Add], sizeOf(v.Type), dst, x, y)
		return
	}
	if y == dst && x != dst {
		if v.Op.Commutes() {
			x, y = dst, x
		} else {
			e.move(v.Type, floatScratch, y)
			y = floatScratch
		}
	}
	e.move(v.Type, dst, x)
	switch size := sizeOf(v.Type); v.Op {
	case ir.Add:
		e.Adds(size, dst, y)
	case ir.Sub:
		e.Subs(size, dst, y)
	case ir.Mul:
		e.Muls(size, dst, y)
	default:
		e.Divs(size, dst, y)
	}
}

// floatExtreme is Min or Max. The instructions ignore the sign of a zero, and do not always pass a NaN on.
func (e *Emitter) floatExtreme(v *ir.Value, dst, x, y XMM) {
	if dst == y {
		x, y = y, x
	}
	size := sizeOf(v.Type)
	special, back := e.detour(func() {
		unordered, done := e.NewLabel(), e.NewLabel()
		e.JccShort(Parity, unordered)
		if v.Op == ir.Min {
			e.Packed(Por, dst, y)
		} else {
			e.Packed(Pand, dst, y)
		}
		e.Jmp(done)
		e.Bind(unordered)
		e.Adds(size, dst, y)
		e.Bind(done)
	})
	e.move(v.Type, dst, x)
	e.Ucomis(size, dst, y)
	e.Jcc(Equal, special)
	if v.Op == ir.Min {
		e.Mins(size, dst, y)
	} else {
		e.Maxs(size, dst, y)
	}
	back()
}
