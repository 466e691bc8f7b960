package font

import (
	"math"

	"github.com/go-text/typesetting/font/cff"
	"github.com/go-text/typesetting/font/opentype"
)

// tables are those of one face, by their tags.
type tables map[string]data

// Faces is how many a file holds.
func Faces(file []byte) int {
	const most = 256
	if len(file) >= 12 && string(file[:4]) == "ttcf" {
		return min(data(file).i32(8), most)
	}
	return 1
}

func readTables(file data, index int) tables {
	directory := file
	if string(file.part(0, 4)) == "ttcf" {
		directory = file.from(file.i32(12 + 4*index))
	}
	all := tables{}
	for i := range directory.u16(4) {
		entry := directory.part(12+16*i, 16)
		if at, size := entry.i32(8), entry.i32(12); at >= 0 && size >= 0 && at <= len(file) {
			all[string(entry[:4])] = file[at:][:min(size, len(file)-at)]
		}
	}
	return all
}

// widths is the table of advances and left bearings. Glyphs after the long entries share the last advance.
type widths struct {
	table data
	long  int
}

func (w widths) of(g Glyph) (advance, bearing int32) {
	if w.long == 0 {
		return 0, 0
	}
	last := min(int(g), w.long-1)
	bearingAt := 4*last + 2 + 2*(int(g)-last)
	if 4*last+2 <= len(w.table) {
		advance = int32(w.table.u16(4 * last))
	}
	if bearingAt+2 <= len(w.table) {
		bearing = w.table.i16(bearingAt)
	}
	return advance, bearing
}

func parseOpenType(file data, index int) *Font {
	t := readTables(file, index)
	header, os2 := t["hhea"], t["OS/2"]
	f := &Font{UnitsPerEm: int32(t["head"].u16(18)), Glyphs: t["maxp"].u16(4), widest: int32(header.u16(10))}
	if f.UnitsPerEm == 0 {
		fail("its em has no size")
	}
	vertical := func(ascent, descent, gap int32) {
		f.ascent, f.descent, f.lineHeight = ascent, descent, ascent-descent+gap
	}
	vertical(header.i16(4), header.i16(6), header.i16(8))
	const useTypographic = 1 << 7
	if len(os2) >= 78 && (os2.u16(62)&useTypographic != 0 || f.ascent == 0 && f.descent == 0) {
		vertical(os2.i16(68), os2.i16(70), os2.i16(72))
		if f.ascent == 0 && f.descent == 0 {
			vertical(os2.i16(74), -os2.i16(76), 0)
		}
	}
	w := widths{t["hmtx"], header.u16(34)}
	switch {
	case t["glyf"] != nil:
		f.source = newTrueType(f, t, w)
	case t["CFF "] != nil:
		var parsed *cff.CFF
		must(foreign(func() (err error) {
			parsed, err = cff.Parse(t["CFF "])
			return err
		}))
		f.source = &compact{f, w, func(g uint16) ([]opentype.Segment, error) {
			segments, _, err := parsed.LoadGlyph(g)
			return segments, err
		}}
	case t["CFF2"] != nil:
		var parsed *cff.CFF2
		must(foreign(func() (err error) {
			parsed, err = cff.ParseCFF2(t["CFF2"])
			return err
		}))
		f.source = &compact{f, w, func(g uint16) ([]opentype.Segment, error) {
			segments, _, err := parsed.LoadGlyph(g, nil)
			return segments, err
		}}
	default:
		fail("it has no outlines")
	}
	return f
}

// compact is outlines in the Compact Font Format. They are not hinted.
type compact struct {
	*Font
	widths
	segments func(glyph uint16) ([]opentype.Segment, error)
}

func (c *compact) load(g Glyph, s *Style, _ bool) (o Outline, advance, designAdvance int32) {
	var segments []opentype.Segment
	must(foreign(func() (err error) {
		segments, err = c.segments(uint16(g))
		return err
	}))
	scale := c.scale(s)
	for _, segment := range segments {
		if segment.Op == opentype.SegmentOpMoveTo {
			o.closeContour()
		}
		points := segment.ArgsSlice()
		for i, p := range points {
			r := cubicControl
			if i == len(points)-1 {
				r = onCurve
			}
			o.add(scaled(spot{float64(p.X), float64(p.Y)}, scale), r)
		}
	}
	o.closeContour()
	designAdvance, _ = c.of(g)
	return o, scale.times(designAdvance), designAdvance
}

func scaled(s spot, scale fixed) Point {
	factor := float64(scale) / float64(one)
	return Point{int32(int64(math.Round(s[0] * factor))), int32(int64(math.Round(s[1] * factor)))}
}
