package profile

// The messages of pprof's profile.proto. pprof's own package would do, but it compiles its parsers' regular
// expressions as a process starts, which every run of the launcher would pay for.

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"time"
)

// The fields of a Profile. Those of the other messages are named where they are written.
const (
	sampleTypeField = 1
	sampleField     = 2
	mappingField    = 3
	locationField   = 4
	functionField   = 5
	stringField     = 6
	timeField       = 9
	durationField   = 10
	periodTypeField = 11
	periodField     = 12
)

// message is an encoded protocol buffer.
type message []byte

func (m message) number(field int, n uint64) message {
	return binary.AppendUvarint(append(m, byte(field<<3)), n)
}

func (m message) bytes(field int, data []byte) message {
	const lengthDelimited = 2
	return append(binary.AppendUvarint(append(m, byte(field<<3|lengthDelimited)), uint64(len(data))), data...)
}

func (r *recording) write(out io.Writer) error {
	compressed := gzip.NewWriter(out)
	_, err := compressed.Write(r.encode())
	return errors.Join(err, compressed.Close())
}

func (r *recording) encode() (profile message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var texts interned[string, string]
	text := func(s string) uint64 { return uint64(texts.add(s, s) - 1) }
	pair := func(first, second string) message { return message{}.number(1, text(first)).number(2, text(second)) }
	text("") // the table must start with it

	for _, u := range r.units {
		profile = profile.bytes(sampleTypeField, pair(u.kind, u.unit))
	}
	for _, s := range r.samples.values {
		const locationID, value, labels = 1, 2, 3
		var m message
		for _, l := range s.stack {
			m = m.number(locationID, uint64(l))
		}
		for _, v := range s.values {
			m = m.number(value, uint64(math.Round(v)))
		}
		for _, l := range s.labels {
			m = m.bytes(labels, pair(l.key, l.value))
		}
		profile = profile.bytes(sampleField, m)
	}

	// One mapping tells pprof that there is no binary to look names up in.
	const ownID, theMapping, hasFunctions, hasFiles, hasLines, hasInlining = 1, 1, 7, 8, 9, 10
	profile = profile.bytes(mappingField, message{}.number(ownID, theMapping).
		number(hasFunctions, 1).number(hasFiles, 1).number(hasLines, 1).number(hasInlining, 1))
	for i, l := range r.locations.values {
		const mappingID, lines, functionID, lineNumber = 2, 4, 1, 2
		m := message{}.number(ownID, uint64(i+1)).number(mappingID, theMapping)
		for _, line := range l {
			m = m.bytes(lines, message{}.number(functionID, uint64(line.function)).number(lineNumber, uint64(line.number)))
		}
		profile = profile.bytes(locationField, m)
	}
	for i, f := range r.functions.values {
		const name, systemName, file = 2, 3, 4
		profile = profile.bytes(functionField, message{}.number(ownID, uint64(i+1)).
			number(name, text(f.name)).number(systemName, text(f.systemName)).number(file, text(f.file)))
	}
	profile = profile.number(timeField, uint64(r.start.UnixNano())).number(durationField, uint64(time.Since(r.start))).
		bytes(periodTypeField, pair(r.periodUnit.kind, r.periodUnit.unit)).number(periodField, uint64(r.period))
	for _, s := range texts.values {
		profile = profile.bytes(stringField, []byte(s))
	}
	return profile
}
