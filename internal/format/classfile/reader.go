package classfile

import "encoding/binary"

// reader is a cursor over big-endian data. Past the end it yields zeros and
// remembers that it fell short, so that callers test once and not at each read.
type reader struct {
	data  []byte
	pos   int
	short bool
}

func (r *reader) left() int { return len(r.data) - r.pos }

// done reports whether the reads consumed the data exactly.
func (r *reader) done() bool { return !r.short && r.left() == 0 }

func (r *reader) bytes(n int) []byte {
	if uint(n) > uint(r.left()) {
		r.pos, r.short = len(r.data), true
		return nil
	}
	r.pos += n
	return r.data[r.pos-n : r.pos : r.pos]
}

func (r *reader) u1() uint8 {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) u2() uint16 {
	if b := r.bytes(2); b != nil {
		return binary.BigEndian.Uint16(b)
	}
	return 0
}

func (r *reader) u4() uint32 {
	if b := r.bytes(4); b != nil {
		return binary.BigEndian.Uint32(b)
	}
	return 0
}

func (r *reader) index() Index { return Index(r.u2()) }

// sub consumes n bytes and returns a reader confined to them, whose positions
// are still those of the whole file.
func (r *reader) sub(n int) reader {
	start := r.pos
	r.bytes(n)
	return reader{data: r.data[:r.pos], pos: start, short: r.short}
}

// indexes reads a counted list of pool indexes.
func (r *reader) indexes() []Index {
	b := r.bytes(2 * int(r.u2()))
	if len(b) == 0 {
		return nil
	}
	list := make([]Index, len(b)/2)
	for i := range list {
		list[i] = Index(binary.BigEndian.Uint16(b[2*i:]))
	}
	return list
}
