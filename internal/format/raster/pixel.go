package raster

import (
	"encoding/binary"
	"math/bits"
)

const opaque = 0xff000000

func channels(argb uint32) (r, g, b uint32) { return argb >> 16 & 255, argb >> 8 & 255, argb & 255 }

func gray8(argb uint32) uint32 {
	r, g, b := channels(argb)
	return (77*r + 150*g + 29*b + 128) >> 8
}

func gray16(argb uint32) uint32 {
	r, g, b := channels(argb)
	return (19672*r + 38621*g + 7500*b) >> 8
}

func swapRedBlue(v uint32) uint32 { return bits.ReverseBytes32(v) >> 8 }

// widen repeats the top bits of an n-bit value to fill a byte.
func widen(v uint32, n int) uint32 {
	v &= 1<<n - 1
	return v<<(8-n) | v>>(2*n-8)
}

// decode turns a stored pixel into ARGB, which is premultiplied if the format is.
func (s *Surface) decode(v uint32) uint32 {
	switch s.Format {
	case IntArgb, IntArgbPre:
		return v
	case IntArgbBm:
		return uint32(int32(v<<7) >> 7)
	case IntRgb, ThreeByteBgr:
		return v | opaque
	case IntBgr:
		return swapRedBlue(v) | opaque
	case IntRgbx:
		return v>>8 | opaque
	case FourByteAbgr, FourByteAbgrPre:
		return bits.RotateLeft32(v, -8)
	case Ushort565Rgb:
		return opaque | widen(v>>11, 5)<<16 | widen(v>>5, 6)<<8 | widen(v, 5)
	case Ushort555Rgb:
		return opaque | widen(v>>10, 5)<<16 | widen(v>>5, 5)<<8 | widen(v, 5)
	case Ushort555Rgbx:
		return opaque | widen(v>>11, 5)<<16 | widen(v>>6, 5)<<8 | widen(v>>1, 5)
	case Ushort4444Argb:
		return widen(v>>12, 4)<<24 | widen(v>>8, 4)<<16 | widen(v>>4, 4)<<8 | widen(v, 4)
	case UshortGray:
		return opaque | v>>8*0x010101
	case ByteGray:
		return opaque | v*0x010101
	}
	return s.Palette.colour(v & 0xfff)
}

// encode is the reverse of decode. It does not dither.
func (s *Surface) encode(argb uint32) uint32 {
	r, g, b := channels(argb)
	switch s.Format {
	case IntArgb, IntArgbPre:
		return argb
	case IntArgbBm:
		return argb>>31<<24 | argb&^opaque
	case IntRgb, ThreeByteBgr:
		return argb &^ opaque
	case IntBgr:
		return swapRedBlue(argb)
	case IntRgbx:
		return argb << 8
	case FourByteAbgr, FourByteAbgrPre:
		return bits.RotateLeft32(argb, 8)
	case Ushort565Rgb:
		return r>>3<<11 | g>>2<<5 | b>>3
	case Ushort555Rgb:
		return r>>3<<10 | g>>3<<5 | b>>3
	case Ushort555Rgbx:
		return r>>3<<11 | g>>3<<6 | b>>3<<1
	case Ushort4444Argb:
		return argb>>28<<12 | r>>4<<8 | g>>4<<4 | b>>4
	case UshortGray:
		return gray16(argb)
	case ByteGray:
		return gray8(argb)
	case Index8Gray, Index12Gray:
		return uint32(s.Palette.inverse().gray[gray8(argb)])
	}
	return s.Palette.inverse().nearest(r, g, b)
}

// pixelFor is the stored form of a colour that is not premultiplied.
func (s *Surface) pixelFor(argb uint32) uint32 {
	switch {
	case s.Format.isPremultiplied():
		argb = premultiply(argb)
	case s.Format == IntArgbBm:
		argb |= argb << 7 & (1 << 31) // the JDK also leaves the alpha's lowest bit standing
	}
	return s.encode(argb)
}

// load decodes a run of pixels.
func (s *Surface) load(x, y int, out []uint32) {
	switch s.Format {
	case IntArgb, IntArgbPre:
		copy(out, pixels[uint32](s, x, y, len(out)))
	case IntRgb:
		for i, v := range pixels[uint32](s, x, y, len(out)) {
			out[i] = v | opaque
		}
	case FourByteAbgr, FourByteAbgrPre:
		for i, v := range pixels[uint32](s, x, y, len(out)) {
			out[i] = bits.RotateLeft32(v, -8)
		}
	case ThreeByteBgr:
		loadTriples(s.bytes(x, y, len(out)), out)
	case ByteGray:
		for i, v := range s.bytes(x, y, len(out)) {
			out[i] = opaque | uint32(v)*0x010101
		}
	case ByteIndexed, ByteIndexedBm, Index8Gray:
		for i, v := range s.bytes(x, y, len(out)) {
			out[i] = s.Palette.colour(uint32(v))
		}
	default:
		for i := range out {
			out[i] = s.decode(s.raw(x+i, y))
		}
	}
}

func loadTriples(in []byte, out []uint32) {
	for ; len(out) >= 4 && len(in) >= 12; in, out = in[12:], out[4:] {
		low, high := binary.LittleEndian.Uint64(in), binary.LittleEndian.Uint64(in[4:])
		out[0], out[1] = uint32(low)|opaque, uint32(low>>24)|opaque
		out[2], out[3] = uint32(high>>16)|opaque, uint32(high>>40)|opaque
	}
	for i := range out {
		out[i] = opaque | uint32(in[3*i]) | uint32(in[3*i+1])<<8 | uint32(in[3*i+2])<<16
	}
}

// store encodes a run of pixels.
func (s *Surface) store(x, y int, in []uint32) {
	switch s.Format {
	case IntArgb, IntArgbPre:
		copy(pixels[uint32](s, x, y, len(in)), in)
	case IntRgb:
		out := pixels[uint32](s, x, y, len(in))
		for i, argb := range in {
			out[i] = argb &^ opaque
		}
	case FourByteAbgr, FourByteAbgrPre:
		out := pixels[uint32](s, x, y, len(in))
		for i, argb := range in {
			out[i] = bits.RotateLeft32(argb, 8)
		}
	case ThreeByteBgr:
		storeTriples(in, s.bytes(x, y, len(in)))
	case ByteGray:
		out := s.bytes(x, y, len(in))
		for i, argb := range in {
			out[i] = byte(gray8(argb))
		}
	case ByteIndexed, ByteIndexedBm, UshortIndexed:
		inverse := s.Palette.inverse()
		keepPrimaries := inverse.hasPrimaries && s.Format != UshortIndexed
		for i, argb := range in {
			s.setRaw(x+i, y, inverse.dither(argb, x+i+s.phaseX, y+s.phaseY, keepPrimaries))
		}
	default:
		for i, argb := range in {
			s.setRaw(x+i, y, s.encode(argb))
		}
	}
}

func storeTriples(in []uint32, out []byte) {
	for ; len(in) >= 4 && len(out) >= 12; in, out = in[4:], out[12:] {
		binary.LittleEndian.PutUint64(out, uint64(in[0]&^opaque)|uint64(in[1]&^opaque)<<24|uint64(in[2])<<48)
		binary.LittleEndian.PutUint32(out[8:], in[2]>>16&255|in[3]<<8)
	}
	for i, argb := range in {
		out[3*i], out[3*i+1], out[3*i+2] = byte(argb), byte(argb>>8), byte(argb>>16)
	}
}

// loadStraight decodes a run of pixels to colours that are not premultiplied.
func (s *Surface) loadStraight(x, y int, out []uint32) {
	s.load(x, y, out)
	if s.Format.isPremultiplied() {
		for i, argb := range out {
			out[i] = unpremultiply(argb)
		}
	}
}

func (s *Surface) loadPremultiplied(x, y int, out []uint32) {
	s.load(x, y, out)
	if !s.Format.isPremultiplied() && !s.Format.isOpaque() {
		for i, argb := range out {
			out[i] = premultiply(argb)
		}
	}
}

func (s *Surface) premultipliedAt(x, y int) uint32 {
	argb := s.decode(s.raw(x, y))
	if s.Format.isPremultiplied() {
		return argb
	}
	return premultiply(argb)
}

// storeStraight is the reverse of loadStraight. It may change in.
func (s *Surface) storeStraight(x, y int, in []uint32) {
	switch {
	case s.Format.isPremultiplied():
		for i, argb := range in {
			in[i] = premultiply(argb)
		}
	case s.Format == IntArgbBm:
		for i, argb := range in {
			in[i] = s.decode(s.pixelFor(argb))
		}
	}
	s.store(x, y, in)
}
