package icc

// Intent is a rendering intent.
type Intent int32

// The intents.
const (
	Perceptual Intent = iota
	Relative
	Saturation
	Absolute
)

const xyz, lab = "XYZ ", "Lab "

func isConnection(space string) bool { return space == xyz || space == lab }

// chain is the stages so far, and the space in which they end.
type chain struct {
	stages []stage
	space  string
}

func (c *chain) add(stages ...stage) {
	for _, s := range stages {
		if all, isCurves := s.(curves); isCurves && len(all) == 0 {
			continue
		}
		if next, isMatrix := s.(matrix); isMatrix && len(c.stages) > 0 {
			if last, follows := c.stages[len(c.stages)-1].(matrix); follows {
				c.stages[len(c.stages)-1] = last.then(next)
				continue
			}
		}
		c.stages = append(c.stages, s)
	}
}

func (c *chain) convertTo(space string) {
	switch {
	case c.space == xyz && space == lab:
		c.add(xyzToLab{})
	case c.space == lab && space == xyz:
		c.add(labToXYZ{})
	case c.space != space && (isConnection(c.space) || isConnection(space) || channelsOf(c.space) != channelsOf(space)):
		fail("the colour space %q cannot follow %q", space, c.space)
	}
	c.space = space
}

// link joins profiles. One in the middle is entered from the connection space, and left for it again.
func link(profiles []Profile, intent Intent) chain {
	c := chain{space: profiles[0].space()}
	for i, p := range profiles {
		switch isLink := p.class() == "link" || p.class() == "abst"; {
		case isLink:
			if i > 0 && p.class() == "abst" {
				c.adapt(profiles[i-1], p, intent)
			}
			c.convertTo(p.space())
			c.enter(p, intent)
		case i == 0 || !isConnection(c.space):
			c.convertTo(p.space())
			c.enter(p, intent)
		default:
			c.adapt(profiles[i-1], p, intent)
			c.convertTo(p.connection())
			c.leave(p, intent)
			if i < len(profiles)-1 && !isConnection(p.space()) {
				c.enter(p, intent)
			}
		}
	}
	return c
}

// tableFor finds the table of a direction, A2B or B2A. The perceptual one stands in for those that are missing.
func (p Profile) tableFor(direction string, intent Intent) data {
	if tag := p.Tag(direction + "0121"[intent:][:1]); tag != nil {
		return tag
	}
	return p.Tag(direction + "0")
}

func (c *chain) addTable(tag data, to string) {
	t := readTable(tag)
	if t.inputs != channelsOf(c.space) || t.outputs != channelsOf(to) {
		fail("a table does not fit its colour spaces")
	}
	const oldLab = 65280.0 / 65535
	if t.hasOldLab && c.space == lab {
		c.add(diagonal(oldLab, oldLab, oldLab))
	}
	for _, s := range t.stages {
		if g, isGrid := s.(*grid); isGrid {
			g.isLinear = c.space == lab
		}
	}
	c.add(t.stages...)
	if t.hasOldLab && to == lab {
		c.add(diagonal(1/oldLab, 1/oldLab, 1/oldLab))
	}
	c.space = to
}

func (p Profile) required(signature string) data {
	tag := p.Tag(signature)
	if tag == nil {
		fail("it has no tag %s", signature)
	}
	return tag
}

func (p Profile) toneCurves(channels string) (all curves) {
	for _, channel := range channels {
		c, _ := readCurve(p.required(string(channel) + "TRC"))
		all = append(all, c)
	}
	return all
}

func (p Profile) primaries() (m matrix) {
	if channelsOf(p.space()) != 3 {
		fail("it has no table")
	}
	for column, channel := range "rgb" {
		for row, v := range readXYZ(p.required(string(channel) + "XYZ")) {
			m[row][column] = v / xyzRange
		}
	}
	return m
}

// enter goes from a profile's device to its connection space.
func (c *chain) enter(p Profile, intent Intent) {
	const neutral = 128.0 / 255
	switch tag := p.tableFor("A2B", intent); {
	case tag != nil:
		c.addTable(tag, p.connection())
	case p.space() == "GRAY" && p.connection() == lab:
		c.add(p.toneCurves("k"), matrix{{1}, {3: neutral}, {3: neutral}})
		c.space = lab
	case p.space() == "GRAY":
		c.add(p.toneCurves("k"), matrix{{whiteX}, {whiteY}, {whiteZ}})
		c.space = xyz
	default:
		c.add(p.toneCurves("rgb"), p.primaries())
		c.space = xyz
	}
}

func (c *chain) leave(p Profile, intent Intent) {
	if tag := p.tableFor("B2A", intent); tag != nil {
		c.addTable(tag, p.space())
		return
	}
	channels := "k"
	switch {
	case p.space() != "GRAY":
		channels = "rgb"
		c.convertTo(xyz)
		c.add(p.primaries().inverted())
	case c.space != lab:
		c.add(matrix{{1: xyzRange}})
	}
	inverses := p.toneCurves(channels)
	for i := range inverses {
		inverses[i] = inverses[i].inverted()
	}
	c.add(inverses)
	c.space = p.space()
}

// adapt maps one profile's white or black to the next one's, where the intent calls for that.
func (c *chain) adapt(from, to Profile, intent Intent) {
	var m matrix
	switch {
	case !isConnection(c.space):
		return
	case intent == Absolute:
		a, b := from.white(), to.white()
		m = diagonal(a[0]/b[0], a[1]/b[1], a[2]/b[2])
	case intent != Relative && to.version() >= 4: // its tables expect the black of version 4
		a, b := from.black(intent), to.black(intent)
		for i, white := range [...]float64{whiteX, whiteY, whiteZ} {
			m[i][i] = (b[i] - white) / (a[i] - white)
			m[i][3] = white * (1 - m[i][i])
		}
	default:
		return
	}
	if m != diagonal(1, 1, 1) {
		c.convertTo(xyz)
		c.add(m)
	}
}

func (p Profile) white() [3]float64 {
	tag := p.Tag("wtpt")
	if tag == nil || p.version() < 4 && p.class() == "mntr" {
		return [3]float64{whiteX * xyzRange, whiteY * xyzRange, whiteZ * xyzRange}
	}
	return readXYZ(tag)
}

// black is the gray that is as light as the device's darkest colour, as fractions of XYZ.
func (p Profile) black(intent Intent) [3]float64 {
	hasCurves := p.Tag("rTRC") != nil || p.Tag("kTRC") != nil
	var b batch
	switch space := p.space(); {
	case p.class() == "link" || p.class() == "abst":
		return [3]float64{}
	case p.version() >= 4 && !hasCurves:
		return [3]float64{0.00336 / xyzRange, 0.0034731 / xyzRange, 0.00287 / xyzRange}
	case !hasCurves && p.tableFor("A2B", intent) == nil:
		return [3]float64{}
	case space == "CMYK" || space == "CMY ":
		b.channels[0][0], b.channels[1][0], b.channels[2][0], b.channels[3][0] = 1, 1, 1, 1
	case space == lab:
		b.channels[1][0], b.channels[2][0] = 128.0/255, 128.0/255
	case space != "RGB " && space != "GRAY":
		return [3]float64{}
	}
	c := chain{space: p.space()}
	c.enter(p, intent)
	c.convertTo(xyz)
	b.n = 1
	for _, s := range c.stages {
		s.apply(&b)
	}
	const middleGray = 0.184187
	y := min(float64(unit(b.channels[1][0]))/whiteY, middleGray)
	return [3]float64{y * whiteX, y * whiteY, y * whiteZ}
}
