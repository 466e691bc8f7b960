package jfr

import (
	"encoding/binary"
	"io"
	"time"
)

// Constants are those that have yet to be written. The zero Constants is empty.
type Constants struct{ pools map[*Type]*pool }

type pool struct {
	count uint64
	data  []byte
}

func (c *Constants) next(t *Type, key Key) *pool {
	if c.pools == nil {
		c.pools = map[*Type]*pool{}
	}
	if c.pools[t] == nil {
		c.pools[t] = new(pool)
	}
	p := c.pools[t]
	p.count, p.data = p.count+1, appendNumber(p.data, uint64(key))
	return p
}

// Add adds a constant.
func (c *Constants) Add(t *Type, key Key, values Values) {
	p := c.next(t, key)
	p.data = t.append(p.data, values)
}

// AddString adds one of the StringType.
func (c *Constants) AddString(t *Type, key Key, s string) {
	p := c.next(t, key)
	p.data = appendString(p.data, s)
}

// Size is about the number of bytes that they take.
func (c *Constants) Size() (size int) {
	for _, p := range c.pools {
		size += len(p.data)
	}
	return size
}

// Metadata is the JDK's description of the types. The number changes with the bytes.
type Metadata struct {
	Number uint64
	Bytes  []byte
}

// Moment is one time on both clocks. A tick is a nanosecond.
type Moment struct{ SinceEpoch, Ticks int64 }

// The header. Other processes read a chunk while it grows, and trust the header only if its state is the same before
// and after, and is not updating.
//
//	 0  magic, version     24  position of the metadata    48  start in ticks
//	 8  size               32  start since the epoch       56  ticks in a second
//	16  last checkpoint    40  duration                    64  state, two spare bytes, flags
const (
	headerSize = 68
	stateAt    = 64

	finished, updating            = 0, 255
	compressedIntegers, lastChunk = 1, 2
	metadataType, checkpointType  = 0, 1
)

// Chunk is one that is being written, from the start of its file.
type Chunk struct {
	file                           io.WriterAt
	start                          Moment
	size, checkpointAt, metadataAt int64
	metadataNumber                 uint64
	state                          byte
}

// NewChunk writes the header of a chunk that has nothing to read yet.
func NewChunk(file io.WriterAt, start Moment) (*Chunk, error) {
	c := &Chunk{file: file, start: start, size: headerSize, state: 1}
	_, err := file.WriteAt(c.header(start.Ticks, c.state, 0), 0)
	return c, err
}

// Size is the number of bytes so far.
func (c *Chunk) Size() int64 { return c.size }

func (c *Chunk) header(now int64, state, flags byte) []byte {
	data := []byte("FLR\x00\x00\x02\x00\x01")
	for _, n := range []int64{c.size, c.checkpointAt, c.metadataAt, c.start.SinceEpoch, now - c.start.Ticks, c.start.Ticks, int64(time.Second)} {
		data = binary.BigEndian.AppendUint64(data, uint64(n))
	}
	return append(data, state, 0, 0, flags|compressedIntegers)
}

// Append writes events, which readers see after the next Flush.
func (c *Chunk) Append(events []byte) error {
	_, err := c.file.WriteAt(events, c.size)
	if err == nil {
		c.size += int64(len(events))
	}
	return err
}

// Flush writes what the events so far refer to, and shows it all to readers.
func (c *Chunk) Flush(constants Constants, m Metadata, now int64) error {
	c.state = c.state%(updating-1) + 1
	return c.publish(constants, m, now, c.state, 0)
}

// Finish is the last Flush. isLast tells readers that no chunk will follow.
func (c *Chunk) Finish(constants Constants, m Metadata, now int64, isLast bool) error {
	if isLast {
		return c.publish(constants, m, now, finished, lastChunk)
	}
	return c.publish(constants, m, now, finished, 0)
}

func (c *Chunk) publish(constants Constants, m Metadata, now int64, state, flags byte) error {
	var data []byte
	metadataAt := c.metadataAt
	if metadataAt == 0 || m.Number != c.metadataNumber {
		metadataAt, data = c.size, appendSized(nil, metadataType, func(data []byte) []byte {
			return append(appendNumber(append(appendNumber(data, uint64(now)), 0), m.Number), m.Bytes...)
		})
	}
	checkpointAt := c.size + int64(len(data))
	if err := c.Append(c.appendCheckpoint(data, constants, now, checkpointAt)); err != nil {
		return err
	}
	c.checkpointAt, c.metadataAt, c.metadataNumber = checkpointAt, metadataAt, m.Number
	_, err := c.file.WriteAt([]byte{updating}, stateAt)
	if err == nil {
		_, err = c.file.WriteAt(c.header(now, updating, flags), 0)
	}
	if err == nil {
		_, err = c.file.WriteAt([]byte{state}, stateAt)
	}
	return err
}

func (c *Chunk) appendCheckpoint(data []byte, constants Constants, now, at int64) []byte {
	const endsFlush = 1
	var toPrevious int64
	if c.checkpointAt != 0 {
		toPrevious = c.checkpointAt - at
	}
	return appendSized(data, checkpointType, func(data []byte) []byte {
		data = append(appendNumber(append(appendNumber(data, uint64(now)), 0), uint64(toPrevious)), endsFlush)
		data = appendNumber(data, uint64(len(constants.pools)))
		for t, p := range constants.pools {
			data = append(appendNumber(appendNumber(data, t.ID), p.count), p.data...)
		}
		return data
	})
}
