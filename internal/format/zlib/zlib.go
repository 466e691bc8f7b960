// Package zlib holds the engines behind java.util.zip's Inflater and Deflater (RFC 1950 and RFC 1951).
//
// They keep the streaming contract of the C library of that name: the caller lends an input and an output buffer of
// any size, and learns exactly how much of each was used. Go's own packages pull from a reader instead, so they cannot
// stop when the input runs dry.
package zlib

import "errors"

// Progress is the outcome of one call.
type Progress struct {
	Consumed, Produced int
	Finished           bool
	NeedsDictionary    bool // only when inflating
	Incomplete         bool // only when changing a Deflater's parameters
}

// ErrDictionary refuses a dictionary that is the wrong one, or comes at the wrong time.
var ErrDictionary = errors.New("the stream does not take this dictionary here")

const (
	windowSize = 32 << 10

	methodDeflate  = 8
	largestWindow  = 7 // as the header gives it
	flagDictionary = 0x20
	headerModulus  = 31
)

// Adler32 continues an Adler-32 checksum, which starts at 1. Package hash/adler32 cannot resume from a value.
func Adler32(sum uint32, p []byte) uint32 {
	const (
		modulus = 65521
		longest = 5552 // bytes that can be added before b could overflow
	)
	a, b := sum&0xffff, sum>>16
	for len(p) > 0 {
		run := p[:min(len(p), longest)]
		p = p[len(run):]
		for ; len(run) >= 4; run = run[4:] {
			w, x, y, z := uint32(run[0]), uint32(run[1]), uint32(run[2]), uint32(run[3])
			b += 4*(a+w) + 3*x + 2*y + z
			a += w + x + y + z
		}
		for _, x := range run {
			a += uint32(x)
			b += a
		}
		a, b = a%modulus, b%modulus
	}
	return b<<16 | a
}
