package font

// The instructions that measure and move points. A distance is measured along the projection vector, and a point moves
// along the freedom vector, by as much as changes its measure by the distance wanted.

import "math"

func normalized(x, y int32) unit {
	length := math.Hypot(float64(x), float64(y))
	part := func(v int32) int32 { return int32(math.Round(float64(v)/length*(4*unitOne))) / 4 }
	return unit{part(x), part(y)}
}

func lineVector(to, from Point, isPerpendicular bool) unit {
	switch d := to.minus(from); {
	case d == Point{}:
		return unit{x: unitOne}
	case isPerpendicular:
		return normalized(-d.Y, d.X)
	default:
		return normalized(d.X, d.Y)
	}
}

func (m *machine) popVector(old unit) unit {
	x, y := m.popTwo()
	if int16(x) == 0 && int16(y) == 0 {
		return old
	}
	return normalized(int32(int16(x)), int32(int16(y)))
}

func dot(p Point, u unit) int32 {
	sum := int64(p.X)*int64(u.x) + int64(p.Y)*int64(u.y)
	return int32((sum + unitOne/2 + sum>>63) >> 14)
}

func (u unit) times(distance int32) Point {
	return Point{dot(Point{X: distance}, u), dot(Point{Y: distance}, u)}
}

func (p Point) plus(o Point) Point { return Point{p.X + o.X, p.Y + o.Y} }

// point finds a point in the zone of one of the three pointers.
func (m *machine) point(pointer int, i int32) *vertex {
	if points := m.zones[m.zone[pointer]].points; uint32(i) < uint32(len(points)) {
		return &points[i]
	}
	m.nowhere = vertex{}
	return &m.nowhere
}

func (m *machine) isTwilight(pointer int) bool { return m.zone[pointer] == 0 }

// displacement is the move that changes a point's measure by a distance.
func (m *machine) displacement(distance int32) Point {
	alignment := (m.projection.x*m.freedom.x + m.projection.y*m.freedom.y) >> 14
	if max(alignment, -alignment) < unitOne/16 {
		alignment = unitOne
	}
	return Point{mulDiv(distance, m.freedom.x, alignment), mulDiv(distance, m.freedom.y, alignment)}
}

func (m *machine) shift(v *vertex, by Point, touches bool) {
	v.now = v.now.plus(by)
	if touches {
		v.isTouched[0], v.isTouched[1] = v.isTouched[0] || m.freedom.x != 0, v.isTouched[1] || m.freedom.y != 0
	}
}

func (m *machine) move(v *vertex, distance int32) { m.shift(v, m.displacement(distance), true) }

func (m *machine) distance(to, from *vertex) int32 { return dot(to.now.minus(from.now), m.projection) }

// oldDistance is between points of the first two pointers' zones, before hinting.
func (m *machine) oldDistance(to, from *vertex) int32 {
	if m.isTwilight(0) || m.isTwilight(1) {
		return dot(to.scaled.minus(from.scaled), m.dual)
	}
	return m.designScale.times(dot(to.design.minus(from.design), m.dual))
}

// looped pops as many points as the loop variable says.
func (m *machine) looped(pointer int, visit func(*vertex)) {
	for i := 0; i < int(m.loop) && len(m.stack) > 0; i++ {
		m.spend(1)
		visit(m.point(pointer, m.pop()))
	}
	m.loop = 1
}

// shape carries out the instructions on points. It returns false for any other.
func (m *machine) shape(op byte) bool {
	flag := op&1 != 0
	switch op {
	case 0x0f: // ISECT
		m.intersect()
	case 0x27: // ALIGNPTS
		a, b := m.popTwo()
		half := m.distance(m.point(0, b), m.point(1, a)) / 2
		m.move(m.point(1, a), half)
		m.move(m.point(0, b), -half)
	case 0x29: // UTP
		v := m.point(0, m.pop())
		v.isTouched[0], v.isTouched[1] = v.isTouched[0] && m.freedom.x == 0, v.isTouched[1] && m.freedom.y == 0
	case 0x2e, 0x2f: // MDAP
		i := m.pop()
		m.place(i, dot(m.point(0, i).now, m.projection), flag)
	case 0x3e, 0x3f: // MIAP
		m.placeByValue(flag)
	case 0x30, 0x31: // IUP
		m.spend(len(m.zones[1].points) / 8)
		m.zones[1].interpolateUntouched(int(^op & 1))
	case 0x32, 0x33: // SHP
		_, by := m.referenceShift(flag)
		m.looped(2, func(v *vertex) { m.shift(v, by, true) })
	case 0x34, 0x35, 0x36, 0x37: // SHC, SHZ
		m.shiftMany(op < 0x36, flag)
	case 0x38: // SHPIX
		by := m.freedom.times(m.pop())
		m.looped(2, func(v *vertex) { m.shift(v, by, true) })
	case 0x39: // IP
		m.interpolate()
	case 0x3a, 0x3b: // MSIRP
		i, distance := m.popTwo()
		v, origin := m.point(1, i), m.point(0, m.reference[0])
		if m.isTwilight(1) {
			v.scaled = origin.scaled.plus(m.displacement(distance))
			v.now = v.scaled
		}
		m.link(i, distance, flag)
	case 0x3c: // ALIGNRP
		m.looped(1, func(v *vertex) { m.move(v, -m.distance(v, m.point(0, m.reference[0]))) })
	case 0x46: // GC, now
		m.push(dot(m.point(2, m.pop()).now, m.projection))
	case 0x47: // GC, before hinting
		m.push(dot(m.point(2, m.pop()).scaled, m.dual))
	case 0x48: // SCFS
		i, measure := m.popTwo()
		v := m.point(2, i)
		m.move(v, measure-dot(v.now, m.projection))
		if m.isTwilight(2) {
			v.scaled = v.now
		}
	case 0x49: // MD, now
		a, b := m.popTwo()
		m.push(m.distance(m.point(0, a), m.point(1, b)))
	case 0x4a: // MD, before hinting
		a, b := m.popTwo()
		m.push(m.oldDistance(m.point(0, a), m.point(1, b)))
	case 0x5d, 0x71, 0x72: // DELTAP1, 2 and 3
		m.deltas(max(int32(op)-0x70, 0), func(i, by int32) { m.move(m.point(0, i), by) })
	case 0x73, 0x74, 0x75: // DELTAC1, 2 and 3
		m.deltas(int32(op)-0x73, func(i, by int32) { *cell(m.values, i) += by })
	case 0x80: // FLIPPT
		pointers := m.zone
		m.zone[0] = 1
		m.looped(0, func(v *vertex) { v.isOnCurve = !v.isOnCurve })
		m.zone = pointers
	case 0x81, 0x82: // FLIPRGON, FLIPRGOFF
		first, last := m.popTwo()
		for i := max(first, 0); i <= last && int(i) < len(m.zones[1].points); i++ {
			m.spend(1)
			m.zones[1].points[i].isOnCurve = flag
		}
	default:
		if op < opMDRP {
			return false
		}
		m.moveRelative(op)
	}
	return true
}

// place gives a point a measure, and makes it the reference.
func (m *machine) place(i, measure int32, rounds bool) {
	if rounds {
		measure = m.rounding.apply(measure)
	}
	v := m.point(0, i)
	m.move(v, measure-dot(v.now, m.projection))
	m.reference[0], m.reference[1] = i, i
}

func (m *machine) placeByValue(rounds bool) {
	i, index := m.popTwo()
	v, measure := m.point(0, i), *cell(m.values, index)
	if m.isTwilight(0) {
		v.scaled = m.freedom.times(measure)
		v.now = v.scaled
	}
	if now := dot(v.now, m.projection); rounds && max(measure-now, now-measure) > m.cutIn {
		measure = now
	}
	m.place(i, measure, rounds)
}

// link puts a point at a distance from the reference.
func (m *machine) link(i, distance int32, becomesReference bool) {
	v := m.point(1, i)
	m.move(v, distance-m.distance(v, m.point(0, m.reference[0])))
	m.reference[1], m.reference[2] = m.reference[0], i
	if becomesReference {
		m.reference[0] = i
	}
}

// moveRelative is MDRP, which keeps a distance, and MIRP, which takes it from the control values.
func (m *machine) moveRelative(op byte) {
	const rounds, keepsMinimum, becomesReference, isIndirect = 4, 8, 16, 32
	var i, distance, old int32
	origin := m.point(0, m.reference[0])
	if op&isIndirect == 0 {
		i = m.pop()
		old = m.snapToSingleWidth(m.oldDistance(m.point(1, i), origin))
		distance = old
	} else {
		distance = m.snapToSingleWidth(*cell(m.values, m.pop()))
		i = m.pop()
		v := m.point(1, i)
		if m.isTwilight(1) {
			v.scaled = origin.scaled.plus(m.freedom.times(distance))
			v.now = v.scaled
		}
		old = dot(v.scaled.minus(origin.scaled), m.dual)
		if m.autoFlip && old^distance < 0 {
			distance = -distance
		}
		if op&rounds != 0 && m.zone[0] == m.zone[1] && max(distance-old, old-distance) > m.cutIn {
			distance = old
		}
	}
	if op&rounds != 0 {
		distance = m.rounding.apply(distance)
	}
	switch {
	case op&keepsMinimum == 0:
	case old >= 0:
		distance = max(distance, m.minimumDistance)
	default:
		distance = min(distance, -m.minimumDistance)
	}
	m.link(i, distance, op&becomesReference != 0)
}

func (m *machine) snapToSingleWidth(distance int32) int32 {
	switch {
	case max(distance-m.singleWidth, m.singleWidth-distance) >= m.singleWidthCutIn:
		return distance
	case distance < 0:
		return -m.singleWidth
	}
	return m.singleWidth
}

// referenceShift is how far one of two reference points has been moved.
func (m *machine) referenceShift(isFirst bool) (*vertex, Point) {
	v := m.point(1, m.reference[2])
	if isFirst {
		v = m.point(0, m.reference[1])
	}
	return v, m.displacement(dot(v.now.minus(v.scaled), m.projection))
}

// shiftMany shifts a contour, or a whole zone but for its phantom points.
func (m *machine) shiftMany(isContour, isFirst bool) {
	z, n := &m.zones[m.zone[2]], int(m.pop())
	start, end := 0, len(z.points)
	switch {
	case m.isTwilight(2):
	case len(z.ends) == 0 || isContour && uint(n) >= uint(len(z.ends)):
		return
	case !isContour:
		end = z.ends[len(z.ends)-1]
	case n > 0:
		start, end = z.ends[n-1], z.ends[n]
	default:
		end = z.ends[0]
	}
	m.spend((end - start) / 8)
	reference, by := m.referenceShift(isFirst)
	for i := start; i < end; i++ {
		if v := &z.points[i]; v != reference {
			m.shift(v, by, isContour)
		}
	}
}

func (m *machine) interpolate() {
	inTwilight := m.isTwilight(0) || m.isTwilight(1) || m.isTwilight(2)
	from, to := *m.point(0, m.reference[1]), m.point(1, m.reference[2])
	oldDistance := func(v *vertex) int32 {
		if inTwilight {
			return dot(v.scaled.minus(from.scaled), m.dual)
		}
		return dot(v.design.minus(from.design), m.dual)
	}
	oldRange, newRange := oldDistance(to), m.distance(to, &from)
	m.looped(2, func(v *vertex) {
		distance := oldDistance(v)
		switch {
		case oldRange != 0:
			distance = mulDiv(distance, newRange, oldRange)
		case !inTwilight:
			distance = m.designScale.times(distance)
		}
		m.move(v, distance-m.distance(v, m.point(0, m.reference[1])))
	})
}

// intersect puts a point where two lines cross, or amid their ends if they are nearly parallel.
func (m *machine) intersect() {
	b1, b0, a1, a0 := m.point(0, m.pop()).now, m.point(0, m.pop()).now, m.point(1, m.pop()).now, m.point(1, m.pop()).now
	v, a, b, gap := m.point(2, m.pop()), a1.minus(a0), b1.minus(b0), b0.minus(a0)
	cross := func(p Point) int32 { return mulDiv(p.X, -b.Y, 64) + mulDiv(p.Y, b.X, 64) }
	sine, cosine := cross(a), mulDiv(a.X, b.X, 64)+mulDiv(a.Y, b.Y, 64)
	v.now = Point{(a0.X + a1.X + b0.X + b1.X) / 4, (a0.Y + a1.Y + b0.Y + b1.Y) / 4}
	if 19*int64(max(sine, -sine)) > int64(max(cosine, -cosine)) {
		v.now = a0.plus(Point{mulDiv(cross(gap), a.X, sine), mulDiv(cross(gap), a.Y, sine)})
	}
	v.isTouched = [2]bool{true, true}
}

// deltas applies the exceptions that are meant for this size, out of one of three ranges of 16 sizes.
func (m *machine) deltas(sizes int32, apply func(i, by int32)) {
	for n := m.pop(); n > 0 && len(m.stack) >= 2; n-- {
		exception, i := m.popTwo()
		if exception>>4&15+16*sizes+m.deltaBase == m.pixelsPerEm {
			steps := exception&15 - 8
			if steps >= 0 {
				steps++
			}
			apply(i, steps<<(6-m.deltaShift))
		}
	}
}

// interpolateUntouched makes the points that no instruction has moved follow their nearest neighbours that were.
func (z *zone) interpolateUntouched(axis int) {
	start := 0
	for _, end := range z.ends {
		contour, first := z.points[start:end], 0
		start = end
		for first < len(contour) && !contour[first].isTouched[axis] {
			first++
		}
		if first == len(contour) {
			continue
		}
		for from, i := first, first+1; i <= first+len(contour); i++ {
			if contour[i%len(contour)].isTouched[axis] {
				follow(contour, from, i, axis)
				from = i
			}
		}
	}
}

// follow places the points between two touched ones, whose indexes may wrap around.
func follow(contour []vertex, from, to, axis int) {
	low, high := &contour[from%len(contour)], &contour[to%len(contour)]
	if *low.design.on(axis) > *high.design.on(axis) {
		low, high = high, low
	}
	var stretch fixed
	if span := *high.design.on(axis) - *low.design.on(axis); span != 0 {
		stretch = ratio(*high.now.on(axis)-*low.now.on(axis), span)
	}
	for i := from + 1; i < to; i++ {
		v := &contour[i%len(contour)]
		switch now, old := v.now.on(axis), *v.scaled.on(axis); {
		case low == high:
			*now += *low.now.on(axis) - *low.scaled.on(axis)
		case old <= *low.scaled.on(axis):
			*now = old + *low.now.on(axis) - *low.scaled.on(axis)
		case old >= *high.scaled.on(axis):
			*now = old + *high.now.on(axis) - *high.scaled.on(axis)
		default:
			*now = *low.now.on(axis) + stretch.times(*v.design.on(axis)-*low.design.on(axis))
		}
	}
}
