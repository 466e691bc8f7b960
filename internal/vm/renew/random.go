package renew

// VMs from one snapshot must not share randomness, yet a generator with an explicit seed must go on as it was. The
// JDK's generators do not remember which they are, so observers note it as they are seeded. Taking a snapshot lists
// the bytes of state that are to differ, and a new VM fills them from the system.
//
// The note of a generator is nonzero if its seed is the JDK's own choice, or comes from a generator whose seed is. A
// SecureRandom always differs, since an explicit seed is mostly entropy too. The exception is a SHA1PRNG whose seed is
// too short to be a secret, and so can only ask for a sequence that repeats. Its note is nonzero then.

import (
	"bytes"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	random     = "java/util/Random"
	splittable = "java/util/SplittableRandom"
	provider   = "sun/security/provider/"
	sha1PRNG   = provider + "SecureRandom"
	atomicLong = "java/util/concurrent/atomic/AtomicLong"
)

// modernGenerators are the classes behind RandomGenerator.of, by the constructor that takes their whole state.
var modernGenerators = [...]struct{ name, constructor string }{
	{"L32X64MixRandom", "(IIII)V"}, {"L64X128MixRandom", "(JJJJ)V"}, {"L64X128StarStarRandom", "(JJJJ)V"},
	{"L64X256MixRandom", "(JJJJJJ)V"}, {"L64X1024MixRandom", "(JJJJJJJJJJJJJJJJJJ)V"}, {"L128X128MixRandom", "(JJJJJJ)V"},
	{"L128X256MixRandom", "(JJJJJJJJ)V"}, {"L128X1024MixRandom", "(JJJJJJJJJJJJJJJJJJJJ)V"},
	{"Xoroshiro128PlusPlus", "(JJ)V"}, {"Xoshiro256PlusPlus", "(JJJJ)V"},
}

func observeGenerators(r *binding.Registry) {
	c := r.Class(random)
	c.AddNote()
	c.Observe("<init>", "()V", seededByJDK)
	c.Observe("setSeed", "", seededByProgram)

	c = r.Class(sha1PRNG)
	c.AddNote()
	c.Observe("engineSetSeed", "", seededSecurely)

	observeFamily(r.Class(splittable), "(JJ)V")
	for _, g := range modernGenerators {
		observeFamily(r.Class("jdk/internal/random/"+g.name), g.constructor)
		observeFamily(r.Class("jdk/random/"+g.name), g.constructor) // in JDK 21
	}
}

// observeFamily is for a class whose instances make others.
func observeFamily(c binding.Binder, constructor string) {
	c.AddNote()
	c.Observe("<init>", "()V", seededByJDK)
	c.Observe("<init>", constructor, inherit)
	c.Observe("split", "", bequeath)
	c.Observe("copy", "", bequeath)
}

func argument(call frame.Frame, slot int) object.Object { return call.Handle(call.Local(slot)).Get() }

func receiverNote(call frame.Frame) *int32 {
	return binding.Note(argument(call, 0), call.Method().Class().Name())
}

func seededByJDK(_ *binding.Env, call frame.Frame) error {
	*receiverNote(call) = 1
	if argument(call, 0).Class() != call.Method().Class() {
		*receiverNote(call) = 2 // Random's constructor itself calls the setSeed of a subclass
	}
	return nil
}

func seededByProgram(_ *binding.Env, call frame.Frame) error {
	note := receiverNote(call)
	*note = max(*note-1, 0)
	return nil
}

func seededSecurely(_ *binding.Env, call frame.Frame) error {
	const longestGuessable = 4
	seed, note := argument(call, 1), receiverNote(call)
	switch {
	case seed.IsNull():
	case len(bytes.TrimRight(seed.Bytes(), "\x00")) > longestGuessable:
		*note = 0
	case argument(call, 0).Field(known.SecureRandomState).IsNull(): // a later seed only adds to the state
		*note = 1
	}
	return nil
}

// bequeath tells the next generator that the thread makes where its state comes from: the argument, or else the receiver.
func bequeath(e *binding.Env, call frame.Frame) error {
	source := argument(call, 0)
	if call.Method().ArgSlots() > 1 {
		source = argument(call, 1)
	}
	if !source.IsNull() && isFamily(source.Class()) && *binding.Note(source, source.Class().Name()) != 0 {
		*threadNote(e.Self().Get()) |= makesRandomChild
	}
	return nil
}

func inherit(e *binding.Env, call frame.Frame) error {
	if note := threadNote(e.Self().Get()); *note&makesRandomChild != 0 {
		*note &^= makesRandomChild
		*receiverNote(call) = 1
	}
	return nil
}

func isFamily(c *object.Class) bool {
	return c.Name() == splittable || strings.HasPrefix(c.Name(), "jdk/") && c.DeclaredField(object.NoteField, "") != nil
}

// surveyGenerator also makes a generator drop the numbers that it has drawn ahead.
func (p *Patches) surveyGenerator(o object.Object, c *object.Class) {
	const seedBytes, longBytes = 6, 8 // Random has 48 bits of state
	switch class := c.Name(); class {
	case random:
		if *binding.Note(o, class) != 0 {
			p.scramble(o.Field(known.RandomSeed), known.AtomicLongValue, seedBytes)
			object.SetField(o, known.RandomHaveNextNextGaussian, false)
		}
	case threadClass:
		if object.GetField[int32](o, known.ThreadThreadLocalRandomProbe) != 0 {
			p.scramble(o, known.ThreadThreadLocalRandomSeed, longBytes)
		}
	case sha1PRNG:
		if *binding.Note(o, class) == 0 {
			p.scrambleArray(o.Field(known.SecureRandomState))
			p.scrambleArray(o.Field(known.SecureRandomRemainder))
		}
	case provider + "HashDrbg":
		p.scrambleArray(o.Field(known.HashDrbgV))
	case provider + "HmacDrbg":
		p.scrambleArray(o.Field(known.HmacDrbgV))
	case provider + "CtrDrbg":
		p.scrambleArray(o.Field(known.CtrDrbgV))
	case provider + "NativePRNG$RandomIO":
		object.SetField[int32](o, known.RandomIOBuffered, 0)
	default:
		if isFamily(c) && *binding.Note(o, class) != 0 {
			p.scrambleState(o, c)
		}
	}
}

// scrambleState leaves the final fields, which are parameters with rules of their own, and the index into an array.
func (p *Patches) scrambleState(o object.Object, c *object.Class) {
	for f := range fieldsOf(c) {
		switch {
		case f.IsStatic() || f.Is(object.Injected) || f.Name() == "p":
		case f.Kind == classfile.Reference:
			p.scrambleArray(o.Object(f.Offset))
		case !f.Flags.Has(classfile.Final):
			p.Random = append(p.Random, arena.Extent{Start: placeOf(o, f.Offset), Size: uint64(f.Kind.Size())})
		}
	}
}

// surveySeeders finds what a class of the JDK seeds new generators from, or tells its VM from others by.
func (p *Patches) surveySeeders(mirror object.Object) {
	for f := range fieldsOf(mirror.Mirrored()) {
		if !f.IsStatic() || f.Kind != classfile.Reference || !slices.Contains([]string{"seedUniquifier", "seeder", "defaultGen", "randomBytes"}, f.Name()) {
			continue
		}
		switch source := mirror.Object(f.Offset); {
		case source.IsNull():
		case source.Class().Name() == atomicLong:
			p.scramble(source, known.AtomicLongValue, 8)
		default:
			p.scrambleArray(source)
		}
	}
}
