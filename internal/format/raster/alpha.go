package raster

// The arithmetic of Porter and Duff's rules. A fraction is a byte, and every product is rounded to the nearest. The four
// channels are multiplied at once, each in a 16-bit lane of a 64-bit word.

const (
	lanes    = 0x00ff00ff00ff00ff
	laneOnes = 0x0001000100010001
)

// spread puts blue, red, green and alpha in the lanes, from the lowest up.
func spread(argb uint32) uint64 { return (uint64(argb) | uint64(argb)<<24) & lanes }

func gather(v uint64) uint32 { return uint32(v) | uint32(v>>24) }

func mul(a, b uint32) uint32 {
	t := a*b + 128
	return (t + t>>8) >> 8
}

// scale multiplies every channel by a fraction.
func scale(argb, fraction uint32) uint32 {
	t := spread(argb)*uint64(fraction) + 128*laneOnes
	return gather((t + t>>8&lanes) >> 8 & lanes)
}

func premultiply(argb uint32) uint32 {
	if argb >= opaque {
		return argb
	}
	return scale(argb|opaque, argb>>24)
}

func unpremultiply(argb uint32) uint32 {
	a := argb >> 24
	if a == 0 || a == 255 {
		return argb
	}
	reciprocal := (255<<24 + a/2) / a
	r, g, b := channels(argb)
	divide := func(v uint32) uint32 { return (min(v, a)*reciprocal + 1<<23) >> 24 }
	return a<<24 | divide(r)<<16 | divide(g)<<8 | divide(b)
}

// Rule is one of Porter and Duff's, numbered as in java.awt.AlphaComposite.
type Rule uint8

// The rules.
const (
	Clear Rule = iota + 1
	Src
	SrcOver
	DstOver
	SrcIn
	DstIn
	SrcOut
	DstOut
	Dst
	SrcAtop
	DstAtop
	Xor
)

// factors tells how much of the source and of the destination a rule keeps. All fractions are out of one.
func (r Rule) factors(srcAlpha, dstAlpha, one uint32) (src, dst uint32) {
	switch r {
	case Src, SrcOver:
		src = one
	case SrcIn, SrcAtop:
		src = dstAlpha
	case DstOver, SrcOut, DstAtop, Xor:
		src = one - dstAlpha
	}
	switch r {
	case Dst, DstOver:
		dst = one
	case DstIn, DstAtop:
		dst = srcAlpha
	case SrcOver, DstOut, SrcAtop, Xor:
		dst = one - srcAlpha
	}
	return src, dst
}

// part is a fraction of a pixel, premultiplied.
func part(argb, fraction uint32, premultiplied bool) uint32 {
	if premultiplied {
		return scale(argb, fraction)
	}
	return scale(argb|opaque, mul(fraction, argb>>24))
}

// add adds a fraction of dst to a premultiplied colour, and returns the sum in the form that dst has.
func add(src, dst, fraction uint32, premultiplied bool) uint32 {
	if premultiplied {
		return src + scale(dst, fraction)
	}
	return unpremultiply(src + part(dst, fraction, false))
}

// over lays a premultiplied colour over dst.
func over(src, dst uint32, premultiplied bool) uint32 {
	if premultiplied || dst >= opaque {
		return src + scale(dst, ^src>>24)
	}
	return add(src, dst, ^src>>24, false)
}
