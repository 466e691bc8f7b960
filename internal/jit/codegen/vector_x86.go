//go:build !arm64

package codegen

// The code of a Vectors, in AVX2. It takes the registers that it needs from the allocator for its whole length: the
// last general ones, for a pointer into each stream, and the last vector ones. Scratch counts the iterations.
//
// Every instruction works on 256 bits. Where a loop has both longs and ints, the ints fill only the low half.

import (
	"math/bits"
	"slices"

	"golang.org/x/sys/cpu"

	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

const mostStreams = 8

func streamRegister(i int) Register {
	return [mostStreams]Register{R13, R11, R9, R8, RDI, RSI, RBX, RDX}[i]
}

// CanRun reports whether the CPU has the instructions and the registers for a loop.
func (m Machine) CanRun(l *ir.VectorLoop) bool {
	if m.Baseline || !cpu.X86.HasAVX2 || len(l.Streams) > mostStreams || len(l.Results)*ir.VectorBytes > 8*thread.MaxCompiledArguments {
		return false
	}
	_, used := assignVectors(l)
	return used <= int(floatScratch) && !slices.ContainsFunc(l.Steps, func(s ir.Step) bool {
		op, isPlain := vectorInstruction(l, &s)
		return isPlain && op == 0
	})
}

func vectorClobbers(l *ir.VectorLoop) (clobbers regalloc.RegSet) {
	for i := range l.Streams {
		clobbers |= regalloc.SetOf(regalloc.Reg(streamRegister(i)))
	}
	_, used := assignVectors(l)
	return clobbers | (1<<used-1)<<(firstFloat+int(floatScratch)-used)
}

// vectorInstruction is the instruction for a step, or zero if there is none. isPlain is false for the steps that
// every loop can have, and that take more than that.
func vectorInstruction(l *ir.VectorLoop, s *ir.Step) (op AVX, isPlain bool) {
	lane := bits.TrailingZeros(uint(s.Width))
	if s.Type.IsFloat() {
		lane += 2
	}
	var byLane [6]AVX // byte, short, int, long, float, double
	switch varying := s.Args[1] != 0; {
	case s.Op == ir.Add:
		byLane = [6]AVX{Vpaddb, Vpaddw, Vpaddd, Vpaddq, Vaddps, Vaddpd}
	case s.Op == ir.Sub:
		byLane = [6]AVX{Vpsubb, Vpsubw, Vpsubd, Vpsubq, Vsubps, Vsubpd}
	case s.Op == ir.Mul && s.Size == 0:
		byLane = [6]AVX{0, Vpmullw, Vpmulld, 0, Vmulps, Vmulpd}
	case s.Op == ir.Mul && s.Unsigned:
		return Vpmuludq, true
	case s.Op == ir.Mul:
		return Vpmuldq, true
	case s.Op == ir.Div:
		byLane = [6]AVX{4: Vdivps, Vdivpd}
	case s.Op == ir.And, s.Op == ir.Or, s.Op == ir.Xor:
		return [...]AVX{Vpand, Vpor, Vpxor}[s.Op-ir.And], true
	case s.Op == ir.Shl && varying:
		byLane = [6]AVX{2: Vpsllvd, Vpsllvq}
	case s.Op == ir.Shl:
		byLane = [6]AVX{1: Vpsllw, Vpslld, Vpsllq}
	case s.Op == ir.Ushr && varying:
		byLane = [6]AVX{2: Vpsrlvd, Vpsrlvq}
	case s.Op == ir.Ushr:
		byLane = [6]AVX{2: Vpsrld, Vpsrlq}
	case s.Op == ir.Shr && varying:
		byLane[2] = Vpsravd
	case s.Op == ir.Shr:
		byLane[2] = Vpsrad
	case s.Op == ir.Min:
		byLane[2] = Vpminsd
	case s.Op == ir.Max:
		byLane[2] = Vpmaxsd
	case s.Op == ir.Abs:
		byLane[2] = Vpabsd
	case s.Op == ir.Sqrt:
		byLane = [6]AVX{4: Vsqrtps, Vsqrtpd}
	case s.Op == ir.Round:
		byLane[5] = Vroundpd
	case s.Op == ir.Fma:
		byLane = [6]AVX{4: Vfmadd231ps, Vfmadd231pd}
	case s.Op == ir.Test && s.Cond == ir.Equal:
		byLane = [6]AVX{2: Vpcmpeqd, Vpcmpeqq, Vcmpps, Vcmppd}
	case s.Op == ir.Test:
		byLane = [6]AVX{2: Vpcmpgtd, Vpcmpgtq, Vcmpps, Vcmppd}
	case s.Op == ir.Bits:
		return Vmovdqu, true
	case s.Op == ir.Convert:
		return map[[2]ir.Type]AVX{{ir.Int, ir.Long}: Vpmovsxdq, {ir.Int, ir.Float}: Vcvtdq2ps, {ir.Int, ir.Double}: Vcvtdq2pd,
			{ir.Long, ir.Int}: Vpshufd, {ir.Float, ir.Double}: Vcvtps2pd, {ir.Double, ir.Float}: Vcvtpd2ps,
			{ir.Float, ir.Int}: Vcvttps2dq, {ir.Double, ir.Int}: Vcvttpd2dq,
		}[[2]ir.Type{l.Step(s.Args[0]).Type, s.Type}], true
	case s.Op == ir.Param, s.Op == ir.Lane, s.Op == ir.Select, s.Op == ir.LoadElement, s.Op == ir.StoreElement:
		return 0, false
	}
	return byLane[lane], true
}

func (e *Emitter) vectors(l *ir.VectorLoop, args []regalloc.Operand) {
	numbers, _ := assignVectors(l)
	registers := make([]XMM, len(numbers))
	for id, n := range numbers {
		registers[id] = floatScratch - 1 - XMM(n)
	}
	once, repeated := schedule(l)
	for i, size := range l.Streams {
		pointer := streamRegister(i)
		e.move(ir.Ref, pointer, e.operand(args[1+2*i]))
		e.move(ir.Int, scratch, e.operand(args[2+2*i]))
		e.Lea(S64, pointer, stubs.Field(pointer, object.ElementsOffset))
		e.Lea(S64, pointer, Indexed(pointer, scratch, uint8(size), 0))
	}
	for _, id := range once {
		if s := l.Step(id); s.Op == ir.Param {
			e.broadcast(s, registers[id], e.operand(args[1+2*len(l.Streams)+int(s.Aux)]))
		} else {
			e.vectorStep(l, id, registers)
		}
	}
	if l.Down { // the end waits where the results will go
		e.move(ir.Int, scratch, e.operand(args[0]))
		e.Neg(S32, scratch)
		e.Mov(S32, laneResults(0), scratch)
	}
	e.Xor(S32, scratch, scratch)
	e.Align(32)
	again := e.Here()
	for _, id := range repeated {
		e.vectorStep(l, id, registers)
	}
	if l.Down {
		e.Sub(S64, scratch, Imm(l.Lanes))
		e.Cmp(S32, scratch, laneResults(0))
	} else {
		e.Add(S32, scratch, Imm(l.Lanes))
		e.Cmp(S32, scratch, e.operand(args[0]))
	}
	e.Jcc(NotEqual, again)
	for i, id := range l.Results {
		e.VectorStore(ir.VectorBytes, laneResults(i*ir.VectorBytes), registers[id])
	}
	e.Vzeroupper()
}

func (e *Emitter) broadcast(s *ir.Step, dst XMM, from Operand) {
	if constant, isConstant := from.(Imm); isConstant {
		e.Mov(S64, scratch, constant)
		from = scratch
	}
	if _, isGeneral := from.(Register); isGeneral {
		e.VectorLoad(8, dst, from)
		from = dst
	}
	e.VectorUnary([...]AVX{1: Vpbroadcastb, 2: Vpbroadcastw, 4: Vpbroadcastd, 8: Vpbroadcastq}[s.Width], dst, from)
}

// evenOnes is the selector that brings the first and the third of four parts to the front.
const evenOnes = 0b10_00

func (e *Emitter) vectorStep(l *ir.VectorLoop, id ir.StepID, registers []XMM) {
	s := l.Step(id)
	dst, x, y, z := registers[id], registers[s.Args[0]], registers[s.Args[1]], registers[s.Args[2]]
	switch op, _ := vectorInstruction(l, s); {
	case s.Op == ir.LoadElement:
		e.loadLanes(s, l.Lanes, dst)
	case s.Op == ir.StoreElement:
		e.storeLanes(s, l.Lanes, x)
	case s.Op == ir.Lane:
		e.Mov(S64, scratch, Imm(0x0706050403020100))
		e.VectorLoad(8, dst, scratch)
		e.VectorUnary(Vpmovzxbd, dst, dst)
	case s.Op == ir.Select:
		e.VectorBlend(dst, x, y, z)
	case s.Op == ir.Fma:
		e.VectorUnary(Vmovdqu, floatScratch, z)
		e.Vector(op, floatScratch, x, y)
		e.VectorUnary(Vmovdqu, dst, floatScratch)
	case op == Vpshufd:
		e.VectorImmediate(op, dst, x, evenOnes)
		e.VectorImmediate(Vpermq, dst, dst, evenOnes)
	case op == Vcmpps || op == Vcmppd:
		e.VectorCompare(op, dst, x, y, s.Cond == ir.GreaterEqual)
	case s.Args[1] != 0:
		e.Vector(op, dst, x, y)
	case s.Op == ir.Round:
		e.VectorImmediate(op, dst, x, uint8(s.Aux)|quietly)
	case ir.Shl <= s.Op && s.Op <= ir.Ushr:
		e.VectorImmediate(op, dst, x, uint8(s.Aux))
	default:
		e.VectorUnary(op, dst, x)
	}
}

func lanesAt(s *ir.Step) Address {
	return Indexed(streamRegister(s.Stream), scratch, uint8(s.Size), int32(s.Aux)*int32(s.Size))
}

func (e *Emitter) loadLanes(s *ir.Step, lanes int, dst XMM) {
	from := Operand(lanesAt(s))
	if s.Size == s.Width || lanes*s.Width < ir.VectorBytes { // an extension from memory would read too much
		e.VectorLoad(lanes*s.Size, dst, from)
		from = dst
	}
	switch {
	case s.Size == s.Width:
	case s.Unsigned:
		e.VectorUnary([...]AVX{1: Vpmovzxbd, 2: Vpmovzxwd}[s.Size], dst, from)
	default:
		e.VectorUnary([...]AVX{1: Vpmovsxbd, 2: Vpmovsxwd}[s.Size], dst, from)
	}
}

func (e *Emitter) storeLanes(s *ir.Step, lanes int, x XMM) {
	if s.Size < s.Width { // packing saturates, so the ints must fit first
		unused := uint8(32 - 8*s.Size)
		e.VectorImmediate(Vpslld, floatScratch, x, unused)
		x = floatScratch
		e.VectorImmediate(Vpsrad, x, x, unused)
		e.Vector(Vpackssdw, x, x, x)
		e.VectorImmediate(Vpermq, x, x, evenOnes)
		if s.Size == 1 {
			e.Vector(Vpacksswb, x, x, x)
		}
	}
	e.VectorStore(lanes*s.Size, lanesAt(s), x)
}
