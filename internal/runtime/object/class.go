package object

import (
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// Shape tells the collector how to size and scan a class's instances.
type Shape uint8

// The shapes. References come last, from the strongest to the weakest.
const (
	Instance Shape = iota
	PrimitiveArray
	ObjectArray
	MirrorShape // java.lang.Class, followed by the static fields of the class it stands for
	LoaderShape // keeps its Loader's metadata alive
	SoftReference
	WeakReference
	FinalReference
	PhantomReference
)

// State is how far a class has come (JVMS 5.4 and 5.5).
type State uint32

// The states, in order.
const (
	Loaded State = iota
	Linked
	Initializing
	Failed
	Initialized
)

// Traits are facts about a class beyond its access flags.
type Traits uint8

// The traits.
const (
	Hidden       Traits = 1 << iota
	Finalizable         // has a finalize method that does something
	Trusted             // comes from the boot or platform loader, so the JDK's internal annotations count
	HasDefaults         // declares a method that is neither abstract nor static
	IsRecord            // extends Record and has a Record attribute
	SkipVerifier        // comes from the boot loader
	IsEvent             // is an event of Flight Recorder
	Preverified         // has passed the verifier, for as long as its loader finds the classes of VerifiedWith
)

// DisplayDepth is the number of superclasses that a subtype check finds with a single load.
const DisplayDepth = 8

// Class describes a class, an interface, an array class or a primitive type. Its vtable follows it in memory.
type Class struct {
	// Display holds the superclasses by depth, from Object down to the class itself. Its last slot stays empty.
	Display [DisplayDepth + 1]arena.Ptr[Class]
	// DisplayOffset is the slot of a subtype's Display that holds this class. Interfaces, array classes and deep
	// classes have none, and name the empty slot: see [Class.IsSubtypeOf].
	DisplayOffset uint32
	// Supertypes is a hash table of the interfaces and deep superclasses, probed linearly. It is never full.
	Supertypes     arena.Ptr[Supertype]
	SupertypesMask uint32 // in bytes
	Hash           uint32 // where probes for this class start, in bytes

	InstanceSize uint32
	Shape        Shape
	ElementShift uint8
	Kind         classfile.Kind // Reference, unless this is a primitive type
	Traits       Traits
	RefOffsets   arena.Span[Offset] // ascending; of instances, inherited ones too, less a Reference's referent
	Component    arena.Ptr[Class]
	ArrayClass   arena.Ptr[Class]
	Loader       arena.Ptr[Loader]
	MirrorCell   Cell
	MirrorSize   uint32
	StaticRefs   uint32 // how many references start the static fields
	state        State
	// Initializer is the Identity of the thread that is initializing the class, or zero.
	Initializer int64

	Serial      uint32 // unique in the VM, and never reused
	Flags       classfile.Flags
	Major       uint16
	Minor       uint16
	This        classfile.Index
	NameText    arena.Text
	Super       arena.Ptr[Class]
	Interfaces  arena.Span[arena.Ptr[Class]] // the direct ones
	Module      arena.Ptr[Module]
	NestHost    arena.Ptr[Class]   // once known
	NestProblem arena.Text         // why the class is not in the nest that it claims
	Failure     arena.Ptr[Failure] // why linking or initialization failed
	Next        arena.Ptr[Class]   // in its Loader
	Fields      arena.Span[Field]
	Methods     arena.Span[Method]
	VtableLen   uint32
	FieldsEnd   Offset // where a subclass's fields may start

	// First is the class file that the class was defined from, and Latest the one that it has now, whose Methods
	// and Attributes are the class's.
	First      Version
	Latest     arena.Ptr[Version]
	Attributes classfile.Attributes
	Borrowed   arena.Ptr[BorrowedConstant]

	VerifiedWith arena.Span[arena.Ptr[Class]] // see Preverified
	dormant      atomic.Bool
}

// IsDormant reports whether a class, or that of its elements, came with a snapshot and has yet to be defined by its loader.
func (c *Class) IsDormant() bool { return c.Element().dormant.Load() }

// SetDormant changes that.
func (c *Class) SetDormant(is bool) { c.dormant.Store(is) }

// StateOffset is where generated code finds a class's State.
const StateOffset = unsafe.Offsetof(Class{}.state)

// VtableOffset is where a class's vtable starts.
const VtableOffset = unsafe.Sizeof(Class{})

// NoDisplayOffset is the DisplayOffset of a class that is in no Display.
const NoDisplayOffset = uint32(unsafe.Offsetof(Class{}.Display)) + DisplayDepth*4

// Supertype is an entry of [Class.Supertypes].
type Supertype struct {
	Class arena.Ptr[Class]
	// Selected holds, for each method of an interface, the one that a call runs. It is filled on first use.
	Selected arena.Ptr[arena.Ptr[Method]]
}

// SelectedAt is the element of Selected for the interface's method of that index.
func (s *Supertype) SelectedAt(index int) *arena.Ptr[Method] {
	return &unsafe.Slice(s.Selected.Get(), index+1)[index]
}

// Failure records an error that must be thrown again.
type Failure struct {
	Class, Message arena.Text
	Cause          Cell
}

// Name is the internal name, such as java/lang/String, [I or int.
func (c *Class) Name() string { return c.NameText.String() }

// String is the name as Class.getName gives it.
func (c *Class) String() string {
	name := strings.Clone(strings.ReplaceAll(c.Name(), "/", "."))
	if c.Element().Is(Hidden) {
		i := strings.LastIndexByte(name, '+')
		return name[:i] + "/" + name[i+1:]
	}
	return name
}

// SourceName is the name as Java source spells it, such as java.lang.String[].
func (c *Class) SourceName() string {
	if c.IsArray() {
		return c.Component.Get().SourceName() + "[]"
	}
	return c.String()
}

// Descriptor is the class as a field descriptor.
func (c *Class) Descriptor() string {
	switch {
	case c.IsPrimitive():
		return string(rune(c.Kind))
	case c.IsArray():
		return c.Name()
	default:
		return "L" + c.Name() + ";"
	}
}

// Package is the internal name of the package of c, or of its element class.
func (c *Class) Package() string { return PackageOf(c.Element().Name()) }

// PackageOf cuts the simple name off an internal class name.
func PackageOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

// Is reports whether c has any of the traits.
func (c *Class) Is(t Traits) bool { return c.Traits&t != 0 }

// IsArray reports whether c is an array class.
func (c *Class) IsArray() bool { return c.Component != 0 }

// IsPrimitive reports whether c is a primitive type or void.
func (c *Class) IsPrimitive() bool { return c.Kind != classfile.Reference }

// IsInterface reports whether c is an interface.
func (c *Class) IsInterface() bool { return c.Flags.Has(classfile.Interface) }

// Element is the innermost component of an array class, or else c.
func (c *Class) Element() *Class {
	for c.IsArray() {
		c = c.Component.Get()
	}
	return c
}

// State is how far c has come.
func (c *Class) State() State { return State(atomic.LoadUint32((*uint32)(&c.state))) }

// SetState publishes a new state.
func (c *Class) SetState(s State) { atomic.StoreUint32((*uint32)(&c.state), uint32(s)) }

// Mirror is the java.lang.Class of c, which also holds its static fields.
func (c *Class) Mirror() Handle { return c.MirrorCell.In(arena.BaseOf(c)) }

// DefiningLoader is the class loader that defined c.
func (c *Class) DefiningLoader() *Loader { return c.Loader.Get().Host.Get() }

// SamePackage reports whether two classes are in one run-time package.
func (c *Class) SamePackage(other *Class) bool {
	return c.DefiningLoader() == other.DefiningLoader() && c.Package() == other.Package()
}

// Pool is the constant pool.
func (c *Class) Pool() classfile.Pool { return c.Version().Pool() }

// Vtable holds the method that each virtual call selects.
func (c *Class) Vtable() []arena.Ptr[Method] {
	return unsafe.Slice((*arena.Ptr[Method])(unsafe.Add(unsafe.Pointer(c), VtableOffset)), c.VtableLen)
}

// SupertypeTable views [Class.Supertypes], empty entries included.
func (c *Class) SupertypeTable() []Supertype {
	return unsafe.Slice(c.Supertypes.Get(), uintptr(c.SupertypesMask)/unsafe.Sizeof(Supertype{})+1)
}

// Probe returns the entry of Supertypes that holds super, or the empty one where it belongs.
func (c *Class) Probe(super *Class) *Supertype {
	table := unsafe.Pointer(c.Supertypes.Get())
	for at := super.Hash; ; at += uint32(unsafe.Sizeof(Supertype{})) {
		if e := (*Supertype)(unsafe.Add(table, at&c.SupertypesMask)); e.Class == 0 || e.Class == arena.PtrTo(super) {
			return e
		}
	}
}

// IsSubtypeOf reports whether a value of type c can be assigned to super.
func (c *Class) IsSubtypeOf(super *Class) bool {
	for c != super && c.IsArray() && super.IsArray() {
		c, super = c.Component.Get(), super.Component.Get()
	}
	switch {
	case c == super:
		return true
	case super.DisplayOffset != NoDisplayOffset:
		return *(*arena.Ptr[Class])(unsafe.Add(unsafe.Pointer(c), super.DisplayOffset)) == arena.PtrTo(super)
	default:
		return c.Probe(super).Class != 0
	}
}

// DeclaredMethod finds a method that c itself declares.
func (c *Class) DeclaredMethod(name, descriptor string) *Method {
	methods := c.Methods.Get()
	for i := range methods {
		if m := &methods[i]; m.Name() == name && m.Descriptor() == descriptor && !m.Is(Deleted) {
			return m
		}
	}
	return nil
}

// DeclaredField finds a field that c itself declares. An empty descriptor matches any.
func (c *Class) DeclaredField(name, descriptor string) *Field {
	fields := c.Fields.Get()
	for i := range fields {
		if f := &fields[i]; f.Name() == name && (descriptor == "" || f.Descriptor() == descriptor) {
			return f
		}
	}
	return nil
}

// FieldOffset finds a field of the JDK by name, in c or in the superclass that owner names. A missing one means
// that the class library is not the one that Bromo was built for, and panics.
func (c *Class) FieldOffset(owner, name string) Offset {
	for ; c != nil; c = c.Super.Get() {
		if c.Name() != owner {
			continue
		}
		if f := c.DeclaredField(name, ""); f != nil {
			return f.Offset
		}
	}
	panic("the class library has no field " + owner + "." + name)
}

// FieldAt is the instance field that c declares or inherits at an offset, or nil.
func (c *Class) FieldAt(at Offset) *Field {
	for ; c != nil; c = c.Super.Get() {
		fields := c.Fields.Get()
		for i := range fields {
			if f := &fields[i]; f.Offset == at && !f.IsStatic() {
				return f
			}
		}
	}
	return nil
}
