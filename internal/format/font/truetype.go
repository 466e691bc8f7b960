package font

import (
	"math"
	"slices"
)

// trueType is outlines of quadratic curves, with instructions that fit them to the pixels.
type trueType struct {
	*Font
	widths
	glyphs, places data
	hasLongPlaces  bool
	hasWholeSizes  bool // hinting rounds the size
	deviceWidths   data
	hinter         *hinter // nil for a font with no instructions
}

func newTrueType(f *Font, t tables, w widths) *trueType {
	const wholeSizes = 1 << 3
	tt := &trueType{Font: f, widths: w, glyphs: t["glyf"], places: t["loca"], hinter: newHinter(t),
		hasLongPlaces: t["head"].u16(50) != 0, hasWholeSizes: t["head"].u16(16)&wholeSizes != 0}
	if isFixedPitch := len(t["post"]) >= 16 && t["post"].i32(12) != 0; !isFixedPitch {
		tt.deviceWidths = t["hdmx"]
	}
	return tt
}

func (t *trueType) glyphData(g Glyph) data {
	place := func(i int) int {
		switch {
		case t.hasLongPlaces && 4*i+4 <= len(t.places):
			return t.places.i32(4 * i)
		case !t.hasLongPlaces && 2*i+2 <= len(t.places):
			return 2 * t.places.u16(2*i)
		}
		return len(t.glyphs)
	}
	start, end := place(int(g)), place(int(g)+1)
	if end < start || end > len(t.glyphs) {
		end = len(t.glyphs)
	}
	return t.glyphs.part(min(start, end), end-min(start, end))
}

// deviceWidth is the advance that the font states for a size, if it does.
func (t *trueType) deviceWidth(g Glyph, pixelsPerEm int32) (int32, bool) {
	table := t.deviceWidths
	if len(table) < 8 {
		return 0, false
	}
	size := table.i32(4)
	for i, at := 0, 8; i < table.u16(2) && size >= t.Glyphs+2 && size <= len(table)-at; i, at = i+1, at+size {
		if int32(table[at]) == pixelsPerEm {
			return int32(table[at+2+int(g)]) * 64, true
		}
	}
	return 0, false
}

// assembly is the loading of one glyph, with its components.
type assembly struct {
	*trueType
	Outline
	factor fixed
	run    *machine // nil if there is no hinting
	parts  int
}

// phantoms are four more points of a glyph, which carry its metrics: the origin, the advance, the top and the bottom.
type phantoms [4]Point

func (t *trueType) load(g Glyph, s *Style, hinted bool) (o Outline, advance, designAdvance int32) {
	a := assembly{trueType: t, factor: t.scale(s)}
	pixelsPerEm := (s.size + 32) >> 6
	if hinted && t.hasWholeSizes {
		a.factor = ratio(pixelsPerEm*64, t.UnitsPerEm)
	}
	if hinted && t.hinter != nil {
		a.run = t.hinter.machineFor(size{a.factor, pixelsPerEm, s.Rendering != Sharp})
	}
	metrics, designAdvance := a.addGlyph(g, 0)
	a.Move(Point{X: -metrics[0].X})
	advance = metrics[1].X - metrics[0].X
	if width, isStated := t.deviceWidth(g, pixelsPerEm); isStated && a.run != nil {
		advance = width
	}
	return a.Outline, advance, designAdvance
}

func (a *assembly) scaled(p Point) Point { return Point{a.factor.times(p.X), a.factor.times(p.Y)} }

func (a *assembly) addGlyph(g Glyph, depth int) (metrics phantoms, designAdvance int32) {
	const deepest, mostParts = 16, 1024
	a.parts++
	if depth > deepest || a.parts > mostParts || int(g) >= a.Glyphs {
		fail("a glyph's components are out of bounds")
	}
	d := a.glyphData(g)
	designAdvance, bearing := a.of(g)
	left, contours := -bearing, int32(0)
	if len(d) > 0 {
		left, contours = d.i16(2)-bearing, d.i16(0)
	}
	design := phantoms{{X: left}, {X: left + designAdvance}, {Y: a.ascent}, {Y: a.descent}}
	for i, p := range design {
		metrics[i] = a.scaled(p)
	}
	start, firstContour := len(a.Points), len(a.ends)
	switch {
	case contours > 0:
		program := a.readPoints(d.from(10), int(contours))
		unscaled := slices.Concat(a.Points[start:], design[:])
		for i := start; i < len(a.Points); i++ {
			a.Points[i] = a.scaled(a.Points[i])
		}
		a.hint(program, start, firstContour, unscaled, &metrics)
	case contours < 0:
		program := a.addComponents(d.from(10), depth, &metrics, &designAdvance)
		if len(program) > 0 && len(a.Points) > start {
			a.hint(program, start, firstContour, nil, &metrics)
		}
	}
	return metrics, designAdvance
}

// readPoints adds a simple glyph in font units, and returns its instructions.
func (a *assembly) readPoints(d data, contours int) (program data) {
	const isOnCurve, isShortX, repeats, isSameX = 1, 2, 8, 16
	start, count := len(a.Points), 0
	for i := range contours {
		if d.u16(2*i) < count {
			fail("a glyph's contours are out of order")
		}
		count = d.u16(2*i) + 1
		a.ends = append(a.ends, start+count)
	}
	program = d.part(2*contours+2, d.u16(2*contours))
	at, flags := 2*contours+2+len(program), make([]int, 0, count)
	for len(flags) < count {
		flag, times := d.u8(at), 1
		if at++; flag&repeats != 0 {
			times, at = 1+d.u8(at), at+1
		}
		for range min(times, count-len(flags)) {
			flags = append(flags, flag)
			a.add(Point{}, quadControl-role(flag&isOnCurve))
		}
	}
	for axis := range 2 {
		v := int32(0)
		for i, flag := range flags {
			switch flag >> axis & (isShortX | isSameX) {
			case isShortX | isSameX: // here, "same" means positive
				v, at = v+int32(d.u8(at)), at+1
			case isShortX:
				v, at = v-int32(d.u8(at)), at+1
			case 0:
				v, at = v+d.i16(at), at+2
			}
			*a.Points[start+i].on(axis) = v
		}
	}
	return program
}

func (p *Point) on(axis int) *int32 {
	if axis == 0 {
		return &p.X
	}
	return &p.Y
}

// The flags of a component.
const (
	hasWords        = 1 << 0
	hasOffset       = 1 << 1 // and not two points that are to meet
	roundsOffset    = 1 << 2
	hasScale        = 1 << 3
	hasMore         = 1 << 5
	hasTwoScales    = 1 << 6
	hasMatrix       = 1 << 7
	hasInstructions = 1 << 8
	givesMetrics    = 1 << 9
	scalesOffset    = 1 << 11
)

type component struct {
	flags          int
	glyph          Glyph
	first, second  int32
	xx, yx, xy, yy fixed
}

func readComponent(d data) (c component, rest data) {
	c = component{flags: d.u16(0), glyph: Glyph(d.u16(2)), xx: one, yy: one}
	switch c.flags & (hasWords | hasOffset) {
	case hasWords | hasOffset:
		c.first, c.second, d = d.i16(4), d.i16(6), d[8:]
	case hasWords:
		c.first, c.second, d = int32(d.u16(4)), int32(d.u16(6)), d[8:]
	case hasOffset:
		c.first, c.second, d = int32(int8(d.u8(4))), int32(int8(d.u8(5))), d[6:]
	default:
		c.first, c.second, d = int32(d.u8(4)), int32(d.u8(5)), d[6:]
	}
	factor := func(i int) fixed { return fixed(d.i16(2*i)) << 2 }
	switch {
	case c.flags&hasScale != 0:
		c.xx, c.yy = factor(0), factor(0)
		return c, d[2:]
	case c.flags&hasTwoScales != 0:
		c.xx, c.yy = factor(0), factor(1)
		return c, d[4:]
	case c.flags&hasMatrix != 0:
		c.xx, c.yx, c.xy, c.yy = factor(0), factor(1), factor(2), factor(3)
		return c, d[8:]
	}
	return c, d
}

// addComponents adds the parts of a composite glyph, and returns its instructions.
func (a *assembly) addComponents(d data, depth int, metrics *phantoms, designAdvance *int32) (program data) {
	base := len(a.Points)
	for {
		var c component
		c, d = readComponent(d)
		start := len(a.Points)
		partMetrics, partAdvance := a.addGlyph(c.glyph, depth+1)
		if c.flags&givesMetrics != 0 {
			*metrics, *designAdvance = partMetrics, partAdvance
		}
		part := Outline{Points: a.Points[start:]}
		for i, p := range part.Points {
			part.Points[i] = Point{c.xx.times(p.X) + c.xy.times(p.Y), c.yx.times(p.X) + c.yy.times(p.Y)}
		}
		if len(part.Points) > 0 {
			part.Move(a.offsetOf(c, a.Points[base:start], part.Points))
		}
		switch {
		case c.flags&hasMore != 0:
		case c.flags&hasInstructions != 0 && a.run != nil:
			return d.part(2, d.u16(0))
		default:
			return nil
		}
	}
}

func (a *assembly) offsetOf(c component, before, part []Point) Point {
	if c.flags&hasOffset == 0 {
		if int(c.first) >= len(before) || int(c.second) >= len(part) {
			fail("a component's anchor is out of bounds")
		}
		return before[c.first].minus(part[c.second])
	}
	offset := Point{c.first, c.second}
	if c.flags&scalesOffset != 0 {
		length := func(a, b fixed) fixed { return fixed(math.Hypot(float64(a), float64(b))) }
		offset = Point{length(c.xx, c.xy).times(offset.X), length(c.yy, c.yx).times(offset.Y)}
	}
	offset = a.scaled(offset)
	if c.flags&roundsOffset != 0 && a.run != nil {
		offset = Point{roundToPixel(offset.X), roundToPixel(offset.Y)}
	}
	return offset
}

// hint runs a glyph's instructions. A composite has no unscaled points: its fitted components stand in for them.
func (a *assembly) hint(program data, start, firstContour int, unscaled []Point, metrics *phantoms) {
	if a.run == nil {
		return
	}
	n, factor := len(a.Points)-start, a.factor
	z := zone{points: make([]vertex, n+len(metrics))}
	for i, p := range slices.Concat(a.Points[start:], metrics[:]) {
		z.points[i] = vertex{now: p, scaled: p, design: p, isOnCurve: i < n && a.roles[start+i] == onCurve}
		if unscaled != nil {
			z.points[i].design = unscaled[i]
		}
	}
	if unscaled == nil {
		factor = one
	}
	for i := range metrics {
		v := z.points[n+i].now.on(i / 2)
		*v = roundToPixel(*v)
	}
	for _, end := range a.ends[firstContour:] {
		z.ends = append(z.ends, end-start)
	}
	a.dropout = a.run.fit(program, z, factor)
	for i, v := range z.points[:n] {
		a.Points[start+i], a.roles[start+i] = v.now, quadControl
		if v.isOnCurve {
			a.roles[start+i] = onCurve
		}
	}
	for i := range metrics {
		metrics[i] = z.points[n+i].now
	}
}
