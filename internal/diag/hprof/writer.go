package hprof

// An HPROF file is a header and then records: a tag, a time, a length and a body, all big-endian. The heap is a
// sequence of segment records, each of which holds whole sub-records.

import (
	"bufio"
	"encoding/binary"
	"math"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// The tags of records.
const (
	tagString    = 0x01
	tagLoadClass = 0x02
	tagFrame     = 0x04
	tagTrace     = 0x05
	tagSegment   = 0x1c
	tagEnd       = 0x2c
)

// The tags of a segment's sub-records.
const (
	rootGlobalHandle   = 0x01
	rootJavaFrame      = 0x03
	rootSystemClass    = 0x05
	rootMonitor        = 0x07
	rootThread         = 0x08
	classDump          = 0x20
	instanceDump       = 0x21
	objectArrayDump    = 0x22
	primitiveArrayDump = 0x23
	rootUnknown        = 0xff
)

const (
	idSize      = 8
	segmentSize = 1 << 20
	// longestBody leaves room for an array's header in a record, whose length has 32 bits.
	longestBody = math.MaxUint32 - 64
)

// id names an object by its offset in the range. Strings and frames are numbered on their own.
type id uint64

// serial numbers classes, threads and stack traces.
type serial uint32

// typeCode is HPROF's number for a kind, which for a primitive is newarray's.
func typeCode(k classfile.Kind) byte {
	if k == classfile.Reference {
		return 2
	}
	return byte(4 + strings.IndexByte("ZCFDBSIJ", byte(k)))
}

// body is a record or a sub-record in the making.
type body []byte

func (b body) u1(v byte) body       { return append(b, v) }
func (b body) u2(v int) body        { return binary.BigEndian.AppendUint16(b, uint16(v)) }
func (b body) u4(v int) body        { return binary.BigEndian.AppendUint32(b, uint32(v)) }
func (b body) serial(v serial) body { return binary.BigEndian.AppendUint32(b, uint32(v)) }
func (b body) id(v id) body         { return binary.BigEndian.AppendUint64(b, uint64(v)) }

// values appends values of one kind as they lie in the heap.
func (b body) values(kind classfile.Kind, data []byte) body {
	size := kind.Size()
	for ; len(data) > 0 && size > 1; data = data[size:] {
		switch {
		case kind == classfile.Reference:
			b = b.id(refID(binary.NativeEndian.Uint32(data)))
		case size == 2:
			b = binary.BigEndian.AppendUint16(b, binary.NativeEndian.Uint16(data))
		case size == 4:
			b = binary.BigEndian.AppendUint32(b, binary.NativeEndian.Uint32(data))
		default:
			b = binary.BigEndian.AppendUint64(b, binary.NativeEndian.Uint64(data))
		}
	}
	return append(b, data...)
}

// writer leaves errors to the bufio.Writer, which keeps the first.
type writer struct {
	out     *bufio.Writer
	segment body
	strings map[string]id
}

func (w *writer) write(b body) { _, _ = w.out.Write(b) }

func (w *writer) header(tag byte, length uint64) { w.write(body{tag}.u4(0).u4(int(length))) }

func (w *writer) record(tag byte, b body) {
	w.header(tag, uint64(len(b)))
	w.write(b)
}

// text returns the ID of a string, writing its record if it is new.
func (w *writer) text(s string) id {
	if w.strings[s] == 0 {
		w.strings[s] = id(len(w.strings) + 1)
		w.record(tagString, append(body{}.id(w.strings[s]), s...))
	}
	return w.strings[s]
}

// start begins a sub-record. The caller stores the result, with the rest appended, in w.segment.
func (w *writer) start(tag byte, subject id) body {
	if len(w.segment) >= segmentSize {
		w.endSegment()
	}
	return w.segment.u1(tag).id(subject)
}

func (w *writer) endSegment() {
	if len(w.segment) > 0 {
		w.record(tagSegment, w.segment)
		w.segment = w.segment[:0]
	}
}

// array writes an array's sub-record. A large one is a segment of its own, and is never in memory twice.
// One that no record can hold is cut short, as on HotSpot.
func (w *writer) array(subject, class id, kind classfile.Kind, data []byte) {
	size, dumpedSize, tag := uint64(kind.Size()), uint64(kind.Size()), byte(primitiveArrayDump)
	if kind == classfile.Reference {
		dumpedSize, tag = idSize, objectArrayDump
	}
	length := min(uint64(len(data))/size, longestBody/dumpedSize)
	large := len(data) > segmentSize
	data = data[:length*size]
	if large {
		w.endSegment()
	}
	w.segment = w.start(tag, subject).serial(noTrace).u4(int(length))
	if kind == classfile.Reference {
		w.segment = w.segment.id(class)
	} else {
		w.segment = w.segment.u1(typeCode(kind))
	}
	if !large {
		w.segment = w.segment.values(kind, data)
		return
	}
	w.header(tagSegment, uint64(len(w.segment))+length*dumpedSize)
	for len(data) > 0 {
		n := min(len(data), segmentSize)
		w.segment = w.segment.values(kind, data[:n])
		w.write(w.segment)
		w.segment, data = w.segment[:0], data[n:]
	}
}
