// Package mutf8 converts the modified UTF-8 of class files (JVMS 4.4.7), in
// which each UTF-16 code unit is encoded on its own and NUL takes two bytes.
package mutf8

import (
	"unicode/utf16"
	"unicode/utf8"
)

// next decodes the first code unit of s. A malformed byte has size 0.
func next(s string) (unit uint16, size int) {
	switch c := uint16(s[0]); {
	case c < 0x80:
		return c, 1
	case c&0xe0 == 0xc0 && len(s) >= 2 && s[1]&0xc0 == 0x80:
		return c&0x1f<<6 | uint16(s[1]&0x3f), 2
	case c&0xf0 == 0xe0 && len(s) >= 3 && s[1]&0xc0 == 0x80 && s[2]&0xc0 == 0x80:
		return c&0x0f<<12 | uint16(s[1]&0x3f)<<6 | uint16(s[2]&0x3f), 3
	}
	return utf8.RuneError, 0
}

// encodedSize returns the length of a code unit's shortest encoding.
func encodedSize(unit uint16) int {
	switch {
	case 0 < unit && unit < 0x80:
		return 1
	case unit < 0x800:
		return 2
	}
	return 3
}

// Valid reports whether s is well formed. Old class files may use encodings
// that are longer than needed, which overlong allows.
func Valid(s string, overlong bool) bool {
	for s = s[plainPrefix(s):]; s != ""; {
		unit, size := next(s)
		if shortest := encodedSize(unit); size < shortest || size > shortest && !overlong {
			return false
		}
		s = s[size:]
	}
	return true
}

// Decode returns the UTF-16 code units of s. A malformed byte becomes U+FFFD.
func Decode(s string) []uint16 {
	units := make([]uint16, 0, len(s))
	for s != "" {
		unit, size := next(s)
		units = append(units, unit)
		s = s[max(size, 1):]
	}
	return units
}

// Encode returns the modified UTF-8 of UTF-16 code units.
func Encode(units []uint16) string {
	b := make([]byte, 0, len(units))
	for _, u := range units {
		switch encodedSize(u) {
		case 1:
			b = append(b, byte(u))
		case 2:
			b = append(b, 0xc0|byte(u>>6), 0x80|byte(u&0x3f))
		default:
			b = append(b, 0xe0|byte(u>>12), 0x80|byte(u>>6&0x3f), 0x80|byte(u&0x3f))
		}
	}
	return string(b)
}

// ToUTF8 converts to standard UTF-8. A lone surrogate becomes U+FFFD.
func ToUTF8(s string) string {
	if plainPrefix(s) == len(s) {
		return s
	}
	return string(utf16.Decode(Decode(s)))
}

// FromUTF8 converts from standard UTF-8.
func FromUTF8(s string) string {
	if plainPrefix(s) == len(s) {
		return s
	}
	return Encode(utf16.Encode([]rune(s)))
}

// plainPrefix returns how many leading bytes are ASCII other than NUL, on which both encodings agree.
func plainPrefix(s string) int {
	for i := range len(s) {
		if s[i] == 0 || s[i] >= utf8.RuneSelf {
			return i
		}
	}
	return len(s)
}
