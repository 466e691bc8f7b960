package zlib

// The inflater is a state machine that can stop before any step. A step first gathers all the bits that it needs, a
// byte at a time, and only then consumes them; so stopping loses nothing, and no byte beyond the stream is ever taken.
// While eight bytes of input remain, decodeFast runs instead.
//
// Matches are copied from the caller's output where they can be. The window is only brought up to date when a call
// ends, and not at all if the stream ends in it.

import (
	"encoding/binary"
	"math/bits"
)

// DataError is what is wrong with a stream. Its text is the C library's, because Java programs see it.
type DataError uint8

const (
	errHeaderCheck DataError = iota + 1
	errMethod
	errWindowSize
	errBlockType
	errStoredLengths
	errTooManySymbols
	errCodeLengths
	errRepeat
	errMissingEnd
	errLiteralSet
	errDistanceSet
	errLiteralCode
	errDistanceCode
	errTooFarBack
	errDataCheck
)

func (e DataError) Error() string {
	return [...]string{
		errHeaderCheck:    "incorrect header check",
		errMethod:         "unknown compression method",
		errWindowSize:     "invalid window size",
		errBlockType:      "invalid block type",
		errStoredLengths:  "invalid stored block lengths",
		errTooManySymbols: "too many length or distance symbols",
		errCodeLengths:    "invalid code lengths set",
		errRepeat:         "invalid bit length repeat",
		errMissingEnd:     "invalid code -- missing end-of-block",
		errLiteralSet:     "invalid literal/lengths set",
		errDistanceSet:    "invalid distances set",
		errLiteralCode:    "invalid literal/length code",
		errDistanceCode:   "invalid distance code",
		errTooFarBack:     "invalid distance too far back",
		errDataCheck:      "incorrect data check",
	}[e]
}

type phase uint8

const (
	atHeader phase = iota
	atDictionaryID
	awaitingDictionary
	atBlock
	atStoredLength
	inStored
	atCodeCounts
	inLengthCode
	inCodeLengths
	inSymbols
	inMatch
	atTrailer
	finished
	failed
)

// Inflater decompresses one stream at a time. It holds no pointer, so it can live in a VM's off-heap memory, and Reset
// makes any contents a valid state.
type Inflater struct {
	inflateState
	lengths   [maxLiteralCodes + maxDistanceCodes + 4]uint8
	literals  [literalSlots]entry
	distances [distanceSlots]entry // also the code of the code lengths, while a block's header is read
	window    [windowSize]byte
}

type inflateState struct {
	raw, lastBlock, fixedTables bool
	phase                       phase
	failure                     DataError
	adler                       uint32

	held  uint64 // input bits not yet consumed, lowest first
	count uint

	remaining, distance int // of the match or stored block under way

	literalCodes, distanceCodes, lengthCodes, lengthsRead int

	windowEnd, windowFill int
}

// buffers are one call's input and output, and how far each has been used.
type buffers struct {
	in, out       []byte
	read, written int
	summed        int // output that is already in the checksum
}

// Reset starts a new stream. A raw one has no header and no checksum.
func (f *Inflater) Reset(raw bool) {
	f.inflateState = inflateState{adler: 1}
	if raw {
		f.inflateState = inflateState{raw: true, phase: atBlock}
	}
}

// Raw reports what Reset was told.
func (f *Inflater) Raw() bool { return f.raw }

// Adler returns the checksum of the output so far, or of the dictionary that is needed.
func (f *Inflater) Adler() uint32 { return f.adler }

// SetDictionary supplies the dictionary that Inflate asked for. A raw stream takes one at any time.
func (f *Inflater) SetDictionary(dictionary []byte) error {
	if !f.raw {
		if f.phase != awaitingDictionary || Adler32(1, dictionary) != f.adler {
			return ErrDictionary
		}
		f.phase, f.adler = atBlock, 1
	}
	f.remember(dictionary)
	return nil
}

// Inflate goes as far as the buffers allow, and leaves the rest of out untouched. An error is a DataError; the
// Progress is valid then too.
func (f *Inflater) Inflate(in, out []byte) (Progress, error) {
	b := buffers{in: in, out: out}
	for f.step(&b) {
	}
	f.sum(&b)
	if f.phase < atTrailer {
		f.remember(out[:b.written])
	}
	p := Progress{Consumed: b.read, Produced: b.written, Finished: f.phase == finished, NeedsDictionary: f.phase == awaitingDictionary}
	if f.phase == failed {
		return p, f.failure
	}
	return p, nil
}

// step reports whether another may follow.
func (f *Inflater) step(b *buffers) bool {
	switch f.phase {
	case atHeader:
		return f.readHeader(b)
	case atDictionaryID:
		if f.need(b, 32) {
			f.adler, f.phase = bits.ReverseBytes32(uint32(f.take(32))), awaitingDictionary
		}
		return false
	case atBlock:
		return f.readBlockType(b)
	case atStoredLength:
		return f.readStoredLength(b)
	case inStored:
		return f.copyStored(b)
	case atCodeCounts:
		return f.readCodeCounts(b)
	case inLengthCode:
		return f.readLengthCode(b)
	case inCodeLengths:
		return f.readCodeLengths(b)
	case inSymbols:
		if len(b.in)-b.read >= fastInput && len(b.out)-b.written >= fastOutput {
			f.decodeFast(b)
		}
		return f.phase != inSymbols || f.decodeSymbol(b)
	case inMatch:
		return f.copyMatch(b)
	case atTrailer:
		return f.readTrailer(b)
	default:
		return false
	}
}

func (f *Inflater) fail(e DataError) bool {
	f.phase, f.failure = failed, e
	return false
}

// need reports whether n bits could be gathered.
func (f *Inflater) need(b *buffers, n uint) bool {
	for f.count < n && b.read < len(b.in) {
		f.held |= uint64(b.in[b.read]) << f.count
		f.count += 8
		b.read++
	}
	return f.count >= n
}

func (f *Inflater) take(n uint) int {
	value := f.held & (1<<n - 1)
	f.held >>= n
	f.count -= n
	return int(value)
}

// peek gathers the code that starts skip bits in, and its extra bits. Missing bits read as zeros, so an entry is the
// right one as soon as its own length has been gathered.
func (f *Inflater) peek(b *buffers, table []entry, root, skip uint) (e entry, ok bool) {
	for {
		if e = lookup(table, root, f.held>>skip); skip+e.length() <= f.count {
			return e, f.need(b, skip+e.length()+e.extra())
		}
		if !f.need(b, f.count+1) {
			return e, false
		}
	}
}

func (f *Inflater) takeValue(e entry) int {
	f.take(e.length())
	return e.value() + f.take(e.extra())
}

func (f *Inflater) readHeader(b *buffers) bool {
	if !f.need(b, 16) {
		return false
	}
	method, flags := f.take(8), f.take(8)
	switch {
	case (method<<8|flags)%headerModulus != 0:
		return f.fail(errHeaderCheck)
	case method&15 != methodDeflate:
		return f.fail(errMethod)
	case method>>4 > largestWindow:
		return f.fail(errWindowSize)
	case flags&flagDictionary != 0:
		f.phase = atDictionaryID
	default:
		f.phase = atBlock
	}
	return true
}

func (f *Inflater) readBlockType(b *buffers) bool {
	if f.lastBlock {
		f.take(f.count % 8)
		f.phase = atTrailer
		return true
	}
	if !f.need(b, 3) {
		return false
	}
	f.lastBlock = f.take(1) == 1
	switch f.take(2) {
	case 0:
		f.take(f.count % 8)
		f.phase = atStoredLength
	case 1:
		f.useFixedCodes()
		f.phase = inSymbols
	case 2:
		f.phase = atCodeCounts
	default:
		return f.fail(errBlockType)
	}
	return true
}

func (f *Inflater) readStoredLength(b *buffers) bool {
	if !f.need(b, 32) {
		return false
	}
	if f.remaining = f.take(16); f.remaining != f.take(16)^0xffff {
		return f.fail(errStoredLengths)
	}
	f.phase = inStored
	return true
}

func (f *Inflater) copyStored(b *buffers) bool {
	n := copy(b.out[b.written:], b.in[b.read:min(b.read+f.remaining, len(b.in))])
	b.read, b.written, f.remaining = b.read+n, b.written+n, f.remaining-n
	if f.remaining > 0 {
		return false
	}
	f.phase = atBlock
	return true
}

// decodeSymbol handles one literal, match or end of block. A match takes at most 48 bits, so held has room for it.
func (f *Inflater) decodeSymbol(b *buffers) bool {
	e, ok := f.peek(b, f.literals[:], literalRoot, 0)
	switch {
	case !ok:
		return false
	case e&isInvalid != 0:
		return f.fail(errLiteralCode)
	case e&isEnd != 0:
		f.take(e.length())
		f.phase = atBlock
	case e&isLiteral != 0:
		if b.written == len(b.out) {
			return false
		}
		b.out[b.written] = byte(f.takeValue(e))
		b.written++
	default:
		d, ok := f.peek(b, f.distances[:], distanceRoot, e.length()+e.extra())
		if !ok {
			return false
		}
		if d&isInvalid != 0 {
			return f.fail(errDistanceCode)
		}
		f.remaining = f.takeValue(e)
		f.distance, f.phase = f.takeValue(d), inMatch
	}
	return true
}

const (
	fastInput  = 8
	fastOutput = 2
)

// decodeFast decodes symbols with whole-word refills, until a buffer runs low or a symbol needs another step.
// Bits of held above count may be set meanwhile: they are the input's next bits, so refilling sets them again.
func (f *Inflater) decodeFast(b *buffers) {
	in, out, read, written := b.in, b.out, b.read, b.written
	held, count := f.held, f.count
	for read+fastInput <= len(in) && written+fastOutput <= len(out) {
		held |= binary.LittleEndian.Uint64(in[read:]) << (count & 63)
		read += int(63-count) >> 3
		count |= 56

		e := f.literals[held&(1<<literalRoot-1)]
		if e&isLiteral != 0 {
			held, count = held>>e.length(), count-e.length()
			out[written] = byte(e.value())
			written++
			if e = f.literals[held&(1<<literalRoot-1)]; e&isLiteral != 0 {
				held, count = held>>e.length(), count-e.length()
				out[written] = byte(e.value())
				written++
			}
			continue
		}
		if e&isLink != 0 {
			e = f.literals[(e.value()+int(held>>literalRoot&(1<<e.extra()-1)))&(literalSlots-1)]
		}
		if e&(isLiteral|isEnd|isInvalid) != 0 {
			break
		}
		rest := held >> e.length()
		length := e.value() + int(rest&(1<<e.extra()-1))
		rest >>= e.extra()
		d := f.distances[rest&(1<<distanceRoot-1)]
		if d&isLink != 0 {
			d = f.distances[(d.value()+int(rest>>distanceRoot&(1<<d.extra()-1)))&(distanceSlots-1)]
		}
		if d&isInvalid != 0 {
			break
		}
		rest >>= d.length()
		distance := d.value() + int(rest&(1<<d.extra()-1))
		held, count = rest>>d.extra(), count-e.length()-e.extra()-d.length()-d.extra()

		from, end := written-distance, written+length
		if from < 0 || end > len(out) {
			f.remaining, f.distance, f.phase = length, distance, inMatch
			break
		}
		// Short copies are two overlapping moves, which write nothing beyond the match.
		switch le := binary.LittleEndian; {
		case length > 16 || distance < length:
			repeat(out[from:end], distance)
		case length >= 8:
			le.PutUint64(out[written:], le.Uint64(out[from:]))
			le.PutUint64(out[end-8:], le.Uint64(out[from+length-8:]))
		case length >= 4:
			le.PutUint32(out[written:], le.Uint32(out[from:]))
			le.PutUint32(out[end-4:], le.Uint32(out[from+length-4:]))
		default:
			le.PutUint16(out[written:], le.Uint16(out[from:]))
			out[written+2] = out[from+2]
		}
		written = end
	}
	unused := min(int(count/8), read-b.read)
	count -= 8 * uint(unused)
	f.held, f.count = held&(1<<count-1), count
	b.read, b.written = read-unused, written
}

// repeat fills p with copies of its first n bytes.
func repeat(p []byte, n int) {
	for n < len(p) {
		n += copy(p[n:], p[:n])
	}
}

func (f *Inflater) copyMatch(b *buffers) bool {
	for f.remaining > 0 {
		n := min(f.remaining, len(b.out)-b.written)
		switch back := f.distance - b.written; {
		case n == 0:
			return false
		case back > f.windowFill:
			return f.fail(errTooFarBack)
		case back > 0:
			n = copy(b.out[b.written:][:min(n, back)], f.window[(f.windowEnd-back)&(windowSize-1):])
		default:
			repeat(b.out[-back:b.written+n], f.distance)
		}
		b.written += n
		f.remaining -= n
	}
	f.phase = inSymbols
	return true
}

func (f *Inflater) readTrailer(b *buffers) bool {
	if !f.raw {
		if !f.need(b, 32) {
			return false
		}
		if f.sum(b); bits.ReverseBytes32(uint32(f.take(32))) != f.adler {
			return f.fail(errDataCheck)
		}
	}
	f.phase = finished
	return false
}

func (f *Inflater) sum(b *buffers) {
	if !f.raw {
		f.adler, b.summed = Adler32(f.adler, b.out[b.summed:b.written]), b.written
	}
}

// remember adds bytes to the window, which is a ring.
func (f *Inflater) remember(p []byte) {
	p = p[max(len(p)-windowSize, 0):]
	copy(f.window[:], p[copy(f.window[f.windowEnd:], p):])
	f.windowEnd = (f.windowEnd + len(p)) % windowSize
	f.windowFill = min(f.windowFill+len(p), windowSize)
}
