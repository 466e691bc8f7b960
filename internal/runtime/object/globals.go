package object

import (
	"sync/atomic"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// Globals is the root of a VM's metadata, at a fixed place in the range.
type Globals struct {
	BootLoader    arena.Ptr[Loader] // heads the list of all loaders
	JavaBase      arena.Ptr[Module]
	Classes       KnownClasses
	Offsets       KnownOffsets
	JDK           known.JDK // whose class library the VM runs
	Continuations Continuations
	// AddressBias is what an address that Java sees has beyond its offset in the range (rule R3).
	AddressBias int64

	// UnpreparedEntry is the Entry of a method that has not been called yet.
	UnpreparedEntry arena.Code
	// ObsoleteEntry is that of a method whose class has been redefined.
	ObsoleteEntry arena.Code
	// Adapter is the CompiledEntry of a method that has no compiled code.
	Adapter arena.Code
	// CallVM is the stub, for code that is generated later.
	CallVM arena.Code
	// A frame is known by where it resumes: an entry frame, an adapter frame, a compiled frame that is to
	// deoptimize, and, from FirstCompiled on, any other compiled frame.
	CallStubReturn, AdapterReturn, Redirected, FirstCompiled arena.Code

	Watches Watches
	// ElementaryTables is the offset of those of package elementary, once one of its functions has been called.
	ElementaryTables atomic.Uint32

	MainGroup Cell // the ThreadGroup of threads that Go starts

	// Errors made in advance, for when there is no room to make one.
	OutOfMemory, StackOverflow Cell

	Linkers      arena.Table[arena.Ptr[Method]] // method-handle linkers, by name and descriptor
	NextThreadID int64                          // the JDK advances it through Unsafe
	serial       atomic.Uint32

	profile [known.MaxFields]atomic.Uint32 // the offsets that OffsetOf has found
}

// KnownClasses are the classes that the VM itself depends on.
type KnownClasses struct {
	Object, Class, String, Throwable, Cloneable, Serializable, ClassLoader, Thread, MethodHandle arena.Ptr[Class]

	// SoftReference is zero until the JDK has loaded it.
	SoftReference arena.Ptr[Class]

	Primitives [26]arena.Ptr[Class] // by descriptor letter
}

// Watches are what the management beans have asked to be told or measured.
type Watches struct {
	Young, Full      Watch    // collections
	Usage, Collected [4]Watch // thresholds, by heap.Pool
	Contention       bool
}

// Watch is a collector's bean that may have listeners, or a sensor that may be triggered.
type Watch struct {
	Listener  Cell
	IsOn      bool
	Threshold uint64
}

// Continuations is what freezing and thawing need. All but the stub are found when the JDK first uses a continuation.
type Continuations struct {
	Thaw         arena.Code
	Enter        arena.Ptr[Method]
	Chunk, Roots arena.Ptr[Class]
}

// KnownOffsets are the fields that the VM and its generated code use often. They are looked up by name at start-up.
type KnownOffsets struct {
	MirrorClass, LoaderData, ModuleData Offset // added by the VM

	StringValue, StringCoder Offset

	Backtrace, BacktraceDepth Offset // of a Throwable

	Referent, ReferenceNext, ReferenceDiscovered Offset

	ThreadHolder, ThreadInterrupted, ThreadEetop, HolderStatus Offset

	// From a method handle to the method that runs it: form, vmentry, method, and the added vmtarget.
	HandleForm, FormEntry, MemberMethod, MethodTarget Offset
}

// GlobalsOf returns a range's globals.
func GlobalsOf(b arena.Base) *Globals { return (*Globals)(b.At(arena.GlobalsStart)) }

// NextSerial returns a number for a class or a module.
func (g *Globals) NextSerial() uint32 { return g.serial.Add(1) }

// Primitive is the class of a primitive type or void.
func (g *Globals) Primitive(k classfile.Kind) *Class { return g.Classes.Primitives[k-'A'].Get() }

// PrimitiveArray is the class of arrays of a primitive type.
func (g *Globals) PrimitiveArray(k classfile.Kind) *Class { return g.Primitive(k).ArrayClass.Get() }
