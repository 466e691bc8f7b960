package desktop

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/font"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/format/raster"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// scaler is the peer of a FreetypeFontScaler. The font's file, like its styles and its glyphs' images, is off-heap memory.
type scaler struct {
	File        host.Address
	Size, Index int

	mu   sync.Mutex
	font *font.Font
}

// scalers binds what makes glyphs. Java frees a style together with its glyphs.
type scalers struct{ table[scaler] }

// noStyle is the style of a font that has turned out to be broken. Its glyphs are empty.
const noStyle = 1

func (t *scalers) register(r *binding.Registry) {
	t.keep(r)
	const forStyle = "(Lsun/font/Font2D;JJ"
	c := r.Class("sun/font/FreetypeFontScaler")
	c.Bind("initIDs", "(Ljava/lang/Class;)V", binding.Proc1(func(*env, handle) error { return nil }))
	c.Bind("initNativeScaler", "(Lsun/font/Font2D;IIZI)J", binding.Func6(t.open))
	c.Bind("disposeNativeScaler", "(Lsun/font/Font2D;J)V", binding.Proc3(func(e *env, _, _ handle, number int64) error {
		if s := t.remove(number); s != nil {
			e.Host.Memory.Free(s.File)
		}
		return nil
	}))
	c.Bind("createScalerContextNative", "(J[DIIFF)J", binding.Func7(newStyle))
	c.Bind("getNumGlyphsNative", "(J)I", binding.Func2(func(e *env, _ handle, number int64) (count int32, _ error) {
		t.use(e, number, func(f *font.Font) { count = int32(f.Glyphs) })
		return max(count, 1), nil
	}))
	c.Bind("getUnitsPerEMNative", "(J)J", binding.Func2(func(e *env, _ handle, number int64) (units int64, _ error) {
		t.use(e, number, func(f *font.Font) { units = int64(f.UnitsPerEm) })
		return max(units, 1), nil
	}))
	c.Bind("getMissingGlyphCodeNative", "(J)I", binding.Func2(func(*env, handle, int64) (int32, error) { return 0, nil }))
	c.Bind("getGlyphCodeNative", "(Lsun/font/Font2D;JC)I", binding.Func4(func(e *env, _, _ handle, number int64, char uint16) (g int32, _ error) {
		t.use(e, number, func(f *font.Font) { g = int32(f.GlyphFor(rune(char))) })
		return g, nil
	}))
	c.Bind("getFontMetricsNative", forStyle+")Lsun/font/StrikeMetrics;", binding.Func4(t.metrics))
	c.Bind("getGlyphAdvanceNative", forStyle+"I)F", binding.Func5(func(e *env, _, _ handle, style, number int64, g int32) (float32, error) {
		return t.advance(e, style, number, g).X, nil
	}))
	c.Bind("getGlyphMetricsNative", forStyle+"I"+pointType+")V", binding.Proc6(func(e *env, _, _ handle, style, number int64, g int32, out handle) error {
		setPoint(out, t.advance(e, style, number, g))
		return nil
	}))
	c.Bind("getGlyphImageNative", forStyle+"I)J", binding.Func5(t.image))
	c.Bind("getGlyphOutlineBoundsNative", forStyle+"I)Ljava/awt/geom/Rectangle2D$Float;", binding.Func5(t.bounds))
	c.Bind("getGlyphPointNative", forStyle+"II)"+pointType, binding.Func6(t.point))
	c.Bind("getGlyphOutlineNative", forStyle+"IFF)Ljava/awt/geom/GeneralPath;",
		binding.Func7(func(e *env, _, _ handle, style, number int64, g int32, x, y float32) (object.Object, error) {
			return t.path(e, style, number, []int32{g}, x, y)
		}))
	c.Bind("getGlyphVectorOutlineNative", forStyle+"[IIFF)Ljava/awt/geom/GeneralPath;",
		binding.Func8(func(e *env, _, _ handle, style, number int64, glyphs handle, count int32, x, y float32) (object.Object, error) {
			return t.path(e, style, number, slices.Clone(elements[int32](glyphs)[:count]), x, y)
		}))
	registerGlyphMemory(r)
}

func (t *scalers) open(e *env, _, owner handle, _, index int32, _ bool, size int32) (int64, error) {
	file, err := allocate(e, int64(size), "a font")
	if err != nil {
		return 0, err
	}
	s := &scaler{File: file, Size: int(size), Index: int(index)}
	err = readFont(e, owner, e.Host.Memory.Bytes(file, s.Size))
	number := t.add(s)
	isValid := false
	if err == nil {
		t.use(e, number, func(*font.Font) { isValid = true })
	}
	if !isValid { // Java then treats the font as bad
		t.remove(number)
		e.Host.Memory.Free(file)
		return 0, err
	}
	return number, nil
}

func readFont(e *env, owner handle, file []byte) error {
	const blockSize = 1 << 18
	c := caller{env: e}
	array := c.newArray(classfile.Byte, min(blockSize, len(file)))
	for at := 0; at < len(file) && c.err == nil; at += blockSize {
		height := e.Handles()
		block := c.call(owner, "readBlock", "(II)Ljava/nio/ByteBuffer;", ints(at, min(blockSize, len(file)-at))...).Handle
		if block.IsNull() {
			break
		}
		n := min(c.number(block, "remaining"), len(elements[byte](array)))
		c.call(block, "get", "([BII)Ljava/nio/ByteBuffer;", append([]object.Value{array.Value()}, ints(0, n)...)...)
		if c.err == nil {
			copy(file[at:], elements[byte](array)[:n])
			e.ReleaseHandles(height)
		}
	}
	return c.err
}

// use runs outside the Java heap, so a slow glyph holds up no other thread. It does nothing for a font that is broken.
func (t *scalers) use(e *env, number int64, body func(*font.Font)) {
	s, err := t.get(number)
	if err != nil {
		return
	}
	e.Blocking(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.font == nil {
			s.font, _ = font.Parse(e.Host.Memory.Bytes(s.File, s.Size), s.Index)
		}
		if s.font != nil {
			body(s.font)
		}
	})
}

func (t *scalers) useStyle(e *env, style, number int64, body func(*font.Font, *font.Style)) {
	if style > noStyle {
		copied := *offHeap[font.Style](e, style)
		t.use(e, number, func(f *font.Font) { body(f, &copied) })
	}
}

func newStyle(e *env, _ handle, _ int64, matrix handle, antialiasing, fractional int32, boldness, italic float32) (int64, error) {
	const off, on, stripesDown, fractionalOn = 1, 2, 6, 2 // in sun.awt.SunHints
	style, isSane := font.NewStyle([4]float64(elements[float64](matrix)))
	if !isSane {
		return noStyle, nil
	}
	switch {
	case antialiasing == off:
		style.Rendering = font.Sharp
	case antialiasing == on:
		style.Rendering = font.Smooth
	case antialiasing < stripesDown:
		style.Rendering = font.StripesAcross
	default:
		style.Rendering = font.StripesDown
	}
	style.Fractional, style.Bold, style.Italic = style.Fractional || fractional == fractionalOn, boldness != 1, italic != 0
	at, err := allocate(e, int64(unsafe.Sizeof(style)), "a font")
	if err == nil {
		*offHeap[font.Style](e, int64(at)) = style
	}
	return int64(at), err
}

func (t *scalers) metrics(e *env, _, _ handle, style, number int64) (object.Object, error) {
	var m font.Metrics
	t.useStyle(e, style, number, func(f *font.Font, s *font.Style) { m = f.Metrics(s) })
	return got(e.New("sun/font/StrikeMetrics", "(FFFFFFFFFF)V",
		floats(m.Ascent.X, m.Ascent.Y, m.Descent.X, m.Descent.Y, 0, 0, m.Leading.X, m.Leading.Y, m.MaxAdvance.X, m.MaxAdvance.Y)...))
}

// A glyph that is broken is empty, as it is in the JDK, so the next four functions drop its error.

func (t *scalers) advance(e *env, style, number int64, g int32) (advance font.Vector) {
	t.useStyle(e, style, number, func(f *font.Font, s *font.Style) { _, advance, _ = f.Fitted(font.Glyph(g), s) })
	return advance
}

func (t *scalers) image(e *env, _, _ handle, style, number int64, g int32) (int64, error) {
	var b font.Bitmap
	var advance font.Vector
	t.useStyle(e, style, number, func(f *font.Font, s *font.Style) {
		var outline font.Outline
		outline, advance, _ = f.Fitted(font.Glyph(g), s)
		b = outline.Render(s.Rendering)
	})
	return newGlyphImage(e, b, advance)
}

func (t *scalers) outline(e *env, style, number int64, g int32) (o font.Outline) {
	t.useStyle(e, style, number, func(f *font.Font, s *font.Style) { o, _ = f.Outline(font.Glyph(g), s) })
	return o
}

func (t *scalers) bounds(e *env, _, _ handle, style, number int64, g int32) (object.Object, error) {
	o := t.outline(e, style, number, g)
	low, high := o.Bounds()
	if low.X >= high.X || low.Y >= high.Y {
		low, high = font.Point{}, font.Point{}
	}
	a, b := low.Vector(), high.Vector()
	return got(e.New("java/awt/geom/Rectangle2D$Float", "(FFFF)V", floats(a.X, b.Y, b.X-a.X, a.Y-b.Y)...))
}

func (t *scalers) point(e *env, _, _ handle, style, number int64, g, index int32) (object.Object, error) {
	var p font.Vector
	if points := t.outline(e, style, number, g).Points; uint(index) < uint(len(points)) {
		p = points[index].Vector()
	}
	return got(e.New("java/awt/geom/Point2D$Float", "(FF)V", floats(p.X, p.Y)...))
}

func (t *scalers) path(e *env, style, number int64, glyphs []int32, x, y float32) (object.Object, error) {
	const windNonZero = 1
	var verbs []raster.Verb
	var points []font.Vector
	for _, g := range glyphs {
		o := t.outline(e, style, number, g)
		o.Move(font.Point{X: int32(int64(x * 64)), Y: int32(int64(-y * 64))})
		o.Segments(func(verb raster.Verb, segment ...font.Point) {
			verbs = append(verbs, verb)
			for _, p := range segment {
				points = append(points, p.Vector())
			}
		})
	}
	if len(verbs) == 0 {
		return got(e.New("java/awt/geom/GeneralPath", "()V"))
	}
	c := caller{env: e}
	verbArray, coordinates := c.newArray(classfile.Byte, len(verbs)), c.newArray(classfile.Float, 2*len(points))
	copy(recast[raster.Verb](elements[byte](verbArray)), verbs)
	copy(recast[font.Vector](elements[float32](coordinates)), points)
	path := c.construct("java/awt/geom/GeneralPath", "(I[BI[FI)V", object.Int(windNonZero),
		verbArray.Value(), object.Int(int32(len(verbs))), coordinates.Value(), object.Int(int32(2*len(points))))
	return got(path, c.err)
}

func newGlyphImage(e *env, b font.Bitmap, advance font.Vector) (int64, error) {
	const header = int64(unsafe.Sizeof(glyphImage{}))
	at, err := allocate(e, header+int64(len(b.Pix))+stripeSlack, "a glyph")
	if err != nil {
		return 0, err
	}
	image := offHeap[glyphImage](e, int64(at))
	*image = glyphImage{advanceX: advance.X, advanceY: advance.Y, width: uint16(b.Width), height: uint16(b.Height), stride: uint16(b.Stride),
		left: float32(b.Left), top: float32(b.Top)}
	if len(b.Pix) > 0 {
		image.pixels = int64(at) + header
		copy(e.Host.Memory.Bytes(host.Address(image.pixels), len(b.Pix)), b.Pix)
	}
	return int64(at), nil
}

func registerGlyphMemory(r *binding.Registry) {
	c := r.Class("sun/font/NullFontScaler")
	c.Bind("getNullScalerContext", "()J", constant[int64](noStyle))
	c.Bind("getGlyphImage", "(JI)J", binding.Func3(func(e *env, _ handle, _ int64, _ int32) (int64, error) {
		return newGlyphImage(e, font.Bitmap{}, font.Vector{})
	}))
	c = r.Class("sun/font/StrikeCache")
	c.Bind("getInvisibleGlyphPtr", "()J", binding.Func0(newInvisibleGlyph))
	c.Of(known.JDK21).Bind("getGlyphCacheDescription", "([J)V", binding.Proc1(describeGlyphImages))
	c.Bind("freeLongPointer", "(J)V", binding.Proc1(func(e *env, image int64) error {
		freeGlyphImage(e, image)
		return nil
	}))
	c.Bind("freeLongMemory", "([JJ)V", binding.Proc2(func(e *env, images handle, style int64) error {
		for _, image := range elements[int64](images) {
			freeGlyphImage(e, image)
		}
		if style > noStyle {
			e.Host.Memory.Free(host.Address(style))
		}
		return nil
	}))
}

func freeGlyphImage(e *env, image int64) {
	if image != 0 && !offHeap[glyphImage](e, image).isShared {
		e.Host.Memory.Free(host.Address(image))
	}
}

func newInvisibleGlyph(e *env) (int64, error) {
	at, err := newGlyphImage(e, font.Bitmap{}, font.Vector{})
	if err == nil {
		offHeap[glyphImage](e, at).isShared = true
	}
	return at, err
}

// describeGlyphImages tells JDK 21 the layout of a glyphImage, which later ones know.
func describeGlyphImages(e *env, into handle) error {
	invisible, err := newInvisibleGlyph(e)
	var g glyphImage
	for i, word := range []uintptr{unsafe.Sizeof(g.pixels), unsafe.Sizeof(g), unsafe.Offsetof(g.advanceX), unsafe.Offsetof(g.advanceY),
		unsafe.Offsetof(g.width), unsafe.Offsetof(g.height), unsafe.Offsetof(g.stride), unsafe.Offsetof(g.left), unsafe.Offsetof(g.top),
		unsafe.Offsetof(g.pixels), uintptr(invisible), unsafe.Offsetof(g.cell), unsafe.Offsetof(g.manager)} {
		elements[int64](into)[i] = int64(word)
	}
	return err
}
