package font

// Type 1 fonts are PostScript programs, but of so fixed a form that a few keywords find their way through one.
// They are not hinted here.

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
)

type type1 struct {
	*Font
	programs    []data
	subroutines map[int]data
	byName      map[string]Glyph
	matrix      [4]float64 // from the programs' units to the font's
}

// joinSegments takes the headers out of a binary file.
func joinSegments(file data) (joined []byte) {
	const marker, end = 0x80, 3
	for len(file) >= 6 && file[0] == marker && file[1] != end {
		size := int(min(uint64(binary.LittleEndian.Uint32(file[2:])), uint64(len(file)-6)))
		joined, file = append(joined, file[6:][:size]...), file[6+size:]
	}
	return append(joined, file...)
}

func decrypt(cipher []byte, key uint16, salt int) data {
	plain := make([]byte, len(cipher))
	for i, c := range cipher {
		plain[i], key = c^byte(key>>8), (uint16(c)+key)*52845+22719
	}
	return data(plain).from(salt)
}

const whitespace = " \t\r\n\f\x00"

// privatePart decrypts what follows eexec, which is in binary or in hexadecimal.
func privatePart(cipher []byte) data {
	const key = 55665
	cipher = bytes.TrimLeft(cipher, " \t\r\n")
	if _, err := hex.DecodeString(string(data(cipher).part(0, 4))); err == nil {
		cipher, _ = hex.AppendDecode(nil, bytes.Join(bytes.Fields(cipher), nil)) // as far as it is hexadecimal
	}
	return decrypt(cipher, key, 4)
}

// words splits PostScript.
type words struct{ rest data }

func (w *words) next() string {
	w.rest = bytes.TrimLeft(w.rest, whitespace+"[]{}")
	if len(w.rest) == 0 {
		return ""
	}
	n := 1 + bytes.IndexAny(w.rest[1:], whitespace+"[]{}/")
	if n == 0 {
		n = len(w.rest)
	}
	word := string(w.rest[:n])
	w.rest = w.rest[n:]
	return word
}

// numbersAfter reads the first four numbers after a keyword, if it is there.
func numbersAfter(text []byte, keyword string, otherwise [4]float64) (numbers [4]float64) {
	_, rest, _ := bytes.Cut(text, []byte(keyword))
	w := words{rest}
	for i := range numbers {
		v, err := strconv.ParseFloat(w.next(), 64)
		if err != nil || !(math.Abs(v) < 1<<15) {
			return otherwise
		}
		numbers[i] = v
	}
	return numbers
}

func parseType1(file data) *Font {
	public, cipher, found := bytes.Cut(joinSegments(file), []byte("currentfile eexec"))
	if !found {
		fail("it has no private part")
	}
	f := &Font{byRune: map[rune]Glyph{}}
	t := &type1{Font: f, programs: []data{nil}, subroutines: map[int]data{}, byName: map[string]Glyph{}}
	t.readPrograms(privatePart(cipher))
	f.source, f.Glyphs = t, len(t.programs)

	m := numbersAfter(public, "/FontMatrix", [4]float64{0.001, 0, 0, 0.001})
	em := math.Round(1 / math.Abs(m[3]))
	if !(em >= 1 && em < 1<<16) {
		fail("its em has no size")
	}
	f.UnitsPerEm, t.matrix = int32(em), [4]float64{m[0] * em, m[1] * em, m[2] * em, m[3] * em}
	box := numbersAfter(public, "/FontBBox", [4]float64{})
	f.ascent, f.descent = int32(math.Round(box[3])), int32(math.Round(box[1]))
	f.lineHeight = max(f.UnitsPerEm*12/10, f.ascent-f.descent)
	for g := range t.programs {
		f.widest = max(f.widest, t.advanceOf(Glyph(g)))
	}
	return f
}

// readPrograms finds each "number length RD bytes", a subroutine, and each "/name length RD bytes", a glyph.
func (t *type1) readPrograms(private data) {
	const key, mostGlyphs = 4330, 1<<16 - 2
	w, salt := words{private}, 4
	for name, before, word := "", "", w.next(); word != ""; name, before, word = before, word, w.next() {
		if before == "/lenIV" {
			salt, _ = strconv.Atoi(word)
		}
		length, err := strconv.Atoi(before)
		if word != "RD" && word != "-|" || err != nil || name == "" {
			continue
		}
		program := w.rest.part(1, length)
		w.rest = w.rest[1+length:]
		if salt >= 0 {
			program = decrypt(program, key, salt)
		}
		_, isRepeated := t.byName[name[1:]]
		switch number, err := strconv.Atoi(name); {
		case err == nil && t.subroutines[number] == nil:
			t.subroutines[number] = program
		case name == "/.notdef":
			t.programs[0] = program
		case name[0] == '/' && !isRepeated && len(t.programs) < mostGlyphs:
			t.addGlyph(name[1:], program)
		}
	}
}

func (t *type1) addGlyph(name string, program data) {
	g := Glyph(len(t.programs))
	t.programs, t.byName[name] = append(t.programs, program), g
	for _, r := range runesNamed(name) {
		if t.byRune[r] == 0 {
			t.byRune[r] = g
		}
	}
}

// advanceOf is 0 for a glyph that is broken.
func (t *type1) advanceOf(g Glyph) int32 {
	var ignored error
	defer catch(&ignored)
	const prologue = 256
	p := pen{type1: t, onlyMeasures: true, budget: prologue}
	p.draw(t.programs[g], 0)
	return p.advance
}

func (t *type1) load(g Glyph, s *Style, _ bool) (o Outline, advance, designAdvance int32) {
	p := pen{type1: t, factor: t.scale(s), budget: stepsPerGlyph}
	p.draw(t.programs[g], 0)
	p.closeContour()
	return p.Outline, p.factor.times(p.advance), p.advance
}

// pen runs a glyph's program.
type pen struct {
	*type1
	Outline
	factor              fixed
	onlyMeasures        bool
	budget              int
	stack, results      []float64 // the second is PostScript's
	at, origin, bearing spot
	advance             int32
	isDown, isPart      bool
	flex                []spot // nil unless the points of two shallow curves are being gathered
}

// The commands. Those after an escape count from 32.
const (
	vMoveTo, rLineTo, hLineTo, vLineTo, curveTo, closePath, callSubroutine, returns, escape, startAcross, endGlyph = 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
	rMoveTo, hMoveTo, vhCurveTo, hvCurveTo                                                                         = 21, 22, 30, 31
	accented, start, divides, callOther, popResult                                                                 = 32 + 6, 32 + 7, 32 + 12, 32 + 16, 32 + 17
)

// draw returns true once the glyph has ended.
func (p *pen) draw(program data, depth int) (isEnded bool) {
	const deepest, tallest = 16, 256
	for at := 0; at < len(program); {
		p.budget--
		if p.budget < 0 || depth > deepest || len(p.stack) > tallest {
			fail("a glyph's program runs away")
		}
		op := int(program[at])
		at++
		switch {
		case op == 255:
			p.stack, at = append(p.stack, float64(program.i32(at))), at+4
		case op >= 251:
			p.stack, at = append(p.stack, float64(-(op-251)*256-program.u8(at)-108)), at+1
		case op >= 247:
			p.stack, at = append(p.stack, float64((op-247)*256+program.u8(at)+108)), at+1
		case op >= 32:
			p.stack = append(p.stack, float64(op-139))
		case op == returns:
			return false
		case op == callSubroutine:
			isEnded = p.draw(p.subroutines[int(p.take(1)[0])], depth+1)
		case op == escape:
			isEnded, at = p.command(32+program.u8(at), depth), at+1
		default:
			isEnded = p.command(op, depth)
		}
		if isEnded {
			return true
		}
	}
	return false
}

func (p *pen) take(n int) []float64 {
	if n < 0 || n > len(p.stack) {
		fail("a glyph's program lacks operands")
	}
	taken := p.stack[len(p.stack)-n:]
	p.stack = p.stack[:len(p.stack)-n]
	return taken
}

func (p *pen) command(op, depth int) (isEnded bool) {
	switch op {
	case divides:
		v := p.take(2)
		p.stack = append(p.stack, v[0]/v[1])
		return false
	case callOther:
		p.other()
		return false
	case popResult:
		if len(p.results) > 0 {
			p.stack, p.results = append(p.stack, p.results[0]), p.results[1:]
		}
		return false
	case startAcross:
		v := p.take(2)
		return p.begin(spot{v[0], 0}, v[1])
	case start:
		v := p.take(4)
		return p.begin(spot{v[0], v[1]}, v[2])
	case accented:
		p.compose([5]float64(p.take(5)), depth)
		return true
	case endGlyph:
		return true
	case closePath:
		p.isDown = false
	default:
		p.segment(op)
	}
	p.stack = p.stack[:0]
	return false
}

func (p *pen) begin(bearing spot, advance float64) (isEnded bool) {
	if !p.isPart {
		p.bearing, p.advance = bearing, int32(int64(math.Round(advance*p.matrix[0])))
	}
	p.at, p.stack, p.isDown = spot{p.origin[0] + bearing[0], p.origin[1] + bearing[1]}, p.stack[:0], false
	return p.onlyMeasures
}

// compose draws a letter and an accent, which are given by their codes in the standard encoding.
func (p *pen) compose(v [5]float64, depth int) {
	p.isPart = true
	p.draw(p.programs[p.byName[standardName(int(v[3]))]], depth+1)
	p.origin = spot{p.bearing[0] - v[0] + v[1], v[2]}
	p.draw(p.programs[p.byName[standardName(int(v[4]))]], depth+1)
}

// segment ignores hints, and whatever else is no segment.
func (p *pen) segment(op int) {
	switch op {
	case rMoveTo:
		p.moveBy(spot(p.take(2)))
	case hMoveTo:
		p.moveBy(spot{p.take(1)[0], 0})
	case vMoveTo:
		p.moveBy(spot{0, p.take(1)[0]})
	case rLineTo:
		p.drawBy(spot(p.take(2)))
	case hLineTo:
		p.drawBy(spot{p.take(1)[0], 0})
	case vLineTo:
		p.drawBy(spot{0, p.take(1)[0]})
	case curveTo:
		v := p.take(6)
		p.drawBy(spot(v), spot(v[2:]), spot(v[4:]))
	case vhCurveTo:
		v := p.take(4)
		p.drawBy(spot{0, v[0]}, spot(v[1:]), spot{v[3], 0})
	case hvCurveTo:
		v := p.take(4)
		p.drawBy(spot{v[0], 0}, spot(v[1:]), spot{0, v[3]})
	}
}

func (p *pen) moveBy(d spot) {
	if p.flex != nil {
		p.flex = append(p.flex, d)
		return
	}
	p.at, p.isDown = spot{p.at[0] + d[0], p.at[1] + d[1]}, false
}

func (p *pen) mark(r role) {
	m := &p.matrix
	p.add(scaled(spot{m[0]*p.at[0] + m[2]*p.at[1], m[1]*p.at[0] + m[3]*p.at[1]}, p.factor), r)
}

func (p *pen) drawBy(steps ...spot) {
	if !p.isDown {
		p.closeContour()
		p.mark(onCurve)
		p.isDown = true
	}
	for i, d := range steps {
		p.at = spot{p.at[0] + d[0], p.at[1] + d[1]}
		if i < len(steps)-1 {
			p.mark(cubicControl)
		} else {
			p.mark(onCurve)
		}
	}
}

// other stands in for the PostScript procedures that every font has. All but those for flex return their arguments.
func (p *pen) other() {
	const endFlex, startFlex = 0, 1
	call := [2]float64(p.take(2))
	p.results = append([]float64(nil), p.take(int(call[0]))...)
	switch f := p.flex; {
	case call[1] == startFlex:
		p.flex = []spot{}
	case call[1] == endFlex && len(f) == 7 && len(p.results) == 3: // the first point is only a reference
		p.flex, p.results = nil, p.results[1:]
		p.drawBy(spot{f[0][0] + f[1][0], f[0][1] + f[1][1]}, f[2], f[3])
		p.drawBy(f[4:]...)
	}
}
