package build

// What is known of objects' classes, type checks, and allocation.
//
// Null reads as an object of class zero, whose metadata is all zeroes, so a type test needs no test for null.

import (
	"strings"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// isLeaf reports whether a class has no subtype but itself.
func isLeaf(c *object.Class) bool { return c.Element().Flags.Has(classfile.Final) }

// typed says that v is null or an instance of c.
func typed(v ir.Value, c *object.Class) ir.Value {
	v.Class = arena.PtrTo(c)
	if isLeaf(c) {
		v.Flags |= ir.Exact
	}
	return v
}

// declared gives v the class that a descriptor names, if that is loaded. The verifier does not enforce interfaces.
func (b *Builder) declared(v ir.Value, user *object.Class, descriptor string) ir.Value {
	if v.Type != ir.Ref || descriptor == "Ljava/lang/Object;" {
		return v
	}
	var c *object.Class
	element := strings.TrimLeft(descriptor, "[")
	if kind := classfile.KindOf(element); kind != classfile.Reference {
		c = b.t.Globals.Primitive(kind)
	} else if name := element[1 : len(element)-1]; strings.HasPrefix(name, "java/") {
		c = b.Loaders.Loaded(b.Loaders.Boot(), name)
	} else {
		c = b.Loaders.Loaded(user.DefiningLoader(), name)
	}
	if c == nil || c.IsInterface() {
		return v
	}
	for range len(descriptor) - len(element) {
		c = c.ArrayClass.Load()
		if c == nil {
			return v
		}
	}
	return typed(v, c)
}

func (b *Builder) classOf(v ir.ID) ir.ID {
	if b.g.At(v).Flags&(ir.NonNull|ir.Exact) == ir.NonNull|ir.Exact {
		return b.classConstant(b.class(v))
	}
	return b.pure(ir.Value{Op: ir.ClassOf, Type: ir.Int}, v)
}

// metadata reads a word that never changes from a record.
func (b *Builder) metadata(record ir.ID, offset uintptr) ir.ID {
	if at, isConstant := b.g.Bits(record); isConstant {
		return b.integer(int64(*(*int32)(b.t.Range().At(uint64(at) + uint64(offset)))))
	}
	return b.pure(ir.Value{Op: ir.Metadata, Type: ir.Int, Aux: int64(offset), Flags: ir.Immutable}, record)
}

func (b *Builder) truth(holds bool) relation {
	if holds {
		return relation{ir.Equal, b.integer(0), b.integer(0)}
	}
	return relation{ir.NotEqual, b.integer(0), b.integer(0)}
}

func (b *Builder) isSubtype(class, super ir.ID) relation {
	return relation{ir.NotEqual, b.pure(ir.Value{Op: ir.IsSubtype, Type: ir.Int}, class, super), b.integer(0)}
}

// isInstance is the relation that holds if v is an instance of c.
func (b *Builder) isInstance(v ir.ID, c *object.Class) relation {
	switch known := b.class(v); {
	case b.isZero(v):
		return b.truth(false)
	case c.Super == 0 && !c.IsPrimitive() || known != nil && known.IsSubtypeOf(c):
		return relation{ir.NotEqual, v, b.null()}
	case b.g.At(v).Flags&ir.Exact != 0:
		return b.truth(false)
	case isLeaf(c):
		return relation{ir.Equal, b.classOf(v), b.classConstant(c)}
	case c.DisplayOffset != object.NoDisplayOffset:
		return relation{ir.Equal, b.metadata(b.classOf(v), uintptr(c.DisplayOffset)), b.classConstant(c)}
	default:
		return b.isSubtype(b.classOf(v), b.classConstant(c))
	}
}

// failsCast reports whether v is an object of a known class other than c. Nothing may be built behind such a cast:
// folding and scalar replacement would give the object fields that it does not have.
func (b *Builder) failsCast(v ir.ID, c *object.Class) bool {
	root := b.g.Root(v)
	return b.g.At(root).Flags&(ir.NonNull|ir.Exact) == ir.NonNull|ir.Exact && !b.class(root).IsSubtypeOf(c)
}

func (b *Builder) cast(v ir.ID, c *object.Class) ir.ID {
	if known := b.class(v); b.isZero(v) || c.Super == 0 && !c.IsPrimitive() || known != nil && known.IsSubtypeOf(c) {
		return v
	}
	proof := b.guard(b.isInstance(v, c), compiled.RareCase, b.nullExcuse(v)...)
	return b.refine(v, proof, func(pi *ir.Value) {
		if len(b.g.Args(proof)) == 2 {
			nonNull(pi)
		}
		if pi.Class == 0 || !c.IsInterface() {
			pi.Flags &^= ir.Exact
			*pi = typed(*pi, c)
		}
	})
}

// nullExcuse lets a guard on an object's class pass if the object is null.
func (b *Builder) nullExcuse(v ir.ID) []ir.ID {
	if b.g.At(v).Flags&ir.NonNull != 0 {
		return nil
	}
	return []ir.ID{v}
}

// tested is an object that is about to be tested for a class, with a guess of its own class where that saves work.
func (b *Builder) tested(v ir.ID, c *object.Class) ir.ID {
	if known := b.class(v); isLeaf(c) || known != nil && known.IsSubtypeOf(c) {
		return v
	}
	return b.guessClass(v)
}

func exactly(c *object.Class) func(*ir.Value) {
	return func(v *ir.Value) { v.Class, v.Flags = arena.PtrTo(c), ir.NonNull|ir.Exact }
}

func (b *Builder) newInstance(c *object.Class) ir.ID {
	b.keepLoaded(c)
	return b.add(ir.Value{Op: ir.New, Type: ir.Ref, Class: arena.PtrTo(c), Flags: ir.NonNull | ir.Exact, Aux: int64(c.InstanceSize), State: b.stateHere()})
}

// newArray makes an array of a class that is like, or if it is a constant is, c.
func (b *Builder) newArray(class ir.ID, c *object.Class, length ir.ID) ir.ID {
	length = b.refine(length, b.guard(relation{ir.GreaterEqual, length, b.integer(0)}, compiled.RareCase), nil)
	v := ir.Value{Op: ir.NewArray, Type: ir.Ref, Flags: ir.NonNull, Aux: int64(c.ElementShift), State: b.stateHere()}
	if known, isConstant := b.g.Bits(class); isConstant && known == int64(arena.PtrTo(c)) {
		exactly(c)(&v)
	}
	return b.add(v, class, length)
}

// newMultiArray makes a few rows itself, and else hands the lengths to the runtime in an int array.
func (b *Builder) newMultiArray(c *object.Class, dimensions int) {
	const mostRows = 8
	if rows, isConstant := b.constant(b.slots[b.top-dimensions]); dimensions == 2 && isConstant && 0 < rows && rows <= mostRows {
		_, columns := b.pop2()
		array, row := b.newArray(b.classConstant(c), c, b.integer(rows)), c.Component.Get()
		for i := range rows {
			b.add(ir.Value{Op: ir.StoreElement, Kind: classfile.Reference}, array, b.integer(i), b.newArray(b.classConstant(row), row, columns))
		}
		b.push(array)
		return
	}
	ints := b.t.Globals.PrimitiveArray(classfile.Int)
	lengths := b.newArray(b.classConstant(ints), ints, b.integer(int64(dimensions)))
	for i := dimensions - 1; i >= 0; i-- {
		b.add(ir.Value{Op: ir.StoreElement, Kind: classfile.Int}, lengths, b.integer(int64(i)), b.pop())
	}
	v := ir.Value{Op: ir.NewMultiArray, Type: ir.Ref, State: b.stateHere()}
	exactly(c)(&v)
	b.push(b.add(v, b.classConstant(c), lengths))
}

// mirrorOf is the java.lang.Class of a class.
func (b *Builder) mirrorOf(class ir.ID) ir.ID {
	if known, isConstant := b.g.Bits(class); isConstant && known != 0 {
		return b.mirror(arena.Ptr[object.Class](known).In(b.t.Range()))
	}
	v := typed(ir.Value{Op: ir.Mirror, Type: ir.Ref, Flags: ir.NonNull}, b.t.Globals.Classes.Class.Get())
	return b.pure(v, b.metadata(class, unsafe.Offsetof(object.Class{}.MirrorCell)))
}

// mirrored is the class that a java.lang.Class stands for.
func (b *Builder) mirrored(mirror ir.ID) ir.ID {
	if o := b.knownObject(mirror); !o.IsNull() {
		return b.classConstant(o.Mirrored())
	}
	if v, args := b.def(mirror); v.Op == ir.Mirror {
		return b.g.Arg(args[0], 0)
	}
	return b.hiddenField(mirror, b.t.Globals.Offsets.MirrorClass, classfile.Int)
}

// hiddenField loads a field that the VM knows by its offset, and that does not change under a running method.
func (b *Builder) hiddenField(holder ir.ID, at object.Offset, kind classfile.Kind) ir.ID {
	if o := b.knownObject(holder); !o.IsNull() && b.folds {
		return b.read(o, uint64(at), kind, 0)
	}
	return b.load(ir.Value{Op: ir.Load, Type: ir.TypeOf(kind), Kind: kind, Aux: -1<<32 | int64(at)}, holder)
}
