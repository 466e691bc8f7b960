//go:build (linux || darwin) && (amd64 || arm64)

package intrinsics

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

var (
	null      object.Object
	arraycopy = Name{"java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V"}
	mismatch  = Name{arraysSupport, "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I"}
	hashCode  = Name{arraysSupport, "vectorizedHashCode", "(Ljava/lang/Object;IIII)I"}
)

// part views count elements of an array.
func part(array object.Object, from, count int) []byte {
	shift := array.Class().ElementShift
	return array.Bytes()[from<<shift:][:count<<shift]
}

// place is how Unsafe names an element: within its array, or by its address.
func (r *rig) place(array object.Object, index int, absolute bool) (object.Object, uint64) {
	offset := uint64(object.ElementsOffset + index<<array.Class().ElementShift)
	if absolute {
		return null, array.Ref().Offset() + offset
	}
	return array, offset
}

func TestArraycopy(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		for _, kind := range []classfile.Kind("BCIJ") {
			r.eachLength(func(n int) {
				src, from := r.window(kind, n)
				dst, to := r.window(kind, n)
				r.check(arraycopy, func() int { return copy(part(dst, to, n), part(src, from, n)) }, src, from, dst, to, n)
				slack := 1 + r.IntN(1+r.IntN(200))
				both, from, to := r.array(kind, n+slack-1), r.IntN(slack), r.IntN(slack)
				r.check(arraycopy, func() int { return copy(part(both, to, n), part(both, from, n)) }, both, from, both, to, n)
			})
		}
		a, b, huge := r.array('I', 10), r.array('I', 10), r.array('I', longest)
		plain, objects := r.core.Instance("java/lang/Object").Get(), r.arrayOf(r.arrayClass("java/lang/Object"), 10)
		for _, args := range [][]any{
			{null, 0, b, 0, 0}, {a, 0, null, 0, 0}, {plain, 0, plain, 0, 0}, {a, 0, r.array('F', 10), 0, 1},
			{a, 0, objects, 0, 1}, {objects, 0, a, 0, 1}, {a, -1, b, 0, 1}, {a, 0, b, -1, 1}, {a, 1, b, 1, -1}, {a, 1, b, 0, 10},
			{a, 0, b, 1, 10}, {a, 11, b, 0, 0}, {a, math.MaxInt32, b, 0, math.MaxInt32}, {huge, 0, huge, 1, longest - 1},
		} {
			r.refuses(arraycopy, args...)
		}
	})
}

func TestArraycopyOfKnownPrimitives(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		for shift, entry := range r.routines[backend.Name(arraycopy)].ForPrimitives {
			kind := classfile.Kind("BCIJ"[shift])
			r.routines[backend.Name(arraycopy)] = backend.Routine{Entry: entry}
			r.eachLength(func(n int) {
				slack := 1 + r.IntN(1+r.IntN(200))
				both, from, to := r.array(kind, n+slack-1), r.IntN(slack), r.IntN(slack)
				r.check(arraycopy, func() int { return copy(part(both, to, n), part(both, from, n)) }, both, from, both, to, n)
			})
			a, b := r.array(kind, 10), r.array(kind, 10)
			for _, args := range [][]any{{a, -1, b, 0, 1}, {a, 0, b, -1, 1}, {a, 1, b, 1, -1}, {a, 1, b, 0, 10}, {a, 0, b, 1, 10}, {a, 11, b, 0, 0}} {
				r.refuses(arraycopy, args...)
			}
		}
	})
}

func (r *rig) arrayClass(component string) *object.Class {
	class, err := r.core.Loaders.ArrayOf(r.core.Thread, r.core.Class(component))
	r.core.Check(err)
	return class
}

func TestArraycopyOfReferences(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		objects, numbers, integers := r.arrayClass("java/lang/Object"), r.arrayClass("java/lang/Number"), r.arrayClass("java/lang/Integer")
		values := []object.Ref{0, r.core.Instance("java/lang/Integer").Get().Ref(), r.core.Instance("java/lang/Integer").Get().Ref()}
		filled := func(class *object.Class, n int) object.Object {
			array := r.arrayOf(class, n)
			for i := range n {
				array.Refs()[i] = values[r.IntN(len(values))]
			}
			return array
		}
		for _, pair := range [][2]*object.Class{{objects, objects}, {integers, objects}, {integers, numbers}, {objects, numbers}, {numbers, integers}} {
			r.eachLength(func(n int) {
				from, to := r.IntN(9), r.IntN(9)
				src, dst := filled(pair[0], n+8), filled(pair[1], n+8)
				r.check(arraycopy, func() int { return copy(part(dst, to, n), part(src, from, n)) }, src, from, dst, to, n)
			})
		}

		src, dst := filled(objects, 4), filled(numbers, 4)
		r.refuses(arraycopy, src, 1, dst, 0, 4)
		src.Refs()[2] = r.core.Instance("java/lang/Object").Get().Ref()
		want := slices.Concat(src.Refs()[:2], dst.Refs()[2:])
		if _, finished := r.try(arraycopy, src, 0, dst, 0, 4); finished || !slices.Equal(dst.Refs(), want) {
			r.Errorf("an element of the wrong class left %v, want %v and the real method", dst.Refs(), want)
		}
	})
}

func TestArraycopyMarksCards(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		const length = 20_000
		old := r.core.Hold(r.core.NewArray(r.arrayClass("java/lang/Number"), length))
		r.core.Collect()
		dst, base := old.Get(), r.core.Range()
		if dst.Ref().IsYoung() {
			r.Fatal("the array is still young")
		}
		const firstCard = arena.OldStart >> arena.CardShift
		cards := base.Bytes(arena.CardsStart+firstCard, 4096)
		summary := base.Bytes(arena.SummaryStart+firstCard>>arena.SummaryShift, 64)
		marks := func(write func()) []byte {
			clear(cards)
			clear(summary)
			write()
			return slices.Concat(cards, summary)
		}
		for _, component := range []string{"java/lang/Number", "java/lang/Object"} {
			src := r.arrayOf(r.arrayClass(component), length)
			clear(src.Refs())
			for range 1000 {
				n := r.IntN(1 << r.IntN(15))
				to := r.IntN(length - n)
				want := marks(func() { dst.MarkCards(uint64(object.ElementsOffset+4*to), uint64(4*n)) })
				if got := marks(func() { r.try(arraycopy, src, 0, dst, to, n) }); !bytes.Equal(got, want) {
					r.Fatalf("wrong cards for %d elements at %d", n, to)
				}
			}
		}
	})
}

func TestUnsafeBlocks(t *testing.T) {
	copyMemory := Name{unsafeClass, "copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V"}
	setMemory := Name{unsafeClass, "setMemory0", "(Ljava/lang/Object;JJB)V"}
	onEachCPU(t, func(r *rig) {
		r.eachLength(func(n int) {
			array, from, to := r.array('B', n+70), r.IntN(70), r.IntN(70)
			src, srcOffset := r.place(array, from, r.IntN(2) == 0)
			dst, dstOffset := r.place(array, to, r.IntN(2) == 0)
			r.check(copyMemory, func() int { return copy(part(array, to, n), part(array, from, n)) }, 1, src, srcOffset, dst, dstOffset, uint64(n))

			array, value := r.array('B', n+70), int8(r.Uint32())
			dst, dstOffset = r.place(array, to, r.IntN(2) == 0)
			r.check(setMemory, func() int { return copy(part(array, to, n), bytes.Repeat([]byte{byte(value)}, n)) }, 1, dst, dstOffset, uint64(n), int(value))
		})
		r.refuses(copyMemory, 1, null, uint64(scratchStart), null, uint64(scratchStart+1), uint64(1<<32))
		r.refuses(setMemory, 1, null, uint64(scratchStart), uint64(longest+1), 1)
	})
}

func TestFill(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		for _, kind := range []classfile.Kind("BZCSIFJD") {
			whole := Name{arrays, "fill", fmt.Sprintf("([%c%[1]c)V", rune(kind))}
			ranged := Name{arrays, "fill", fmt.Sprintf("([%cII%[1]c)V", rune(kind))}
			r.eachLength(func(n int) {
				value := r.Uint64()
				if kind.Size() < 8 {
					value >>= 32
				}
				want := bytes.Repeat(binary.LittleEndian.AppendUint64(nil, value)[:kind.Size()], n)
				array := r.array(kind, n)
				r.check(whole, func() int { return copy(array.Bytes(), want) }, array, value)
				array, from := r.window(kind, n)
				r.check(ranged, func() int { return copy(part(array, from, n), want) }, array, from, from+n, value)
			})
			array := r.array(kind, 10)
			for _, args := range [][]any{{null, 0, 0, 1}, {array, -1, 3, 1}, {array, 4, 3, 1}, {array, 0, 11, 1}, {array, -2, -1, 1}} {
				r.refuses(ranged, args...)
			}
			r.refuses(whole, null, 1)
			r.refuses(whole, r.array(kind, longest/kind.Size()+1), 1)
			r.free()
		}
	})
}

// nearCopy makes dst equal to src but, half of the time, for one byte. It returns that byte's offset, or -1.
func (r *rig) nearCopy(dst, src []byte) int {
	n := copy(dst, src)
	if n == 0 || r.IntN(2) == 0 {
		return -1
	}
	at := []int{r.IntN(n), n - 1}[r.IntN(2)]
	dst[at] ^= 1 << r.IntN(8)
	return at
}

func TestMismatch(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		for shift, kind := range []classfile.Kind("BCIJ") {
			r.eachLength(func(n int) {
				a, aFrom := r.window(kind, n)
				b, bFrom := r.window(kind, n)
				at := r.nearCopy(part(b, bFrom, n), part(a, aFrom, n))
				a, aOffset := r.place(a, aFrom, n >= 32 && r.IntN(2) == 0)
				b, bOffset := r.place(b, bFrom, n >= 32 && r.IntN(2) == 0)
				r.check(mismatch, func() int { return at >> shift }, a, aOffset, b, bOffset, n, shift)
			})
		}
		a := r.array('J', 4)
		r.refuses(mismatch, null, uint64(scratchStart), a, uint64(16), 8, 0)
		r.refuses(mismatch, a, uint64(16), null, uint64(scratchStart), 8, 0)
		r.refuses(mismatch, a, uint64(16), a, uint64(16), 1<<29, 3)
	})
}

func TestEquals(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		latin1Equals := Name{stringLatin1, "equals", "([B[B)Z"}
		names := []Name{latin1Equals}
		for _, kind := range "BZCSIJ" {
			names = append(names, Name{arrays, "equals", fmt.Sprintf("([%c[%[1]c)Z", kind)})
		}
		for _, name := range names {
			kind := classfile.Kind(name.Descriptor[2])
			r.eachLength(func(n int) {
				a, b := r.array(kind, n), r.array(kind, n+r.IntN(5)/4)
				r.nearCopy(b.Bytes(), a.Bytes())
				r.check(name, func() int { return truth(bytes.Equal(a.Bytes(), b.Bytes())) }, a, b)
			})
			r.refuses(name, r.array(kind, longest/kind.Size()+1), r.array(kind, longest/kind.Size()+1))
			r.free()
			if name != latin1Equals {
				r.check(name, func() int { return 1 }, null, null)
				r.check(name, func() int { return 0 }, null, r.array(kind, 0))
				r.check(name, func() int { return 0 }, r.array(kind, 0), null)
			}
		}
		r.refuses(latin1Equals, null, null)
		r.refuses(latin1Equals, r.array('B', 0), null)
	})
}

func TestHashCode(t *testing.T) {
	onEachCPU(t, func(r *rig) {
		for _, c := range []struct {
			kind       classfile.Kind
			code, size int
			element    func([]byte) int
		}{
			{'B', 4, 1, func(b []byte) int { return int(b[0]) }},
			{'B', 8, 1, func(b []byte) int { return int(int8(b[0])) }},
			{'B', 5, 2, func(b []byte) int { return int(binary.LittleEndian.Uint16(b)) }},
			{'C', 5, 2, func(b []byte) int { return int(binary.LittleEndian.Uint16(b)) }},
			{'S', 9, 2, func(b []byte) int { return int(int16(binary.LittleEndian.Uint16(b))) }},
			{'I', 10, 4, func(b []byte) int { return int(binary.LittleEndian.Uint32(b)) }},
		} {
			r.eachLength(func(n int) {
				from, initial := r.IntN(9), r.Int()
				array := r.array(c.kind, (from+n)*c.size/c.kind.Size())
				r.refuses(hashCode, array, from+1, n, initial, c.code)
				r.check(hashCode, func() int {
					h := initial
					for element := range slices.Chunk(array.Bytes()[from*c.size:], c.size) {
						h = 31*h + c.element(element)
					}
					return h
				}, array, from, n, initial, c.code)
			})
		}
		a := r.array('B', 8)
		for _, args := range [][]any{{null, 0, 0, 0, 8}, {a, -1, 2, 0, 8}, {a, 0, 8, 0, 10}, {a, 0, 1, 0, 11}} {
			r.refuses(hashCode, args...)
		}
	})
}
