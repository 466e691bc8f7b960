package jpeg

import (
	"bytes"
	"errors"
	"image"
	standard "image/jpeg"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// stream is a Source and a Sink with little memory.
type stream struct {
	bytes.Buffer
	warnings []string
	pauses   int
}

var errLimit = errors.New("over the limit")

func (s *stream) Blocks(n int) ([]Block, error) {
	if n > 1<<12 {
		return nil, errLimit
	}
	return make([]Block, n), nil
}

func (s *stream) Pause() error {
	s.pauses++
	if s.pauses > 1<<12 {
		return errLimit
	}
	return nil
}

func (s *stream) Next() ([]byte, error) {
	if s.Len() == 0 {
		return nil, io.EOF
	}
	return s.Buffer.Next(61), nil
}

func (s *stream) Truncated() error { return s.Warn("truncated") }

func (s *stream) Warn(message string) error {
	s.warnings = append(s.warnings, message)
	return nil
}

func wave(x, y, c int) byte {
	return byte(128 + 100*math.Sin(float64(x)/9+float64(c))*math.Cos(float64(y)/7))
}

func optionsFor(input, space Space, width, height, h, v int) Options {
	o := Options{Width: width, Height: height, Input: input, Space: space, WithQuantizers: true, Optimize: true}
	for i := range o.Quantizers[0] {
		o.Quantizers[0][i] = 2
	}
	for c := range space.Components() {
		o.Components = append(o.Components, Component{ID: uint8(c + 1), H: 1, V: 1})
	}
	o.Components[0].H, o.Components[0].V = h, v
	return o
}

func encode(t rapid.TB, o Options) []byte {
	var out stream
	e, err := NewEncoder(&out, o)
	row := make([]byte, o.Width*len(o.Components))
	for y := 0; y < o.Height && err == nil; y++ {
		for i := range row {
			row[i] = wave(i/len(o.Components), y, i%len(o.Components))
		}
		err = e.WriteRow(row)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func decode(file []byte, space Space) (pixels []byte, warnings []string, err error) {
	in := &stream{Buffer: *bytes.NewBuffer(file)}
	d := &Decoder{Source: in}
	if _, err := d.ReadHeader(); err != nil {
		return nil, nil, err
	}
	if _, err := d.Profile(); err != nil {
		return nil, nil, err
	}
	if d.Width*d.Height > 1<<18 {
		return nil, nil, errLimit
	}
	if space != Unknown {
		d.Space = space
	}
	err = d.Start()
	for err == nil && d.HasScans() && !d.IsComplete() {
		err = d.ReadScan()
	}
	pixels = make([]byte, d.Height*d.Width*d.Channels())
	for y := 0; y < d.Height && err == nil; y++ {
		err = d.ReadRow(y, pixels[y*d.Width*d.Channels():])
	}
	if err == nil {
		err = d.Finish()
	}
	return pixels, in.warnings, err
}

func TestEveryFormComesBackAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spaces := rapid.SampledFrom([][2]Space{{Gray, Gray}, {RGB, RGB}, {RGB, YCbCr}, {CMYK, CMYK}, {CMYK, YCCK}}).Draw(t, "spaces")
		size, factor := rapid.IntRange(1, 50), rapid.IntRange(1, 2)
		o := optionsFor(spaces[0], spaces[1], size.Draw(t, "width"), size.Draw(t, "height"), factor.Draw(t, "h"), factor.Draw(t, "v"))
		sequential, warnings, err := decode(encode(t, o), o.Space)
		if err != nil || warnings != nil {
			t.Fatal(err, warnings)
		}
		for i, got := range sequential {
			n := len(o.Components)
			if want := wave(i/n%o.Width, i/n/o.Width, i%n); math.Abs(float64(got)-float64(want)) > 22 {
				t.Fatalf("sample %d is %d, and was %d", i, got, want)
			}
		}
		o.Progressive, o.RestartInterval = rapid.Bool().Draw(t, "progressive"), rapid.IntRange(0, 3).Draw(t, "interval")
		other, warnings, err := decode(encode(t, o), o.Space)
		if err != nil || warnings != nil || !bytes.Equal(other, sequential) {
			t.Fatal("the same coefficients gave other pixels", err, warnings)
		}
	})
}

func TestGoReadsTheSameSamples(t *testing.T) {
	for _, progressive := range []bool{false, true} {
		o := optionsFor(Gray, Gray, 45, 31, 1, 1)
		o.Progressive = progressive
		file := encode(t, o)
		ours, _, err := decode(file, Unknown)
		theirs, theirErr := standard.Decode(bytes.NewReader(file))
		if err != nil || theirErr != nil {
			t.Fatal(err, theirErr)
		}
		for i, got := range ours {
			if want := theirs.(*image.Gray).GrayAt(i%45, i/45).Y; math.Abs(float64(got)-float64(want)) > 1 {
				t.Fatalf("sample %d is %d, and %d to Go", i, got, want)
			}
		}
	}
}

func TestAFileThatIsCutShortGivesItsTop(t *testing.T) {
	file := encode(t, optionsFor(Gray, Gray, 64, 64, 1, 1))
	whole, _, _ := decode(file, Unknown)
	part, warnings, err := decode(file[:len(file)*2/3], Unknown)
	want := []string{"truncated", "Corrupt JPEG data: premature end of data segment"}
	if err != nil || !slices.Equal(warnings, want) || !bytes.Equal(part[:64*16], whole[:64*16]) || part[len(part)-1] != 128 {
		t.Fatal(err, warnings)
	}
}

func TestCostlyFilesAreRefused(t *testing.T) {
	o := optionsFor(Gray, Gray, 8, 8, 1, 1)
	o.Progressive = true
	file := encode(t, o)
	lastScan := file[bytes.LastIndex(file, []byte{0xff, sos}) : len(file)-2]
	endless := slices.Concat(file[:len(file)-2], bytes.Repeat(lastScan, 1001))
	if _, _, err := decode(endless, Unknown); err == nil || !strings.Contains(err.Error(), "more than 1000 scans") {
		t.Errorf("for endless scans, got %v", err)
	}
	copy(file[bytes.Index(file, []byte{0xff, sof2})+5:], "\xff\x00\xff\x00")
	d := &Decoder{Source: &stream{Buffer: *bytes.NewBuffer(file)}}
	_, err := d.ReadHeader()
	if err != nil || !errors.Is(d.Start(), errLimit) {
		t.Errorf("a huge image was not refused by its host: %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for i, spaces := range [][2]Space{{Gray, Gray}, {RGB, YCbCr}, {RGB, YCbCr}, {CMYK, YCCK}} {
		o := optionsFor(spaces[0], spaces[1], 17, 9, 1+i%2, 1+i/2)
		o.Progressive, o.RestartInterval = i%2 == 1, i/2
		f.Add(encode(f, o))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		_, _, err := decode(file, Unknown)
		if _, isOurs := errors.AsType[Error](err); err != nil && !isOurs && !errors.Is(err, errLimit) {
			t.Fatal(err)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	o := optionsFor(RGB, YCbCr, 512, 512, 2, 2)
	file := encode(b, o)
	b.SetBytes(int64(o.Width * o.Height))
	for b.Loop() {
		if _, _, err := decode(file, Unknown); err != nil {
			b.Fatal(err)
		}
	}
}
