// Package classfile reads class files (JVMS chapter 4).
//
// Nothing is copied: a parsed class is a set of views over the file's bytes,
// which must outlive it and never change. Attributes are decoded when asked for.
// [Parse] finds the structure, which is all that trusted classes need;
// [Class.Check] applies the format checks.
package classfile

import "fmt"

// The major versions at which the format changed.
const (
	Java1  = 45
	Java5  = 49
	Java6  = 50
	Java7  = 51
	Java8  = 52
	Java9  = 53
	Java11 = 55
	Java12 = 56
	Java16 = 60
	Java17 = 61
	Java25 = 69
	Java26 = 70
)

// PreviewMinor is the minor version of a class that uses preview features.
const PreviewMinor = 0xffff

// Class is a parsed class file.
//
// Its flags and its members' are those that a VM acts on: unassigned bits are
// dropped, an old interface is abstract, an old class initializer is static,
// and a Synthetic attribute sets the flag.
type Class struct {
	Minor, Major    uint16
	Pool            Pool
	Flags           Flags
	This, Super     Index // Super is 0 in java/lang/Object
	Interfaces      []Index
	Fields, Methods []Member
	Attributes      Attributes
}

// Name returns the class's internal name.
func (c *Class) Name() string { return c.Pool.ClassName(c.This) }

// Member is a field, a method or a record component.
type Member struct {
	Flags            Flags
	Name, Descriptor Index
	Attributes       Attributes
}

// Flags are the access flags of a class or a member.
type Flags uint16

// Some bits mean different things on classes, fields and methods.
const (
	Public       Flags = 0x0001
	Private      Flags = 0x0002
	Protected    Flags = 0x0004
	Static       Flags = 0x0008
	Final        Flags = 0x0010
	Super        Flags = 0x0020
	Synchronized Flags = 0x0020
	Volatile     Flags = 0x0040
	Bridge       Flags = 0x0040
	Transient    Flags = 0x0080
	Varargs      Flags = 0x0080
	Native       Flags = 0x0100
	Interface    Flags = 0x0200
	Abstract     Flags = 0x0400
	Strict       Flags = 0x0800
	Synthetic    Flags = 0x1000
	Annotation   Flags = 0x2000
	Enum         Flags = 0x4000
	Module       Flags = 0x8000

	visibility  = Public | Private | Protected
	classFlags  = Public | Final | Super | Interface | Abstract | Synthetic | Annotation | Enum
	fieldFlags  = visibility | Static | Final | Volatile | Transient | Synthetic | Enum
	methodFlags = visibility | Static | Final | Synchronized | Bridge | Varargs | Native | Abstract | Strict | Synthetic
)

// Has reports whether any flag of mask is set.
func (f Flags) Has(mask Flags) bool { return f&mask != 0 }

// The Java errors that a class file can deserve.
const (
	ClassFormatError             = "java/lang/ClassFormatError"
	UnsupportedClassVersionError = "java/lang/UnsupportedClassVersionError"
	NoClassDefFoundError         = "java/lang/NoClassDefFoundError"
	VerifyError                  = "java/lang/VerifyError"
)

// Error is a fault in a class file, as the Java error to throw for it.
type Error struct {
	Class   string // internal name of the Java error
	Message string
}

func (e *Error) Error() string { return dotted(e.Class) + ": " + e.Message }

func formatError(format string, args ...any) error {
	return &Error{ClassFormatError, fmt.Sprintf(format, args...)}
}
