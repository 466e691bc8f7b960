package zlib

import (
	"encoding/binary"
	"errors"
)

// savedDeflater is a Deflater between streams, when the encoder holds nothing.
type savedDeflater struct {
	Raw, Started bool
	Level        int8
	Adler        uint32
}

// MarshalBinary encodes a Deflater whose stream has not begun, or is over.
func (d *Deflater) MarshalBinary() ([]byte, error) {
	if d.started && (d.flushed != Finish || d.pending.Len() > 0) || !d.started && d.hasDictionary {
		return nil, errors.New("a Deflater is in the middle of a stream")
	}
	return binary.Append(nil, binary.NativeEndian, savedDeflater{d.raw, d.started, int8(d.level), d.adler})
}

// UnmarshalBinary is the reverse of MarshalBinary.
func (d *Deflater) UnmarshalBinary(data []byte) error {
	var s savedDeflater
	_, err := binary.Decode(data, binary.NativeEndian, &s)
	if d.raw, d.started, d.level, d.adler = s.Raw, s.Started, int(s.Level), s.Adler; s.Started {
		d.flushed = Finish
	}
	return err
}
