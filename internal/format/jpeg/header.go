package jpeg

import (
	"bytes"
	"slices"
)

// Header is what the markers before an image's first scan say.
type Header struct {
	Components []Component
	Space      Space // of the stream, as far as one can tell
	Output     Space // the natural one to convert it to

	progressive, hasJFIF, hasAdobe bool
	adobeTransform                 byte
	interval                       int
	profileParts                   [][]byte // each starts with its number and the count
}

// ReadHeader reads up to an image's first scan. It returns false for a stream that has only tables.
func (d *Decoder) ReadHeader() (isImage bool, err error) {
	defer catch(&err)
	d.Header, d.frame, d.hasWarned, d.marker, d.scans, d.isComplete = Header{}, frame{}, false, 0, 0, false
	first, second := d.byte(), d.byte()
	if first != 0xff || second != soi {
		fail("Not a JPEG file: starts with 0x%02x 0x%02x", first, second)
	}
	d.readMarkers()
	if d.isComplete {
		if d.Components != nil {
			fail("Invalid JPEG file structure: missing SOS marker")
		}
		return false, nil
	}
	d.guessSpace()
	return true, nil
}

// readMarkers stops at the start of a scan, or at the end of the image.
func (d *Decoder) readMarkers() {
	for {
		marker := d.nextMarker()
		d.marker = 0
		switch {
		case marker == eoi:
			d.isComplete = true
			return
		case marker == sos:
			d.readScanHeader(d.segment())
			return
		case marker == soi:
			fail("Invalid JPEG file structure: two SOI markers")
		case marker == sof0 || marker == sof1 || marker == sof2:
			d.readFrameHeader(d.segment(), marker == sof2)
		case marker == dht:
			d.readCodes(d.segment())
		case marker == dqt:
			d.readQuantizers(d.segment())
		case marker == dri:
			data := exactly(d.segment(), 2)
			d.interval = word(data)
		case marker == dac || marker == dnl || marker == com || app0 <= marker && marker <= app15:
			d.readApplication(marker, d.segment())
		case marker>>4 == sof0>>4:
			fail("Unsupported JPEG process: SOF type 0x%02x", marker)
		case marker != tem && (marker < rst0 || marker > rst7):
			d.warn("Unsupported marker type 0x%02x", marker)
		}
	}
}

// nextMarker finds a marker, unless the entropy decoder has met one already.
func (d *Decoder) nextMarker() byte {
	skipped := 0
	for d.marker == 0 {
		for d.byte() != 0xff {
			skipped++
		}
		d.marker = d.afterPadding()
		if d.marker == 0 {
			skipped += 2
		}
	}
	if skipped > 0 {
		d.warn("Corrupt JPEG data: %d extraneous bytes before marker 0x%02x", skipped, d.marker)
	}
	return d.marker
}

func (d *Decoder) afterPadding() byte {
	for {
		if b := d.byte(); b != 0xff {
			return b
		}
	}
}

// segment reads what follows a marker. The next call reuses the memory.
func (d *Decoder) segment() []byte {
	length := int(d.byte())<<8 | int(d.byte())
	d.scratch = d.scratch[:0]
	for missing := length - 2; missing > 0; missing = length - 2 - len(d.scratch) {
		if len(d.unread) == 0 {
			d.refill()
		}
		n := min(missing, len(d.unread))
		d.scratch, d.unread = append(d.scratch, d.unread[:n]...), d.unread[n:]
	}
	return d.scratch
}

func word(data []byte) int { return int(data[0])<<8 | int(data[1]) }

func atLeast(data []byte, n int) []byte {
	if len(data) < n {
		fail("Bogus marker length")
	}
	return data
}

func exactly(data []byte, n int) []byte {
	if len(data) != n {
		fail("Bogus marker length")
	}
	return data
}

func (d *Decoder) readFrameHeader(data []byte, progressive bool) {
	if d.Components != nil {
		fail("Invalid JPEG file structure: two SOF markers")
	}
	precision, count := atLeast(data, 6)[0], int(data[5])
	d.progressive, d.Height, d.Width = progressive, word(data[1:]), word(data[3:])
	for c := range slices.Chunk(exactly(data[6:], 3*count), 3) {
		d.Components = append(d.Components, Component{ID: c[0], H: int(c[1] >> 4), V: int(c[1] & 15), Quantizer: int(c[2])})
	}
	d.lay(d.Components)
	if precision != 8 {
		fail("Unsupported JPEG data precision %d", precision)
	}
}

func (d *Decoder) readScanHeader(data []byte) {
	if d.Components == nil {
		fail("Invalid JPEG file structure: SOS before SOF")
	}
	count := int(atLeast(data, 1)[0])
	if count < 1 || count > 4 {
		fail("Bogus marker length")
	}
	tail := exactly(data, 2*count+4)[2*count+1:]
	d.scan = Scan{First: int(tail[0]), Last: int(tail[1]), High: int(tail[2] >> 4), Low: int(tail[2] & 15)}
	for c := range slices.Chunk(data[1:][:2*count], 2) {
		// Some encoders give all components one identifier.
		at := 0
		for at < len(d.planes) && (d.planes[at].ID != c[0] || slices.Contains(d.scan.Components, at)) {
			at++
		}
		if at == len(d.planes) {
			fail("Invalid component ID %d in SOS", c[0])
		}
		d.planes[at].codes = [2]int{int(c[1] >> 4), int(c[1] & 15)}
		d.scan.Components = append(d.scan.Components, at)
	}
}

func (d *Decoder) readCodes(data []byte) {
	for len(data) > 16 {
		class, number, h := data[0]>>4, data[0]&15, Huffman{Counts: [16]uint8(data[1:])}
		data = data[17:]
		total := h.total()
		if total > min(256, len(data)) {
			fail("Bogus Huffman table definition")
		}
		if class > ac || number > 3 {
			fail("Bogus DHT index %d", number)
		}
		h.Symbols, data = slices.Clone(data[:total]), data[total:]
		d.Codes[class][number] = h
	}
	exactly(data, 0)
}

func (d *Decoder) readQuantizers(data []byte) {
	for len(data) > 0 {
		size, number := min(int(data[0]>>4), 1)+1, data[0]&15
		if number > 3 {
			fail("Bogus DQT index %d", number)
		}
		data = atLeast(data[1:], 64*size)
		for _, at := range []byte(zigzag) {
			step := int(data[0])
			if size == 2 {
				step = word(data)
			}
			d.Quantizers[number][at], data = uint16(step), data[size:]
		}
	}
}

func (d *Decoder) readApplication(marker byte, data []byte) {
	const profile, mostParts = "ICC_PROFILE\x00", 256
	is := func(number byte, prefix string, length int) bool {
		return marker == number && len(data) >= length && bytes.HasPrefix(data, []byte(prefix))
	}
	switch {
	case is(app0, "JFIF\x00", 14):
		d.hasJFIF = true
		if data[5] != 1 {
			d.warn("Warning: unknown JFIF revision number %d.%02d", data[5], data[6])
		}
	case is(app14, "Adobe", 12):
		d.hasAdobe, d.adobeTransform = true, data[11]
	case is(app2, profile, len(profile)+2) && len(d.profileParts) <= mostParts:
		d.profileParts = append(d.profileParts, slices.Clone(data[len(profile):]))
	}
}

func (d *Decoder) guessSpace() {
	c := d.Components
	adobe := func(plain, transformed Space, code byte) Space {
		switch d.adobeTransform {
		case 0:
			return plain
		case code:
			return transformed
		}
		d.warn("Unknown Adobe color transform code %d", d.adobeTransform)
		return Unknown
	}
	switch {
	case len(c) == 1:
		d.Space = Gray
	case len(c) == 3 && d.hasJFIF && d.hasAdobe && d.adobeTransform != 1:
		d.Space = Unknown
	case len(c) == 3 && d.hasJFIF:
		d.Space = YCbCr
	case len(c) == 3 && d.hasAdobe:
		d.Space = adobe(RGB, YCbCr, 1)
	case len(c) == 3:
		// With no marker to say so, only luma and chroma are numbered from 1, or sampled unevenly.
		names := string([]byte{c[0].ID, c[1].ID, c[2].ID})
		isEven := c[0].H == c[1].H && c[0].H == c[2].H && c[0].V == c[1].V && c[0].V == c[2].V
		d.Space = YCbCr
		if names == "RGB" || names != "\x01\x02\x03" && isEven {
			d.Space = RGB
		}
	case len(c) == 4:
		d.Space = CMYK
		if d.hasAdobe {
			d.Space = adobe(CMYK, YCCK, 2)
		}
		if d.Space == CMYK && (min(c[1].H, c[2].H) > c[0].H || min(c[1].V, c[2].V) > c[0].V) {
			d.Space = YCCK
		}
	}
	d.Output = [...]Space{Unknown, Gray, RGB, RGB, CMYK, CMYK}[d.Space]
}

// Profile joins the parts of the image's ICC profile. It is nil if there is none.
func (h *Header) Profile() ([]byte, error) {
	parts := h.profileParts
	if len(parts) == 0 || parts[0][1] == 0 {
		return nil, nil
	}
	slices.SortStableFunc(parts, func(a, b []byte) int { return int(a[0]) - int(b[0]) })
	var profile []byte
	for i, part := range parts {
		switch number, count := int(part[0]), int(part[1]); {
		case count != int(parts[0][1]):
			return nil, Error("Invalid icc profile: inconsistent num_markers fields")
		case number > count:
			return nil, Error("Invalid icc profile: bad sequence number")
		case i > 0 && number == int(parts[i-1][0]):
			return nil, Error("Invalid icc profile: duplicate sequence numbers")
		case count != len(parts):
			return nil, Error("Invalid icc profile: invalid number of icc markers")
		case number != i+min(int(parts[0][0]), 1):
			return nil, Error("Invalid icc profile: missing sequence number")
		}
		profile = append(profile, part[2:]...)
	}
	if len(profile) == 0 {
		return nil, Error("Invalid icc profile: found only empty markers")
	}
	return profile, nil
}
