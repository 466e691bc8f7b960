package zlib

import (
	"bytes"
	"compress/flate"
	stdzlib "compress/zlib"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"testing"
)

// sample has skewed literals, which get long codes, and matches of every length and distance.
func sample(n int) []byte {
	r := rand.New(rand.NewPCG(1, uint64(n)))
	p := make([]byte, 0, n+300)
	for len(p) < n {
		if len(p) == 0 || r.IntN(3) > 0 {
			p = append(p, byte(r.ExpFloat64()*12))
			continue
		}
		distance := 1 + r.IntN(min(len(p), 1<<r.IntN(16)))
		for range 3 + r.IntN(1<<r.IntN(9)) {
			p = append(p, p[len(p)-distance])
		}
	}
	return p[:n]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pack(data, dictionary []byte, level int) []byte {
	var packed bytes.Buffer
	w := must(stdzlib.NewWriterLevelDict(&packed, level, dictionary))
	must(w.Write(data))
	must(0, w.Close())
	return packed.Bytes()
}

func newInflater(raw bool) *Inflater {
	f := new(Inflater)
	f.Reset(raw)
	return f
}

func newDeflater(level int, raw bool) *Deflater {
	d := new(Deflater)
	must(0, d.Init(level, DefaultStrategy, raw))
	return d
}

// inflateAll lends the buffers in pieces, and returns the output and the unused input.
func inflateAll(f *Inflater, in []byte, inPiece, outPiece int) (out, rest []byte, err error) {
	for buffer := make([]byte, outPiece); ; {
		p, err := f.Inflate(in[:min(len(in), inPiece)], buffer)
		in, out = in[p.Consumed:], append(out, buffer[:p.Produced]...)
		if err != nil || p.Finished {
			return out, in, err
		}
		if p.Consumed+p.Produced == 0 {
			return out, in, io.ErrUnexpectedEOF
		}
	}
}

func deflateAll(d *Deflater, in []byte, outPiece int, flush Flush) (out []byte) {
	for buffer := make([]byte, outPiece); ; {
		p := d.Deflate(in, buffer, flush)
		in, out = in[p.Consumed:], append(out, buffer[:p.Produced]...)
		if p.Finished || p.Produced < outPiece {
			return out
		}
	}
}

func TestInflateResumesAnywhereAndStopsAtTheEnd(t *testing.T) {
	const after = "bytes after the stream"
	for _, size := range []int{0, 1, 50, 150_000} {
		data := sample(size)
		for _, level := range []int{flate.HuffmanOnly, 0, 1, 9} {
			packed := pack(data, nil, level)
			for _, pieces := range [][2]int{{1, 1}, {1, 5000}, {1 << 20, 1}, {9, 3}, {13, 300}, {512, 40_000}, {1 << 20, 1 << 20}} {
				for raw, stream := range map[bool][]byte{false: packed, true: packed[2 : len(packed)-4]} {
					out, rest, err := inflateAll(newInflater(raw), append(bytes.Clone(stream), after...), pieces[0], pieces[1])
					if err != nil || !bytes.Equal(out, data) || string(rest) != after {
						t.Fatalf("size %d, level %d, pieces %v, raw %t: %d bytes, rest %q, %v", size, level, pieces, raw, len(out), rest, err)
					}
				}
			}
		}
	}
}

func TestInflateTouchesOnlyWhatItProduces(t *testing.T) {
	data := sample(5000)
	out := bytes.Repeat([]byte{0xAA}, 6000)
	p := must(newInflater(false).Inflate(pack(data, nil, 9)[:700], out))
	if rest := out[p.Produced:]; bytes.Count(rest, []byte{0xAA}) != len(rest) {
		t.Error("bytes beyond the output changed")
	}
	if p := must(newInflater(false).Inflate(pack(data, nil, 9), out[:len(data)])); !p.Finished {
		t.Error("an output buffer of the exact size does not finish the stream")
	}
}

func TestInflateNamesTheDamage(t *testing.T) {
	for stream, want := range map[string]DataError{
		"0102":                           errHeaderCheck,
		"7709":                           errMethod,
		"881c":                           errWindowSize,
		"789c07":                         errBlockType,
		"789c0101000000":                 errStoredLengths,
		"789cfd0000":                     errTooManySymbols,
		"789c05009204":                   errCodeLengths,
		"789c05000224":                   errRepeat,
		"789c050080e47f1b":               errMissingEnd,
		"789c1b03":                       errLiteralCode,
		"789c033e":                       errDistanceCode,
		"789c030200":                     errTooFarBack,
		"789c03020000000000000000000000": errTooFarBack,
		"789c030000000002":               errDataCheck,
	} {
		if _, _, err := inflateAll(newInflater(false), must(hex.DecodeString(stream)), 99, 99); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", stream, err, want)
		}
	}
}

func TestDictionaries(t *testing.T) {
	data := sample(40_000)
	dictionary := data[:1000]
	d := newDeflater(6, false)
	must(0, d.SetDictionary(dictionary))
	ours := deflateAll(d, data, 100, Finish)
	if !errors.Is(d.SetDictionary(dictionary), ErrDictionary) {
		t.Error("a started stream took a dictionary")
	}
	for _, packed := range [][]byte{ours, pack(data, dictionary, 9)} {
		f := newInflater(false)
		p := must(f.Inflate(packed, make([]byte, 10)))
		if !p.NeedsDictionary || f.Adler() != adler32.Checksum(dictionary) || f.SetDictionary(data[:9]) == nil {
			t.Fatalf("asking for the dictionary: %+v", p)
		}
		must(0, f.SetDictionary(dictionary))
		if out, _, err := inflateAll(f, packed[p.Consumed:], 77, 777); err != nil || !bytes.Equal(out, data) {
			t.Errorf("%d bytes, %v", len(out), err)
		}
	}
}

func TestDeflateIsReadByGo(t *testing.T) {
	data := sample(150_000)
	for level := -1; level <= 9; level++ {
		d := newDeflater(level, false)
		for _, piece := range []int{7, 1 << 20} {
			d.Reset()
			packed := deflateAll(d, data, piece, Finish)
			if out := must(io.ReadAll(must(stdzlib.NewReader(bytes.NewReader(packed))))); !bytes.Equal(out, data) {
				t.Errorf("level %d: wrong data", level)
			}
			if compressed := len(packed) < len(data)/2; compressed != (level != 0) {
				t.Errorf("level %d: %d bytes", level, len(packed))
			}
		}
	}
}

func TestFlushesAndLevelChanges(t *testing.T) {
	data := sample(3000)
	d, f := newDeflater(9, true), newInflater(true)
	for i, flush := range []Flush{SyncFlush, SyncFlush, FullFlush, SyncFlush, SyncFlush, Finish} {
		if i == 4 {
			must(d.SetParameters(1, HuffmanOnly, nil, nil))
		}
		if i == 3 { // nothing before a full flush is needed
			f.Reset(true)
		}
		packed := deflateAll(d, data, 4000, flush)
		if out, _, _ := inflateAll(f, packed, 99, 99); !bytes.Equal(out, data) {
			t.Fatalf("step %d gave %d bytes", i, len(out))
		}
		if flush != Finish && !bytes.HasSuffix(packed, []byte{0, 0, 0xff, 0xff}) {
			t.Errorf("step %d has no marker", i)
		}
		if again := deflateAll(d, nil, 4000, flush); len(again) > 0 {
			t.Errorf("step %d: repeating the flush gave %x", i, again)
		}
	}
}

func TestAdler32(t *testing.T) {
	data := bytes.Repeat([]byte{0xff}, 100_003)
	if got, want := Adler32(Adler32(1, data[:7]), data[7:]), adler32.Checksum(data); got != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

func FuzzInflateAgreesWithGo(f *testing.F) {
	for _, size := range []int{20, 300, 3000} {
		f.Add(pack(sample(size), nil, 9)[2:], uint8(size), uint8(size/7))
	}
	f.Fuzz(func(t *testing.T, stream []byte, inPiece, outPiece uint8) {
		want, wantErr := io.ReadAll(flate.NewReader(bytes.NewReader(stream)))
		got, _, err := inflateAll(newInflater(true), stream, 1+int(inPiece), 1+int(outPiece))
		if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Errorf("%d bytes and %v; Go gives %d and %v", len(got), err, len(want), wantErr)
		}
	})
}

func BenchmarkInflate(b *testing.B) {
	for _, size := range []int{4000, 1 << 20} {
		data := sample(size)
		packed := pack(data, nil, 6)[2:]
		b.Run(fmt.Sprint("bromo/", size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for f := new(Inflater); b.Loop(); {
				f.Reset(true)
				must(f.Inflate(packed, data))
			}
		})
		b.Run(fmt.Sprint("go/", size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for r := flate.NewReader(nil); b.Loop(); {
				must(0, r.(flate.Resetter).Reset(bytes.NewReader(packed), nil))
				must(io.ReadFull(r, data))
			}
		})
	}
}

func BenchmarkDeflate(b *testing.B) {
	data, out := sample(1<<20), make([]byte, 2<<20)
	for _, level := range []int{1, 6} {
		b.Run(fmt.Sprint("level", level), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for d := newDeflater(level, true); b.Loop(); d.Reset() {
				d.Deflate(data, out, Finish)
			}
		})
	}
}
