package build

// Fields and array elements. The frame carries a short list of what memory is known to hold. A store removes the
// facts that it may alias, and a call, a lock or a volatile access removes all but those about final fields.

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/masm"
	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

type memoryFact struct {
	place     int64 // see ir.Graph.Place
	holder    ir.ID
	index     ir.ID
	value     ir.ID
	immutable bool
}

const mostFacts = 40

func commonFacts(x, y []memoryFact) []memoryFact {
	if len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0]) {
		return x
	}
	return slices.DeleteFunc(slices.Clone(x), func(f memoryFact) bool { return !slices.Contains(y, f) })
}

func (b *Builder) forgetIf(stale func(memoryFact) bool) {
	if slices.ContainsFunc(b.memory, stale) {
		b.memory = slices.DeleteFunc(slices.Clone(b.memory), stale)
	}
}

func (b *Builder) forgetMemory() { b.forgetIf(func(f memoryFact) bool { return !f.immutable }) }

func (b *Builder) fact(v *ir.Value, args []ir.ID) memoryFact {
	f := memoryFact{place: v.Place(), holder: b.g.Root(args[0]), immutable: v.Flags&ir.Immutable != 0}
	if v.Op == ir.LoadElement || v.Op == ir.StoreElement {
		f.index = b.g.Root(args[1])
	}
	return f
}

func (b *Builder) note(f memoryFact, value ir.ID) {
	f.value = value
	if b.forward {
		b.memory = append(slices.Clip(b.memory[max(len(b.memory)-mostFacts, 0):]), f)
	}
}

func (b *Builder) load(v ir.Value, args ...ir.ID) ir.ID {
	if v.Flags&ir.Ordered != 0 {
		b.forgetMemory()
		return b.add(v, args...)
	}
	f := b.fact(&v, args)
	for _, known := range b.memory {
		if known.place == f.place && known.holder == f.holder && known.index == f.index {
			return b.narrow(known.value, v.Kind)
		}
	}
	id := b.add(v, args...)
	b.note(f, id)
	return id
}

func (b *Builder) store(v ir.Value, args ...ir.ID) {
	f := b.fact(&v, args)
	f.immutable = f.immutable && isTrusted(arena.Ptr[object.Field](v.Aux>>32).In(b.t.Range()))
	b.forgetIf(func(known memoryFact) bool { return known.place == f.place && b.mayBeSame(known.holder, f.holder) })
	b.effect(v, args...)
	b.note(f, args[len(args)-1])
}

// mayBeSame is false if one object was made after the other was obtained.
func (b *Builder) mayBeSame(x, y ir.ID) bool {
	later := b.g.At(max(x, y)).Op
	return x == y || later != ir.New && later != ir.NewArray
}

func (b *Builder) fence(order masm.Ordering) {
	b.forgetMemory()
	b.effect(ir.Value{Op: ir.Fence, Aux: int64(order)})
}

// isTrusted reports whether a final instance field can be relied on not to change.
func isTrusted(f *object.Field) bool {
	holder := f.Class()
	if f.IsStatic() && holder.State() != object.Initialized {
		return false
	}
	if !f.Flags.Has(classfile.Final) || !holder.DefiningLoader().IsBoot() {
		return f.IsTrustedFinal()
	}
	switch name := holder.Name(); {
	case name == "java/lang/System", name == "java/lang/invoke/CallSite", name == "jdk/internal/util/StaticProperty": // the VM writes these
		return false
	case holder.Package() == "jdk/incubator/vector", name == "java/lang/String", name == "java/util/Optional", holder.Super.Get().Name() == "java/lang/Number" && holder.Package() == "java/lang":
		return true
	default:
		closed := []string{"java/lang/invoke/", "sun/invoke/", "jdk/internal/reflect/", "jdk/internal/foreign/", "jdk/internal/vm/vector/"}
		return f.IsTrustedFinal() || strings.Contains(name, "FieldUpdater$") ||
			slices.ContainsFunc(closed, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
}

// changesUnseen reports whether the collector relies on each read of a plain field being real.
func changesUnseen(f *object.Field) bool {
	return f.Name() == "referent" && f.Class().Name() == "java/lang/ref/Reference"
}

func fieldAccess(op ir.Op, f *object.Field) ir.Value {
	v := ir.Value{Op: op, Kind: f.Kind, Aux: int64(arena.PtrTo(f))<<32 | int64(f.Offset)}
	if f.Flags.Has(classfile.Volatile) || changesUnseen(f) {
		v.Flags |= ir.Ordered
	} else if isTrusted(f) || op == ir.Store && f.Flags.Has(classfile.Final) {
		v.Flags |= ir.Immutable
	}
	return v
}

func (b *Builder) field(op bc.Op, f *object.Field) {
	var value, holder ir.ID
	if f.IsStatic() {
		b.requireInitialized(f.Class())
	}
	if op == bc.Putstatic || op == bc.Putfield {
		value = b.pop()
	}
	if !f.IsStatic() {
		holder = b.checkNull(b.pop())
	}
	if value == 0 {
		b.push(b.loadField(holder, f))
	} else {
		b.storeField(holder, f, value)
	}
}

func (b *Builder) storeField(holder ir.ID, f *object.Field, value ir.ID) {
	if f.IsStatic() {
		holder = b.mirror(f.Class())
	}
	if f.Kind == classfile.Boolean {
		value = b.narrow(value, f.Kind)
	}
	b.store(fieldAccess(ir.Store, f), holder, value)
	if f.Flags.Has(classfile.Volatile) {
		b.fence(masm.AfterVolatileStore)
	}
}

// loadField takes no holder for a static field.
func (b *Builder) loadField(holder ir.ID, f *object.Field) ir.ID {
	o := f.Class().Mirror().Get()
	if !f.IsStatic() {
		o = b.knownObject(holder)
	}
	if f.Name() == "state" && f.Class().Name() == "jdk/internal/foreign/MemorySessionImpl" {
		b.result.ChecksSession = true
	}
	v := fieldAccess(ir.Load, f)
	if !o.IsNull() && b.folds {
		stableLevels := 0
		if f.Is(object.Stable) {
			stableLevels = classfile.Dimensions(f.Descriptor())
		}
		switch {
		case f.Is(object.Stable) || v.Flags&ir.Immutable != 0:
			if known := b.read(o, uint64(f.Offset), f.Kind, stableLevels); v.Flags&ir.Immutable != 0 || !b.isZero(known) {
				return known
			}
		case f.Name() == "target" && f.Class().Name() == "java/lang/invoke/CallSite":
			target := o.Object(f.Offset)
			b.result.CallSites = append(b.result.CallSites, [2]int{b.objectIndex(o), b.objectIndex(target)})
			return b.constantObject(target)
		}
	}
	if f.IsStatic() {
		holder = b.mirror(f.Class())
	}
	v.Type = ir.TypeOf(f.Kind)
	return b.load(b.declared(v, f.Class(), f.Descriptor()), holder)
}

func (b *Builder) isZero(v ir.ID) bool {
	n, isConstant := b.g.Bits(v)
	return isConstant && n == 0
}

// read makes a constant of what an object holds now.
func (b *Builder) read(o object.Object, at uint64, kind classfile.Kind, stableLevels int) ir.ID {
	if kind != classfile.Reference {
		return b.g.Const(ir.TypeOf(kind), o.Load(at, kind).Long())
	}
	id := b.constantObject(o.Object(object.Offset(at)))
	if v := b.g.At(id); v.Op == ir.Object {
		b.stable[v.Aux] = max(b.stable[v.Aux], stableLevels)
	}
	return id
}

func (b *Builder) length(array ir.ID) ir.ID {
	if known := b.knownLength(array); known != 0 {
		return known
	}
	return b.pure(ir.Value{Op: ir.Length, Type: ir.Int}, array)
}

// knownLength is zero if the length has to be loaded.
func (b *Builder) knownLength(array ir.ID) ir.ID {
	if o := b.knownObject(array); !o.IsNull() && o.Class().IsArray() {
		return b.integer(int64(o.Length()))
	}
	if v, args := b.def(array); v.Op == ir.NewArray {
		return args[1]
	}
	return 0
}

func (b *Builder) checkIndex(array, index ir.ID) (_, _ ir.ID) {
	array = b.checkNull(array)
	return array, b.refine(index, b.guard(relation{ir.Below, index, b.length(array)}, compiled.RareCase), nil)
}

func (b *Builder) loadElement(array, index ir.ID, kind classfile.Kind) ir.ID {
	if o := b.knownObject(array); !o.IsNull() {
		levels := b.stable[b.g.At(b.g.Root(array)).Aux]
		if i, isConstant := b.constant(index); isConstant && levels > 0 && uint64(i) < uint64(o.Length()) {
			if known := b.read(o, object.ElementsOffset+uint64(i)*uint64(kind.Size()), kind, levels-1); !b.isZero(known) {
				return known
			}
		}
	}
	array, index = b.checkIndex(array, index)
	v := ir.Value{Op: ir.LoadElement, Type: ir.TypeOf(kind), Kind: kind}
	if c := b.class(array); c != nil && c.Shape == object.ObjectArray && !c.Element().IsInterface() {
		v = typed(v, c.Component.Get())
	}
	return b.load(v, array, index)
}

func (b *Builder) storeElement(array, index, value ir.ID, kind classfile.Kind) {
	array, index = b.checkIndex(array, index)
	switch booleans := b.t.Globals.PrimitiveArray(classfile.Boolean); {
	case kind == classfile.Byte && !b.fits(value, classfile.Boolean): // a boolean array takes only the lowest bit
		isBytes := b.test(relation{ir.NotEqual, b.classOf(array), b.classConstant(booleans)})
		value = b.binary(ir.And, value, b.apply(ir.Or, b.unary(ir.Neg, isBytes), 1))
	case kind == classfile.Reference && !b.isZero(value):
		array = b.guessClass(array)
		component := b.metadata(b.classOf(array), unsafe.Offsetof(object.Class{}.Component))
		if class, isConstant := b.g.Bits(component); isConstant && class != 0 {
			value = b.cast(value, arena.Ptr[object.Class](class).In(b.t.Range()))
		} else { // a load that gets this value relies on the check
			value = b.refine(value, b.guard(b.isSubtype(b.classOf(value), component), compiled.RareCase, value), nil)
		}
	}
	b.store(ir.Value{Op: ir.StoreElement, Kind: kind}, array, index, value)
}
