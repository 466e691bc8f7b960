package zlib

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/flate"
)

// Flush says how much of the input a Deflate call must bring out. The values are java.util.zip.Deflater's.
type Flush int

// The flush modes, weakest first.
const (
	NoFlush   Flush = 0
	SyncFlush Flush = 2 // all input so far can be inflated
	FullFlush Flush = 3 // and what follows does not refer to it
	Finish    Flush = 4
)

// Strategy tunes compression. The values are java.util.zip.Deflater's.
type Strategy int

// The strategies. Filtered compresses as the default does.
const (
	DefaultStrategy Strategy = iota
	Filtered
	HuffmanOnly
)

// ErrParameters refuses a level or a strategy.
var ErrParameters = errors.New("invalid compression level or strategy")

// Deflater compresses one stream at a time. The output is valid, but not the same bytes as the C library's.
type Deflater struct {
	deflateState
	raw   bool
	level int // as package flate numbers them

	encoder      *flate.Writer // made late and kept across streams, because it is large
	encoderLevel int
	pending      bytes.Buffer // output that did not fit
}

type deflateState struct {
	started  bool // the header is out
	encoding bool // the encoder is set up for what comes next
	flushed  Flush

	adler         uint32
	dictionary    []byte
	hasDictionary bool
}

// Init starts a stream, at a level from 0 to 9, or -1 for the default. A raw one has no header and no checksum.
// It takes a zero Deflater or a used one, which is far cheaper.
func (d *Deflater) Init(level int, strategy Strategy, raw bool) error {
	d.raw = raw
	d.Reset()
	_, err := d.SetParameters(level, strategy, nil)
	return err
}

// Reset starts a new stream with the same parameters.
func (d *Deflater) Reset() {
	d.deflateState = deflateState{adler: 1}
	d.pending.Reset()
}

// Adler returns the checksum of the input so far; before any, that of the dictionary.
func (d *Deflater) Adler() uint32 { return d.adler }

// SetParameters changes the level and strategy. If that changes a stream under way, in is first compressed the old
// way, and counted as consumed.
func (d *Deflater) SetParameters(level int, strategy Strategy, in []byte) (consumed int, err error) {
	const defaultLevel = 6
	switch {
	case level < -1 || level > 9 || strategy < DefaultStrategy || strategy > HuffmanOnly:
		return 0, ErrParameters
	case strategy == HuffmanOnly && level != 0:
		level = flate.HuffmanOnly
	case level == -1:
		level = defaultLevel
	}
	if level != d.level && d.started && d.flushed != Finish {
		consumed, err = len(in), errors.Join(d.write(in), d.flush(FullFlush))
	}
	d.level = level
	return consumed, err
}

// SetDictionary primes the stream before it starts. A raw stream also takes one after a flush.
func (d *Deflater) SetDictionary(dictionary []byte) error {
	if d.started && (!d.raw || d.encoding && d.flushed == NoFlush) {
		return ErrDictionary
	}
	if !d.raw {
		d.adler = Adler32(d.adler, dictionary)
	}
	d.dictionary = append(d.dictionary, dictionary[max(len(dictionary)-windowSize, 0):]...)
	d.hasDictionary, d.encoding = len(d.dictionary) > 0, false
	return nil
}

// Deflate goes as far as the buffers allow. A flush is complete once a call leaves room in out.
func (d *Deflater) Deflate(in, out []byte, flush Flush) (p Progress, err error) {
	const piece = 64 << 10 // bounds the pending output
	if !d.started {
		d.writeHeader()
	}
	for err == nil {
		p.Produced += copy(out[p.Produced:], d.pending.Next(len(out)-p.Produced))
		rest := in[p.Consumed:]
		switch {
		case d.pending.Len() > 0:
			return p, nil
		case d.flushed == Finish:
			p.Finished = true
			return p, nil
		case len(rest) > 0:
			rest = rest[:min(len(rest), piece)]
			p.Consumed += len(rest)
			err = d.write(rest)
		case flush > d.flushed:
			err = d.flush(flush)
		default:
			d.flushed = flush // so a flush after a weaker call gets its own marker, which protocols look for
			return p, nil
		}
	}
	return p, err
}

func (d *Deflater) writeHeader() {
	d.started = true
	if d.raw {
		return
	}
	header := uint16(largestWindow<<4|methodDeflate) << 8
	switch { // a hint of the effort spent
	case d.level > 6:
		header |= 3 << 6
	case d.level == 6:
		header |= 2 << 6
	case d.level > 1:
		header |= 1 << 6
	}
	if d.hasDictionary {
		header |= flagDictionary
	}
	d.pending.Write(binary.BigEndian.AppendUint16(nil, header+headerModulus-header%headerModulus))
	if d.hasDictionary {
		d.writeChecksum()
	}
	d.adler = 1
}

func (d *Deflater) writeChecksum() { d.pending.Write(binary.BigEndian.AppendUint32(nil, d.adler)) }

func (d *Deflater) prepareEncoder() (err error) {
	if d.encoding {
		return nil
	}
	if d.encoder != nil && d.encoderLevel == d.level {
		d.encoder.ResetDict(&d.pending, d.dictionary)
	} else if d.encoder, err = flate.NewWriterDict(&d.pending, d.level, d.dictionary); err != nil {
		return err
	}
	d.encoding, d.encoderLevel, d.dictionary = true, d.level, nil
	return nil
}

func (d *Deflater) write(p []byte) error {
	if err := d.prepareEncoder(); err != nil {
		return err
	}
	if !d.raw {
		d.adler = Adler32(d.adler, p)
	}
	d.flushed = NoFlush
	_, err := d.encoder.Write(p)
	return err
}

func (d *Deflater) flush(mode Flush) error {
	if err := d.prepareEncoder(); err != nil {
		return err
	}
	d.flushed, d.encoding = mode, mode == SyncFlush
	if mode != Finish {
		return d.encoder.Flush()
	}
	err := d.encoder.Close()
	if !d.raw {
		d.writeChecksum()
	}
	return err
}
