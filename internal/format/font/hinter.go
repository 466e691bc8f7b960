package font

// TrueType's instructions, as in the OpenType specification, for the classic rasterizer that moves points along both axes.
//
// A font has three kinds of program: one that defines functions, one that prepares each size, and one for each glyph.
// Fonts in use are careless, so a reference to a point or a value that does not exist is ignored, and a program that
// goes wrong in a worse way just stops. The work of all programs for one glyph is bounded.

import (
	"math"
	"slices"
)

// size is what the preparing program may depend on.
type size struct {
	scale       fixed
	pixelsPerEm int32
	isSmooth    bool
}

// hinter is a font's programs, and their results for the sizes in use.
type hinter struct {
	definitions, preparation, values data
	storage, twilight, depth         int
	prepared                         map[size]*machine
}

func newHinter(t tables) *hinter {
	limits := t["maxp"]
	if len(limits) < 32 || limits.u16(26) == 0 && len(t["fpgm"]) == 0 && len(t["prep"]) <= 7 {
		return nil
	}
	const spare = 32 // fonts understate their needs
	return &hinter{definitions: t["fpgm"], preparation: t["prep"], values: t["cvt "],
		twilight: limits.u16(16) + 4, storage: limits.u16(18), depth: limits.u16(24) + max(limits.u16(24)/2, 4*spare)}
}

// vertex is a point as instructions see it.
type vertex struct {
	now, scaled, design Point
	isTouched           [2]bool
	isOnCurve           bool
}

type zone struct {
	points []vertex
	ends   []int
}

// unit is a vector of length 1, with 14 bits of fraction.
type unit struct{ x, y int32 }

const unitOne = 1 << 14

// graphics is the part of the graphics state that the preparing program hands on to glyphs.
type graphics struct {
	minimumDistance, cutIn        int32
	singleWidth, singleWidthCutIn int32
	deltaBase, deltaShift         int32
	autoFlip                      bool
	instructControl, scanType     int32
}

func defaultGraphics() graphics {
	return graphics{minimumDistance: 64, cutIn: 68, deltaBase: 9, deltaShift: 3, autoFlip: true}
}

type machine struct {
	size
	graphics
	functions, instructions map[int32]data
	values, storage         []int32
	zones                   [2]zone // the twilight and the glyph
	designScale             fixed
	isPreparing             bool
	budget                  int

	stack                     []int32
	zone                      [3]int32
	reference                 [3]int32
	projection, dual, freedom unit
	rounding                  rounding
	loop                      int32
	nowhere                   vertex // stands for a point that does not exist
}

const (
	stepsPerGlyph = 1 << 20
	deepestCall   = 32
)

// machineFor returns a machine for one glyph, or nil if the font wants no hinting at that size, or its programs fail.
func (h *hinter) machineFor(s size) *machine {
	const mostSizes, noHinting, defaultState = 32, 1, 2
	prepared, known := h.prepared[s]
	if !known {
		if h.prepared == nil || len(h.prepared) == mostSizes {
			h.prepared = map[size]*machine{}
		}
		prepared = h.prepare(s)
		h.prepared[s] = prepared
	}
	if prepared == nil || prepared.instructControl&noHinting != 0 {
		return nil
	}
	m := *prepared
	m.values, m.storage, m.zones[0].points = slices.Clone(m.values), slices.Clone(m.storage), slices.Clone(m.zones[0].points)
	m.isPreparing, m.budget = false, stepsPerGlyph
	if m.instructControl&defaultState != 0 {
		m.graphics = defaultGraphics()
	}
	return &m
}

func (h *hinter) prepare(s size) *machine {
	m := &machine{size: s, graphics: defaultGraphics(), functions: map[int32]data{}, instructions: map[int32]data{},
		values: make([]int32, min(len(h.values)/2, math.MaxUint16)), storage: make([]int32, h.storage), stack: make([]int32, 0, h.depth),
		designScale: s.scale, isPreparing: true, budget: stepsPerGlyph}
	m.zones[0].points = make([]vertex, h.twilight)
	if m.start(h.definitions) != nil {
		return nil
	}
	for i := range m.values {
		m.values[i] = (s.scale >> 6).times(h.values.i16(2*i) * 64)
	}
	clear(m.storage)
	m.graphics = defaultGraphics()
	if m.start(h.preparation) != nil {
		return nil
	}
	return m
}

// fit runs a glyph's program, and tells how it wants thin strokes to be rasterized.
func (m *machine) fit(program data, glyph zone, designScale fixed) dropout {
	initial := m.graphics
	m.zones[1], m.designScale = glyph, designScale
	_ = m.start(program) // what it did before it went wrong is better than nothing
	chosen := dropoutFor(m.scanType)
	m.graphics = initial
	return chosen
}

func (m *machine) start(program data) (err error) {
	defer catch(&err)
	xAxis := unit{x: unitOne}
	m.stack, m.zone, m.reference, m.loop = m.stack[:0], [3]int32{1, 1, 1}, [3]int32{}, 1
	m.projection, m.dual, m.freedom, m.rounding = xAxis, xAxis, xAxis, toGrid()
	m.execute(program, 0)
	return nil
}

func (m *machine) spend(steps int) {
	m.budget -= steps
	if m.budget < 0 {
		fail("its instructions run too long")
	}
}

func (m *machine) push(values ...int32) {
	if len(m.stack)+len(values) > cap(m.stack) {
		fail("its instructions overflow the stack")
	}
	m.stack = append(m.stack, values...)
}

func (m *machine) pop() (v int32) {
	if top := len(m.stack) - 1; top >= 0 {
		v, m.stack = m.stack[top], m.stack[:top]
	}
	return v
}

// popTwo returns them in the order in which they were pushed.
func (m *machine) popTwo() (a, b int32) {
	b = m.pop()
	return m.pop(), b
}

func (m *machine) pushTruth(truth bool) {
	if truth {
		m.push(1)
	} else {
		m.push(0)
	}
}

// cell finds an element of the storage or of the control values.
func cell(all []int32, i int32) *int32 {
	if uint32(i) < uint32(len(all)) {
		return &all[i]
	}
	return new(int32)
}

// rounding snaps distances to phase plus a multiple of period, once threshold has been added.
type rounding struct{ period, phase, threshold int32 }

func toGrid() rounding { return rounding{64, 0, 32} }

func (r rounding) apply(distance int32) int32 {
	size := max(distance, -distance) - r.phase + r.threshold
	size = (size - (size%r.period+r.period)%r.period) + r.phase
	if size < 0 {
		size = r.phase
	}
	if distance < 0 {
		return -size
	}
	return size
}

// superRounding decodes a selector. The grid's period is 1 pixel or a diagonal's part of it, with 14 bits of fraction.
func superRounding(selector, grid int32) rounding {
	period := [...]int32{grid / 2, grid, 2 * grid, grid}[selector>>6&3]
	threshold := (selector&15 - 4) * period / 8
	if selector&15 == 0 {
		threshold = period - 1
	}
	return rounding{period >> 8, period * (selector >> 4 & 3) / 4 >> 8, threshold >> 8}
}
