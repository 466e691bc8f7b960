package filter

import (
	"slices"
	"testing"

	"github.com/bromovm/bromo/internal/format/raster"
)

func always() bool { return true }

func row(samples ...uint16) *Image { return &Image{samples, len(samples), 1, 1, 255} }

func TestConvolveTurnsTheKernelRound(t *testing.T) {
	for _, c := range []struct {
		weights   []float32
		keepEdges bool
		want      []uint16
	}{
		{[]float32{1, 0.5, -1}, false, []uint16{0, 0, 100, 50, 0, 7, 0}},
		{[]float32{1, 2, 3, 4, 5}, true, []uint16{9, 0, 245, 255, 255, 0, 7}},
	} {
		dst := row(make([]uint16, 7)...)
		Convolve(row(9, 0, 0, 100, 0, 0, 7), dst, Kernel{c.weights, len(c.weights), 1}, c.keepEdges, always)
		if !slices.Equal(dst.Samples, c.want) {
			t.Errorf("%v: got %v, want %v", c.weights, dst.Samples, c.want)
		}
	}
}

func TestTransformRepeatsTheEdgeAndLeavesWhatIsOutside(t *testing.T) {
	inverse, _ := Invert(raster.Affine{XX: 2, YY: 1, X0: 1})
	for how, want := range map[raster.Interpolation][]uint16{
		raster.Nearest:  {1, 0, 0, 200, 200, 1},
		raster.Bilinear: {1, 0, 50, 150, 200, 1},
		raster.Bicubic:  {1, 0, 41, 159, 214, 1},
	} {
		dst := row(1, 1, 1, 1, 1, 1)
		Transform(row(0, 200), dst, inverse, how, always)
		if !slices.Equal(dst.Samples, want) {
			t.Errorf("%d: got %v, want %v", how, dst.Samples, want)
		}
	}
	if _, exists := Invert(raster.Affine{XX: 1, XY: 2, YX: 2, YY: 4}); exists {
		t.Error("a flat transform has an inverse")
	}
}
