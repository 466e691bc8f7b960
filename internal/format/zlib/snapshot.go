package zlib

import (
	"encoding/binary"
	"errors"
)

// savedDeflater is a Deflater between streams, when the window and the block hold nothing that counts.
type savedDeflater struct {
	Raw                        bool
	Stage                      stage
	Level, Strategy, LastFlush int8
	Adler                      uint32
}

// MarshalBinary encodes a Deflater whose stream has not begun, or is over.
func (d *Deflater) MarshalBinary() ([]byte, error) {
	if d.stage == inBlocks || d.block.hasOutput() || d.stage == beforeHeader && d.window.at > 0 {
		return nil, errors.New("a Deflater is in the middle of a stream")
	}
	return binary.Append(nil, binary.NativeEndian, savedDeflater{d.raw, d.stage, int8(d.level), int8(d.strategy), int8(d.lastFlush), d.adler})
}

// UnmarshalBinary is the reverse of MarshalBinary.
func (d *Deflater) UnmarshalBinary(data []byte) error {
	var s savedDeflater
	if _, err := binary.Decode(data, binary.NativeEndian, &s); err != nil {
		return err
	}
	err := d.Init(int(s.Level), Strategy(s.Strategy), s.Raw)
	d.stage, d.lastFlush, d.adler = s.Stage, Flush(s.LastFlush), s.Adler
	return err
}
