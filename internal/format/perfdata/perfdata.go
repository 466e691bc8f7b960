// Package perfdata writes the file of performance counters that jps and jstat map, in version 2.0 of its format.
//
//	prologue  magic, byte order, version, ready, bytes used, overflow, time of change, first entry, entries
//	entry     length, name's offset, vector's length, type, flags, units, variability, value's offset, name, value
package perfdata

import "encoding/binary"

// Units say what a number counts.
type Units uint8

// The units. A tick is as long as the counter sun.os.hrt.frequency says.
const (
	Plain Units = iota + 1
	Bytes
	Ticks
	Events
	text
	Hertz
)

const (
	prologueSize, entryHeaderSize = 32, 20
	constant, variable            = 1, 3
)

// File is a list of counters. The same calls in the same order give each counter the same place.
type File struct {
	entries []byte
	count   uint32
}

// Number adds a counter that may change.
func (f *File) Number(name string, units Units, value int64) {
	f.add(name, 'J', units, variable, 0, binary.LittleEndian.AppendUint64(nil, uint64(value)))
}

// Text adds a text that never changes.
func (f *File) Text(name, value string) {
	f.add(name, 'B', text, constant, len(value)+1, append([]byte(value), 0))
}

func (f *File) add(name string, kind byte, units Units, variability byte, vectorLength int, value []byte) {
	aligned := func(n int) int { return (n + 7) &^ 7 }
	valueAt := aligned(entryHeaderSize + len(name) + 1)
	entry, order := make([]byte, aligned(valueAt+len(value))), binary.LittleEndian
	order.PutUint32(entry, uint32(len(entry)))
	order.PutUint32(entry[4:], entryHeaderSize)
	order.PutUint32(entry[8:], uint32(vectorLength))
	copy(entry[12:], []byte{kind, 1, byte(units), variability})
	order.PutUint32(entry[16:], uint32(valueAt))
	copy(entry[entryHeaderSize:], name)
	copy(entry[valueAt:], value)
	f.entries, f.count = append(f.entries, entry...), f.count+1
}

// Encode returns the file's content.
func (f *File) Encode() []byte {
	const littleEndian, major, minor, ready = 1, 2, 0, 1
	data, order := make([]byte, prologueSize), binary.LittleEndian
	copy(data, []byte{0xca, 0xfe, 0xc0, 0xc0, littleEndian, major, minor, ready})
	order.PutUint32(data[8:], uint32(prologueSize+len(f.entries)))
	order.PutUint32(data[24:], prologueSize)
	order.PutUint32(data[28:], f.count)
	return append(data, f.entries...)
}
