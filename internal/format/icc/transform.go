package icc

import (
	"encoding/binary"
	"sync"
)

// Layout is where a pixel's samples are.
type Layout struct {
	Channels      int
	SampleSize    int  // 1 or 2 bytes, in the processor's order
	Reversed      bool // the channels are
	Extra         int  // how many more samples there are, such as alpha
	ExtraFirst    bool
	Premultiplied bool
}

// Size is that of a pixel, in bytes.
func (l Layout) Size() int { return (l.Channels + l.Extra) * l.SampleSize }

func (l Layout) offset(channel int) int {
	if l.Reversed {
		channel = l.Channels - 1 - channel
	}
	if l.ExtraFirst {
		channel += l.Extra
	}
	return channel * l.SampleSize
}

func (l Layout) alphaOffset() int {
	if l.ExtraFirst {
		return 0
	}
	return l.Channels * l.SampleSize
}

func (l Layout) get(pixels []byte, at int) float32 {
	if l.SampleSize == 1 {
		return float32(pixels[at]) / 255
	}
	return float32(binary.NativeEndian.Uint16(pixels[at:])) / 65535
}

func (l Layout) put(pixels []byte, at int, v float32) {
	if l.SampleSize == 1 {
		pixels[at] = byte(unit(v)*255 + 0.5)
	} else {
		binary.NativeEndian.PutUint16(pixels[at:], uint16(unit(v)*65535+0.5))
	}
}

// Transform converts pixels. Goroutines may share one.
type Transform struct {
	in, out Layout
	stages  []stage
	batches sync.Pool

	// For bytes, the first curves are looked up. So are the last, if there is only a matrix between them.
	first []*[256]float32
	last  []*[lastSteps + 1]byte
}

const lastSteps = 1 << 14

// NewTransform goes from the device of the first profile to that of the last.
func NewTransform(profiles []Profile, intent Intent, in, out Layout) (_ *Transform, err error) {
	defer catch(&err)
	if len(profiles) == 0 || intent < Perceptual || intent > Absolute {
		fail("there is no intent %d", intent)
	}
	c := link(profiles, intent)
	if in.Channels == 0 || in.Channels != channelsOf(profiles[0].space()) || out.Channels != channelsOf(c.space) {
		fail("the pixels do not fit its colour space")
	}
	t := &Transform{in: in, out: out, stages: c.stages}
	t.batches.New = func() any { return new(batch) }
	isShaper := len(c.stages) == 3 && in.SampleSize == 1 && in.Channels == 3
	if first, isCurves := t.stageAt(0).(curves); isCurves && in.SampleSize == 1 {
		for i := range first {
			t.first = append(t.first, (*[256]float32)(first[i].tabulate(255)))
		}
		t.stages = t.stages[1:]
	}
	if last, isCurves := t.stageAt(len(t.stages) - 1).(curves); isCurves && out.SampleSize == 1 && isShaper {
		for i := range last {
			table := new([lastSteps + 1]byte)
			for step, v := range last[i].tabulate(lastSteps) {
				out.put(table[:], step, v)
			}
			t.last = append(t.last, table)
		}
		t.stages = t.stages[:len(t.stages)-1]
	}
	return t, nil
}

func (t *Transform) stageAt(i int) stage {
	if len(t.stages) == 0 {
		return nil
	}
	return t.stages[i]
}

// Convert converts n pixels, and copies their alpha if both sides have one. The two may be the same memory.
func (t *Transform) Convert(in, out []byte, n int) {
	b := t.batches.Get().(*batch)
	defer t.batches.Put(b)
	for ; n > 0; n -= b.n {
		b.n = min(n, batchSize)
		t.unpack(in, b)
		for _, s := range t.stages {
			s.apply(b)
		}
		for i := 0; t.in.Extra > 0 && t.out.Extra > 0 && i < b.n; i++ {
			t.out.put(out, i*t.out.Size()+t.out.alphaOffset(), t.in.get(in, i*t.in.Size()+t.in.alphaOffset()))
		}
		t.pack(b, out)
		in, out = in[b.n*t.in.Size():], out[b.n*t.out.Size():]
	}
}

func (t *Transform) unpack(pixels []byte, b *batch) {
	l, size := t.in, t.in.Size()
	clear(b.channels[1][:b.n]) // a matrix reads three channels even of gray
	clear(b.channels[2][:b.n])
	for c := range l.Channels {
		values, at := b.channels[c][:b.n], l.offset(c)
		if t.first != nil {
			table := t.first[c]
			for i := range values {
				v := int(pixels[i*size+at])
				if l.Premultiplied {
					alpha := max(int(pixels[i*size+l.alphaOffset()]), 1)
					v = min((v*255+alpha/2)/alpha, 255)
				}
				values[i] = table[byte(v)]
			}
			continue
		}
		for i := range values {
			values[i] = l.get(pixels, i*size+at)
			if l.Premultiplied {
				values[i] = unit(values[i] / l.get(pixels, i*size+l.alphaOffset()))
			}
		}
	}
}

func (t *Transform) pack(b *batch, pixels []byte) {
	l, size := t.out, t.out.Size()
	for c := range l.Channels {
		values, at := b.channels[c][:b.n], l.offset(c)
		if t.last != nil {
			table := t.last[c]
			for i, v := range values {
				level := int(table[int(unit(v)*lastSteps+0.5)])
				if l.Premultiplied {
					level = (level*int(pixels[i*size+l.alphaOffset()]) + 127) / 255
				}
				pixels[i*size+at] = byte(level)
			}
			continue
		}
		for i, v := range values {
			if l.Premultiplied {
				v = unit(v) * l.get(pixels, i*size+l.alphaOffset())
			}
			l.put(pixels, i*size+at, v)
		}
	}
}
