package classfile

import (
	"iter"
	"strings"
)

// Kind is a type as the machine sees it. Its value is the descriptor's letter.
type Kind uint8

// The kinds. Arrays are references.
const (
	Void      Kind = 'V'
	Boolean   Kind = 'Z'
	Byte      Kind = 'B'
	Char      Kind = 'C'
	Short     Kind = 'S'
	Int       Kind = 'I'
	Long      Kind = 'J'
	Float     Kind = 'F'
	Double    Kind = 'D'
	Reference Kind = 'L'
)

// KindOf returns the kind of a field or result descriptor, or 0 if it is empty.
func KindOf(descriptor string) Kind {
	switch {
	case descriptor == "":
		return 0
	case descriptor[0] == '[':
		return Reference
	}
	return Kind(descriptor[0])
}

// Slots returns how many local variables or stack slots a value takes.
func (k Kind) Slots() int {
	switch k {
	case Void:
		return 0
	case Long, Double:
		return 2
	default:
		return 1
	}
}

// Size returns how many bytes a value takes in an object or an array.
func (k Kind) Size() int {
	switch k {
	case Boolean, Byte:
		return 1
	case Char, Short:
		return 2
	case Int, Float, Reference:
		return 4
	case Long, Double:
		return 8
	default:
		return 0
	}
}

// String returns Java's keyword for the kind.
func (k Kind) String() string {
	switch k {
	case Void:
		return "void"
	case Boolean:
		return "boolean"
	case Byte:
		return "byte"
	case Char:
		return "char"
	case Short:
		return "short"
	case Int:
		return "int"
	case Long:
		return "long"
	case Float:
		return "float"
	case Double:
		return "double"
	case Reference:
		return "reference"
	}
	return "invalid"
}

// Dimensions returns the number of dimensions in a descriptor or a class name.
func Dimensions(descriptor string) int {
	n := 0
	for n < len(descriptor) && descriptor[n] == '[' {
		n++
	}
	return n
}

// cutParameter splits the first type off the rest of a method descriptor. It
// returns "" at the closing parenthesis, or if the descriptor is cut short.
func cutParameter(s string) (parameter, rest string) {
	n := Dimensions(s)
	if n == len(s) || s[n] == ')' {
		return "", s
	}
	if s[n] == 'L' {
		n = strings.IndexByte(s, ';')
	}
	return s[:n+1], s[n+1:]
}

// Parameters yields the descriptors of a method's parameters.
func Parameters(methodDescriptor string) iter.Seq[string] {
	return func(yield func(string) bool) {
		parameter, rest := cutParameter(strings.TrimPrefix(methodDescriptor, "("))
		for parameter != "" && yield(parameter) {
			parameter, rest = cutParameter(rest)
		}
	}
}

// Result returns the descriptor of a method's result.
func Result(methodDescriptor string) string {
	// A class name may contain ')', so walk the parameters rather than search.
	parameter, rest := cutParameter(strings.TrimPrefix(methodDescriptor, "("))
	for parameter != "" {
		parameter, rest = cutParameter(rest)
	}
	return strings.TrimPrefix(rest, ")")
}

// ParameterSlots returns how many slots a method's parameters take, without the receiver.
func ParameterSlots(methodDescriptor string) int {
	slots := 0
	for parameter := range Parameters(methodDescriptor) {
		slots += KindOf(parameter).Slots()
	}
	return slots
}

// SourceName spells a field or result descriptor as Java does: "java.lang.String[]".
func SourceName(fieldDescriptor string) string {
	dimensions := Dimensions(fieldDescriptor)
	element := fieldDescriptor[dimensions:]
	name := KindOf(element).String()
	if KindOf(element) == Reference {
		name = dotted(strings.TrimSuffix(element[1:], ";"))
	}
	return name + strings.Repeat("[]", dimensions)
}

func dotted(internalName string) string { return strings.ReplaceAll(internalName, "/", ".") }
