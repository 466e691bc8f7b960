package icc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"testing"
)

// tag joins strings, bytes, 16-bit ints, 32-bit uints and fixed-point floats.
func tag(kind string, fields ...any) []byte {
	content := append([]byte(kind), 0, 0, 0, 0)
	for _, field := range fields {
		switch v := field.(type) {
		case []byte:
			content = append(content, v...)
		case int:
			content = binary.BigEndian.AppendUint16(content, uint16(v))
		case uint:
			content = binary.BigEndian.AppendUint32(content, uint32(v))
		case float64:
			content = binary.BigEndian.AppendUint32(content, uint32(int32(math.Round(v*65536))))
		}
	}
	return content
}

func build(t testing.TB, version byte, classAndSpaces string, tags map[string][]byte) Profile {
	header := make([]byte, tagsAt)
	header[8] = version
	copy(header[12:], classAndSpaces)
	copy(header[36:], "acsp")
	p, err := Parse(header)
	for name, content := range tags {
		if err == nil {
			p, err = p.WithTag(name, content)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func sRGB(t testing.TB) Profile {
	curve := tag("para", 3, 0, 2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045)
	return build(t, 4, "mntrRGB XYZ ", map[string][]byte{"rTRC": curve, "gTRC": curve, "bTRC": curve,
		"rXYZ": tag(xyz, 0.4361, 0.2225, 0.0139), "gXYZ": tag(xyz, 0.3851, 0.7169, 0.0971), "bXYZ": tag(xyz, 0.1430, 0.0606, 0.7139)})
}

// labProfile is Lab itself, through a table of version 4 that has only curves.
func labProfile(t testing.TB) Profile {
	same := bytes.Repeat(tag("curv", uint(0)), 3)
	fields := []any{[]byte{3, 3, 0, 0}, uint(32), uint(0), uint(0), uint(0), uint(0), same}
	return build(t, 2, "spacLab Lab ", map[string][]byte{"A2B0": tag("mAB ", fields...), "B2A0": tag("mBA ", fields...)})
}

// press darkens by a quarter for each ink, and cyan also moves a by -40. Its table is of version 2.
func press(t testing.TB) Profile {
	fields := []any{[]byte{4, 3, 2, 0}, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 2, 2, bytes.Repeat([]byte{0, 0, 255, 255}, 4)}
	for corner := range 16 {
		inks := corner&1 + corner>>1&1 + corner>>2&1 + corner>>3
		fields = append(fields, 0xff00*(4-inks)/4, 0x8000-corner>>3*40*256, 0x8000)
	}
	return build(t, 2, "prtrCMYKLab ", map[string][]byte{"A2B0": tag("mft2", append(fields, bytes.Repeat([]byte{0, 0, 255, 255}, 3))...)})
}

func TestColours(t *testing.T) {
	gray := build(t, 2, "mntrGRAYXYZ ", map[string][]byte{"kTRC": tag("curv", uint(3), 0, 0x4000, 0xffff)})
	plain := func(channels int) Layout { return Layout{Channels: channels, SampleSize: 1} }
	abgr := Layout{Channels: 3, SampleSize: 1, Reversed: true, Extra: 1, ExtraFirst: true}
	premultiplied := Layout{Channels: 3, SampleSize: 1, Extra: 1, Premultiplied: true}
	for name, c := range map[string]struct {
		profiles   []Profile
		in, out    Layout
		from, want []byte
	}{
		"red is L 54.3, a 80.8, b 69.9": {[]Profile{sRGB(t), labProfile(t)}, plain(3), plain(3), []byte{255, 0, 0}, []byte{138, 209, 198}},
		"and back":                      {[]Profile{labProfile(t), sRGB(t)}, plain(3), plain(3), []byte{128, 128, 128}, []byte{119, 119, 119}},
		"inks":                          {[]Profile{press(t), labProfile(t)}, plain(4), plain(3), []byte{128, 64, 0, 255}, []byte{143, 108, 128}},
		"from gray":                     {[]Profile{gray, sRGB(t)}, plain(1), plain(3), []byte{128}, []byte{138, 138, 138}},
		"to gray":                       {[]Profile{sRGB(t), gray}, plain(3), plain(1), []byte{137, 137, 137}, []byte{128}},
		"through gray":                  {[]Profile{sRGB(t), gray, sRGB(t)}, plain(3), plain(3), []byte{0, 255, 0}, []byte{220, 220, 220}},
		"layouts":                       {[]Profile{sRGB(t), sRGB(t)}, abgr, premultiplied, []byte{51, 10, 100, 200}, []byte{40, 20, 2, 51}},
	} {
		transform, err := NewTransform(c.profiles, Relative, c.in, c.out)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		const n = batchSize + 1
		out := make([]byte, n*c.out.Size())
		transform.Convert(bytes.Repeat(c.from, n), out, n)
		got := out[len(out)-len(c.want):]
		if !slices.EqualFunc(got, c.want, func(a, b byte) bool { return a-b+1 <= 2 }) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestWhatCannotBeConvertedSaysWhy(t *testing.T) {
	rgb, cmyk := Layout{Channels: 3, SampleSize: 1}, Layout{Channels: 4, SampleSize: 1}
	_, err := NewTransform([]Profile{sRGB(t), press(t)}, Perceptual, rgb, cmyk)
	if !errors.Is(err, ErrInvalid) {
		t.Errorf("with no table for that direction, got %v", err)
	}
	_, err = press(t).WithTag("A2B1", tag("mft2", []byte{15, 15, 255, 0}, make([]byte, 40)))
	if !errors.Is(err, ErrInvalid) {
		t.Errorf("for an absurd grid, got %v", err)
	}
	_, err = press(t).WithTag("AAAA", tag("text"))
	if !errors.Is(err, ErrInvalid) {
		t.Errorf("for an unknown tag, got %v", err)
	}
}

func FuzzProfile(f *testing.F) {
	rgb := sRGB(f)
	for _, p := range []Profile{rgb, labProfile(f), press(f)} {
		f.Add([]byte(p), uint8(0))
	}
	f.Fuzz(func(t *testing.T, file []byte, intent uint8) {
		p, err := Parse(file)
		if err != nil {
			return
		}
		if changed, err := p.WithTag("cprt", tag("text")); err == nil && !bytes.Equal(changed.Tag("A2B0"), p.Tag("A2B0")) {
			t.Fatal("setting one tag changed another")
		}
		device, screen := Layout{Channels: channelsOf(p.space()), SampleSize: 2}, Layout{Channels: 3, SampleSize: 1}
		pixels := bytes.Repeat([]byte{0, 255, 90, 255, 255}, 20)
		if transform, err := NewTransform([]Profile{p, rgb}, Intent(intent&3), device, screen); err == nil {
			transform.Convert(pixels, make([]byte, 100), 3)
		}
		if transform, err := NewTransform([]Profile{rgb, p}, Intent(intent&3), screen, device); err == nil {
			transform.Convert(pixels, make([]byte, 100), 3)
		}
	})
}
