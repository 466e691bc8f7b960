package thread

import (
	"math"
	"slices"
	"unicode/utf16"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/order"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// longestArray is HotSpot's limit, which programs have come to expect.
const longestArray = math.MaxInt32 - 2

// Allocate makes a zeroed object of any size. The caller must give it whatever Object.Size needs at once.
func (t *Thread) Allocate(c *object.Class, size uint64) (object.Object, error) {
	if t.sampling.hidden > 0 || t.World.Observers.watchAllocation() {
		return t.allocateSampling(c, size)
	}
	return t.allocate(c, size)
}

func (t *Thread) allocate(c *object.Class, size uint64) (object.Object, error) {
	at, ok := t.Heap().Allocate(&t.Buffer, size)
	if !ok {
		at, ok = t.makeRoom(size)
	}
	if !ok {
		t.World.HeapWasFull.Store(true)
		return object.Object{}, t.OutOfMemory("Java heap space")
	}
	o := object.Ref(at >> object.RefShift).In(t.base)
	*(*arena.Ptr[object.Class])(o.At(object.ClassOffset)) = arena.PtrTo(c)
	order.Release() // a thread that gets the reference by a race must see the header
	return o, nil
}

// OutOfMemory is the error for a limit of the VM that the thread has reached. Objects may move.
func (t *Thread) OutOfMemory(message string) error {
	for _, hear := range t.World.Events.OutOfMemory.All() {
		if err := hear(t, message); err != nil {
			return err
		}
	}
	return throw.New(throw.OutOfMemory, "%s", message)
}

// makeRoom allocates after a collection. Many threads find the heap full at once, and only the first stops the world.
func (t *Thread) makeRoom(size uint64) (at uint64, ok bool) {
	if t.Critical > 0 { // JNI forbids this, but libraries do it
		return t.Heap().AllocateOld(size)
	}
	t.Blocking(t.World.mu.Lock)
	defer t.World.mu.Unlock()
	if at, ok = t.Heap().AllocateAgain(&t.Buffer, size); !ok {
		t.stopOthers(func() { at, ok = t.Heap().CollectAndAllocate(&t.Buffer, size) })
	}
	return at, ok
}

// NewInstance allocates an instance. It neither initializes the class nor runs a constructor.
func (t *Thread) NewInstance(c *object.Class) (object.Object, error) {
	return t.Allocate(c, uint64(c.InstanceSize))
}

// NewArray allocates an instance of an array class.
func (t *Thread) NewArray(c *object.Class, length int32) (object.Object, error) {
	switch {
	case length < 0:
		return object.Object{}, throw.New(throw.NegativeArraySize, "%d", length)
	case length > longestArray:
		return object.Object{}, t.OutOfMemory("Requested array size exceeds VM limit")
	}
	o, err := t.Allocate(c, c.ArraySize(length))
	if err == nil {
		object.Set(o, object.LengthOffset, length)
		order.Release()
	}
	return o, err
}

// NewMultiArray allocates an array of arrays, with a length for each of its first dimensions.
func (t *Thread) NewMultiArray(c *object.Class, lengths []int32) (object.Object, error) {
	if i := slices.IndexFunc(lengths, func(n int32) bool { return n < 0 }); i >= 0 {
		return object.Object{}, throw.New(throw.NegativeArraySize, "%d", lengths[i])
	}
	defer t.ReleaseHandles(t.Handles())
	array, err := t.Keep(t.NewArray(c, lengths[0]))
	for i := 0; err == nil && len(lengths) > 1 && i < int(lengths[0]); i++ {
		var element object.Object
		element, err = t.NewMultiArray(c.Component.Get(), lengths[1:])
		array.Get().SetElement(i, element)
	}
	return array.Get(), err
}

// NewPrimitiveArray allocates an array of a primitive kind.
func (t *Thread) NewPrimitiveArray(kind classfile.Kind, length int) (object.Object, error) {
	return t.NewArray(t.Globals.PrimitiveArray(kind), int32(min(length, math.MaxInt32)))
}

// NewBytes makes a byte[] from data, which must not lie in the Java heap.
func (t *Thread) NewBytes(data []byte) (object.Object, error) {
	array, err := t.NewPrimitiveArray(classfile.Byte, len(data))
	if err == nil {
		copy(object.Elements[byte](array), data)
	}
	return array, err
}

// NewString makes a String from UTF-8.
func (t *Thread) NewString(s string) (object.Object, error) {
	if object.IsASCII(s) {
		return t.newString(asciiBytes(s), object.Latin1)
	}
	return t.NewStringOfChars(utf16.Encode([]rune(s)))
}

// NewStringOfChars makes a String from UTF-16 units.
func (t *Thread) NewStringOfChars(units []uint16) (object.Object, error) {
	return t.newString(compress(units))
}

// Intern returns the interned String for a name or constant in modified UTF-8.
func (t *Thread) Intern(s string) (object.Object, error) {
	data, coder := asciiBytes(s), object.Latin1
	if !object.IsASCII(s) {
		data, coder = compress(mutf8.Decode(s))
	}
	if known := t.Heap().Interned(data, coder); !known.IsNull() {
		return known, nil
	}
	made, err := t.newString(data, coder)
	if err != nil {
		return made, err
	}
	return t.Heap().Intern(made), nil
}

func asciiBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// compress stores units as a String must: in Latin-1 whenever they fit.
func compress(units []uint16) ([]byte, int8) {
	narrow := make([]byte, len(units))
	for i, u := range units {
		if u > math.MaxUint8 {
			return object.UnitBytes(units), object.UTF16
		}
		narrow[i] = byte(u)
	}
	return narrow, object.Latin1
}

func (t *Thread) newString(data []byte, coder int8) (object.Object, error) {
	defer t.ReleaseHandles(t.Handles())
	value, err := t.Keep(t.NewBytes(data))
	if err != nil {
		return object.Object{}, err
	}
	s, err := t.NewInstance(t.Globals.Classes.String.Get())
	if err == nil {
		s.SetObject(t.Globals.Offsets.StringValue, value.Get())
		object.Set(s, t.Globals.Offsets.StringCoder, coder)
		order.Release() // the fields are final
	}
	return s, err
}
