package bind

// A name in a class file may hold nearly any character. It reaches the generated source in three ways only:
// as an identifier of letters and digits, as a quoted string, or in a comment with all that is unprintable escaped.

import (
	"fmt"
	"go/token"
	"go/types"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
)

func quoted(name string) string { return strconv.Quote(mutf8.ToUTF8(name)) }

func commented(text string) string {
	q := quoted(text)
	return q[1 : len(q)-1]
}

func dotted(internalName string) string { return strings.ReplaceAll(internalName, "/", ".") }

// exported makes an exported identifier: MAX_VALUE becomes MaxValue, and Map$Entry MapEntry.
func exported(name string) string {
	name = mutf8.ToUTF8(name)
	var id strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		first, size := utf8.DecodeRuneInString(word)
		id.WriteRune(unicode.ToUpper(first))
		if rest := word[size:]; strings.Contains(name, "_") && word == strings.ToUpper(word) {
			id.WriteString(strings.ToLower(rest))
		} else {
			id.WriteString(rest)
		}
	}
	if !token.IsExported(id.String()) {
		return "X" + id.String()
	}
	return id.String()
}

// scope hands out identifiers that differ.
type scope map[string]bool

func scopeOf(taken string) scope {
	s := scope{}
	for name := range strings.FieldsSeq(taken) {
		s[name] = true
	}
	return s
}

// claim takes the first choice that is free, or else numbers the last.
func (s scope) claim(choices ...string) string {
	for n := 0; ; n++ {
		id := choices[min(n, len(choices)-1)]
		if n >= len(choices) {
			id = fmt.Sprintf("%s_%d", id, n-len(choices)+2)
		}
		if !s[id] {
			s[id] = true
			return id
		}
	}
}

// parameter names the ith parameter. It starts in lower case, so that it hides no generated type.
func (s scope) parameter(name string, i int) string {
	if name == "" || name[0] < 'a' || name[0] > 'z' || !token.IsIdentifier(name) || types.Universe.Lookup(name) != nil {
		name = fmt.Sprint("arg", i+1)
	}
	return s.claim(name)
}

// simpleName is a type's name without its package.
func simpleName(descriptor string) string {
	name := classfile.SourceName(descriptor)
	return name[strings.LastIndexByte(name, '.')+1:]
}

// overloadSuffix tells overloads apart by their parameters, so that a new one renames no other.
func overloadSuffix(m member) (suffix string) {
	for _, p := range m.parameters() {
		suffix += exported(strings.ReplaceAll(simpleName(p), "[]", "Array"))
	}
	return suffix
}
