package value

// Go's strings are bytes, and Java's are UTF-16 units, and each can hold what is not text. Half of a surrogate pair
// reaches Go as the three bytes that UTF-8 would give its number (WTF-8), and so finds its way back. Any other bytes
// that are not UTF-8 have no form in Java, and are refused.

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const surrogateLead, continuation, sixBits = 0xed, 0x80, 0x3f

func isString(o object.Object) bool {
	return o.Class() == object.GlobalsOf(arena.BaseOf(o.Class())).Classes.String.Get()
}

// NewText makes a String.
func NewText(t *Thread, s string) (object.Handle, error) {
	if utf8.ValidString(s) {
		return t.Keep(t.NewString(s))
	}
	var units []uint16
	for at := 0; at < len(s); {
		r, size := utf8.DecodeRuneInString(s[at:])
		switch rest := s[at:]; {
		case size > 1 || r != utf8.RuneError:
			units = utf16.AppendRune(units, r)
		case len(rest) >= 3 && rest[0] == surrogateLead && !utf8.RuneStart(rest[1]) && !utf8.RuneStart(rest[2]):
			units, size = append(units, 0xd000|uint16(rest[1]&sixBits)<<6|uint16(rest[2]&sixBits)), 3
		default:
			return object.Handle{}, Mismatchf("the string is not UTF-8 at byte %d: pass binary data as a []byte", at)
		}
		at += size
	}
	return t.Keep(t.NewStringOfChars(units))
}

// textOf copies a String.
func textOf(o object.Object) string {
	text := o.Text()
	if _, coder := o.StringBytes(); coder == object.Latin1 || !strings.Contains(text, string(utf8.RuneError)) {
		return text
	}
	var exact []byte
	for units := o.Chars(); len(units) > 0; units = units[1:] {
		r := rune(units[0])
		if len(units) > 1 && utf16.DecodeRune(r, rune(units[1])) != utf8.RuneError {
			r, units = utf16.DecodeRune(r, rune(units[1])), units[1:]
		}
		if utf16.IsSurrogate(r) {
			exact = append(exact, surrogateLead, continuation|byte(r>>6&sixBits), continuation|byte(r&sixBits))
		} else {
			exact = utf8.AppendRune(exact, r)
		}
	}
	return string(exact)
}

// Named is a Go string type that stands for instances of a Java class: an enum, or one that spelledClasses lists.
type Named interface{ JavaClass() string }

const pathClass, fileClass, bigDecimal = "java/nio/file/Path", "java/io/File", "java/math/BigDecimal"

// spelledClasses are those whose instances Go holds as text, by what makes one of a String.
var spelledClasses = map[string]func(j *script, text object.Value) object.Value{
	pathClass: func(j *script, text object.Value) object.Value {
		return j.get(j.new(fileClass, "("+aString+")V", text), "toPath", pathClass)
	},
	fileClass:        constructor(fileClass),
	bigDecimal:       constructor(bigDecimal),
	"java/net/URI":   constructor("java/net/URI"),
	"java/util/UUID": factory("java/util/UUID", "fromString"),
}

func constructor(class string) func(*script, object.Value) object.Value {
	return func(j *script, text object.Value) object.Value { return j.new(class, "("+aString+")V", text) }
}

func factory(class, method string) func(*script, object.Value) object.Value {
	return func(j *script, text object.Value) object.Value {
		return j.static(class, method, "("+aString+")L"+class+";", text)
	}
}

func isEnum(c *object.Class) bool {
	return c.Super.Get() != nil && jdkName(c.Super.Get()) == "java/lang/Enum"
}

// spelled makes an instance of a class from its text, or returns null if the class has no such form.
func spelled(t *Thread, class *object.Class, text string) (object.Handle, error) {
	j := &script{t: t}
	var made object.Value
	if parse := spelledClasses[jdkName(class)]; parse != nil {
		made = parse(j, j.text(text))
	} else if isEnum(class) {
		made = j.static("java/lang/Enum", "valueOf", "(Ljava/lang/Class;"+aString+")Ljava/lang/Enum;", class.Mirror().Value(), j.text(text))
	}
	return made.Handle, j.err
}

// spelling is the reverse of spelled.
func spelling(t *Thread, v object.Value) (text string, ok bool, err error) {
	class, method := v.Handle.Class(), ""
	switch {
	case isA(t, class, "java/lang/Enum"):
		method = "name"
	case isA(t, class, bigDecimal):
		method = "toPlainString"
	case isA(t, class, pathClass), isA(t, class, fileClass), isA(t, class, "java/lang/CharSequence"), spelledClasses[jdkName(class)] != nil:
		method = "toString"
	default:
		return "", false, nil
	}
	result, err := t.Call(v.Handle, method, "()"+aString)
	if err != nil || result.Handle.IsNull() {
		return "", true, err
	}
	return textOf(result.Handle.Get()), true, nil
}
