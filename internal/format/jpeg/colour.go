package jpeg

// The conversions of JFIF, with factors of 16 bits.

const half = 1 << 15

// toRGB writes pixels that are size bytes apart, XORed with flip.
func toRGB(ys, cbs, crs, out []byte, size int, flip byte) {
	cbs, crs = cbs[:len(ys)], crs[:len(ys)]
	for i, luma := range ys {
		y, cb, cr := int32(luma), int32(cbs[i])-128, int32(crs[i])-128
		r, g, b := y+(91881*cr+half)>>16, y+(half-22554*cb-46802*cr)>>16, y+(116130*cb+half)>>16
		if uint32(r|g|b) > 255 {
			r, g, b = int32(clamp(r)), int32(clamp(g)), int32(clamp(b))
		}
		pixel := out[i*size : i*size+3 : i*size+3]
		pixel[0], pixel[1], pixel[2] = byte(r)^flip, byte(g)^flip, byte(b)^flip
	}
}

func luma(r, g, b int32) byte { return byte((19595*r + 38470*g + 7471*b + half) >> 16) }

func toYCbCr(in []byte, size int, flip byte, ys, cbs, crs []byte) {
	const centre = 128<<16 + half - 1
	cbs, crs = cbs[:len(ys)], crs[:len(ys)]
	for i := range ys {
		pixel := in[i*size : i*size+3 : i*size+3]
		r, g, b := int32(pixel[0]^flip), int32(pixel[1]^flip), int32(pixel[2]^flip)
		ys[i], cbs[i], crs[i] = luma(r, g, b), byte((half*b-11059*r-21709*g+centre)>>16), byte((half*r-27439*g-5329*b+centre)>>16)
	}
}

func interleave(in, out []byte, size int) {
	if size == 1 {
		copy(out, in)
		return
	}
	for i, v := range in {
		out[i*size] = v
	}
}

func separate(in []byte, size int, out []byte) {
	for i := range out {
		out[i] = in[i*size]
	}
}

// widen doubles a row. Each new sample is three parts of the nearest old one and one of the next nearest.
func widen(in, out []byte) {
	out = out[:2*len(in)]
	out[0] = in[0]
	for i := 1; i < len(in); i++ {
		left, right := uint32(in[i-1]), uint32(in[i])
		out[2*i-1], out[2*i] = byte((3*left+right+2)>>2), byte((3*right+left+1)>>2)
	}
	out[len(out)-1] = in[len(in)-1]
}

// widenBetween is widen for a row that lies a quarter of the way from near to far.
func widenBetween(near, far, out []byte) {
	far, out = far[:len(near)], out[:2*len(near)]
	left := 3*uint32(near[0]) + uint32(far[0])
	out[0] = byte((4*left + 8) >> 4)
	for i := 1; i < len(near); i++ {
		right := 3*uint32(near[i]) + uint32(far[i])
		pair := out[2*i-1 : 2*i+1 : 2*i+1]
		pair[0], pair[1] = byte((3*left+right+7)>>4), byte((3*right+left+8)>>4)
		left = right
	}
	out[len(out)-1] = byte((4*left + 7) >> 4)
}

func repeat(in, out []byte, times int) {
	for i := range len(in) * times {
		out[i] = in[i/times]
	}
}

// shrink averages boxes of h by v samples. For the usual boxes, ties go up and down in turn.
func shrink(in []byte, stride, h, v int, out []byte) {
	switch {
	case h == 1 && v == 1:
		copy(out, in)
	case h == 2 && v == 1:
		for i := range out {
			out[i] = byte((int(in[2*i]) + int(in[2*i+1]) + i&1) >> 1)
		}
	case h == 2 && v == 2:
		upper, lower := in[:2*len(out)], in[stride:][:2*len(out)]
		for i := range out {
			out[i] = byte((int(upper[2*i]) + int(upper[2*i+1]) + int(lower[2*i]) + int(lower[2*i+1]) + 1 + i&1) >> 2)
		}
	default:
		for i := range out {
			sum := h * v / 2
			for j := range h * v {
				sum += int(in[j/h*stride+i*h+j%h])
			}
			out[i] = byte(sum / (h * v))
		}
	}
}
