package font

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"unicode/utf16"

	"github.com/go-text/typesetting/font/opentype"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	imagefixed "golang.org/x/image/math/fixed"
)

func styleOf(size float64, how Rendering) *Style {
	s, _ := NewStyle([4]float64{size, 0, 0, size})
	s.Rendering = how
	return &s
}

func parsed(t testing.TB, file []byte) *Font {
	f, err := Parse(file, 0)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestOutlinesAgreeWithAnotherParser(t *testing.T) {
	ours, style := parsed(t, goregular.TTF), styleOf(40, Smooth)
	style.Fractional = true
	theirs, _ := sfnt.Parse(goregular.TTF)
	for g := range ours.Glyphs {
		o, advance, err := ours.Fitted(Glyph(g), style)
		box, wantAdvance, _ := theirs.GlyphBounds(nil, sfnt.GlyphIndex(g), imagefixed.I(40), 0)
		low, high := o.controlBox()
		worst := math.Abs(float64(advance.X)*64 - float64(wantAdvance))
		for _, d := range []int32{high.X - low.X - int32(box.Max.X-box.Min.X), high.Y + int32(box.Min.Y), low.Y + int32(box.Max.Y)} {
			worst = max(worst, math.Abs(float64(d)))
		}
		if err != nil || worst > 2 {
			t.Fatalf("glyph %d: %v; it has %v to %v and %v, not %v and %v", g, err, low, high, advance, box, wantAdvance)
		}
	}
}

func TestHintingPutsLettersOnThePixels(t *testing.T) {
	f := parsed(t, goregular.TTF)
	names, _ := sfnt.Parse(goregular.TTF)
	g, _ := names.GlyphIndex(nil, 'H')
	for size := 9.0; size < 20; size++ {
		o, advance, err := f.Fitted(Glyph(g), styleOf(size, Sharp))
		_, high := o.controlBox()
		if err != nil || high.Y%64 != 0 || advance.X != float32(int(advance.X)) {
			t.Errorf("at %v: top %d, advance %v, %v", size, high.Y, advance, err)
		}
	}
}

func run(program []byte) (*machine, error) {
	m := (&hinter{depth: 64, storage: 2, twilight: 4, values: data{0, 100}}).machineFor(size{scale: one, pixelsPerEm: 12})
	m.isPreparing = true
	return m, m.start(program)
}

func TestInstructions(t *testing.T) {
	for name, c := range map[string]struct {
		program string
		want    []int32
	}{
		"IF and ELSE":     {"\xb0\x00\x58\xb0\x01\x58\x59\x1b\xb0\x07\x59", []int32{7}},
		"FDEF, LOOPCALL":  {"\xb0\x05\x2c\x20\x60\x2d\xb2\x03\x04\x05\x2a", []int32{48}},
		"ROLL, MPPEM":     {"\xb1\x01\x02\x4b\x8a", []int32{2, 12, 1}},
		"RTHG, ROUND":     {"\x19\xb8\xff\x9c\x68", []int32{-96}},
		"MIAP rounds, GC": {"\xb0\x00\x16\xb1\x01\x00\x3f\xb0\x01\x46", []int32{128}},
		"a missing point": {"\xb0\x63\x2f\xb0\x63\x46", []int32{0}},
	} {
		m, err := run([]byte(c.program))
		if err != nil || !slices.Equal(m.stack, c.want) {
			t.Errorf("%s: got %v, %v", name, m.stack, err)
		}
	}
	for name, program := range map[string]string{"a loop": "\xb8\xff\xfd\x1c", "recursion": "\xb0\x00\x2c\xb0\x00\x2b\x2d\xb0\x00\x2b", "a flood": "\x4b\xb8\xff\xfc\x1c"} {
		if _, err := run([]byte(program)); !errors.Is(err, ErrInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func encrypt(plain string, key uint16) (cipher []byte) {
	for _, b := range []byte("salt" + plain) {
		c := b ^ byte(key>>8)
		cipher, key = append(cipher, c), (uint16(c)+key)*52845+22719
	}
	return cipher
}

// type1Font has an A that is a bar of 100 by 500, drawn in a subroutine, and puts one above it for Aacute.
func type1Font(inHex bool) []byte {
	number := func(values ...int32) (code []byte) {
		for _, v := range values {
			code = binary.BigEndian.AppendUint32(append(code, 255), uint32(v))
		}
		return code
	}
	entry := func(name, format string, operands ...any) string {
		program := encrypt(fmt.Sprintf(format, operands...), 4330)
		return fmt.Sprintf("%s %d RD %s ND\n", name, len(program), program)
	}
	bar := func(name string) string {
		return entry(name, "%s\x0d%s\x16%s\x0a\x0e", number(200, 600), number(0), number(0))
	}
	cipher := encrypt("/Subrs 1 array\n"+entry("dup 0", "%s\x06%s\x07%s\x06\x09\x0b", number(100), number(500), number(-100))+
		"/CharStrings 3 dict\n"+bar("/A")+bar("/acute")+entry("/Aacute", "%s\x0d%s\x0c\x06", number(200, 700), number(200, 0, 600, 'A', 194)), 55665)
	if inHex {
		cipher = fmt.Appendf(nil, "%x\n0000\ncleartomark", cipher)
	}
	return append([]byte("%!PS-AdobeFont-1.0\n/FontBBox {0 -200 700 1100} def\ncurrentfile eexec\n"), cipher...)
}

func TestType1(t *testing.T) {
	for _, inHex := range []bool{false, true} {
		f := parsed(t, type1Font(inHex))
		o, advance, err := f.Fitted(f.GlyphFor('Á'), styleOf(10, Sharp))
		b := o.Render(Sharp)
		want := slices.Concat(bytes.Repeat([]byte{255}, 5), []byte{0}, bytes.Repeat([]byte{255}, 5))
		if err != nil || advance.X != 7 || b.Left != 2 || b.Top != -11 || !bytes.Equal(b.Pix, want) {
			t.Errorf("got %+v, advance %v, %v", b, advance, err)
		}
	}
}

func TestAStrokeBetweenPixelsIsNotLost(t *testing.T) {
	f := parsed(t, type1Font(false))
	o, _, _ := f.Fitted(f.GlyphFor('A'), styleOf(4, Sharp))
	o.dropout.fillsStubs = true
	if b := o.Render(Sharp); !bytes.Equal(b.Pix, []byte{255, 255}) {
		t.Errorf("sharp: %+v", b)
	}
	if b := o.Render(Smooth); len(b.Pix) != 4 || math.Abs(float64(b.Pix[0])+float64(b.Pix[1])-0.4*255) > 3 {
		t.Errorf("smooth: %+v", b)
	}
}

func TestThickeningKeepsTheLeftAndTheBottom(t *testing.T) {
	f, style := parsed(t, type1Font(false)), styleOf(100, Smooth)
	style.Bold = true
	o, _ := f.Outline(f.GlyphFor('A'), style)
	if low, high := o.Bounds(); low != (Point{1280, 0}) || high != (Point{2120, 3400}) {
		t.Errorf("got %v to %v", low, high)
	}
}

func shaperOf(file []byte, text string) (*Shaper, *Run) {
	s, r := NewShaper(file), &Run{Text: utf16.Encode([]rune(text)), Size: 12, Script: 25, Kerning: true, Ligatures: true}
	r.End = len(r.Text)
	r.Runes(0, r.End, func(_ int, c rune) { s.Glyphs[c] = Glyph(c%50 + 1) })
	return s, r
}

func TestShapingTakesTheCallersGlyphs(t *testing.T) {
	for _, file := range [][]byte{goregular.TTF, nil} {
		s, r := shaperOf(file, "a😀b")
		placed := s.Shape(r)
		if len(placed) != 3 || placed[1].Glyph != s.Glyphs['😀'] || placed[2].Index != 3 {
			t.Errorf("got %+v", placed)
		}
	}
}

// smallFont is the first glyphs of a real font, with all its programs.
func smallFont() []byte {
	const glyphs = 12
	t := maps.Clone(readTables(goregular.TTF, 0))
	end := 2 * t["loca"].u16(2*glyphs)
	t["glyf"], t["loca"], t["hmtx"] = t["glyf"][:end], t["loca"][:2*glyphs+2], t["hmtx"][:4*glyphs]
	t["name"], t["post"] = t["name"][:200], t["post"][:32]
	var list []opentype.Table
	for _, name := range slices.Sorted(maps.Keys(t)) {
		list = append(list, opentype.Table{Tag: opentype.MustNewTag(name), Content: t[name]})
	}
	return opentype.WriteTTF(list)
}

func FuzzFont(f *testing.F) {
	f.Add(smallFont(), uint8(12))
	f.Add(type1Font(false), uint8(13))
	f.Add(type1Font(true), uint8(14))
	f.Fuzz(func(t *testing.T, file []byte, size uint8) {
		_, _ = Describe(file, 0)
		font, err := Parse(file, 0)
		if err != nil {
			return
		}
		style := styleOf(float64(size), Rendering(size&3))
		style.Bold, style.Italic = size&4 != 0, size&8 != 0
		for g := range min(font.Glyphs, 12) {
			o, _, _ := font.Fitted(Glyph(g), style)
			o.Bounds()
			if b := o.Render(style.Rendering); len(b.Pix) != b.Stride*b.Height {
				t.Fatalf("a bitmap of %d rows of %d has %d bytes", b.Height, b.Stride, len(b.Pix))
			}
		}
	})
}

// FuzzGlyph reaches the instructions and the outlines of a glyph without the tables around it.
func FuzzGlyph(f *testing.F) {
	font := parsed(f, goregular.TTF)
	source := font.source.(*trueType)
	for _, g := range []Glyph{5, 40, 70, 140} {
		f.Add([]byte(source.glyphData(g)), uint8(g))
	}
	f.Fuzz(func(t *testing.T, glyph []byte, size uint8) {
		source.glyphs, source.places = glyph, data{0, 0}
		if o, _, err := font.Fitted(0, styleOf(float64(size&31), Sharp)); err == nil {
			o.Render(Sharp)
		} else if !errors.Is(err, ErrInvalid) {
			t.Fatal(err)
		}
	})
}

// FuzzCharstring does so for Type 1, whose encryption would hide the programs from the fuzzer.
func FuzzCharstring(f *testing.F) {
	font := parsed(f, type1Font(false))
	source := font.source.(*type1)
	for _, program := range source.programs {
		f.Add([]byte(program))
	}
	f.Fuzz(func(t *testing.T, program []byte) {
		source.programs[0] = program
		if o, _, err := font.Fitted(0, styleOf(12, Smooth)); err == nil {
			o.Render(Smooth)
		} else if !errors.Is(err, ErrInvalid) {
			t.Fatal(err)
		}
	})
}
