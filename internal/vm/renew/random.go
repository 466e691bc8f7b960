package renew

// VMs from one snapshot must not share randomness, yet a generator with an explicit seed must go on as it was. The
// JDK's generators do not remember which they are, so the VM notes it as they are seeded, in a field of its own.
// Taking a snapshot lists the bytes of state that are to differ, and a new VM fills them from the system.

import (
	"crypto/rand"
	"unsafe"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	random     = "java/util/Random"
	splittable = "java/util/SplittableRandom"
	provider   = "sun/security/provider/"
	sha1PRNG   = provider + "SecureRandom"
	atomicLong = "java/util/concurrent/atomic/AtomicLong"
)

// note is the VM's field. In a Random or a SplittableRandom it is nonzero if the seed is the JDK's own choice, and in
// a SHA1PRNG if it is the program's.
func note(o object.Object, class string) *int32 {
	return (*int32)(o.At(o.Class().FieldOffset(class, "vmseeding")))
}

// Observe hears of each call of a method that is object.Observed, before it runs.
func Observe(m *object.Method, generator object.Object) {
	class := m.Class().Name()
	switch n := note(generator, class); {
	case class == sha1PRNG:
		if !m.IsConstructor() && field(generator, class, "state").IsNull() { // a later seed only adds to the state
			*n = 1
		}
	case !m.IsConstructor():
		*n = max(*n-1, 0)
	case generator.Class() == m.Class():
		*n = 1
	default:
		*n = 2 // the constructor itself calls a subclass's setSeed
	}
}

// Entropy lists the bytes of the heap that each new VM fills at random.
type Entropy []struct{ Offset, Size uint64 }

// Draw fills them.
func (all Entropy) Draw(base arena.Base) {
	for _, e := range all {
		rand.Read(base.Bytes(e.Offset, e.Size))
	}
}

func field(o object.Object, class, name string) object.Object {
	return o.Object(o.Class().FieldOffset(class, name))
}

func (all *Entropy) add(o object.Object, class, name string, size uint64) {
	if !o.IsNull() {
		*all = append(*all, Entropy{{o.Ref().Offset() + uint64(o.Class().FieldOffset(class, name)), size}}...)
	}
}

func (all *Entropy) addBytes(array object.Object) {
	if !array.IsNull() && array.Length() > 0 {
		header := uintptr(unsafe.Pointer(&array.Bytes()[0])) - uintptr(array.At(0))
		*all = append(*all, Entropy{{array.Ref().Offset() + uint64(header), uint64(array.Length())}}...)
	}
}

// FindEntropy looks through a heap that was just collected, and makes its generators drop the numbers that they have
// drawn ahead. The world must be stopped.
func FindEntropy(h *heap.Heap) (all Entropy) {
	for o := range h.Objects() {
		for c := o.Class(); c != nil; c = c.Super.Get() {
			if c.Is(object.Trusted) {
				all.visit(o, c.Name())
			}
		}
	}
	return all
}

func (all *Entropy) visit(o object.Object, class string) {
	const seedBytes, longBytes = 6, 8 // Random has 48 bits of state
	switch class {
	case random:
		if *note(o, class) != 0 {
			all.add(field(o, class, "seed"), atomicLong, "value", seedBytes)
			object.Set(o, o.Class().FieldOffset(class, "haveNextNextGaussian"), false)
		}
	case splittable:
		if *note(o, class) != 0 {
			all.add(o, class, "seed", longBytes)
		}
	case "java/lang/Thread":
		if object.Get[int32](o, o.Class().FieldOffset(class, "threadLocalRandomProbe")) != 0 {
			all.add(o, class, "threadLocalRandomSeed", longBytes)
		}
	case sha1PRNG:
		if *note(o, class) == 0 {
			all.addSHA1(o)
		}
	case provider + "HashDrbg", provider + "HmacDrbg", provider + "CtrDrbg":
		all.addBytes(field(o, class, "v"))
	case provider + "NativePRNG$RandomIO":
		object.Set[int32](o, o.Class().FieldOffset(class, "buffered"), 0)
	case "java/lang/Class":
		all.visitStatics(o)
	}
}

func (all *Entropy) addSHA1(o object.Object) {
	all.addBytes(field(o, sha1PRNG, "state"))
	all.addBytes(field(o, sha1PRNG, "remainder"))
}

// visitStatics finds what the JDK seeds new generators from.
func (all *Entropy) visitStatics(mirror object.Object) {
	c := mirror.Mirrored()
	if !c.Is(object.Trusted) {
		return
	}
	for _, name := range []string{"seedUniquifier", "seeder", "defaultGen"} {
		f := c.DeclaredField(name, "")
		if f == nil || !f.IsStatic() || mirror.Object(f.Offset).IsNull() {
			continue
		}
		switch source := mirror.Object(f.Offset); source.Class().Name() {
		case atomicLong:
			all.add(source, atomicLong, "value", 8)
		case sha1PRNG:
			all.addSHA1(source)
		}
	}
}
