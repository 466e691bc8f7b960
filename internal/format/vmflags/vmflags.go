// Package vmflags knows the -XX flags of HotSpot, so that every command line for it starts, and holds their values.
package vmflags

import (
	_ "embed"
	"iter"
	"math"
	"sort"
	"strconv"
	"strings"
)

// table has a line "name type class default" for each flag that java -XX:+PrintFlagsFinal shows with all unlocked.
// It is sorted, and starts with an empty line, so that a name can be searched for with nothing to build first.
//
//go:embed flags.txt
var table string

// Flag describes one flag.
type Flag struct {
	Name    string
	Type    string // as HotSpot prints it
	Class   Class
	Default string
}

// Class says who a flag is for.
type Class string

// The classes. A manageable flag may be changed while the program runs.
const (
	Product      Class = "product"
	Manageable   Class = "manageable"
	Diagnostic   Class = "diagnostic"
	Experimental Class = "experimental"
)

// Kind is the form of a flag's value.
type Kind uint8

// The kinds.
const (
	Switch Kind = iota
	Signed
	Unsigned
	Real
	Text
	Lines // each use of the flag adds one
)

// Kind tells how the flag's values are written.
func (f Flag) Kind() Kind {
	switch f.Type {
	case "bool":
		return Switch
	case "int", "intx":
		return Signed
	case "double":
		return Real
	case "ccstr":
		return Text
	case "ccstrlist":
		return Lines
	default:
		return Unsigned
	}
}

// Lookup finds a flag by name.
func Lookup(name string) (_ Flag, found bool) {
	lineAt := func(i int) string {
		line, _, _ := strings.Cut(table[strings.LastIndexByte(table[:i+1], '\n')+1:], "\n")
		return line
	}
	at, found := sort.Find(len(table)-1, func(i int) int {
		other, _, _ := strings.Cut(lineAt(i), " ")
		return strings.Compare(name, other)
	})
	if !found {
		return Flag{}, false
	}
	return parse(lineAt(at)), true
}

// All yields the flags in order of name.
func All() iter.Seq[Flag] {
	return func(yield func(Flag) bool) {
		for line := range strings.SplitSeq(strings.TrimSpace(table), "\n") {
			if !yield(parse(line)) {
				return
			}
		}
	}
}

func parse(line string) Flag {
	words := append(strings.SplitN(line, " ", 4), "")
	return Flag{words[0], words[1], Class(words[2]), words[3]}
}

// Canonical checks the value of a flag that is no Switch, and spells it as HotSpot would print it.
func (f Flag) Canonical(value string) (_ string, ok bool) {
	switch f.Kind() {
	case Signed:
		digits, negative := strings.CutPrefix(value, "-")
		n, ok := ParseSize(digits)
		if negative {
			return strconv.FormatInt(-int64(n), 10), ok && n <= math.MaxInt64
		}
		return strconv.FormatUint(n, 10), ok && n <= math.MaxInt64
	case Unsigned:
		n, ok := ParseSize(value)
		return strconv.FormatUint(n, 10), ok
	case Real:
		x, err := strconv.ParseFloat(value, 64)
		return strconv.FormatFloat(x, 'f', 6, 64), err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
	default:
		return value, true
	}
}

// ParseSize parses a decimal or 0x number with an optional k, m, g or t.
func ParseSize(text string) (size uint64, ok bool) {
	text = strings.ToLower(text)
	shift := 0
	if end := len(text) - 1; end > 0 {
		shift = 10 * (1 + strings.IndexByte("kmgt", text[end]))
		if shift > 0 {
			text = text[:end]
		}
	}
	base := 10
	if digits, isHex := strings.CutPrefix(text, "0x"); isHex {
		text, base = digits, 16
	}
	size, err := strconv.ParseUint(text, base, 64)
	return size << shift, err == nil && size <= math.MaxUint64>>shift
}

// IsOff reports whether a switch has been turned off, rather than being so by default.
func (v *Values) IsOff(name string) bool { return !v.IsOn(name) && v.Get(name).Origin != Default }
