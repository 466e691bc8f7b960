package build

// The Vector API. Its classes pass each operation to a method of VectorSupport, with constants that describe it, and a
// lambda that does it lane by lane. Here those calls unbox their operands, compute on lanes (lanes.go) and box the result.
// Escape analysis then removes the boxes in between.

import (
	"math/bits"
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const vectorSupport = "jdk/internal/vm/vector/VectorSupport"

// VectorSupport's numbers for its operations.
const (
	vectorAbs, vectorNeg, vectorSqrt, vectorBitCount = 0, 1, 2, 3
	vectorFma                                        = 13
	vectorCast, vectorUnsignedCast, vectorView       = 17, 18, 19
	maskCount, maskFirst, maskLast, maskBits         = 20, 21, 22, 23
	vectorRotateLeft, vectorRotateRight              = 24, 25
	anyIsSet, allAreSet                              = 4, 2
)

func vectorOperator(number int64) ir.Op {
	operators := [...]ir.Op{4: ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Min, ir.Max, ir.And, ir.Or, ir.Xor, 14: ir.Shl, ir.Shr, ir.Ushr}
	if uint64(number) >= uint64(len(operators)) {
		return 0
	}
	return operators[number]
}

func vectorRelation(number int64) (_ ir.Cond, ok bool) {
	const unsigned = 16
	cond, ok := map[int64]ir.Cond{0: ir.Equal, 4: ir.NotEqual, 3: ir.Less, 7: ir.GreaterEqual, 1: ir.Greater, 5: ir.LessEqual}[number&^unsigned]
	if number&unsigned != 0 {
		cond += ir.Below - ir.Less
	}
	return cond, ok
}

// species is a class of vectors or of masks that fit a register. The lanes of a mask are bytes.
type species struct {
	lanes
	class  *object.Class
	count  int
	isMask bool
	box    int
}

func (s species) bytes() int { return s.count * s.kind.Size() }

func ancestor(c *object.Class, name string) *object.Class {
	for c != nil && c.Name() != name {
		c = c.Super.Get()
	}
	return c
}

// speciesOf reads three arguments that must be constants: a class, its kind of element and its length.
func (b *Builder) speciesOf(class, element, length ir.ID) (_ species, ok bool) {
	e := b.knownObject(element).Mirrored()
	count, isConstant := b.constant(length)
	if e == nil || !isConstant {
		return species{}, false
	}
	return b.speciesFor(b.knownObject(class).Mirrored(), e.Kind, int(count))
}

func (b *Builder) speciesFor(c *object.Class, kind classfile.Kind, count int) (s species, ok bool) {
	s = species{lanes: lanes{b, kind}, class: c, count: count, isMask: ancestor(c, vectorSupport+"$VectorMask") != nil}
	if !s.isMask && ancestor(c, vectorSupport+"$Vector") == nil || c.State() != object.Initialized || s.bytes() > ir.VectorBytes {
		return s, false
	}
	if s.isMask {
		s.kind, kind = classfile.Byte, classfile.Boolean
	}
	payload := fieldAccess(ir.Load, ancestor(c, vectorSupport+"$VectorPayload").DeclaredField("payload", ""))
	box := ir.Box{Payload: payload.Aux, Array: arena.PtrTo(b.t.Globals.PrimitiveArray(kind)), Lanes: count, Shift: uint8(bits.TrailingZeros(uint(kind.Size())))}
	if s.box = slices.Index(b.g.Boxes, box); s.box < 0 {
		s.box, b.g.Boxes = len(b.g.Boxes), append(b.g.Boxes, box)
	}
	return s, true
}

func (s species) access(op ir.Op) ir.Value {
	return ir.Value{Op: op, Kind: ir.VectorKind, Aux: s.g.LanesField(s.box), Flags: ir.Immutable}
}

func (s species) unbox(v ir.ID) ir.ID {
	load := s.access(ir.Load)
	load.Type = ir.Vector
	return s.load(load, s.refine(v, s.guard(relation{ir.Equal, s.classOf(v), s.classConstant(s.class)}, compiled.RareCase), exactly(s.class)))
}

// boxed passes a zero on.
func (s species) boxed(x ir.ID) ir.ID {
	if x == 0 {
		return 0
	}
	made := s.newInstance(s.class)
	s.store(s.access(ir.Store), made, x)
	return made
}

// flags unboxes a mask for vectors of this species, or returns zero.
func (s species) flags(class, mask ir.ID) ir.ID {
	if masks, ok := s.speciesFor(s.knownObject(class).Mirrored(), s.kind, s.count); ok {
		return masks.unbox(mask)
	}
	return 0
}

// bitsOf gives a bit for each lane of a mask.
func (s species) bitsOf(flags ir.ID) ir.ID {
	signs := s.pure(ir.Value{Op: ir.SignBits, Type: ir.Int}, s.negate(flags))
	return s.apply(ir.And, s.convert(signs, ir.Long), 1<<s.count-1)
}

// vectorIntrinsic serves the methods of VectorSupport. A parameter's position is that in JDK 21 to 26.
func (b *Builder) vectorIntrinsic(name string, args []ir.ID) (result ir.ID, ok bool) {
	if !b.Has(ir.Lanewise) || len(args) == 0 {
		return 0, false
	}
	switch name {
	case "maybeRebox": // its fence is for another compiler
		result = args[0]
	case "load", "store":
		return b.accessVector(name == "store", args)
	case "fromBitsCoerced", "extract":
		result = b.vectorAndScalar(name, args)
	case "blend":
		if s, ok := b.speciesOf(args[0], args[2], args[3]); ok {
			result = s.masked(args[1], args[6], s.unbox(args[5]), s.unbox(args[4]))
		}
	case "unaryOp", "binaryOp", "ternaryOp", "broadcastInt", "compare", "reductionCoerced":
		number, isConstant := b.constant(args[0])
		if s, ok := b.speciesOf(args[1], args[3], args[4]); ok && isConstant {
			result = s.operate(name, number, args[2], args[5:len(args)-2], args[len(args)-2])
		}
	case "test", "maskReductionCoerced":
		number, isConstant := b.constant(args[0])
		if s, ok := b.speciesOf(args[1], args[2], args[3]); ok && isConstant {
			result = s.summarize(number, s.bitsOf(s.unbox(args[4])))
		}
	case "convert":
		result = b.convertVector(args)
	}
	return result, result != 0
}

func (b *Builder) accessVector(isStore bool, args []ir.ID) (ir.ID, bool) {
	s, ok := b.speciesOf(args[0], args[1], args[2])
	if !ok || s.bytes() < 8 {
		return 0, false
	}
	at := b.unbiased(args[3:5])
	if !isStore {
		return s.boxed(b.add(ir.Value{Op: ir.LoadVector, Type: ir.Vector, Aux: int64(s.bytes())}, at...)), true
	}
	x := s.unbox(args[len(args)-4])
	b.forgetMemory()
	b.effect(ir.Value{Op: ir.StoreVector, Aux: int64(s.bytes())}, at[0], at[1], x)
	return 0, true
}

func (b *Builder) vectorAndScalar(name string, args []ir.ID) ir.ID {
	s, ok := b.speciesOf(args[0], args[1], args[2])
	n, isConstant := b.constant(args[4]) // a lane, or else a mode in which zero is to broadcast
	switch {
	case !ok || !isConstant:
		return 0
	case name == "extract" && uint64(n) < uint64(s.count):
		return s.first(s.unbox(args[3]), int(n)*s.kind.Size())
	case name == "extract" || n != 0:
		return 0
	case s.isMask:
		return s.boxed(s.broadcast(b.apply(ir.And, args[3], 1)))
	default:
		return s.boxed(s.broadcast(args[3]))
	}
}

// masked boxes a result, in which the lanes that a mask leaves out are those of another vector. A null mask is none.
func (s species) masked(maskClass, mask, x, otherwise ir.ID) ir.ID {
	if x == 0 || s.isZero(mask) {
		return s.boxed(x)
	}
	if flags := s.flags(maskClass, mask); flags != 0 {
		return s.boxed(s.choose(flags, x, otherwise))
	}
	return 0
}

func (s species) operate(name string, number int64, maskClass ir.ID, operands []ir.ID, mask ir.ID) ir.ID {
	var result ir.ID
	x, op := s.unbox(operands[0]), vectorOperator(number)
	switch {
	case name == "compare":
		return s.compared(number, x, s.unbox(operands[1]), maskClass, mask)
	case name == "reductionCoerced":
		if op == 0 || !s.isZero(mask) {
			return 0
		}
		return s.reduce(op, x, s.bytes())
	case name == "binaryOp" && op != 0:
		result = s.combine(op, x, s.unbox(operands[1]))
	case name == "broadcastInt" && op != 0:
		result = s.shift(op, x, s.apply(ir.And, operands[1], s.bits()-1))
	case name == "broadcastInt" && number == vectorRotateLeft:
		result = s.rotateLeft(x, operands[1])
	case name == "broadcastInt" && number == vectorRotateRight:
		result = s.rotateLeft(x, s.unary(ir.Neg, operands[1]))
	case name == "ternaryOp" && number == vectorFma:
		result = s.each(ir.Fma, x, s.unbox(operands[1]), s.unbox(operands[2]))
	case name != "unaryOp":
	case number == vectorAbs:
		result = s.abs(x)
	case number == vectorNeg:
		result = s.negate(x)
	case number == vectorSqrt:
		result = s.each(ir.Sqrt, x)
	case number == vectorBitCount:
		result = s.bitCount(x)
	}
	return s.masked(maskClass, mask, result, x)
}

func (s species) compared(number int64, x, y, maskClass, mask ir.ID) ir.ID {
	cond, isKnown := vectorRelation(number)
	masks, ok := s.speciesFor(s.knownObject(maskClass).Mirrored(), s.kind, s.count)
	if !ok || !isKnown {
		return 0
	}
	flags := s.toFlags(s.compare(cond, x, y))
	if !s.isZero(mask) {
		flags = masks.each(ir.And, flags, masks.unbox(mask))
	}
	return masks.boxed(flags)
}

// summarize answers a question about the bits of a mask.
func (s species) summarize(number int64, set ir.ID) ir.ID {
	count := func(op ir.Op, x ir.ID) ir.ID { return s.convert(s.pure(ir.Value{Op: op, Type: ir.Int}, x), ir.Long) }
	switch number {
	case anyIsSet:
		return s.test(relation{ir.NotEqual, set, s.g.Const(ir.Long, 0)})
	case allAreSet:
		return s.test(relation{ir.Equal, set, s.g.Const(ir.Long, 1<<s.count-1)})
	case maskCount:
		return count(ir.BitCount, set)
	case maskFirst:
		return count(ir.TrailingZeros, s.apply(ir.Or, set, 1<<s.count))
	case maskLast:
		return s.binary(ir.Sub, s.g.Const(ir.Long, 63), count(ir.LeadingZeros, set))
	case maskBits:
		return set
	default:
		return 0
	}
}

// convertVector casts or views as many lanes as both species have. Any others are zero.
func (b *Builder) convertVector(args []ir.ID) ir.ID {
	number, isConstant := b.constant(args[0])
	from, isFrom := b.speciesOf(args[1], args[2], args[3])
	to, isTo := b.speciesOf(args[4], args[5], args[6])
	if !isConstant || !isFrom || !isTo || from.isMask != to.isMask || number < vectorCast || number > vectorView {
		return 0
	}
	x, defined := from.unbox(args[7]), from.bytes()
	if number != vectorView {
		x, defined = from.cast(x, to.kind, number == vectorUnsignedCast), from.count*to.kind.Size()
	}
	switch {
	case x == 0 || defined >= to.bytes():
		return to.boxed(x)
	case defined >= 8:
		return to.boxed(b.window(x, 0, defined))
	default:
		return 0
	}
}

// sliceVector serves slice(origin), which a widening of a vector's later part starts with. The JDK would use a shuffle.
func (b *Builder) sliceVector(args []ir.ID) ir.ID {
	if !b.Has(ir.Lanewise) || len(args) != 2 || b.g.At(args[0]).Flags&ir.Exact == 0 {
		return 0
	}
	c := b.class(args[0])
	origin, isConstant := b.constant(args[1])
	element, length := c.DeclaredField("ETYPE", ""), c.DeclaredField("VLENGTH", "I")
	if !isConstant || element == nil || length == nil || c.State() != object.Initialized {
		return 0
	}
	s, ok := b.speciesOf(b.mirror(c), b.loadField(0, element), b.loadField(0, length))
	if from := int(origin) * s.kind.Size(); ok && 0 <= from && from < s.bytes() && from%8 == 0 {
		return s.boxed(b.window(s.unbox(args[0]), from, s.bytes()-from))
	}
	return 0
}
