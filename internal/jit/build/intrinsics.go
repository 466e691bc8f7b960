package build

// Methods of the JDK that become operations. Each case returns false to leave the call as it is.

import (
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/elementary"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func (b *Builder) intrinsic(m *object.Method, args []ir.ID) (result ir.ID, ok bool) {
	switch class, name := m.Class().Name(), m.Name(); class {
	case "java/lang/Object":
		return b.objectIntrinsic(m, args)
	case "java/lang/Class":
		if name == "getSuperclass" {
			return b.superclass(args[0]), true
		}
		result = b.classIntrinsic(name, args)
	case "java/lang/Math", "java/lang/StrictMath":
		if result = b.mathIntrinsic(name, args); result == 0 && interp.ElementaryOf(m) != elementary.None {
			return b.elementary(m, args), true
		}
	case "java/lang/Integer", "java/lang/Long", "java/lang/Float", "java/lang/Double":
		result = b.bitsIntrinsic(m, args)
	case "jdk/internal/misc/Unsafe":
		return b.unsafeIntrinsic(m, args[min(1, len(args)):])
	case vectorSupport:
		return b.vectorIntrinsic(name, args)
	case "java/lang/StringUTF16":
		if name == "getChar" || name == "putChar" {
			return b.charInBytes(args), true
		}
	case "java/lang/System":
		switch name {
		case "arraycopy":
			return 0, b.copyPrimitives(m, args)
		case "identityHashCode":
			result = b.identityHash(m, args)
		case "nanoTime":
			result = b.readClock(stubs.NanoTime)
		case "currentTimeMillis":
			result = b.readClock(stubs.WallTime)
		}
	case "java/lang/Thread", "java/lang/VirtualThread", "jdk/internal/vm/Continuation":
		if m.IsNative() {
			return b.threadIntrinsic(m, args)
		}
	case "java/lang/ref/Reference", "java/lang/ref/PhantomReference":
		switch name {
		case "reachabilityFence":
			b.add(ir.Value{Op: ir.Keep}, args[0])
			return 0, true
		case "get0", "refersTo0":
			referent := ir.Value{Op: ir.Load, Type: ir.Ref, Kind: classfile.Reference, Aux: int64(b.t.Globals.Offsets.Referent), Flags: ir.Ordered}
			result = b.add(referent, args[0])
			if name == "refersTo0" {
				result = b.test(relation{ir.Equal, result, args[1]})
			}
		}
	case "java/lang/reflect/Array":
		switch name {
		case "newArray":
			result = b.newArrayOf(m, args)
		case "getLength":
			result = b.lengthOfAny(args[0])
		}
	case "jdk/internal/reflect/Reflection":
		if name == "getCallerClass" {
			result = b.callerClass()
		}
	case "jdk/internal/util/Preconditions":
		if name == "checkIndex" {
			b.guard(relation{ir.GreaterEqual, args[1], b.g.Const(b.typeOf(args[1]), 0)}, compiled.RareCase)
			result = b.refine(args[0], b.guard(relation{ir.Below, args[0], args[1]}, compiled.RareCase), nil)
		}
	case "java/lang/invoke/MethodHandleImpl":
		switch name {
		case "isCompileConstant":
			result = b.test(b.truth(!b.knownObject(args[0]).IsNull()))
		case "profileBoolean":
			result = args[0]
		}
	default:
		if name == "sliceTemplate" && m.Class().Package() == "jdk/incubator/vector" {
			result = b.sliceVector(args)
		}
	}
	return result, result != 0
}

func (b *Builder) objectIntrinsic(m *object.Method, args []ir.ID) (ir.ID, bool) {
	switch m.Name() {
	case "<init>": // the interpreter registers an object that has a finalizer
		traits := b.metadata(b.classOf(args[0]), unsafe.Offsetof(object.Class{}.Traits))
		b.guard(relation{ir.Equal, b.apply(ir.And, traits, int64(object.Finalizable)), b.integer(0)}, compiled.RareCase)
		return 0, true
	case "getClass":
		return b.mirrorOf(b.classOf(args[0])), true
	case "hashCode":
		return b.identityHash(m, args), true
	case "clone":
		return b.clone(m, args[0]), true
	}
	return 0, false
}

// readClock orders loads as a call would, since programs wait by reading a clock in a loop.
func (b *Builder) readClock(routine masm.Routine) ir.ID {
	b.forgetMemory()
	return b.effect(ir.Value{Op: ir.Leaf, Type: ir.Long, Aux: int64(routine), Flags: ir.Ordered})
}

func (b *Builder) identityHash(m *object.Method, args []ir.ID) ir.ID {
	mark := b.add(ir.Value{Op: ir.Load, Type: ir.Int, Kind: classfile.Int, Aux: object.MarkOffset, Flags: ir.Ordered}, args[0])
	hash := b.apply(ir.Ushr, mark, object.HashShift)
	return b.either(relation{ir.NotEqual, hash, b.integer(0)}, 0.995, func() ir.ID { return hash },
		func() ir.ID { return b.callOutOfLine(ir.Value{Flags: ir.ReadOnly}, m, args) })
}

// newArrayOf is Array.newArray. It is quick for arrays of references whose class exists already.
func (b *Builder) newArrayOf(m *object.Method, args []ir.ID) ir.ID {
	component := b.mirrored(b.checkNull(args[0]))
	class := b.metadata(component, unsafe.Offsetof(object.Class{}.ArrayClass)) // zero at worst, which only costs the slow way
	if known, isConstant := b.g.Bits(class); isConstant {
		if known == 0 {
			return 0
		}
		return b.newArray(class, arena.Ptr[object.Class](known).In(b.t.Range()), args[1])
	}
	like := b.t.Globals.Classes.Object.Get().ArrayClass.Load()
	if like == nil {
		return 0
	}
	shape := b.apply(ir.And, b.metadata(class, unsafe.Offsetof(object.Class{}.Shape)), 0xff)
	return b.either(relation{ir.Equal, shape, b.integer(int64(object.ObjectArray))}, 0.99,
		func() ir.ID { return b.newArray(class, like, args[1]) }, func() ir.ID { return b.callOutOfLine(ir.Value{}, m, args) })
}

func (b *Builder) lengthOfAny(array ir.ID) ir.ID {
	component := b.metadata(b.classOf(array), unsafe.Offsetof(object.Class{}.Component))
	return b.length(b.refine(array, b.guard(relation{ir.NotEqual, component, b.integer(0)}, compiled.RareCase), nil))
}

// callerClass is a constant if the method that asks has been inlined in its caller.
func (b *Builder) callerClass() ir.ID {
	for s := b.caller; s != nil && b.method.Is(object.CallerSensitive); s = s.caller {
		if !link.PassesCallOn(s.method) {
			return b.mirror(s.method.Class())
		}
	}
	return 0
}

// superclass is Class.getSuperclass. The Super of an array or an interface is not what Java reports.
func (b *Builder) superclass(mirror ir.ID) ir.ID {
	class, zero := b.mirrored(mirror), b.integer(0)
	component := b.metadata(class, unsafe.Offsetof(object.Class{}.Component))
	return b.either(relation{ir.NotEqual, component, zero}, 0.1, func() ir.ID { return b.mirror(b.t.Globals.Classes.Object.Get()) }, func() ir.ID {
		isInterface := b.apply(ir.And, b.metadata(class, unsafe.Offsetof(object.Class{}.Flags)), int64(classfile.Interface))
		return b.either(relation{ir.NotEqual, isInterface, zero}, 0.1, b.null, func() ir.ID {
			super := b.metadata(class, unsafe.Offsetof(object.Class{}.Super))
			return b.either(relation{ir.Equal, super, zero}, 0.2, b.null, func() ir.ID { return b.mirrorOf(super) })
		})
	})
}

func (b *Builder) classIntrinsic(name string, args []ir.ID) ir.ID {
	if name != "isInstance" && name != "cast" && name != "isAssignableFrom" {
		return 0
	}
	switch known := b.knownObject(args[0]).Mirrored(); {
	case name == "isAssignableFrom":
		return b.test(b.isSubtype(b.mirrored(b.checkNull(args[1])), b.mirrored(args[0])))
	case name == "cast" && known != nil && !b.failsCast(args[1], known):
		return b.cast(args[1], known)
	case name == "cast":
		return 0
	case known != nil:
		return b.test(b.isInstance(args[1], known))
	default:
		return b.test(b.isSubtype(b.classOf(args[1]), b.mirrored(args[0])))
	}
}

// operation makes a pure value if the CPU can.
func (b *Builder) operation(op ir.Op, t ir.Type, aux int64, args ...ir.ID) ir.ID {
	if !b.Has(op) {
		return 0
	}
	return b.pure(ir.Value{Op: op, Type: t, Aux: aux}, args...)
}

func (b *Builder) mathIntrinsic(name string, args []ir.ID) ir.ID {
	if len(args) == 0 {
		return 0
	}
	switch t := b.typeOf(args[0]); {
	case name == "sqrt":
		return b.operation(ir.Sqrt, t, 0, args...)
	case name == "abs":
		return b.operation(ir.Abs, t, 0, args...)
	case name == "fma":
		return b.operation(ir.Fma, t, 0, args...)
	case name == "rint":
		return b.operation(ir.Round, t, 0, args...)
	case name == "floor":
		return b.operation(ir.Round, t, 1, args...)
	case name == "ceil":
		return b.operation(ir.Round, t, 2, args...)
	case name == "multiplyHigh":
		return b.binary(ir.MulHigh, args[0], args[1])
	case name == "min":
		return b.binary(ir.Min, args[0], args[1])
	case name == "max":
		return b.binary(ir.Max, args[0], args[1])
	case name == "pow" && b.g.Root(args[1]) == b.g.Const(ir.Double, int64(math.Float64bits(2))):
		return b.binary(ir.Mul, args[0], args[0])
	default:
		return 0
	}
}

func (b *Builder) bitsIntrinsic(m *object.Method, args []ir.ID) ir.ID {
	switch result := ir.TypeOf(m.Kind); m.Name() {
	case "floatToRawIntBits", "intBitsToFloat", "doubleToRawLongBits", "longBitsToDouble":
		return b.reinterpret(args[0], result)
	case "numberOfLeadingZeros":
		return b.operation(ir.LeadingZeros, result, 0, args...)
	case "numberOfTrailingZeros":
		return b.operation(ir.TrailingZeros, result, 0, args...)
	case "bitCount":
		return b.operation(ir.BitCount, result, 0, args...)
	case "reverseBytes":
		return b.operation(ir.ReverseBytes, result, 0, args...)
	case "rotateLeft":
		return b.binary(ir.RotateLeft, args[0], args[1])
	case "rotateRight":
		return b.binary(ir.RotateLeft, args[0], b.unary(ir.Neg, args[1]))
	default:
		return 0
	}
}

// charInBytes is StringUTF16's access, which its callers have checked.
func (b *Builder) charInBytes(args []ir.ID) ir.ID {
	array := b.checkNull(args[0])
	offset := b.apply(ir.Add, b.apply(ir.Shl, b.convert(args[1], ir.Long), 1), object.ElementsOffset)
	if len(args) == 2 {
		return b.add(ir.Value{Op: ir.RawLoad, Type: ir.Int, Kind: classfile.Char}, array, offset)
	}
	b.rawStore(classfile.Char, 0, array, offset, args[2])
	return 0
}

// rawStore may change any field, even a final one, unless it is to an array of primitives or outside the heap.
func (b *Builder) rawStore(kind classfile.Kind, flags ir.Flags, args ...ir.ID) {
	v := ir.Value{Op: ir.RawStore, Kind: kind, Flags: flags}
	if c := b.class(args[0]); b.isZero(args[0]) {
		v.Aux = int64(classfile.Void)
	} else if c != nil && c.IsArray() && c.Shape != object.ObjectArray {
		v.Aux = elementPlace(c)
	}
	b.forgetIf(func(f memoryFact) bool { return v.Aux == 0 || f.place == v.Aux })
	b.effect(v, args...)
}

// unsafeIntrinsic takes the arguments after the receiver.
func (b *Builder) unsafeIntrinsic(m *object.Method, args []ir.ID) (ir.ID, bool) {
	name := m.Name()
	switch name {
	case "fullFence":
		b.fence(masm.Full)
		return 0, true
	case "loadFence":
		b.fence(masm.Acquire)
		return 0, true
	case "storeFence", "storeStoreFence":
		b.fence(masm.Release)
		return 0, true
	case "allocateInstance":
		if c := b.knownObject(args[0]).Mirrored(); c != nil && c.State() == object.Initialized && c.Shape != object.MirrorShape && !c.Flags.Has(classfile.Abstract) {
			return b.newInstance(c), true
		}
	}
	if !strings.HasPrefix(m.Descriptor(), "(Ljava/lang/Object;J") {
		return 0, false
	}
	kind := m.Kind
	if len(args) > 2 {
		kind = classfile.KindOf(m.Descriptor()[len("(Ljava/lang/Object;J"):])
	}
	action, ordering, found := strings.Cut(name, unsafeName(kind))
	atomic := kind == classfile.Int || kind == classfile.Long || kind == classfile.Reference
	v := ir.Value{Type: ir.TypeOf(kind), Kind: kind}
	if !found {
		return 0, false
	}
	switch args = b.unbiased(args); {
	case action == "get" && len(args) == 2 && m.Kind == kind:
		v.Op = ir.RawLoad
		if ordering != "" && ordering != "Unaligned" {
			v.Flags = ir.Ordered
			b.forgetMemory()
		}
		if kind == classfile.Boolean {
			return b.test(relation{ir.NotEqual, b.add(v, args...), b.integer(0)}), true
		}
		return b.add(v, args...), true
	case action == "put" && len(args) == 3:
		if ordering == "Volatile" || ordering == "Release" {
			v.Flags = ir.Ordered
		}
		b.rawStore(kind, v.Flags, args...)
		if ordering == "Volatile" {
			b.fence(masm.AfterVolatileStore)
		}
		return 0, true
	case !atomic:
		return 0, false
	case action == "compareAndSet" || action == "weakCompareAndSet" || action == "compareAndExchange":
		v.Op = ir.CompareAndSwap
	case action == "getAndAdd":
		v.Op = ir.FetchAndAdd
	case action == "getAndSet":
		v.Op = ir.Exchange
	default:
		return 0, false
	}
	b.forgetMemory()
	old := b.effect(v, args...)
	if m.Kind == classfile.Boolean {
		return b.test(relation{ir.Equal, old, args[2]}), true
	}
	return old, true
}

// unbiased makes an offset in the range of the address that follows a null object, as the raw operations expect (rule R3).
func (b *Builder) unbiased(args []ir.ID) []ir.ID {
	bias := b.t.Globals.AddressBias
	if bias == 0 {
		return args
	}
	ifNull := b.unary(ir.Neg, b.convert(b.test(relation{ir.Equal, args[0], b.null()}), ir.Long))
	args = slices.Clone(args)
	shift := b.apply(ir.And, ifNull, -bias)
	// Of a sum, the first part is likely to be the block's address, which a loop does not change.
	if sum, parts := b.def(args[1]); sum.Op == ir.Add && !b.g.At(b.g.Root(parts[1])).Op.IsConstant() {
		block, position := parts[0], parts[1]
		args[1] = b.binary(ir.Add, b.binary(ir.Add, block, shift), position)
	} else {
		args[1] = b.binary(ir.Add, args[1], shift)
	}
	return args
}

// unsafeName is how Unsafe's methods spell a kind.
func unsafeName(kind classfile.Kind) string {
	if kind == classfile.Reference {
		return "Reference"
	}
	return strings.ToUpper(kind.String()[:1]) + kind.String()[1:]
}
