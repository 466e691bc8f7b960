package raster

import (
	"slices"
	"sync"
)

// Palette is the colours of an indexed surface. Goroutines may share one.
type Palette struct {
	colours []uint32
	inverse func() *inversePalette
}

// NewPalette keeps colours, which are ARGB.
func NewPalette(colours []uint32) *Palette {
	return &Palette{colours, sync.OnceValue(func() *inversePalette { return invert(colours) })}
}

func (p *Palette) colour(index uint32) uint32 {
	if int(index) < len(p.colours) {
		return p.colours[index]
	}
	return 0
}

// startsWith tells whether every index of o means the same in p.
func (p *Palette) startsWith(o *Palette) bool {
	return p == o || len(o.colours) <= len(p.colours) && slices.Equal(o.colours, p.colours[:len(o.colours)])
}

// inversePalette finds the index for a colour.
type inversePalette struct {
	cube         [1 << 15]uint8 // by the top five bits of red, green and blue
	gray         [256]uint16
	hasPrimaries bool // the cube's eight corners are in the palette, or nearly
}

func cell(r, g, b uint32) uint32 { return r>>3<<10 | g>>3<<5 | b>>3 }

func (p *inversePalette) nearest(r, g, b uint32) uint32 { return uint32(p.cube[cell(r, g, b)]) }

func invert(colours []uint32) *inversePalette {
	p := &inversePalette{}
	if len(colours) == 0 {
		return p
	}
	p.flood(colours)
	p.findGrays(colours)
	p.hasPrimaries = true
	for corner := range uint32(8) {
		r, g, b := corner>>2*255, corner>>1&1*255, corner&1*255
		gotR, gotG, gotB := channels(colours[p.nearest(r, g, b)])
		const tolerance = 5
		if max(gotR^r, gotG^g, gotB^b) > tolerance {
			p.hasPrimaries = false
		}
	}
	return p
}

// flood grows every colour outwards from its cell, a step at a time, until the cube is full. The order settles ties as
// the JDK's does: the palette is taken from both ends inwards, and each front from its last cell to its first.
func (p *inversePalette) flood(colours []uint32) {
	var taken [len(p.cube)]bool
	var front []uint32
	take := func(at uint32, index uint8) {
		if !taken[at] {
			taken[at], p.cube[at] = true, index
			front = append(front, at)
		}
	}
	for low, high := 0, len(colours)-1; low <= high; low, high = low+1, high-1 {
		take(cell(channels(colours[low])), uint8(low))
		take(cell(channels(colours[high])), uint8(high))
	}
	for len(front) > 0 {
		reached := front
		front = nil
		for _, at := range slices.Backward(reached) {
			for shift := 10; shift >= 0; shift -= 5 {
				if at>>shift&31 < 31 {
					take(at+1<<shift, p.cube[at])
				}
				if at>>shift&31 > 0 {
					take(at-1<<shift, p.cube[at])
				}
			}
		}
	}
}

// findGrays gives each level the nearest gray of the palette.
func (p *inversePalette) findGrays(colours []uint32) {
	var present [256]bool
	for i, argb := range colours {
		r, g, b := channels(argb)
		if argb != 0 && r == g && g == b {
			present[b], p.gray[b] = true, uint16(i)
		}
	}
	below := -1
	for level := range present {
		switch {
		case !present[level] && below >= 0:
			p.gray[level] = p.gray[below]
		case present[level] && below < 0:
			fill(p.gray[:level], p.gray[level])
			below = level
		case present[level] && below < level-1:
			fill(p.gray[(below+level)/2:level], p.gray[level])
			below = level
		case present[level]:
			below = level
		}
	}
}

// noise is an ordered dither: Bayer's matrix of 8 by 8, scaled to the distance between the colours of a cube of 256.
func noise(x, y int) int32 {
	rank := 0
	for bit := range 3 {
		xBit, yBit := x>>bit&1, y>>bit&1
		rank = rank<<2 | (xBit^yBit)<<1 | yBit
	}
	return int32(rank*40/64 - 20)
}

// dither picks an index for a colour at a place. Each channel sees the matrix mirrored in another way.
func (p *inversePalette) dither(argb uint32, x, y int, keepPrimaries bool) uint32 {
	r, g, b := channels(argb)
	if keepPrimaries && r%255 == 0 && g%255 == 0 && b%255 == 0 {
		return p.nearest(r, g, b)
	}
	shake := func(v uint32, x, y int) uint32 { return uint32(min(max(int32(v)+noise(x, y), 0), 255)) }
	return p.nearest(shake(r, x, y), shake(g, ^x, y), shake(b, x, ^y))
}
