package snapshot

import (
	"fmt"

	"github.com/bromovm/bromo/internal/format/flat"
)

// Deferred is a part of a state that a short life never needs, and that is therefore decoded only when it is asked for.
type Deferred[T any] []byte

// Defer encodes a value.
func Defer[T any](value *T) (Deferred[T], error) {
	return flat.Encode(value)
}

// Decode returns a copy of the value.
func (d Deferred[T]) Decode() *T {
	value := new(T)
	if err := flat.Decode(d, value); err != nil {
		panic(fmt.Errorf("a snapshot that this build wrote, and whose checksum is right, cannot be decoded: %w", err))
	}
	return value
}
