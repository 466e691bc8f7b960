package bind

// A name in a class file may hold nearly any character. It reaches the generated source in three ways only:
// as an identifier of letters and digits, as a quoted string, or in a comment with all that is unprintable escaped.

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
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

// constantName is exported for a constant, whose name is in capitals even if it is one word.
func constantName(name string) string {
	if name == strings.ToUpper(name) {
		name += "_"
	}
	return exported(name)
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

// longestName is the most characters that a generated name has.
const longestName = 40

// shorten drops words from the middle of a name, whose ends say the most, until it has at most that many bytes.
func shorten(name string, most int) string {
	words := regexp.MustCompile(`\p{Lu}+[^\p{Lu}]*|[^\p{Lu}]+`).FindAllString(name, -1)
	for len(words) > 2 && len(strings.Join(words, "")) > most {
		words = slices.Delete(words, len(words)/2, len(words)/2+1)
	}
	name = strings.Join(words, "")
	return strings.ToValidUTF8(name[:min(len(name), most)], "")
}

// claim takes the first choice that is free and short enough, or else shortens or numbers the last.
func (s scope) claim(choices ...string) string { return s.claimWith("", choices...) }

// claimWith is claim for a name that is also needed with a prefix, as that of a field is with Set.
func (s scope) claimWith(prefix string, choices ...string) string {
	last := choices[len(choices)-1]
	for n := 0; ; n++ {
		var id string
		if n < len(choices) {
			id = choices[n]
		} else if number := fmt.Sprint(n - len(choices) + 1); n == len(choices) {
			id = shorten(last, longestName-len(prefix))
		} else {
			id = shorten(last, longestName-len(prefix)-len(number)) + number
		}
		if !s[id] && !s[prefix+id] && len(prefix+id) <= longestName {
			s[id], s[prefix+id] = true, true
			return id
		}
	}
}

// parameter names the ith parameter. It starts in lower case, so that it hides no generated type.
func (s scope) parameter(name string, i int) string {
	if name == "" || name[0] < 'a' || name[0] > 'z' || !token.IsIdentifier(name+"X") {
		return s.claim(fmt.Sprint("arg", i+1))
	}
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil {
		return s.claim(name + "Arg")
	}
	return s.claim(name, name+"Arg")
}

// simpleName is a type's name without its package.
func simpleName(descriptor string) string {
	name := classfile.SourceName(descriptor)
	return name[strings.LastIndexByte(name, '.')+1:]
}

// plainness orders overloads. The plainest is not deprecated, has the fewest parameters, and those that Go has most of.
func plainness(a, b member) int {
	cost := func(m member) (cost int) {
		for _, p := range m.parameters() {
			cost += 1000 + slices.IndexFunc([]string{"Ljava/lang/String;", "I", "J", "D", "Z", "Ljava/io/InputStream;", "Ljava/io/OutputStream;", "[B", p},
				func(plain string) bool { return plain == p })
		}
		if m.isDeprecated() {
			cost += 1 << 20
		}
		return cost
	}
	return cmp.Compare(cost(a), cost(b))
}

// overloadNames lists the names that an overload would have, from the best: its base with ever more of the parameters that
// the plainest lacks, by their types and then by their names.
func overloadNames(base string, m, plainest member, parameterNames []string) (choices []string) {
	var byType, byName []string
	shared := plainest.parameters()
	for i, p := range m.parameters() {
		if at := slices.Index(shared, p); at >= 0 {
			shared = slices.Delete(shared, at, at+1)
			continue
		}
		name := exported(parameterNames[i])
		word := simpleName(p)
		word = exported(strings.ReplaceAll(strings.Replace(word[strings.LastIndexByte(word, '$')+1:], "byte[]", "bytes", 1), "[]", "Array"))
		if len(p) == 1 && len(parameterNames[i]) > 2 && len(m.parameters()) > len(plainest.parameters()) { // Bool says less than its name
			word = name
		}
		byType, byName = append(byType, word), append(byName, name)
	}
	for n := range byType {
		choices = append(choices, base+strings.Join(byType[:n+1], ""))
	}
	for n := range byName {
		if !slices.Contains(parameterNames, "") {
			choices = append(choices, base+strings.Join(byName[:n+1], ""))
		}
	}
	return append(choices, base)
}
