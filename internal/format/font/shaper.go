package font

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	typeset "github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/language"
)

// Invisible is the glyph of a character that takes no room.
const Invisible Glyph = 0xffff

// ShapingFile gathers the tables that shaping needs into a font with no outlines. A missing table is nil.
func ShapingFile(table func(tag uint32) []byte) []byte {
	var all []opentype.Table
	for _, name := range strings.Fields("GDEF GPOS GSUB OS/2 ankr cmap feat head hhea hmtx kern kerx maxp morx") {
		if content := table(uint32(opentype.MustNewTag(name))); content != nil {
			all = append(all, opentype.Table{Tag: opentype.MustNewTag(name), Content: content})
		}
	}
	return opentype.WriteTTF(all)
}

// Shaper turns characters into glyphs and their places. It may be used by one goroutine at a time.
type Shaper struct {
	// Glyphs must have the caller's mapping of every character of a run, with 0 for one that the font lacks.
	Glyphs map[rune]Glyph

	font   *harfbuzz.Font // nil if the font has no tables, or broken ones: then each character is a glyph
	buffer *harfbuzz.Buffer
}

// overlay puts the caller's mapping before the font's own, which still serves for characters that shaping makes up.
type overlay struct {
	typeset.Cmap
	glyphs map[rune]Glyph
}

func (o overlay) Lookup(r rune) (typeset.GID, bool) {
	if g, isKnown := o.glyphs[r]; isKnown {
		return typeset.GID(g), g != 0
	}
	return o.Cmap.Lookup(r)
}

// NewShaper takes what ShapingFile gave.
func NewShaper(file []byte) *Shaper {
	s := &Shaper{Glyphs: map[rune]Glyph{}, buffer: harfbuzz.NewBuffer()}
	_ = foreign(func() error {
		face, err := typeset.ParseTTF(bytes.NewReader(file))
		if err == nil {
			face.Cmap = overlay{face.Cmap, s.Glyphs}
			s.font = harfbuzz.NewFont(face)
		}
		return err
	})
	return s
}

// Run is text in one script and direction.
type Run struct {
	Text       []uint16 // with some context on either side
	Start, End int
	Script     int // as ICU numbers them
	Size       float32

	RightToLeft, Kerning, Ligatures bool
}

// Runes visits the characters from start up to end, with their indexes.
func (r *Run) Runes(start, end int, visit func(index int, r rune)) {
	for i := start; i < end; i++ {
		if utf16.IsSurrogate(rune(r.Text[i])) && i+1 < end {
			if pair := utf16.DecodeRune(rune(r.Text[i]), rune(r.Text[i+1])); pair > 0xffff {
				visit(i, pair)
				i++
				continue
			}
		}
		visit(i, utf16.Decode(r.Text[i : i+1])[0])
	}
}

// Placed is a glyph of a shaped run, in pixels.
type Placed struct {
	Glyph   Glyph
	Index   int // of its first character, from the run's start
	Offset  Vector
	Advance Vector // the font's rules add this to the glyph's own advance
	IsMark  bool   // it has no advance
	// FromBase says that a mark is placed from where the last glyph that is no mark starts, and not from where that ends.
	FromBase bool
}

func script(code int) language.Script {
	const tags = "ZyyyZinhArabArmnBengBopoCherCoptCyrlDsrtDevaEthiGeorGothGrekGujrGuruHaniHangHebrHiraKndaKanaKhmrLaooLatn" +
		"MlymMongMymrOgamItalOryaRunrSinhSyrcTamlTeluThaaThaiTibtCansYiiiTglgHanoBuhdTagb"
	if code < 0 || code >= len(tags)/4 {
		code = 0
	}
	s, _ := language.ParseScript(tags[4*code:][:4]) // it checks only the length
	return s
}

func isIgnorable(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Shape returns glyphs from left to right.
func (s *Shaper) Shape(r *Run) (placed []Placed) {
	if s.font != nil {
		err := foreign(func() error {
			placed = s.shape(r)
			return nil
		})
		if err == nil {
			return placed
		}
		s.font = nil
	}
	r.Runes(r.Start, r.End, func(i int, c rune) {
		g := s.Glyphs[c]
		if isIgnorable(c) {
			g = Invisible
		}
		placed = append(placed, Placed{Glyph: g, Index: i - r.Start})
	})
	if r.RightToLeft {
		slices.Reverse(placed)
	}
	return placed
}

func (s *Shaper) shape(r *Run) []Placed {
	var text []rune
	var indexes []int
	add := func(i int, c rune) { text, indexes = append(text, c), append(indexes, i-r.Start) }
	r.Runes(0, r.Start, add)
	first := len(text)
	r.Runes(r.Start, r.End, add)
	count := len(text) - first
	r.Runes(r.End, len(r.Text), add)

	b := s.buffer
	b.Clear()
	b.Props = harfbuzz.SegmentProperties{Script: script(r.Script), Direction: harfbuzz.LeftToRight}
	if r.RightToLeft {
		b.Props.Direction = harfbuzz.RightToLeft
	}
	b.ClusterLevel = harfbuzz.MonotoneCharacters
	b.AddRunes(text, first, count)
	feature := func(tag string, isOn bool) harfbuzz.Feature {
		f := harfbuzz.Feature{Tag: opentype.MustNewTag(tag), Start: harfbuzz.FeatureGlobalStart, End: harfbuzz.FeatureGlobalEnd}
		if isOn {
			f.Value = 1
		}
		return f
	}
	scale := int32(min(max(r.Size, -1<<14), 1<<14) * float32(one))
	s.font.XScale, s.font.YScale = scale, scale
	b.Shape(s.font, []harfbuzz.Feature{feature("kern", r.Kerning), feature("liga", r.Ligatures)})

	placed := make([]Placed, len(b.Info))
	pixels := func(v harfbuzz.Position) float32 { return fixed(v).float() }
	for i, info := range b.Info {
		at := b.Pos[i]
		p := Placed{Glyph: Glyph(info.Glyph), Index: indexes[info.Cluster], Offset: Vector{pixels(at.XOffset), -pixels(at.YOffset)}, IsMark: at.XAdvance == 0}
		// The library hides a character behind a space of no width. Told to use another glyph, it drops the character.
		if space, _ := s.font.Face().NominalGlyph(' '); p.IsMark && info.Glyph == space && isIgnorable(text[info.Cluster]) {
			p.Glyph = Invisible
		}
		if !p.IsMark {
			p.Advance = Vector{pixels(at.XAdvance - s.font.GlyphHAdvance(info.Glyph)), pixels(at.YAdvance)}
		}
		placed[i] = p
	}
	// A mark's offset has led back over its base's advance as designed. The caller's advance will be another.
	var base harfbuzz.Position
	for i := range placed {
		switch p := &placed[i]; {
		case !p.IsMark:
			base = s.font.GlyphHAdvance(b.Info[i].Glyph)
		case !r.RightToLeft && p.Offset != Vector{}:
			p.Offset.X, p.FromBase = p.Offset.X+pixels(base), true
		}
	}
	return placed
}
