package build

import (
	"math"

	"github.com/bromovm/bromo/internal/exec/elementary"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// elementary builds the steps of a function of package elementary. The method's bytecode serves the arguments that they refuse.
func (b *Builder) elementary(m *object.Method, args []ir.ID) ir.ID {
	tables := b.t.Globals.ElementaryTables.Load()
	if tables == 0 || !b.Interpreter.HasTranslated(m) || b.frequency() < warmFrequency {
		return b.callOutOfLine(ir.Value{}, m, args)
	}
	result, refusal := elementary.Compute[ir.ID](graphMachine{b, int64(tables)}, interp.ElementaryOf(m), args[0], args[len(args)-1])
	isUsual := relation{ir.GreaterEqual, refusal, b.g.Const(ir.Long, 0)}
	if m.Calls == 0 && b.request.Prune { // the entry counts only the others
		b.guard(isUsual, compiled.Unexpected)
		return result
	}
	return b.either(isUsual, 0.9, func() ir.ID { return result }, func() ir.ID { return b.callBody(m, args) })
}

// graphMachine is the elementary.Machine that builds values.
type graphMachine struct {
	b      *Builder
	tables int64
}

func (m graphMachine) Long(n int64) ir.ID { return m.b.g.Const(ir.Long, n) }
func (m graphMachine) Double(x float64) ir.ID {
	return m.b.g.Const(ir.Double, int64(math.Float64bits(x)))
}
func (m graphMachine) Convert(x ir.ID) ir.ID { return m.b.convert(x, ir.Double) }

func (m graphMachine) Apply(op elementary.Operator, x, y ir.ID) ir.ID {
	if op == elementary.Shl || op == elementary.Shr {
		y = m.b.convert(y, ir.Int)
	}
	return m.b.binary([...]ir.Op{elementary.Add: ir.Add, elementary.Sub: ir.Sub, elementary.Mul: ir.Mul, elementary.And: ir.And,
		elementary.Or: ir.Or, elementary.Xor: ir.Xor, elementary.Shl: ir.Shl, elementary.Shr: ir.Shr}[op], x, y)
}

func (m graphMachine) Reinterpret(x ir.ID) ir.ID {
	if m.b.typeOf(x) == ir.Long {
		return m.b.reinterpret(x, ir.Double)
	}
	return m.b.reinterpret(x, ir.Long)
}

func (m graphMachine) Load(row ir.ID, column uintptr) ir.ID {
	return m.b.pure(ir.Value{Op: ir.Metadata, Type: ir.Double, Aux: m.tables + int64(column), Flags: ir.Immutable}, m.b.convert(row, ir.Int))
}
