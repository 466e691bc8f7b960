package object

import (
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// The values of String.coder.
const (
	Latin1 int8 = 0
	UTF16  int8 = 1
)

// StringBytes views the storage of a java.lang.String, and tells its coding.
func (o Object) StringBytes() ([]byte, int8) {
	offsets := &GlobalsOf(o.base).Offsets
	return Elements[byte](o.Object(offsets.StringValue)), Get[int8](o, offsets.StringCoder)
}

// Chars copies a java.lang.String's UTF-16 units.
func (o Object) Chars() []uint16 {
	data, coder := o.StringBytes()
	units := make([]uint16, len(data)>>coder)
	if coder == UTF16 {
		copy(UnitBytes(units), data)
		return units
	}
	for i, b := range data {
		units[i] = uint16(b)
	}
	return units
}

// Text copies a java.lang.String as UTF-8; null is empty. An unpaired surrogate becomes U+FFFD.
func (o Object) Text() string {
	if o.IsNull() {
		return ""
	}
	if data, coder := o.StringBytes(); coder == Latin1 && IsASCII(data) {
		return string(data)
	}
	return string(utf16.Decode(o.Chars()))
}

// Text copies a java.lang.String as UTF-8; null is empty.
func (h Handle) Text() string { return h.Get().Text() }

// UnitBytes views UTF-16 units as a String stores them.
func UnitBytes(units []uint16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(units))), 2*len(units))
}

// IsASCII reports whether text means the same in Latin-1 and in UTF-8.
func IsASCII[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
