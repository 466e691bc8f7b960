//go:build !arm64

package codegen

import (
	"math"

	"golang.org/x/sys/cpu"

	"github.com/bromovm/bromo/internal/cpu/features"
	"github.com/bromovm/bromo/internal/cpu/masm"
	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

// The registers that are never allocated. The others are those of masm.EachAllocatable.
const (
	scratch      = masm.Scratch
	floatScratch = X15
)

// Has implements backend.Target.
func (m Machine) Has(op ir.Op) bool {
	switch op {
	case ir.BitCount:
		return !m.Baseline && cpu.X86.HasPOPCNT
	case ir.Round:
		return !m.Baseline && cpu.X86.HasSSE41
	case ir.Lanewise:
		return !m.Baseline && features.VectorBytes() == ir.VectorBytes
	case ir.Fma:
		return !m.Baseline && cpu.X86.HasFMA
	default:
		return true
	}
}

// hasThreeOperands reports whether there are BMI2's shifts and AVX's arithmetic.
func (m Machine) hasThreeOperands() bool { return !m.Baseline && cpu.X86.HasBMI2 && cpu.X86.HasAVX }

// countsZeros reports whether there are lzcnt, and BMI1's tzcnt.
func (m Machine) countsZeros() bool { return !m.Baseline && HasLZCNT() && cpu.X86.HasBMI1 }

// Registers implements regalloc.Machine.
func (Machine) Registers(t ir.Type) regalloc.RegSet {
	if !t.IsGeneral() {
		return (1<<floatScratch - 1) << firstFloat
	}
	return 1<<RAX | 1<<RCX | 1<<RDX | 1<<RBX | 1<<RSI | 1<<RDI | 1<<R8 | 1<<R9 | 1<<R11 | 1<<R13
}

// isImmediate reports whether a value fits in an instruction.
func isImmediate(g *ir.Graph, v ir.ID) bool {
	value := g.At(v)
	return value.Op == ir.Const && !value.Type.IsFloat() && math.MinInt32 <= value.Aux && value.Aux <= math.MaxInt32
}

// Demand implements regalloc.Machine.
func (m Machine) Demand(g *ir.Graph, v ir.ID) regalloc.Demand {
	const rax, rcx, rdx = regalloc.Reg(RAX), regalloc.Reg(RCX), regalloc.Reg(RDX)
	value, args := g.At(v), g.Args(v)
	d := regalloc.Demand{Result: regalloc.NoReg}
	immediate := func(i int) {
		if i < len(args) && isImmediate(g, args[i]) {
			d.InPlace |= 1 << i
		}
	}
	// An instruction's second operand can be an immediate or in memory. A constant object or float is in memory too.
	second := func(i int) {
		immediate(i)
		if arg := g.At(args[i]); arg.Op != ir.Const || arg.Type.IsFloat() {
			d.InPlace |= 1 << i
		}
	}
	small := func(i int, limit int64) {
		if n, isConstant := g.Bits(args[i]); isConstant && 0 <= n && n < limit {
			d.InPlace |= 1 << i
		}
	}
	switch op := value.Op; op {
	case ir.Div, ir.Rem, ir.MulHigh:
		if value.Type.IsFloat() {
			second(1)
			break
		}
		d.InPlace, d.Clobbers, d.Result = 1, regalloc.SetOf(rax, rdx), rdx
		if op == ir.Div {
			d.Result = rax
		}
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		second(1)
		if n, isConstant := g.Bits(args[1]); op == ir.And && isConstant && n == math.MaxUint32 {
			d.InPlace = 2
		}
	case ir.Shl, ir.Shr, ir.Ushr, ir.RotateLeft:
		d.InPlace = 2
		switch {
		case isImmediate(g, args[1]):
		case m.hasThreeOperands() && op != ir.RotateLeft:
			d.InPlace = 0
		default:
			d.Clobbers = regalloc.SetOf(rcx)
		}
	case ir.If, ir.Guard, ir.Test, ir.Select:
		if !g.At(args[0]).Type.IsFloat() {
			second(1)
		}
	case ir.LoadElement, ir.StoreElement:
		small(1, 1<<24)
		immediate(2)
		// A table's address is worked out once for a run of accesses, and needs no register.
		if g.At(args[0]).Op == ir.Object && d.InPlace&2 == 0 && (op == ir.LoadElement || value.Kind != classfile.Reference) {
			d.InPlace |= 1
		}
	case ir.Store:
		immediate(1)
	case ir.LoadVector, ir.StoreVector:
		small(1, 1<<30)
	case ir.RawLoad, ir.RawStore:
		small(1, 1<<30)
		immediate(2)
		if args[0] == g.Const(ir.Ref, 0) && d.InPlace&2 == 0 && value.Kind != classfile.Reference {
			d.InPlace |= 1
		}
	case ir.CompareAndSwap:
		small(1, 1<<30)
		d.InPlace |= 1 << 2
		d.Clobbers, d.Result = regalloc.SetOf(rax), rax
	case ir.FetchAndAdd, ir.Exchange:
		small(1, 1<<30)
		d.InPlace, d.Early = d.InPlace|1<<2, true
	case ir.IsSubtype:
		immediate(1)
		d.Early = true
	case ir.Selected, ir.New:
		d.Early = true
	case ir.NewArray:
		immediate(0)
		small(1, 1<<24)
		d.Early = true
	case ir.Unlock, ir.Switch:
		d.Temp = true
	case ir.Call, ir.CallIndirect, ir.Leaf, ir.NewMultiArray:
		d.InPlace, d.Call, d.Result = math.MaxUint8, true, resultRegister(value.Type)
	case ir.Vectors:
		d.InPlace, d.Clobbers = math.MaxUint8, vectorClobbers(&g.VectorLoops[value.Aux])
	case ir.Return, ir.Throw, ir.Keep:
		d.InPlace = 1
	}
	return d
}
