package continuation

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/bromovm/bromo/internal/runtime/frame"
)

// frames is a variable of the package, since a goroutine's stack can move.
var frames [5 * bitsPerWord]uint32

func TestOutlineTellsWordsApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := frames[:rapid.IntRange(1, len(frames)).Draw(t, "length")]
		var slots []frame.Address
		var wantStored, wantReferences []int
		for i := range words {
			words[i] = rapid.SampledFrom([]uint32{0, 1, 1 << 31, 1<<32 - 1}).Draw(t, "word")
			isSlot := rapid.Bool().Draw(t, "isSlot")
			if isSlot {
				slots = append(slots, frame.AddressOf(&words[i]))
			}
			if words[i] != 0 && isSlot {
				wantReferences = append(wantReferences, i)
			} else if words[i] != 0 {
				wantStored = append(wantStored, i)
			}
		}
		size := uint32(len(words) * wordSize)
		o, _ := outlineIn(slices.Repeat([]uint32{1<<32 - 1}, 2*bitmapLength(size)), size) // as an earlier trace may leave it
		o.trace(frame.AddressOf(&words[0]), size, slots)

		check := func(name string, b bitmap, want []int) {
			got := make([]int, b.count())
			for rank, position := range b.all {
				got[rank] = position
			}
			if !slices.Equal(got, want) {
				t.Errorf("the %s are at %v, want %v", name, got, want)
			}
		}
		check("stored words", o.isStored, wantStored)
		check("references", o.isReference, wantReferences)
	})
}
