package classtest

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

// Mutate damages a few bytes, most often in or just after some method's code.
func Mutate(t testing.TB, random *rand.Rand, original []byte) []byte {
	data := slices.Clone(original)
	file, area := Parse(t, data), data
	if len(file.Methods) > 0 && random.IntN(4) > 0 {
		if body, ok := file.Pool.Attribute(file.Methods[random.IntN(len(file.Methods))].Attributes, "Code"); ok {
			area = body
			if random.IntN(3) > 0 {
				area = body[8:][:binary.BigEndian.Uint32(body[4:])]
			}
		}
	}
	for range 1 + random.IntN(2) {
		switch b := &area[random.IntN(len(area))]; random.IntN(4) {
		case 0:
			*b = byte(random.Uint32())
		case 1:
			*b ^= 1 << random.IntN(8)
		case 2:
			*b += byte(random.IntN(9) - 4)
		default:
			*b = area[random.IntN(len(area))]
		}
	}
	return data
}
