package zlib

// Many encodings of an input are valid, but tools copy archives by their recorded sizes, and builds are compared by
// checksum. So the Deflater makes each choice as zlib 1.3 does with Java's settings, and gives the same bytes:
//
//	deflate.go  the stream: header, flushes, parameters, checksum
//	window.go   the last 64 KiB of input, and the hash chains that find matches in it
//	parse.go    which literals and matches to use, at each level; stored.go is level 0
//	block.go    the cheapest of a block's three forms; code.go builds its Huffman codes

import (
	"encoding/binary"
	"errors"
)

// Flush says how much of the input a Deflate call must bring out. The values are java.util.zip.Deflater's.
type Flush int

// The flush modes, weakest first.
const (
	NoFlush   Flush = 0
	endBlock  Flush = 1 // ends the block, but leaves its last bits behind
	SyncFlush Flush = 2 // all input so far can be inflated
	FullFlush Flush = 3 // and what follows does not refer to it
	Finish    Flush = 4

	// These stand in for the last call's mode.
	neverCalled Flush = -2
	outputFull  Flush = -1
)

// Strategy tunes compression. The values are java.util.zip.Deflater's.
type Strategy int

// The strategies.
const (
	DefaultStrategy Strategy = iota
	Filtered                 // prefers literals to short matches
	HuffmanOnly              // uses no match
)

// ErrParameters refuses a level or a strategy.
var ErrParameters = errors.New("invalid compression level or strategy")

// stage is how far a stream has come.
type stage uint8

const (
	beforeHeader stage = iota
	inBlocks
	afterBlocks
	afterTrailer
)

// Deflater compresses one stream at a time.
type Deflater struct {
	raw      bool
	level    int
	strategy Strategy

	stage     stage
	lastFlush Flush
	adler     uint32
	in, out   []byte // what is left of the present call's buffers

	parser
	block  block
	window window
}

// Init starts a stream, at a level from 0 to 9, or -1 for the default. A raw one has no header and no checksum.
// It takes a zero Deflater or a used one, which is far cheaper.
func (d *Deflater) Init(level int, strategy Strategy, raw bool) error {
	d.raw = raw
	d.Reset()
	_, err := d.SetParameters(level, strategy, nil, nil)
	return err
}

// Reset starts a new stream with the same parameters.
func (d *Deflater) Reset() {
	d.stage, d.lastFlush, d.adler = beforeHeader, neverCalled, 1
	d.parser = parser{length: noMatch, previousLength: noMatch}
	d.block.reset()
	d.window.reset()
}

// Adler returns the checksum of the input so far; before any, that of the dictionary.
func (d *Deflater) Adler() uint32 { return d.adler }

// SetParameters changes the level and the strategy. If that changes how a stream under way is parsed, in is first
// compressed the old way. Should out be too small for that, the result is Incomplete and nothing has changed.
func (d *Deflater) SetParameters(level int, strategy Strategy, in, out []byte) (p Progress, err error) {
	const defaultLevel = 6
	if level < -1 || level > 9 || strategy < DefaultStrategy || strategy > HuffmanOnly {
		return p, ErrParameters
	}
	if level == -1 {
		level = defaultLevel
	}
	w := &d.window
	parsesAlike := strategy == d.strategy && efforts[level].method == efforts[d.level].method
	if !parsesAlike && d.lastFlush != neverCalled && d.stage < afterBlocks {
		p = d.Deflate(in, out, endBlock)
		if p.Consumed < len(in) || w.at+w.ahead > w.blockStart {
			p.Incomplete = true
			return p, nil
		}
	}
	if level != 0 {
		w.catchUp()
	}
	d.level, d.strategy = level, strategy
	return p, nil
}

// SetDictionary primes the stream before it starts. A raw stream also takes one after a flush.
func (d *Deflater) SetDictionary(dictionary []byte) error {
	if !d.raw && d.stage != beforeHeader || d.window.ahead > 0 {
		return ErrDictionary
	}
	if !d.raw {
		d.adler = Adler32(d.adler, dictionary)
	} else if len(dictionary) >= windowSize {
		d.window.reset()
	}
	d.window.prime(dictionary[max(len(dictionary)-windowSize, 0):])
	d.parser = parser{length: noMatch, previousLength: noMatch}
	return nil
}

// Deflate goes as far as the buffers allow. A flush is complete once a call leaves room in out.
func (d *Deflater) Deflate(in, out []byte, flush Flush) Progress {
	if len(out) == 0 {
		return Progress{}
	}
	d.in, d.out = in, out
	finished := d.advance(flush)
	p := Progress{Consumed: len(in) - len(d.in), Produced: len(out) - len(d.out), Finished: finished}
	d.in, d.out = nil, nil
	if !d.raw {
		d.adler = Adler32(d.adler, in[:p.Consumed])
	}
	if d.stage == afterBlocks && finished && !d.raw {
		d.stage, d.out = afterTrailer, out[p.Produced:]
		d.writeChecksum()
		p.Finished = d.drain()
		p.Produced, d.out = len(out)-len(d.out), nil
	}
	return p
}

// advance reports whether the last block is out.
func (d *Deflater) advance(flush Flush) (finished bool) {
	isRepeated := len(d.in) == 0 && flush <= d.lastFlush && flush != Finish
	d.lastFlush = flush
	if d.block.hasOutput() {
		if d.drain(); len(d.out) == 0 {
			return d.stopForRoom()
		}
	} else if isRepeated {
		return false
	}
	if d.stage >= afterBlocks {
		return len(d.in) == 0
	}
	if d.stage == beforeHeader {
		d.writeHeader()
		if !d.drain() {
			return d.stopForRoom()
		}
	}
	if len(d.in) == 0 && d.window.ahead == 0 && flush == NoFlush {
		return false
	}
	done := d.compress(flush)
	if done && flush == Finish {
		return true
	}
	if done {
		d.markFlush(flush)
	}
	if len(d.out) == 0 {
		return d.stopForRoom()
	}
	return false
}

// stopForRoom makes the next call go on, though it repeats this one.
func (d *Deflater) stopForRoom() (finished bool) {
	d.lastFlush = outputFull
	return false
}

// drain moves output to the caller's buffer, and reports whether all has gone.
func (d *Deflater) drain() bool {
	d.out = d.out[d.block.take(d.out):]
	return !d.block.hasOutput()
}

func (d *Deflater) markFlush(flush Flush) {
	if flush != endBlock {
		d.block.writeStored(nil, false)
	}
	if flush == FullFlush {
		d.window.reset()
	}
	d.drain()
}

func (d *Deflater) writeHeader() {
	d.stage = inBlocks
	if d.raw {
		return
	}
	header, hasDictionary := uint16(largestWindow<<4|methodDeflate)<<8, d.window.at > 0
	switch { // a hint of the effort spent
	case d.strategy == HuffmanOnly:
	case d.level > 6:
		header |= 3 << 6
	case d.level == 6:
		header |= 2 << 6
	case d.level > 1:
		header |= 1 << 6
	}
	if hasDictionary {
		header |= flagDictionary
	}
	d.block.output = binary.BigEndian.AppendUint16(d.block.output, header+headerModulus-header%headerModulus)
	if hasDictionary {
		d.writeChecksum()
	}
	d.adler = 1
}

func (d *Deflater) writeChecksum() {
	d.block.output = binary.BigEndian.AppendUint32(d.block.output, d.adler)
}
