package mutf8

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestConversions(t *testing.T) {
	for _, c := range []struct{ standard, modified string }{
		{"", ""},
		{"plain", "plain"},
		{"a\x00b", "a\xc0\x80b"},
		{"é€", "é€"},
		{"😀", "\xed\xa0\xbd\xed\xb8\x80"},
	} {
		if got := FromUTF8(c.standard); got != c.modified {
			t.Errorf("FromUTF8(%q) = %q, want %q", c.standard, got, c.modified)
		}
		if got := ToUTF8(c.modified); got != c.standard {
			t.Errorf("ToUTF8(%q) = %q, want %q", c.modified, got, c.standard)
		}
	}
	if got := ToUTF8("\xed\xa0\x80\xe2"); got != "\ufffd\ufffd" {
		t.Errorf("a lone surrogate and a stray byte give %q", got)
	}
}

func TestASCIIIsNotCopied(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { ToUTF8(FromUTF8("java/lang/Object")) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAnyUnitsSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		units := rapid.SliceOf(rapid.Uint16()).Draw(t, "units")
		if s := Encode(units); !Valid(s, false) || !slices.Equal(Decode(s), units) {
			t.Fatalf("encoded as %q, decoded as %x", s, Decode(s))
		}
	})
}

func TestValid(t *testing.T) {
	for _, s := range []string{"\x00", "\x80", "a\xe2\x82", "\xc3a", "😀"} {
		if Valid(s, true) {
			t.Errorf("%q passes", s)
		}
	}
	if overlong := "\xc1\x81"; Valid(overlong, false) || !Valid(overlong, true) {
		t.Error("an overlong encoding must pass only when allowed")
	}
}
