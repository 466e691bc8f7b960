package codegen

import (
	"math"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
)

// The registers that are never allocated, besides those of origins and vectors. The others are those of
// masm.EachAllocatable.
const scratch, floatScratch = masm.Scratch, masm.FloatScratch

// Has implements backend.Target.
func (Machine) Has(op ir.Op) bool {
	switch op {
	case ir.RotateLeft, ir.Min, ir.Max, ir.MulHigh, ir.Abs, ir.Sqrt, ir.Round, ir.Fma, ir.LeadingZeros, ir.TrailingZeros, ir.BitCount,
		ir.ReverseBytes, ir.Bits, ir.Convert:
		return true
	default:
		return false
	}
}

// Registers implements regalloc.Machine.
func (Machine) Registers(t ir.Type) regalloc.RegSet {
	const sixteen = 1<<firstFloat - 1
	if t.IsFloat() {
		return sixteen << firstFloat
	}
	return sixteen
}

// Demand implements regalloc.Machine. No operand can stay in memory. A constant that stays in place, but does not
// fit its instruction, goes through a register of the macro-assembler's.
func (m Machine) Demand(g *ir.Graph, v ir.ID) regalloc.Demand {
	value, args := g.At(v), g.Args(v)
	d := regalloc.Demand{Result: regalloc.NoReg}
	constant := func(i int, least, most int64) {
		if c := g.At(args[i]); c.Op == ir.Const && !c.Type.IsFloat() && least <= c.Aux && c.Aux <= most {
			d.InPlace |= 1 << i
		}
	}
	switch value.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr, ir.Ushr, ir.RotateLeft, ir.If, ir.Guard, ir.Test, ir.Select:
		constant(1, math.MinInt64, math.MaxInt64)
	case ir.Store:
		constant(1, 0, 0)
	case ir.LoadElement, ir.RawLoad:
		constant(1, 0, 1<<24)
	case ir.StoreElement, ir.RawStore:
		constant(1, 0, 1<<24)
		constant(2, 0, 0)
	case ir.CompareAndSwap, ir.FetchAndAdd, ir.Exchange:
		constant(1, 0, 1<<24)
		d.Early = true
	case ir.IsSubtype:
		constant(1, 0, math.MaxInt32)
		d.Early = true
	case ir.Selected, ir.New:
		d.Early = true
	case ir.NewArray:
		constant(0, 0, math.MaxInt32)
		constant(1, 0, 1<<24)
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
