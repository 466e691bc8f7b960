package object

import (
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
)

// Member is what fields and methods have in common.
type Member struct {
	Holder         arena.Ptr[Class]
	Source         arena.Ptr[Version]
	NameText       arena.Text
	DescriptorText arena.Text
	Attributes     classfile.Attributes
	Flags          classfile.Flags
	Kind           classfile.Kind // of the field, or of the method's result
	Marks          Marks
}

// Marks are facts about a member beyond its access flags.
type Marks uint16

// The marks. The first seven stand for the JDK's internal annotations.
const (
	CallerSensitive Marks = 1 << iota
	HiddenFrame           // left out of stack traces
	Stable
	ForceInline
	DontInline
	ReservedStack // a critical section, which may go a little past the stack's limit
	ChangesCurrentThread
	Injected    // added by the VM, and invisible to reflection
	TakesLocks  // synchronized, or has a monitor instruction; known once the method is prepared
	Polymorphic // one descriptor's copy of a method-handle linker
	Observed    // the runtime hears of each call, so it is never compiled
	Watched     // a debugger wants to hear of it
	Deleted     // by a redefinition: it only keeps its index, and a call of it throws
)

// Class is the declaring class.
func (m *Member) Class() *Class { return m.Holder.Get() }

// Name is the member's name, in modified UTF-8.
func (m *Member) Name() string { return m.NameText.String() }

// Descriptor is the member's descriptor.
func (m *Member) Descriptor() string { return m.DescriptorText.String() }

// IsStatic reports whether the member is static.
func (m *Member) IsStatic() bool { return m.Flags.Has(classfile.Static) }

// Is reports whether the member has any of the marks.
func (m *Member) Is(marks Marks) bool { return m.Marks&marks != 0 }

// Field describes a field. A static field's Offset is within its class's mirror.
type Field struct {
	Member
	Offset Offset
}

// NoteField names an int field that the VM adds to a few classes of the JDK, for the observers of their methods.
const NoteField = "vmnote"

// IsTrustedFinal reports whether not even reflection may change the field.
func (f *Field) IsTrustedFinal() bool {
	return f.Flags.Has(classfile.Final) && (f.IsStatic() || f.Class().Is(Hidden|IsRecord))
}

// NoVtableIndex marks a method that no virtual call selects by table.
const NoVtableIndex = -1

// Method describes a method.
type Method struct {
	// Entry is the cell through which interpreted code and JavaCalls call the method (rule R4).
	Entry arena.Code
	// InterpreterEntry always runs the method in the interpreter.
	InterpreterEntry arena.Code
	// CompiledEntry is the cell through which compiled code calls the method.
	CompiledEntry arena.Code
	// The interpreter counts Calls, and tells the compiler when they pass CallLimit.
	Calls, CallLimit uint32
	// Threaded is the interpreter's form of the bytecode, made by the first call.
	Threaded   arena.Span[uint32]
	Handlers   arena.Span[Handler] // likewise
	LocalBytes uint32              // of the locals that are not arguments
	FrameBytes uint32              // of all the stack that one interpreted call needs
	ArgBytes   uint32              // of the arguments, with the receiver
	WideArgs   uint32              // a bit for each of the first arguments that is a long or a double
	ArgCount   uint8
	// Overridden says that a class which overrides the method has been defined. The compiler keeps it.
	Overridden bool
	// Unwound says that an exception has reached a frame of the method. It is a hint to the compiler.
	Unwound bool

	Member
	// VtableIndex is the method's slot in a vtable or, if an interface declares it, in [Supertype.Selected].
	VtableIndex int32
	Signature   uint32            // a hash of name and descriptor
	Successor   arena.Ptr[Method] // in the class's latest Version, if this is not
	Native      uint32            // one more than the index of the Go function that implements the method
	Wrapper     arena.Code        // if its body is in C, what can call that with no help from Go
}

// Handler is an entry of a method's exception table.
type Handler struct {
	classfile.Handler
	Word uint32 // the target, in the threaded code
	// Entries counts how often the interpreter has entered the handler. Threads race on it.
	Entries uint32
}

// Covers reports whether the handler applies to a bytecode.
func (h *Handler) Covers(bci int) bool { return int(h.Start) <= bci && bci < int(h.End) }

// SlotSize is the size of a local variable or an operand. A long or double takes two.
const SlotSize = 8

// SignatureHash is the Signature of a method with that name and descriptor.
func SignatureHash(name, descriptor string) uint32 {
	return arena.Hash(name)*31 + arena.Hash(descriptor)
}

// SetEntry publishes the interpreter's entry for m.
func (m *Method) SetEntry(entry arena.Code) {
	atomic.StoreUint32((*uint32)(&m.InterpreterEntry), uint32(entry))
	atomic.StoreUint32((*uint32)(&m.Entry), uint32(entry))
}

// LoadEntry reads Entry, which another thread may be setting.
func (m *Method) LoadEntry() arena.Code { return arena.Code(atomic.LoadUint32((*uint32)(&m.Entry))) }

// IsCompiled reports whether a call of m runs compiled code.
func (m *Method) IsCompiled() bool { return m.LoadEntry() >= GlobalsOf(arena.BaseOf(m)).FirstCompiled }

// ArgSlots is the number of slots that the arguments take, with the receiver.
func (m *Method) ArgSlots() int { return int(m.ArgBytes / SlotSize) }

// Index is the method's position in its class.
func (m *Method) Index() int {
	return int(uintptr(arena.PtrTo(m)-m.Version().Methods.Start) / unsafe.Sizeof(*m))
}

// IsConstructor reports whether m is an instance initializer.
func (m *Method) IsConstructor() bool { return m.Name() == "<init>" }

// IsAbstract reports whether m is abstract.
func (m *Method) IsAbstract() bool { return m.Flags.Has(classfile.Abstract) }

// IsNative reports whether m is native.
func (m *Method) IsNative() bool { return m.Flags.Has(classfile.Native) }

// IsFinal reports whether no other method can be selected in m's place.
func (m *Method) IsFinal() bool {
	return m.Flags.Has(classfile.Final|classfile.Private|classfile.Static) || m.Class().Flags.Has(classfile.Final) || m.IsConstructor()
}

// Code is the Code attribute, which is empty if there is none.
func (m *Method) Code() classfile.Code {
	code, _ := m.Pool().Code(m.Attributes)
	return code
}

// BCIs holds the bytecode index of each word of the threaded code, which it follows in memory.
func (m *Method) BCIs() []uint16 {
	at := uint64(m.Threaded.Start) + 4*uint64(m.Threaded.Len)
	return unsafe.Slice((*uint16)(arena.BaseOf(m).At(at)), m.Threaded.Len)
}

// Line is the source line of a bytecode index: -1 if it is unknown, and -2 in a native method.
func (m *Method) Line(bci int) int {
	if m.IsNative() {
		return -2
	}
	return m.Pool().Line(m.Code(), bci)
}

// String is the method as HotSpot's messages spell it, such as "int a.B.add(int, int)".
func (m *Method) String() string {
	return DescribeMethod(m.Class().String()+".", m.Name(), m.Descriptor())
}

// DescribeMethod spells a method as HotSpot's messages do, with a prefix before its name.
func DescribeMethod(prefix, name, descriptor string) string {
	var parameters []string
	for p := range classfile.Parameters(descriptor) {
		parameters = append(parameters, classfile.SourceName(p))
	}
	return classfile.SourceName(classfile.Result(descriptor)) + " " + prefix + name + "(" + strings.Join(parameters, ", ") + ")"
}
