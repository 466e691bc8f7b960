package build

// System.arraycopy and Object.clone.

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// elementPlace is the ir.Value.Place of the elements of an array of primitives.
func elementPlace(array *object.Class) int64 {
	if kind := array.Component.Get().Kind; kind != classfile.Boolean {
		return int64(kind)
	}
	return int64(classfile.Byte)
}

// copyPrimitives is arraycopy between arrays that are known to be of one primitive type, and else reports false.
// It needs no check of classes, and changes nothing but elements of that type.
func (b *Builder) copyPrimitives(arraycopy *object.Method, args []ir.ID) bool {
	const src, dst = 0, 2
	c := b.class(args[src])
	routine, hasRoutine := b.routine(arraycopy)
	if !hasRoutine || c == nil || c.Shape != object.PrimitiveArray || b.class(args[dst]) != c {
		return false
	}
	args = slices.Clone(args)
	args[src], args[dst] = b.checkNull(args[src]), b.checkNull(args[dst])
	place := elementPlace(c)
	b.forgetIf(func(f memoryFact) bool { return f.place == place })
	b.add(ir.Value{Op: ir.Overwritten, Aux: place})
	b.emitCall(ir.Value{Op: ir.Call, Aux: ir.CallTo(arraycopy, routine.ForPrimitives[c.ElementShift]), Flags: ir.ReadOnly}, arraycopy, args)
	return true
}

func (b *Builder) clone(m *object.Method, original ir.ID) ir.ID {
	if c := b.class(original); c == nil || !c.IsArray() {
		original = b.guessClass(original)
	}
	c := b.class(original)
	if c != nil && c.IsArray() {
		return b.cloneArray(original, c)
	}
	if c == nil || c.Super == 0 {
		c = b.method.Class() // a guess, which super.clone() usually bears out
	}
	likely := []*object.Class{c}
	if tally := b.surveyed(); tally != nil && b.g.At(original).Flags&ir.Exact == 0 {
		const leastShare = 0.15
		likely = nil
		for _, seen := range tally {
			if c := b.Loaders.Live(arena.Ptr[object.Class](seen.Outcome)); c != nil && float32(seen.Times) >= leastShare*tally.Total() {
				likely = append(likely, c)
			}
		}
	}
	return b.cloneLikely(m, original, likely)
}

// cloneLikely copies an instance of one of some classes field by field, and leaves any other to the runtime.
func (b *Builder) cloneLikely(m *object.Method, original ir.ID, likely []*object.Class) ir.ID {
	if len(likely) == 0 {
		return b.callOutOfLine(ir.Value{}, m, []ir.ID{original})
	}
	c, others := likely[0], func() ir.ID { return b.cloneLikely(m, original, likely[1:]) }
	fields, ok := b.clonedFields(c)
	if bound := b.class(original); !ok || bound != nil && !c.IsSubtypeOf(bound) {
		return others()
	}
	is := relation{ir.Equal, b.classOf(original), b.classConstant(c)}
	return b.either(is, 0.9/float32(len(likely)), func() ir.ID { return b.cloneInstance(b.refine(original, b.proofOf(is), exactly(c)), c, fields) }, others)
}

func (b *Builder) cloneArray(array ir.ID, c *object.Class) ir.ID {
	length := b.length(array)
	twin := b.newArray(b.classOf(array), c, length)
	const mostElements = 8 // such as an enum's values, whose copy then often need not exist
	if count, isConstant := b.constant(length); isConstant && count <= mostElements {
		b.copyElements(array, twin, c, count)
		return twin
	}
	arraycopy := b.Loaders.Loaded(b.Loaders.Boot(), "java/lang/System").DeclaredMethod("arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V")
	b.callOutOfLine(ir.Value{Flags: ir.Repeats | ir.ReadOnly, State: b.stateHere()}, arraycopy, []ir.ID{array, b.integer(0), twin, b.integer(0), length})
	return twin
}

func (b *Builder) copyElements(from, to ir.ID, c *object.Class, count int64) {
	kind := classfile.Reference
	if c.Shape == object.PrimitiveArray {
		kind = classfile.Kind(elementPlace(c))
	}
	for i := range count {
		b.store(ir.Value{Op: ir.StoreElement, Kind: kind}, to, b.integer(i), b.loadElement(from, b.integer(i), kind))
	}
}

// clonedFields lists the instance fields of a small class whose clones need nothing from the runtime.
func (b *Builder) clonedFields(c *object.Class) (fields []*object.Field, ok bool) {
	const mostFields = 32
	if c == nil || c.State() != object.Initialized || c.Flags.Has(classfile.Abstract) || c.Shape != object.Instance || c.Is(object.Finalizable) ||
		!c.IsSubtypeOf(b.t.Globals.Classes.Cloneable.Get()) {
		return nil, false
	}
	for ; c != nil; c = c.Super.Get() {
		for i := range c.Fields.Get() {
			if f := &c.Fields.Get()[i]; !f.IsStatic() {
				fields = append(fields, f)
			}
		}
	}
	return fields, len(fields) <= mostFields
}

func (b *Builder) cloneInstance(original ir.ID, c *object.Class, fields []*object.Field) ir.ID {
	twin := b.newInstance(c)
	for _, f := range fields {
		b.store(fieldAccess(ir.Store, f), twin, b.loadField(original, f))
	}
	return twin
}
