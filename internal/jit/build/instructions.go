package build

import (
	"math"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/stubs"
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// instruction interprets one bytecode.
func (b *Builder) instruction(in *bc.Instruction) {
	switch op := in.Op; {
	case op == bc.Nop:
	case op <= bc.Ldc2W:
		b.loadConstant(in)
	case op <= bc.Aload:
		b.push(b.slots[in.Index])
	case bc.Iaload <= op && op <= bc.Saload:
		array, index := b.pop2()
		b.push(b.loadElement(array, index, elementKind(op-bc.Iaload)))
	case op.Stored() > 0:
		b.setLocal(in.Index, b.pop())
	case bc.Iastore <= op && op <= bc.Sastore:
		value := b.pop()
		array, index := b.pop2()
		b.storeElement(array, index, value, elementKind(op-bc.Iastore))
	case op <= bc.Swap:
		b.shuffle(op)
	case op == bc.Iinc:
		b.setLocal(in.Index, b.apply(ir.Add, b.slots[in.Index], int64(in.Value)))
	case op <= bc.Dcmpg:
		b.push(b.arithmetic(op))
	case op == bc.Goto:
		b.goTo(in.Target)
	case op == bc.Tableswitch || op == bc.Lookupswitch:
		b.switchOn(in)
	case op.IsBranch():
		b.branch(in)
	case op <= bc.Return:
		b.returnFromMethod()
	case op == bc.Arraylength:
		b.push(b.length(b.checkNull(b.pop())))
	case op == bc.Athrow:
		if exception := b.checkNull(b.pop()); b.catches {
			b.dispatch(exception, 0)
		} else {
			b.throw(exception)
		}
	case op == bc.Monitorenter:
		b.lock(b.checkNull(b.pop()), in.Next)
	case op == bc.Monitorexit:
		b.guard(relation{ir.Equal, b.add(ir.Value{Op: ir.LastLocked, Type: ir.Ref}), b.pop()}, compiled.RareCase)
		b.unlock()
	default:
		b.resolved(in)
	}
}

func elementKind(offset bc.Op) classfile.Kind { return classfile.Kind("IJFDLBCS"[offset]) }

func (b *Builder) setLocal(local int, v ir.ID) {
	b.slots[local] = v
	b.checkpoint = 0 // it would keep the old value alive
}

func (b *Builder) shuffle(op bc.Op) {
	var taken [4]ir.ID
	count, order := op.Shuffle()
	b.top -= copy(taken[:], b.slots[b.top-count:b.top])
	for i := range len(order) {
		b.slots[b.top] = taken[order[i]&3]
		b.top++
	}
}

func (b *Builder) loadConstant(in *bc.Instruction) {
	index := classfile.Index(in.Index)
	switch op := in.Op; {
	case op == bc.AconstNull:
		b.push(b.null())
	case op == bc.Sipush:
		b.push(b.integer(int64(in.Value)))
	case op <= bc.Lconst1:
		b.push(b.g.Const(ir.Long, int64(op-bc.Lconst0)))
	case op <= bc.Fconst2:
		b.push(b.g.Const(ir.Float, int64(math.Float32bits(float32(op-bc.Fconst0)))))
	case op <= bc.Dconst1:
		b.push(b.g.Const(ir.Double, int64(math.Float64bits(float64(op-bc.Dconst0)))))
	case !b.site().HasRun():
		b.trap(compiled.Unexpected)
	case b.pool.ConstantKind(index) == classfile.Reference:
		b.push(b.constantObject(object.Cell(b.site().Operand(0)).In(b.t.Range()).Get()))
	case op == bc.Ldc:
		b.push(b.g.Const(ir.TypeOf(b.pool.ConstantKind(index)), int64(b.site().Operand(0))))
	default:
		b.push(b.g.Const(ir.TypeOf(b.pool.ConstantKind(index)), int64(b.site().Operand(0))|int64(b.site().Operand(1))<<32))
	}
}

func (b *Builder) arithmetic(op bc.Op) ir.ID {
	switch _, result := op.Effect(); {
	case bc.Ineg <= op && op <= bc.Dneg:
		return b.unary(ir.Neg, b.pop())
	case bc.I2l <= op && op <= bc.D2f:
		return b.convert(b.pop(), ir.TypeOf(result))
	case bc.I2b <= op && op <= bc.I2s:
		return b.narrow(b.pop(), classfile.Kind("BCS"[op-bc.I2b]))
	}
	x, y := b.pop2()
	switch isFloat := b.typeOf(x).IsFloat(); {
	case op >= bc.Lcmp:
		b.stateSoFar() // so that no state needs the result, and a branch can compare x and y itself
		unordered := int64(-1)
		if op == bc.Fcmpg || op == bc.Dcmpg {
			unordered = 1
		}
		return b.pure(ir.Value{Op: ir.Order, Type: ir.Int, Aux: unordered}, x, y)
	case op >= bc.Iand:
		return b.binary(ir.And+ir.Op(op-bc.Iand)/2, x, y)
	case op >= bc.Ishl:
		return b.binary(ir.Shl+ir.Op(op-bc.Ishl)/2, x, y)
	case op >= bc.Irem && isFloat:
		t, routine := b.typeOf(x), stubs.DoubleRemainder
		if t == ir.Float {
			routine = stubs.FloatRemainder
		}
		return b.add(ir.Value{Op: ir.Leaf, Type: t, Aux: int64(routine)}, b.reinterpret(x, bitsType(t)), b.reinterpret(y, bitsType(t)))
	case op >= bc.Idiv && !isFloat:
		return b.divide(ir.Div+ir.Op(op-bc.Idiv)/4, x, y)
	default:
		return b.binary(ir.Add+ir.Op(op-bc.Iadd)/4, x, y)
	}
}

// resolved interprets the bytecodes that name something, using what the interpreter resolved it to.
func (b *Builder) resolved(in *bc.Instruction) {
	site, index := b.site(), classfile.Index(in.Index)
	class := func() *object.Class { return arena.Ptr[object.Class](site.Operand(0)).In(b.t.Range()) }
	switch op := in.Op; {
	case !site.HasRun() && (op == bc.Checkcast || op == bc.Instanceof): // it may have run on null alone
		b.guard(relation{ir.Equal, b.pop(), b.null()}, compiled.Unexpected)
		if op == bc.Checkcast {
			b.push(b.null())
		} else {
			b.push(b.integer(0))
		}
	case !site.HasRun():
		b.trap(compiled.Unexpected)
	case op <= bc.Putfield:
		b.field(op, link.Resolved[object.Field](b.method.Version(), index))
	case op <= bc.Invokedynamic:
		b.invoke(site, op, index)
	case op == bc.New:
		b.requireInitialized(class())
		b.push(b.newInstance(class()))
	case op == bc.Newarray || op == bc.Anewarray:
		b.push(b.newArray(b.classConstant(class()), class(), b.pop()))
	case op == bc.Multianewarray:
		b.newMultiArray(class(), int(in.Value))
	case op == bc.Checkcast:
		if v := b.tested(b.pop(), class()); b.failsCast(v, class()) {
			b.trap(compiled.RareCase)
		} else {
			b.push(b.cast(v, class()))
		}
	default:
		b.stateSoFar()
		b.push(b.test(b.isInstance(b.tested(b.pop(), class()), class())))
	}
}
