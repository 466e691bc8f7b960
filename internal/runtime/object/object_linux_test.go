package object_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

func TestWidening(t *testing.T) {
	// JLS 5.1.2, with the identities.
	wider := map[classfile.Kind]string{'Z': "Z", 'B': "BSIJFD", 'S': "SIJFD", 'C': "CIJFD", 'I': "IJFD", 'J': "JFD", 'F': "FD", 'D': "D"}
	for from, targets := range wider {
		for to := range wider {
			if _, ok := object.Int(0).Widen(from, to); ok != strings.ContainsRune(targets, rune(to)) {
				t.Errorf("%v widens to %v: %t", from, to, ok)
			}
		}
	}
	for _, test := range []struct {
		from, to    classfile.Kind
		value, want object.Value
	}{
		{'B', 'J', object.Int(-2), object.Long(-2)},
		{'C', 'D', object.Int(0xffff), object.Double(65535)},
		{'I', 'F', object.Int(1<<24 + 1), object.Float(1 << 24)},
		{'J', 'F', object.Long(1<<60 + 1<<36 + 1), object.Float(1<<60 + 1<<37)}, // a detour through double would round down
		{'F', 'D', object.Float(float32(math.Inf(-1))), object.Double(math.Inf(-1))},
	} {
		if got, _ := test.value.Widen(test.from, test.to); got != test.want {
			t.Errorf("%v to %v: %#x, want %#x", test.from, test.to, got.Bits, test.want.Bits)
		}
	}
}

func TestStoresNarrowAndLoadsExtend(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	stored := object.Long(-0x7071727374757677)
	for kind, want := range map[classfile.Kind]object.Value{
		'B': object.Int(-0x77), 'S': object.Int(-0x7677), 'C': object.Int(0x8989), 'I': object.Int(-0x74757677), 'J': stored,
	} {
		array := c.Hold(c.NewPrimitiveArray(kind, 3)).Get()
		size := uint64(kind.Size())
		array.Store(object.ElementsOffset+size, kind, stored)
		if got := array.Load(object.ElementsOffset+size, kind); got != want {
			t.Errorf("%v: loaded %#x, want %#x", kind, got.Bits, want.Bits)
		}
		if data := array.Bytes(); len(data) != 3*kind.Size() || slices.Max(data[:size]) != 0 || slices.Max(data[2*size:]) != 0 {
			t.Errorf("%v: the array holds %x", kind, data)
		}
	}
}

func TestStringsKeepTheirUnits(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.SampledFrom([]uint16{0x7f, 0xff, 0xffff}).Draw(t, "limit")
		units := rapid.SliceOf(rapid.Uint16Max(limit)).Draw(t, "units")
		s := c.Hold(c.NewStringOfChars(units)).Get()
		_, coder := s.StringBytes()
		if wide := slices.ContainsFunc(units, func(u uint16) bool { return u > 0xff }); wide != (coder == object.UTF16) {
			t.Fatalf("coder %d", coder)
		}
		if !slices.Equal(s.Chars(), units) || s.Text() != string(utf16.Decode(units)) {
			t.Fatalf("read back %x, %q", s.Chars(), s.Text())
		}
	})
}

func TestNames(t *testing.T) {
	c := coretest.New(t, heap.Config{})
	for class, want := range map[*object.Class][4]string{
		c.Class("java/util/Map$Entry"):  {"java.util.Map$Entry", "java.util.Map$Entry", "Ljava/util/Map$Entry;", "java/util"},
		c.Class("[[Ljava/lang/String;"): {"[[Ljava.lang.String;", "java.lang.String[][]", "[[Ljava/lang/String;", "java/lang"},
		c.Class("[J"):                   {"[J", "long[]", "[J", ""},
		c.Globals.Primitive('V'):        {"void", "void", "V", ""},
	} {
		if got := [4]string{class.String(), class.SourceName(), class.Descriptor(), class.Package()}; got != want || class.Mirror().Mirrored() != class {
			t.Errorf("%q, want %q", got, want)
		}
	}
	text := c.Class("java/lang/String")
	m := text.DeclaredMethod("getChars", "(II[CI)V")
	if m.String() != "void java.lang.String.getChars(int, int, char[], int)" || m.ArgSlots() != 5 || &text.Methods.Get()[m.Index()] != m {
		t.Errorf("%s has %d slots and index %d", m, m.ArgSlots(), m.Index())
	}
}
