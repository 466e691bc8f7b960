package interp

// An intrinsic entry does a small method's work with no frame. One that cannot finish falls back to the native entry.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

type intrinsic struct{ Class, Name, Descriptor string }

// argument is a slot of the arguments, counted from the last.
func argument(i int) Address { return At(SP, (i+1)*object.SlotSize) }

func (g *generator) intrinsics(native Label) map[intrinsic]arena.Code {
	all := map[intrinsic]arena.Code{}
	define := func(class, name, descriptor string, body func()) {
		all[intrinsic{class, name, descriptor}] = g.Start("intrinsic: " + name)
		body()
		g.Return()
		g.flush()
	}
	define("java/lang/Object", "<init>", "()V", func() {
		g.Move(S32, Tos, argument(0))
		g.LoadClass(Tos, Tos)
		g.BranchBits(NotEqual, S8, stubs.Metadata(Tos, unsafe.Offsetof(object.Class{}.Traits)), Imm(object.Finalizable), g.later(func() {
			g.CallWithArguments(stubs.RegisterFinalizer)
			g.returnToCaller()
		}))
	})
	define("java/lang/Object", "getClass", "()Ljava/lang/Class;", func() {
		g.Move(S32, Tos, argument(0))
		g.LoadClass(Tos, Tos)
		g.loadMirror(Tos)
	})
	identityHash := func() {
		g.Move(S32, Tos, argument(0))
		g.Move(S32, Tos, stubs.Field(Tos, object.MarkOffset)) // null reads the zero page
		g.Compute(Ushr, S32, Tos, Imm(object.HashShift))
		g.Branch(Equal, S32, Tos, Imm(0), native)
	}
	define("java/lang/Object", "hashCode", "()I", identityHash)
	define("java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I", identityHash)
	var block thread.Block
	fromBlock := func(offset uintptr) func() { return func() { g.Move(S32, Tos, At(Thread, offset)) } }
	define("java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", fromBlock(unsafe.Offsetof(block.Current)))
	define("java/lang/Thread", "currentCarrierThread", "()Ljava/lang/Thread;", fromBlock(unsafe.Offsetof(block.Object)))
	define("java/lang/Thread", "scopedValueCache", "()[Ljava/lang/Object;", fromBlock(unsafe.Offsetof(block.ScopedValueCache)))
	asResult := func(s state) func() { return func() { g.load(s, Tos, FloatTos, argument(0)) } }
	define("java/lang/Float", "floatToRawIntBits", "(F)I", asResult(word))
	define("java/lang/Float", "intBitsToFloat", "(I)F", asResult(float))
	define("java/lang/Double", "doubleToRawLongBits", "(D)J", asResult(long))
	define("java/lang/Double", "longBitsToDouble", "(J)D", asResult(double))
	for _, class := range []string{"java/lang/Math", "java/lang/StrictMath"} {
		define(class, "sqrt", "(D)D", func() {
			asResult(double)()
			g.SquareRoot(S64, FloatTos, FloatTos)
		})
	}
	g.unsafeIntrinsics(func(name, descriptor string, body func()) {
		define("jdk/internal/misc/Unsafe", name, "(Ljava/lang/Object;J"+descriptor, func() {
			body()
			g.Branch(NotEqual, S32, At(Thread, unsafe.Offsetof(thread.Block{}.Faulted)), Imm(0), g.later(func() {
				g.CallWithArguments(stubs.ThrowFault)
			}))
		})
	})
	return all
}

// unsafeIntrinsics defines the accesses that take an object and an offset, and then some values.
func (g *generator) unsafeIntrinsics(define func(name, rest string, body func())) {
	const holder = T2
	locate := func(valueSlots int) Address {
		g.Move(S64, T1, argument(valueSlots))
		g.Move(S32, holder, argument(valueSlots+2))
		g.LoadUnsafeOrigin(T4, holder)
		return Indexed(T4, T1, 1, 0)
	}
	for i, name := range []string{"Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Reference"} {
		a := access(i)
		s, slots, descriptor := stateOf(a.kind()), a.kind().Slots(), accessKinds[i:i+1]
		if a == accessReference {
			descriptor = "Ljava/lang/Object;"
		}
		variants := []string{"", "Volatile"}
		if accessChar <= a && a <= accessLong {
			variants = append(variants, "Unaligned")
		}
		for _, variant := range variants {
			getAction, putAction := get, put
			if variant == "Volatile" {
				getAction, putAction = getVolatile, putVolatile
			}
			define("get"+name+variant, ")"+descriptor, func() {
				g.readInOrder(a, getAction, locate(0))
				if a == accessBoolean {
					g.SetIf(NotEqual, S32, Tos, Tos, Imm(0))
				}
			})
			define("put"+name+variant, descriptor+")V", func() {
				g.load(s, Tos, FloatTos, argument(0))
				g.writeInOrder(a, putAction, holder, locate(slots))
			})
		}
		if a != accessInt && a != accessLong && a != accessReference {
			continue
		}
		exchange := func() {
			failed, at := g.NewLabel(), locate(2*slots)
			g.Move(s.size(), T3, argument(0))
			g.Move(s.size(), Tos, argument(slots))
			g.CompareAndSwap(s.size(), at, T3, failed)
			if a == accessReference {
				g.WriteBarrier(holder, at, T0, g.detour)
			}
			g.Bind(failed)
		}
		define("compareAndExchange"+name, descriptor+descriptor+")"+descriptor, exchange)
		define("compareAndSet"+name, descriptor+descriptor+")Z", func() {
			exchange()
			g.SetIf(Equal, s.size(), Tos, Tos, argument(slots))
		})
	}
}
