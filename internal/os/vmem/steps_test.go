package vmem

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestCopyInStepsEqualsCopy(t *testing.T) {
	original := make([]byte, 4*step)
	_, _ = rand.NewChaCha8([32]byte{}).Read(original)
	for _, c := range []struct{ to, from, size int }{{0, 5, 3*step + 1}, {5, 0, 3*step + 1}, {step, 0, 2 * step}, {7, 7, step + 1}, {1, 0, 9}} {
		got, want := bytes.Clone(original), bytes.Clone(original)
		Copy(got[c.to:], got[c.from:][:c.size])
		copy(want[c.to:], want[c.from:][:c.size])
		if !bytes.Equal(got, want) {
			t.Errorf("%+v: the bytes differ", c)
		}
	}
}

func TestClearInStepsClearsItsBlockOnly(t *testing.T) {
	data := bytes.Repeat([]byte{1}, 2*step+9)
	Clear(data[1 : len(data)-1])
	if ones := bytes.Count(data, []byte{1}); ones != 2 || data[0] != 1 {
		t.Errorf("%d bytes are left", ones)
	}
}
