// Package goroutine does to the running goroutine what Go has no API for.
package goroutine

// A goroutine can leave its testing/synctest bubble and come back, as Go's runtime does for its own work. That writes the
// goroutine's record, whose layout comes from the type information in the binary. A program that is not a test has no
// bubbles, and pays one comparison.

import (
	"reflect"
	"sort"
	"unsafe"
)

// bubbleOffset is that of the field g.bubble, or zero if there can be no bubble.
var bubbleOffset = findBubbleOffset()

//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

func findBubbleOffset() uintptr {
	record := linkedType("*runtime.g")
	if record == nil || linkedType("*testing.T") == nil || current() == nil {
		return 0
	}
	field, _ := record.Elem().FieldByName("bubble")
	return field.Offset
}

// linkedType searches the linker's list of types, which is sorted by name.
func linkedType(name string) reflect.Type {
	sections, offsets := typelinks()
	at := func(i int) reflect.Type {
		var zero any
		*(*unsafe.Pointer)(unsafe.Pointer(&zero)) = unsafe.Add(sections[0], offsets[0][i])
		return reflect.TypeOf(zero)
	}
	i := sort.Search(len(offsets[0]), func(i int) bool { return at(i).String() >= name })
	if i == len(offsets[0]) || at(i).String() != name {
		return nil
	}
	return at(i)
}

// Bubble is a bubble, or none.
type Bubble struct{ record unsafe.Pointer }

// slot belongs to the running goroutine alone. Its users are hidden from the race detector, which does not know that
// the runtime gives the record of a goroutine that has ended to a new one.
func slot() *Bubble { return (*Bubble)(unsafe.Add(current(), bubbleOffset)) }

// InBubble reports whether the goroutine is in one.
func InBubble() bool { return bubbleOffset != 0 && Current().record != nil }

// Current returns the goroutine's bubble.
//
//go:norace
func Current() Bubble {
	if bubbleOffset == 0 {
		return Bubble{}
	}
	return *slot()
}

// Leave takes the goroutine out of its bubble, which it returns. The bubble counts it as running until it is back.
//
//go:norace
func Leave() Bubble {
	b := Current()
	if b.record != nil {
		*slot() = Bubble{}
	}
	return b
}

// Enter undoes Leave, on the same goroutine.
//
//go:norace
func (b Bubble) Enter() {
	if b.record != nil {
		*slot() = b
	}
}
