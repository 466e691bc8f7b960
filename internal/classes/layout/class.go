// Package layout builds a class's metadata from its class file: field offsets, the vtable, and the tables for
// subtype checks and interface calls. It neither loads nor checks other classes.
package layout

import (
	"math/bits"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jfr"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Builder allocates classes among one loader's metadata.
type Builder struct {
	Arena  *arena.Arena
	Loader *object.Loader
	// Observers may be nil.
	Observers Observers
	// PadAnyClass honours @Contended outside the JDK too.
	PadAnyClass bool
}

// Observers is the code above that follows what some classes of the boot loader do.
type Observers interface {
	// MarkObserved sets object.Observed on those of a new class's methods whose calls it must hear of.
	MarkObserved(*object.Version)
	// HasNote reports whether a class's instances need an object.NoteField.
	HasNote(class string) bool
}

// Definition is a class file whose supertypes have been loaded.
type Definition struct {
	File       *classfile.Class // its bytes must lie among the loader's metadata
	Name       string
	Super      *object.Class
	Interfaces []*object.Class
	Traits     object.Traits
	Original   []byte // see object.Version
}

func (b Builder) globals() *object.Globals { return object.GlobalsOf(b.Arena.Base()) }

func (b Builder) newClass(name string, super *object.Class, interfaces []*object.Class, vtable []arena.Ptr[object.Method]) *object.Class {
	c := (*object.Class)(b.Arena.Allocate(&b.Loader.Space, uint64(object.VtableOffset)+4*uint64(len(vtable))))
	c.NameText = b.Arena.CopyText(&b.Loader.Space, name)
	c.Kind, c.Loader, c.Super = classfile.Reference, arena.PtrTo(b.Loader), arena.PtrTo(super)
	c.First.Holder, c.Latest = arena.PtrTo(c), arena.PtrTo(&c.First)
	c.Serial = b.globals().NextSerial()
	c.Hash = c.Serial * 0x9e3779b9 >> 16 * uint32(unsafe.Sizeof(object.Supertype{}))
	c.DisplayOffset = object.NoDisplayOffset
	c.VtableLen = uint32(len(vtable))
	copy(c.Vtable(), vtable)
	direct := arena.MakeSlice[arena.Ptr[object.Class]](b.Arena, &b.Loader.Space, len(interfaces))
	for i, face := range interfaces {
		direct[i] = arena.PtrTo(face)
	}
	c.Interfaces = arena.SpanOf(direct)
	if super != nil {
		c.Display = super.Display
	}
	return c
}

// Class builds a class or interface. The only error is an override of a final method.
func (b Builder) Class(d Definition) (*object.Class, error) {
	file := d.File
	methods := b.methods(d)
	vtable, err := b.vtable(d, methods)
	if err != nil {
		return nil, err
	}
	c := b.newClass(d.Name, d.Super, d.Interfaces, vtable)
	c.Flags, c.Major, c.Minor, c.This, c.Traits = file.Flags, file.Major, file.Minor, file.This, d.Traits
	b.fill(&c.First, d, methods)
	c.Methods, c.Attributes = c.First.Methods, file.Attributes
	for i := range methods {
		if !methods[i].Flags.Has(classfile.Abstract | classfile.Static) {
			c.Traits |= object.HasDefaults
		}
	}
	if b.Observers != nil && isOfJDK(c) {
		b.Observers.MarkObserved(&c.First)
	}
	if d.Super != nil && d.Super.Is(object.IsEvent) || d.Name == jfr.EventClass && c.DefiningLoader().IsBoot() {
		c.Traits |= object.IsEvent
	}
	c.Shape = shape(c)
	b.fields(c, file)
	b.supertypes(c)
	if isFinalizable(c) {
		c.Traits |= object.Finalizable
	}
	if d.Super != nil && d.Super.Name() == "java/lang/Record" && c.Flags.Has(classfile.Final) {
		if _, ok := file.Pool.Attribute(file.Attributes, "Record"); ok {
			c.Traits |= object.IsRecord
		}
	}
	return c, nil
}

// fill completes a Version that has its Holder.
func (b Builder) fill(v *object.Version, d Definition, methods []object.Method) {
	file, space := d.File, &b.Loader.Space
	v.File, v.Attributes, v.Methods = arena.SpanOf(file.Pool.Data()), file.Attributes, arena.SpanOf(methods)
	v.PoolOffsets = arena.SpanOf(arena.Copy(b.Arena, space, file.Pool.Offsets()))
	v.Resolved = arena.SpanOf(arena.MakeSlice[uint32](b.Arena, space, file.Pool.Len()))
	v.Resolved.Get()[file.This] = uint32(v.Holder) // a hidden class could not find itself by name
	if d.Original != nil {
		v.Original = arena.SpanOf(arena.Copy(b.Arena, space, d.Original))
	}
	for i := range methods {
		methods[i].Holder, methods[i].Source = v.Holder, arena.PtrTo(v)
	}
}

// Version builds another version of a class, from a file that declares the same members in the same order.
// More methods may follow, and a blank one is deleted. The class does not change.
func (b Builder) Version(c *object.Class, file *classfile.Class, original []byte) *object.Version {
	file.Pool = file.Pool.In(arena.Copy(b.Arena, &b.Loader.Space, file.Pool.Data()))
	d, v := Definition{File: file, Traits: c.Traits, Original: original}, arena.Make[object.Version](b.Arena, &b.Loader.Space)
	v.Holder = arena.PtrTo(c)
	methods := b.methods(d)
	for i := range methods {
		if m := &methods[i]; file.Methods[i].Name == 0 {
			m.Member = c.Methods.Get()[i].Member
			m.Flags, m.Marks, m.Attributes = m.Flags&^classfile.Synchronized|classfile.Native, object.Deleted|object.HiddenFrame, 0
			b.Describe(m)
		}
	}
	b.fill(v, d, methods)
	if b.Observers != nil && isOfJDK(c) {
		b.Observers.MarkObserved(v)
	}
	return v
}

func shape(c *object.Class) object.Shape {
	if c.DefiningLoader().IsBoot() {
		switch c.Name() {
		case "java/lang/Object":
			return object.Instance
		case "java/lang/Class":
			return object.MirrorShape
		case "java/lang/ClassLoader":
			return object.LoaderShape
		case "java/lang/ref/SoftReference":
			object.GlobalsOf(arena.BaseOf(c)).Classes.SoftReference = arena.PtrTo(c)
			return object.SoftReference
		case "java/lang/ref/Reference", "java/lang/ref/WeakReference":
			return object.WeakReference
		case "java/lang/ref/FinalReference":
			return object.FinalReference
		case "java/lang/ref/PhantomReference":
			return object.PhantomReference
		}
	}
	return c.Super.Get().Shape
}

func isFinalizable(c *object.Class) bool {
	if m := c.DeclaredMethod("finalize", "()V"); m != nil && !m.IsStatic() {
		return len(m.Code().Bytes) > 1 // more than a bare return
	}
	return c.Super != 0 && c.Super.Get().Is(object.Finalizable)
}

// Array builds the class of arrays of component.
func (b Builder) Array(component *object.Class) *object.Class {
	known := &b.globals().Classes
	root := known.Object.Get()
	c := b.newClass("["+component.Descriptor(), root, []*object.Class{known.Cloneable.Get(), known.Serializable.Get()}, root.Vtable())
	c.Flags = component.Flags&classfile.Public | classfile.Final | classfile.Abstract
	c.Component, c.Module = arena.PtrTo(component), component.Module
	c.Shape, c.ElementShift = object.ObjectArray, uint8(bits.TrailingZeros(uint(component.Kind.Size())))
	if component.IsPrimitive() {
		c.Shape = object.PrimitiveArray
	}
	b.supertypes(c)
	c.SetState(object.Initialized)
	return c
}

// Primitive builds the class of a primitive type or void.
func (b Builder) Primitive(kind classfile.Kind) *object.Class {
	c := b.newClass(kind.String(), nil, nil, nil)
	c.Kind, c.Module = kind, b.globals().JavaBase
	c.Flags = classfile.Public | classfile.Final | classfile.Abstract
	b.supertypes(c)
	c.SetState(object.Initialized)
	return c
}
