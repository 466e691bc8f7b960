package classfile

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/bromovm/bromo/internal/format/mutf8"
)

// MaxDimensions is the most dimensions that an array type may have.
const MaxDimensions = 255

// ValidClassName reports whether a class or an array can have this internal name.
func ValidClassName(internalName string) bool { return grammar(Java25).className(internalName) }

// ValidMethodDescriptor reports whether a method can have this descriptor.
func ValidMethodDescriptor(descriptor string) bool {
	return grammar(Java25).methodDescriptor(descriptor)
}

// grammar is the syntax of names and descriptors (JVMS 4.2, 4.3) in one major
// version. Before Java 5, names had to be Java identifiers.
type grammar uint16

func (g grammar) className(s string) bool {
	if strings.HasPrefix(s, "[") {
		return g.fieldDescriptor(s)
	}
	return g.binaryName(s)
}

func (g grammar) binaryName(s string) bool {
	if g < Java5 {
		return !strings.Contains(s, "//") && !strings.HasSuffix(s, "/") && isIdentifier(s, true)
	}
	previous := byte('/')
	for i := range len(s) {
		c := s[i]
		if c == '.' || c == ';' || c == '[' || c == '/' && previous == '/' {
			return false
		}
		previous = c
	}
	return previous != '/'
}

func (g grammar) fieldName(s string) bool {
	if g < Java5 {
		return isIdentifier(s, false)
	}
	return s != "" && !strings.ContainsAny(s, ".;[/")
}

func (g grammar) methodName(s string) bool {
	return s == "<init>" || s == "<clinit>" || g.fieldName(s) && !strings.ContainsAny(s, "<>")
}

func (g grammar) fieldDescriptor(s string) bool {
	dimensions := Dimensions(s)
	element := s[dimensions:]
	switch {
	case dimensions > MaxDimensions || element == "":
		return false
	case len(element) == 1:
		return strings.Contains("ZBCSIJFD", element)
	}
	return element[0] == 'L' && element[len(element)-1] == ';' && g.binaryName(element[1:len(element)-1])
}

func (g grammar) methodDescriptor(s string) bool {
	rest, ok := strings.CutPrefix(s, "(")
	for ok && !strings.HasPrefix(rest, ")") {
		var parameter string
		parameter, rest = cutParameter(rest)
		ok = g.fieldDescriptor(parameter)
	}
	return ok && (rest == ")V" || g.fieldDescriptor(rest[1:]))
}

// isIdentifier reports whether s is a Java identifier, in which slashes may be allowed.
func isIdentifier(s string, slashes bool) bool {
	for i, r := range utf16.Decode(mutf8.Decode(s)) {
		start := unicode.In(r, unicode.L, unicode.Nl, unicode.Sc, unicode.Pc) || slashes && r == '/'
		ignorable := r == 0 || 0x80 <= r && r <= 0x9f || unicode.Is(unicode.Cf, r)
		part := ignorable || unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc)
		if !start && (i == 0 || !part) {
			return false
		}
	}
	return s != ""
}
