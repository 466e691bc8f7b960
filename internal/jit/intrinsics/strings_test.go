//go:build (linux || darwin) && (amd64 || arm64)

package intrinsics

import (
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/runtime/object"
)

// A text is an array of characters in one of three codings.
type text struct {
	object.Object
	coding
}

type coding int

const (
	inLatin1 coding = iota
	inUTF16
	inChars
)

// text makes n characters, each one of an alphabet if there is any.
func (r *rig) text(c coding, n int, alphabet ...int) text {
	t := text{coding: c}
	switch c {
	case inLatin1:
		t.Object = r.array('B', n)
	case inUTF16:
		t.Object = r.array('B', 2*n)
	case inChars:
		t.Object = r.array('C', n)
	}
	for i := 0; i < n && alphabet != nil; i++ {
		t.set(i, alphabet[r.IntN(len(alphabet))])
	}
	return t
}

func (t text) set(i, char int) {
	if b := t.Bytes(); t.coding == inLatin1 {
		b[i] = byte(char)
	} else {
		b[2*i], b[2*i+1] = byte(char), byte(char>>8)
	}
}

func (t text) chars() (chars []int) {
	for b := range slices.Chunk(t.Bytes(), 1+truth(t.coding != inLatin1)) {
		chars = append(chars, int(b[0])|int(b[len(b)-1])<<8*(len(b)-1))
	}
	return chars
}

func TestCompareTo(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		for c, class := range map[coding]string{inLatin1: stringLatin1, inUTF16: stringUTF16} {
			name := Name{class, "compareTo", "([B[B)I"}
			r.eachLength(func(n int) {
				a, b := r.text(c, n), r.text(c, max(0, n+r.IntN(5)-2))
				r.nearCopy(b.Bytes(), a.Bytes())
				r.check(name, func() int {
					x, y := a.chars(), b.chars()
					for i := range min(len(x), len(y)) {
						if x[i] != y[i] {
							return x[i] - y[i]
						}
					}
					return len(x) - len(y)
				}, a.Object, b.Object)
			})
			r.refuses(name, null, r.array('B', 2))
			r.refuses(name, r.array('B', 2), null)
		}
	})
}

func TestCountPositives(t *testing.T) {
	name := Name{stringCoding, "countPositives", "([BII)I"}
	onEachCPU(t, func(r *rig) {
		r.eachLength(func(n int) {
			array, from := r.window('B', n)
			positives := min(n, r.IntN(2*n+1))
			for i := range part(array, from, positives) {
				array.Bytes()[from+i] &= 0x7f
			}
			if positives < n {
				array.Bytes()[from+positives] |= 0x80
			}
			r.refuses(name, array, from, int(array.Length())-from+1)
			r.check(name, func() int { return positives }, array, from, n)
		})
		r.refuses(name, null, 0, 0)
		r.refuses(name, r.array('B', 4), -1, 2)
	})
}

func TestIndexOfChar(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		for c, class := range map[coding]string{inLatin1: stringLatin1, inUTF16: stringUTF16} {
			name, char := Name{class, "indexOfChar", "([BIII)I"}, 0xe9|0x100*int(c)
			r.eachLength(func(n int) {
				s := r.text(c, n+1, 0x01, 0xe901, 0xe9e8, 0x1e9-int(1-c))
				s.set(r.IntN(n+1), char)
				s.set(r.IntN(n+1), char)
				from, end := r.IntN(n+2)/r.choose(1, 8), n+1-r.IntN(n+2)/r.choose(1, 8)
				r.check(name, func() int {
					if i := slices.Index(s.chars()[from:max(from, end)], char); i >= 0 {
						return from + i
					}
					return -1
				}, s.Object, char, from, end)
			})
			s := r.text(c, longest+100, 'a')
			s.set(50, 'b')
			for _, args := range [][]any{{null, 1, 0, 1}, {s.Object, 1, -1, 1}, {s.Object, 1, 0, longest + 101}, {s.Object, 1, 0, longest + 100}} {
				r.refuses(name, args...)
			}
			r.check(name, func() int { return 50 }, s.Object, int('b'), 0, longest+100)
		}
		r.check(Name{stringUTF16, "indexOfChar", "([BIII)I"}, func() int { return -1 }, r.text(inUTF16, 3, 7).Object, 0x10007, 0, 3)
	})
}

func (r *rig) choose(choices ...int) int { return choices[r.IntN(len(choices))] }

func TestIndexOf(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		for name, codings := range map[Name][2]coding{
			{stringLatin1, "indexOf", "([BI[BII)I"}:            {inLatin1, inLatin1},
			{stringUTF16, "indexOfUnsafe", "([BI[BII)I"}:       {inUTF16, inUTF16},
			{stringUTF16, "indexOfLatin1Unsafe", "([BI[BII)I"}: {inUTF16, inLatin1},
		} {
			r.eachLength(func(n int) {
				count, m := n+1, 1+r.IntN(min(n+3, r.choose(3, 8, 70)))
				s, pattern := r.text(codings[0], count+r.IntN(9), 0xf1, 0xf1, 2, 0xf1f1), r.text(codings[1], m+r.IntN(2), 0xf1, 2)
				if chars, at := pattern.chars(), r.IntN(count); r.IntN(2) == 0 {
					for i := range min(m, len(s.chars())-at) {
						s.set(at+i, chars[i])
					}
				}
				from := r.IntN(count+1) / r.choose(1, 20)
				r.check(name, func() int {
					for i, x, y := from, s.chars(), pattern.chars()[:m]; i+m <= count; i++ {
						if slices.Equal(x[i:i+m], y) {
							return i
						}
					}
					return -1
				}, s.Object, count, pattern.Object, m, from)
			})
			s, pattern := r.text(codings[0], 20_000, 'a').Object, r.text(codings[1], 999, 'a')
			pattern.set(997, 'b')
			p := pattern.Object
			for _, args := range [][]any{
				{null, 0, p, 1, 0}, {s, 9, null, 1, 0}, {s, 20_001, p, 1, 0}, {s, 2000, p, 1000, 0}, {s, 9, p, 0, 0}, {s, 9, p, 1, -1},
				{s, 20_000, p, 999, 0},
			} {
				r.refuses(name, args...)
			}
			r.free()
		}
	})
}

func TestCoders(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		for _, c := range []struct {
			name     Name
			src, dst coding
			limit    int
		}{
			{Name{stringLatin1, "inflate", "([BI[CII)V"}, inLatin1, inChars, 0x100},
			{Name{stringLatin1, "inflate", "([BI[BII)V"}, inLatin1, inUTF16, 0x100},
			{Name{stringUTF16, "compress", "([CI[BII)I"}, inChars, inLatin1, 0x100},
			{Name{stringUTF16, "compress", "([BI[BII)I"}, inUTF16, inLatin1, 0x100},
			{Name{stringCoding, "implEncodeAsciiArray", "([CI[BII)I"}, inChars, inLatin1, 0x80},
		} {
			r.eachLength(func(n int) {
				from, to := r.IntN(20), r.IntN(20)
				src, dst := r.text(c.src, from+n, 0, 1, 'a', c.limit/2, c.limit-1), r.text(c.dst, to+n)
				if n > 0 && strings.HasSuffix(c.name.Descriptor, "I") && r.IntN(2) == 0 {
					src.set(from+r.IntN(n), r.choose(c.limit, 0x7fff, 0x8000, 0xffff))
				}
				r.refuses(c.name, src.Object, from+1, dst.Object, to, n)
				r.refuses(c.name, src.Object, from, dst.Object, to+1, n)
				r.refuses(c.name, src.Object, from, null, to, n)
				r.refuses(c.name, src.Object, 1, dst.Object, 1, -1)
				r.check(c.name, func() int {
					for i, char := range src.chars()[from:] {
						if char >= c.limit {
							return i
						}
						dst.set(to+i, char)
					}
					return n
				}, src.Object, from, dst.Object, to, n)
			})
		}
	})
}

func TestGetChars(t *testing.T) {
	name := Name{stringUTF16, "getChars", "([BII[CI)V"}
	onEachCPU(t, func(r *rig) {
		r.eachLength(func(n int) {
			from, to := r.IntN(20), r.IntN(20)
			src, dst := r.text(inUTF16, from+n).Object, r.text(inChars, to+n).Object
			r.refuses(name, src, from+1, from+n+1, dst, to)
			r.refuses(name, src, from, from+n, dst, to+1)
			r.refuses(name, src, from+1, from, dst, to)
			r.check(name, func() int { return copy(dst.Bytes()[2*to:], src.Bytes()[2*from:]) }, src, from, from+n, dst, to)
		})
	})
}
