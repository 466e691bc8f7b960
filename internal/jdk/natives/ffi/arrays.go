package ffi

// JNI's functions for arrays and strings. A copy that C gets comes from its own malloc.

import (
	"bytes"
	"math"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// The modes in which C releases a copy of an array, but for zero, which copies it back and frees it.
const commitMode, abortMode = 1, 2

// longestUTF leaves room for a zero byte.
const longestUTF = math.MaxInt32 - 1

// copyForC copies some bytes, ends them with a zero character, and says so through a pointer that may be null.
func copyForC(data []byte, isCopy uint64) (uint64, error) {
	const terminator = 8 // with room for a loan's guard
	copied := uint64(callC(process.c.malloc, uintptr(len(data)+terminator)))
	if copied == 0 {
		return 0, throw.New(throw.OutOfMemory, "C heap space")
	}
	room := sliceAt[byte](copied, len(data)+terminator)
	clear(room[copy(room, data):])
	setFlag(isCopy, true)
	return copied, nil
}

func setFlag(address uint64, value bool) {
	if address != 0 {
		*at[bool](address) = value
	}
}

func getArrayLength(x *env, f *cabi.Frame) (uint64, error) {
	array, err := x.nonNull(f.Integers[1])
	if err != nil {
		return 0, err
	}
	return uint64(array.Length()), nil
}

func newObjectArray(x *env, f *cabi.Frame) (uint64, error) {
	c, err := x.initializedClass(f.Integers[2])
	if err == nil {
		c, err = x.Loaders.ArrayOf(x.Thread, c)
	}
	if err != nil {
		return 0, err
	}
	array, err := x.NewArray(c, int32(f.Integers[1]))
	if first := x.object(f.Integers[3]); err == nil && !first.IsNull() {
		for i := range int(array.Length()) {
			array.SetElement(i, first)
		}
	}
	return x.give(array, err)
}

func (x *env) element(f *cabi.Frame) (array object.Object, index int, err error) {
	array, err = x.nonNull(f.Integers[1])
	index = int(int32(f.Integers[2]))
	if err == nil && (index < 0 || index >= int(array.Length())) {
		err = throw.New(throw.ArrayIndexOutOfBounds, "Index %d out of bounds for length %d", index, array.Length())
	}
	return array, index, err
}

func getObjectArrayElement(x *env, f *cabi.Frame) (uint64, error) {
	array, index, err := x.element(f)
	if err != nil {
		return 0, err
	}
	return x.local(array.Element(index)), nil
}

func setObjectArrayElement(x *env, f *cabi.Frame) (uint64, error) {
	array, index, err := x.element(f)
	if err != nil {
		return 0, err
	}
	value, c := x.object(f.Integers[3]), array.Class()
	if !value.IsNull() && !value.IsInstanceOf(c.Component.Get()) {
		inner := strings.Repeat("[]", classfile.Dimensions(c.Name())-1)
		return 0, throw.New(throw.ArrayStore, "type mismatch: can not store %s to %s[%d]%s", value.Class(), c.Element(), index, inner)
	}
	array.SetElement(index, value)
	return 0, nil
}

func newArray(kind classfile.Kind) body {
	return func(x *env, f *cabi.Frame) (uint64, error) {
		return x.give(x.NewPrimitiveArray(kind, int(int32(f.Integers[1]))))
	}
}

func getArrayElements(classfile.Kind) body {
	return func(x *env, f *cabi.Frame) (uint64, error) {
		array, err := x.nonNull(f.Integers[1])
		if err != nil {
			return 0, err
		}
		return copyForC(array.Bytes(), f.Integers[2])
	}
}

func releaseArrayElements(classfile.Kind) body {
	return func(x *env, f *cabi.Frame) (uint64, error) {
		array, elements, mode := x.object(f.Integers[1]), f.Integers[2], int32(f.Integers[3])
		if mode != abortMode && !array.IsNull() && elements != 0 {
			copy(array.Bytes(), sliceAt[byte](elements, len(array.Bytes())))
		}
		if mode != commitMode {
			callC(process.c.free, uintptr(elements))
		}
		return 0, nil
	}
}

// direction is that of a copy.
type direction bool

const outOfJava, intoJava direction = false, true

func arrayRegion(d direction) func(classfile.Kind) body {
	return func(kind classfile.Kind) body {
		return func(x *env, f *cabi.Frame) (uint64, error) {
			array, err := x.nonNull(f.Integers[1])
			start, count := int(int32(f.Integers[2])), int(int32(f.Integers[3]))
			switch {
			case err != nil:
				return 0, err
			case count < 0:
				return 0, throw.New(throw.ArrayIndexOutOfBounds, "Length %d is negative", count)
			case start < 0 || start > int(array.Length())-count:
				return 0, throw.New(throw.ArrayIndexOutOfBounds, "Array region %d..%d out of bounds for length %d", start, start+count, array.Length())
			}
			to, from := sliceAt[byte](f.Integers[4], count*kind.Size()), array.Bytes()[start*kind.Size():][:count*kind.Size()]
			if d == intoJava {
				to, from = from, to
			}
			copy(to, from)
			return 0, nil
		}
	}
}

// getArrayCritical gives C the elements themselves. They cannot move, because the thread now stays running.
func getArrayCritical(x *env, f *cabi.Frame) (uint64, error) {
	array, err := x.nonNull(f.Integers[1])
	if err != nil {
		return 0, err
	}
	x.Critical++
	setFlag(f.Integers[2], false)
	return uint64(uintptr(array.At(object.ElementsOffset))), nil
}

func releaseArrayCritical(x *env, _ *cabi.Frame) (uint64, error) {
	x.Critical = max(x.Critical-1, 0)
	return 0, nil
}

func newString(x *env, f *cabi.Frame) (uint64, error) {
	length := int32(f.Integers[2])
	if length < 0 {
		return 0, throw.New(throw.NegativeArraySize, "%d", length)
	}
	return x.give(x.NewStringOfChars(sliceAt[uint16](f.Integers[1], int(length))))
}

func newStringUTF(x *env, f *cabi.Frame) (uint64, error) {
	if f.Integers[1] == 0 {
		return 0, nil
	}
	return x.give(x.newStringOfUTF(f.Integers[1]))
}

func (x *env) newStringOfUTF(address uint64) (object.Object, error) {
	text := viewCString(uintptr(address))
	if object.IsASCII(text) || utf8.ValidString(text) { // libraries pass standard UTF-8 too, which differs only outside the BMP
		return x.NewString(text)
	}
	return x.NewStringOfChars(mutf8.Decode(text))
}

// units views a string's characters, if they are stored as such, and else copies them.
func units(s object.Object, start, count int) []uint16 {
	data, coder := s.StringBytes()
	if coder == object.UTF16 {
		return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/2)[start:][:count]
	}
	wide := make([]uint16, count)
	for i, c := range data[start:][:count] {
		wide[i] = uint16(c)
	}
	return wide
}

// utf is a part of a string in modified UTF-8. It may be a view, as short-lived as s.
func utf(s object.Object, start, count int) []byte {
	if data, coder := s.StringBytes(); coder == object.Latin1 {
		if part := data[start:][:count]; object.IsASCII(part) && bytes.IndexByte(part, 0) < 0 {
			return part
		}
	}
	return []byte(mutf8.Encode(units(s, start, count)))
}

func lengthOf(s object.Object) int {
	data, coder := s.StringBytes()
	return len(data) >> coder
}

// onString adapts a function whose first argument is a string.
func onString(run func(s object.Object, f *cabi.Frame) (uint64, error)) body {
	return func(x *env, f *cabi.Frame) (uint64, error) {
		s, err := x.nonNull(f.Integers[1])
		if err != nil {
			return 0, err
		}
		return run(s, f)
	}
}

func getStringLength(s object.Object, _ *cabi.Frame) (uint64, error) { return uint64(lengthOf(s)), nil }

func getStringUTFLength(most uint64) body {
	return onString(func(s object.Object, _ *cabi.Frame) (length uint64, _ error) {
		const piece = 1 << 16 // so that a long string needs no copy of its size
		for start := 0; start < lengthOf(s); start += piece {
			length += uint64(len(utf(s, start, min(piece, lengthOf(s)-start))))
		}
		return min(length, most), nil
	})
}

// isUnborn reports whether a string comes from AllocObject, and has no characters to give.
func isUnborn(s object.Object) bool {
	return s.Object(object.GlobalsOf(arena.BaseOf(s.Class())).Offsets.StringValue).IsNull()
}

func getStringChars(s object.Object, f *cabi.Frame) (uint64, error) {
	if isUnborn(s) {
		return 0, nil
	}
	return copyForC(object.UnitBytes(units(s, 0, lengthOf(s))), f.Integers[2])
}

func getStringUTFChars(s object.Object, f *cabi.Frame) (uint64, error) {
	if isUnborn(s) {
		return 0, nil
	}
	return copyForC(utf(s, 0, lengthOf(s)), f.Integers[2])
}

func releaseString(_ *env, f *cabi.Frame) (uint64, error) {
	callC(process.c.free, uintptr(f.Integers[2]))
	return 0, nil
}

func stringRegion(s object.Object, f *cabi.Frame) (start, count int, err error) {
	start, count = int(int32(f.Integers[2])), int(int32(f.Integers[3]))
	if start < 0 || count < 0 || start > lengthOf(s)-count {
		err = throw.Bare("java/lang/StringIndexOutOfBoundsException")
	}
	return start, count, err
}

func getStringRegion(s object.Object, f *cabi.Frame) (uint64, error) {
	start, count, err := stringRegion(s, f)
	if err == nil {
		copy(sliceAt[uint16](f.Integers[4], count), units(s, start, count))
	}
	return 0, err
}

func getStringUTFRegion(s object.Object, f *cabi.Frame) (uint64, error) {
	start, count, err := stringRegion(s, f)
	if err == nil && f.Integers[4] != 0 {
		text := utf(s, start, count)
		room := sliceAt[byte](f.Integers[4], len(text)+1)
		room[copy(room, text)] = 0
	}
	return 0, err
}
