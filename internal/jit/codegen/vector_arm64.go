package codegen

// The code of a Vectors, in NEON. A vector of the graph is two registers, counted down from floatScratch. Where a loop
// has both longs and ints, the ints fill only the first. The last general registers point into the streams and move
// along them, and scratch counts down the iterations.

import (
	"slices"

	. "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const (
	mostStreams, mostVectors = 12, 15
	halfBytes                = int(S128)
	secondScratch            = floatScratch - 1
)

func streamRegister(i int) Register { return X15 - Register(i) }

// firstHalf is the first register of the vector that has a number.
func firstHalf(n int) Vector { return secondScratch - 2*Vector(n+1) }

// CanRun reports whether the CPU has the instructions and the registers for a loop.
func (m Machine) CanRun(l *ir.VectorLoop) bool {
	if m.Baseline || len(l.Streams) > mostStreams || len(l.Results)*ir.VectorBytes > 8*thread.MaxCompiledArguments {
		return false
	}
	_, used := assignVectors(l)
	return used <= mostVectors && !slices.ContainsFunc(l.Steps, func(s ir.Step) bool { return !canStep(l, &s) })
}

func canStep(l *ir.VectorLoop, s *ir.Step) bool {
	switch s.Op {
	case ir.Param, ir.Lane, ir.LoadElement, ir.StoreElement, ir.Select, ir.Shl, ir.Shr, ir.Ushr, ir.Bits, ir.Fma:
		return true
	case ir.Convert: // a long would be rounded twice on its way to a float
		from := l.Step(s.Args[0]).Type
		return (from != ir.Long || s.Type != ir.Float) && (s.Type != ir.Long || !from.IsFloat())
	default:
		return s.Op == ir.Mul && s.Size != 0 || laneInstruction(s) != 0
	}
}

func vectorClobbers(l *ir.VectorLoop) (clobbers regalloc.RegSet) {
	for i := range l.Streams {
		clobbers |= regalloc.SetOf(regalloc.Reg(streamRegister(i)))
	}
	_, used := assignVectors(l)
	for v := firstHalf(used - 1); v < firstFloat; v++ {
		clobbers |= regalloc.SetOf(firstFloat + regalloc.Reg(v))
	}
	return clobbers
}

// laneInstruction is the one instruction that does a step for each half, or zero.
func laneInstruction(s *ir.Step) SIMD {
	var integer, float SIMD
	switch s.Op {
	case ir.Add:
		integer, float = Vadd, Vfadd
	case ir.Sub:
		integer, float = Vsub, Vfsub
	case ir.Mul:
		integer, float = Vmul, Vfmul
	case ir.Div:
		float = Vfdiv
	case ir.And, ir.Or, ir.Xor:
		return [...]SIMD{Vand, Vorr, Veor}[s.Op-ir.And]
	case ir.Min:
		integer = Vsmin
	case ir.Max:
		integer = Vsmax
	case ir.Abs:
		integer = Vabs
	case ir.Sqrt:
		float = Vfsqrt
	case ir.Round:
		float = [...]SIMD{Vfrintn, Vfrintm, Vfrintp}[s.Aux]
	case ir.Test:
		integer, float = Vcmgt, Vfcmge
		if s.Cond == ir.Equal {
			integer, float = Vcmeq, Vfcmeq
		}
	}
	switch {
	case s.Type.IsFloat():
		return float
	case s.Type == ir.Long && (integer == Vmul || integer == Vsmin || integer == Vsmax):
		return 0
	default:
		return integer
	}
}

func (e *Emitter) vectors(l *ir.VectorLoop, args []regalloc.Operand) {
	numbers, _ := assignVectors(l)
	registers := make([]Vector, len(numbers))
	for id := 1; id < len(numbers); id++ {
		registers[id] = firstHalf(numbers[id])
	}
	once, repeated := schedule(l)
	for i, size := range l.Streams {
		pointer := streamRegister(i)
		e.move(ir.Ref, pointer, e.operand(args[1+2*i]))
		e.move(ir.Int, scratch, e.operand(args[2+2*i]))
		e.Add(S64, pointer, masm.Elements, Left(pointer, object.RefShift))
		e.macros.LoadAddress(S64, pointer, Indexed(pointer, scratch, uint8(size), 0))
	}
	for _, id := range once {
		if s := l.Step(id); s.Op == ir.Param {
			e.broadcast(s, registers[id], args[1+2*len(l.Streams)+int(s.Aux)])
		} else {
			e.vectorStep(l, id, registers)
		}
	}
	e.move(ir.Int, scratch, e.operand(args[0]))
	e.Align(loopAlignment)
	again, step := e.Here(), l.Lanes
	for _, id := range repeated {
		e.vectorStep(l, id, registers)
	}
	if l.Down {
		step = -step
	}
	for i, size := range l.Streams {
		e.Add(S64, streamRegister(i), streamRegister(i), Imm(step*size))
	}
	e.Sub(S32, scratch, scratch, Imm(l.Lanes))
	e.Cbnz(S32, scratch, again)
	for i, id := range l.Results {
		e.transferLanes(e.Store, e.StorePair, ir.VectorBytes, registers[id], laneResults(i*ir.VectorBytes))
	}
}

func (e *Emitter) broadcast(s *ir.Step, dst Vector, from regalloc.Operand) {
	source := Operand(scratch)
	if from.Reg != regalloc.NoReg {
		source = register(from.Reg)
	} else {
		e.move(e.typeOf(from), scratch, e.operand(from))
	}
	e.Dup(Size(s.Width), dst, source)
	e.Vmov(dst+1, dst)
}

func (e *Emitter) vectorStep(l *ir.VectorLoop, id ir.StepID, registers []Vector) {
	s := l.Step(id)
	dst, x, y, z := registers[id], registers[s.Args[0]], registers[s.Args[1]], registers[s.Args[2]]
	switch {
	case s.Op == ir.LoadElement:
		e.transferLanes(e.Load, e.LoadPair, l.Lanes*s.Size, dst, lanesAt(s))
		for size := s.Size; size < s.Width; size *= 2 {
			e.widen(s.Unsigned, Size(size), l.Lanes, dst, dst)
		}
	case s.Op == ir.StoreElement:
		for size := s.Width / 2; size >= s.Size; size /= 2 {
			e.narrow(Vxtn, Size(size), l.Lanes, floatScratch, x)
			x = floatScratch
		}
		e.transferLanes(e.Store, e.StorePair, l.Lanes*s.Size, x, lanesAt(s))
	case s.Op == ir.Lane:
		e.move(ir.Double, dst, Imm(0x0706050403020100))
		e.widen(true, S8, l.Lanes, dst, dst)
		e.widen(true, S16, l.Lanes, dst, dst)
	case s.Op == ir.Convert:
		e.convertLanes(s.Type, l.Step(s.Args[0]).Type, l.Lanes, dst, x)
	case s.Op == ir.Mul && s.Size != 0:
		product := Vsmull
		if s.Unsigned {
			product = Vumull
		}
		e.Lanes(Vuzp1, All(S32), floatScratch, x, x+1)
		e.Lanes(Vuzp1, All(S32), secondScratch, y, y+1)
		e.Lanes(product, Low(S32), dst, floatScratch, secondScratch)
		e.Lanes(product, All(S32), dst+1, floatScratch, secondScratch)
	default:
		for half := range Vector((l.Lanes*s.Width + halfBytes - 1) / halfBytes) {
			e.halfStep(s, dst+half, x+half, y+half, z+half)
		}
	}
}

func (e *Emitter) halfStep(s *ir.Step, dst, x, y, z Vector) {
	lanes, isShift := All(Size(s.Width)), ir.Shl <= s.Op && s.Op <= ir.Ushr
	switch {
	case s.Op == ir.Select:
		e.accumulate(Vbsl, lanes, dst, x, y, z)
	case s.Op == ir.Fma:
		e.accumulate(Vfmla, lanes, dst, z, x, y)
	case isShift && s.Args[1] != 0:
		if s.Op != ir.Shl {
			e.LanesUnary(Vneg, lanes, floatScratch, y)
			y = floatScratch
		}
		e.Lanes([...]SIMD{Vushl, Vsshl, Vushl}[s.Op-ir.Shl], lanes, dst, x, y)
	case s.Op == ir.Bits, isShift && s.Aux == 0:
		e.Vmov(dst, x)
	case isShift && int(s.Aux) >= 8*s.Width: // to the left, in an int's narrow lane
		e.FmovConstant(S64, dst, 0)
	case isShift:
		e.ShiftLanes([...]SIMD{Vshl, Vsshr, Vushr}[s.Op-ir.Shl], lanes, dst, x, uint32(s.Aux))
	case s.Args[1] != 0:
		e.Lanes(laneInstruction(s), lanes, dst, x, y)
	default:
		e.LanesUnary(laneInstruction(s), lanes, dst, x)
	}
}

// accumulate is for an instruction that reads its destination, which must start as first.
func (e *Emitter) accumulate(op SIMD, lanes Arrangement, dst, first, x, y Vector) {
	into := dst
	if dst != first && (dst == x || dst == y) {
		into = floatScratch
	}
	e.move(ir.Double, into, first)
	e.Lanes(op, lanes, into, x, y)
	e.move(ir.Double, dst, into)
}

// widen doubles the size of lanes.
func (e *Emitter) widen(unsigned bool, from Size, lanes int, dst, x Vector) {
	op := Vsshll
	if unsigned {
		op = Vushll
	}
	if 2*lanes*int(from) > halfBytes {
		e.ShiftLanes(op, All(from), dst+1, x, 0)
	}
	e.ShiftLanes(op, Low(from), dst, x, 0)
}

// narrow halves it.
func (e *Emitter) narrow(op SIMD, to Size, lanes int, dst, x Vector) {
	e.LanesUnary(op, Low(to), dst, x)
	if 2*lanes*int(to) > halfBytes {
		e.LanesUnary(op, All(to), dst, x+1)
	}
}

func (e *Emitter) convertLanes(to, from ir.Type, lanes int, dst, x Vector) {
	each := func(op SIMD, size Size, x Vector) {
		for half := range Vector(lanes * int(size) / halfBytes) {
			e.LanesUnary(op, All(size), dst+half, x+half)
		}
	}
	switch {
	case from == ir.Float && to == ir.Double:
		e.LanesUnary(Vfcvtl, All(S64), dst+1, x)
		e.LanesUnary(Vfcvtl, Low(S64), dst, x)
	case from == ir.Double && to == ir.Float:
		e.LanesUnary(Vfcvtn, Low(S64), dst, x)
		e.LanesUnary(Vfcvtn, All(S64), dst, x+1)
	case from.IsFloat():
		each(Vfcvtzs, sizeOf(from), x)
		if from.IsWide() {
			e.narrow(Vsqxtn, S32, lanes, dst, dst)
		}
	case to == ir.Int:
		e.narrow(Vxtn, S32, lanes, dst, x)
	default:
		if to.IsWide() && !from.IsWide() {
			e.widen(false, S32, lanes, dst, x)
			x = dst
		}
		if to.IsFloat() {
			each(Vscvtf, sizeOf(to), x)
		}
	}
}

func lanesAt(s *ir.Step) Address { return At(streamRegister(s.Stream), int32(s.Aux)*int32(s.Size)) }

// transferLanes loads or stores so many bytes of a vector.
func (e *Emitter) transferLanes(one func(Size, Operand, Address), pair func(Size, Operand, Operand, Address), bytes int, v Vector, at Address) {
	if bytes > halfBytes && at.FitsPair(S128) {
		pair(S128, v, v+1, at)
		return
	}
	size := Size(min(bytes, halfBytes))
	for offset := 0; offset < bytes; offset, v = offset+halfBytes, v+1 {
		one(size, v, e.macros.Reach(size, at.Plus(int32(offset))))
	}
}
