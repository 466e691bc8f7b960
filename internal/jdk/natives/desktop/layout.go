package desktop

import (
	"maps"
	"slices"
	"sync"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/font"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	layoutEngine = "sun/font/SunLayoutEngine"
	pointType    = "Ljava/awt/geom/Point2D$Float;"
)

// face is a font as the layout engine knows it.
type face struct {
	Tables []byte

	mu     sync.Mutex // held only in the safe state
	shaper *font.Shaper
}

type faces struct{ table[face] }

func (t *faces) register(r *binding.Registry) {
	t.keep(r)
	// By default the JDK calls HarfBuzz as a foreign function. It has these natives as the other way.
	r.Class("sun/font/SunFontManager").Bind("initIDs", "()V", binding.Proc0(func(e *env) error {
		engine, err := e.Class(layoutEngine)
		if err == nil && e.Globals.JDK != known.JDK21 {
			object.SetStatic(engine, known.SunLayoutEngineUseFFM, false)
		}
		return err
	}))
	c := r.Class(layoutEngine)
	c.Bind("createFace", "(Lsun/font/Font2D;J)J", binding.Func2(t.open))
	c.Bind("disposeFace", "(J)V", binding.Proc1(func(_ *env, number int64) error {
		t.remove(number)
		return nil
	}))
	c.Bind("shape", "(Lsun/font/Font2D;Lsun/font/FontStrike;F[FJ[CLsun/font/GlyphLayout$GVData;IIII"+pointType+"II)Z", binding.FuncOf(t.shape))
}

func (t *faces) open(e *env, owner handle, _ int64) (int64, error) {
	c := caller{env: e}
	tables := font.ShapingFile(func(tag uint32) []byte {
		return slices.Clone(elements[byte](c.call(owner, "getTableBytes", "(I)[B", object.Int(int32(tag))).Handle))
	})
	if c.err != nil {
		return 0, c.err
	}
	return t.add(&face{Tables: tables}), nil
}

func (f *face) use(e *env, body func(*font.Shaper)) {
	e.Blocking(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.shaper == nil {
			f.shaper = font.NewShaper(f.Tables)
		}
		body(f.shaper)
	})
}

type shapeCall struct {
	font, strike                  handle
	size                          float32
	_                             handle
	number                        int64
	text, result                  handle
	script, start, end, baseIndex int32
	pen                           handle
	flags, slot                   int32
}

func (c *shapeCall) run() *font.Run {
	const kerning, ligatures, context = 1, 2, 10
	text := elements[uint16](c.text)
	from, to := max(int(c.start)-context, 0), min(int(c.end)+context, len(text))
	return &font.Run{Text: slices.Clone(text[from:to]), Start: int(c.start) - from, End: int(c.end) - from, Script: int(c.script), Size: c.size,
		RightToLeft: c.flags < 0, Kerning: c.flags&kerning != 0, Ligatures: c.flags&ligatures != 0}
}

// shape takes the glyphs of characters and their advances from Java, so that text is as wide with layout as without.
func (t *faces) shape(e *env, call *shapeCall) (bool, error) {
	f, err := t.get(call.number)
	if err != nil {
		return false, err
	}
	c, run, fresh := &caller{env: e}, call.run(), map[rune]font.Glyph{}
	f.use(e, func(s *font.Shaper) {
		run.Runes(run.Start, run.End, func(_ int, r rune) {
			if _, isKnown := s.Glyphs[r]; !isKnown {
				fresh[r] = 0
			}
		})
	})
	for r := range fresh {
		fresh[r] = font.Glyph(max(c.call(call.font, glyphMapper(c.Globals.JDK), "(I)I", object.Int(r)).Int(), 0))
	}
	if c.err != nil {
		return false, c.err
	}
	var placed []font.Placed
	f.use(e, func(s *font.Shaper) {
		maps.Copy(s.Glyphs, fresh)
		placed = s.Shape(run)
	})
	for i, p := range placed {
		if !p.IsMark && p.Glyph&^1 != font.Invisible&^1 && c.err == nil {
			placed[i].Advance.X += c.advanceOf(call.strike, p.Glyph)
		}
	}
	call.store(c, placed)
	return c.err == nil, c.err
}

func (c *caller) advanceOf(strike handle, g font.Glyph) float32 {
	height := c.Handles()
	metrics := c.call(strike, "getGlyphMetrics", "(I)"+pointType, object.Int(int32(g))).Handle
	if metrics.IsNull() {
		return 0
	}
	defer c.ReleaseHandles(height)
	return pointOf(metrics).X
}

func pointOf(point handle) font.Vector {
	return font.Vector{X: object.GetField[float32](point.Get(), known.Point2DFloatX), Y: object.GetField[float32](point.Get(), known.Point2DFloatY)}
}

func setPoint(point handle, v font.Vector) {
	object.SetField(point.Get(), known.Point2DFloatX, v.X)
	object.SetField(point.Get(), known.Point2DFloatY, v.Y)
}

// store appends glyphs to the result, and the place after them. It moves the pen there.
func (call *shapeCall) store(c *caller, placed []font.Placed) {
	count := int(intField(call.result.Get(), known.GVDataCount))
	needed := count + max(len(placed), int(call.end-call.start))
	array := func(f known.Field) object.Object { return call.result.Get().Field(f) }
	for c.err == nil && (int(array(known.GVDataGlyphs).Length()) < needed || int(array(known.GVDataPositions).Length()) < 2*needed+2) {
		c.call(call.result, "grow", "()V")
	}
	if c.err != nil {
		return
	}
	glyphs, indexes := object.Elements[int32](array(known.GVDataGlyphs))[count:], object.Elements[int32](array(known.GVDataIndices))[count:]
	positions := recast[font.Vector](object.Elements[float32](array(known.GVDataPositions)))[count:]
	start := pointOf(call.pen)
	var pen, base font.Vector
	for i, p := range placed {
		from := pen
		switch {
		case p.FromBase:
			from = base
		case !p.IsMark:
			base = pen
		}
		glyphs[i], indexes[i] = int32(p.Glyph)|call.slot, call.baseIndex+int32(p.Index)
		positions[i] = font.Vector{X: start.X + from.X + p.Offset.X, Y: start.Y + from.Y + p.Offset.Y}
		pen = font.Vector{X: pen.X + p.Advance.X, Y: pen.Y + p.Advance.Y}
	}
	positions[len(placed)] = font.Vector{X: start.X + pen.X, Y: start.Y + pen.Y}
	setPoint(call.pen, positions[len(placed)])
	object.SetField(call.result.Get(), known.GVDataCount, int32(count+len(placed)))
}

// glyphMapper is the method of a font that gives a character's own glyph.
func glyphMapper(jdk known.JDK) string {
	if jdk == known.JDK21 {
		return "charToGlyph"
	}
	return "charToGlyphRaw"
}
