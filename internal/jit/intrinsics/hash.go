package intrinsics

// The polynomial hash, h = 31h + element.
//
// Lane i of a vector sums every eighth element from the i-th on, by Horner's rule in 31^8. Four such vectors
// in 31^32 hide the latency of the multiplication. In the end each lane is weighed by its power of 31. The initial value
// only needs its own power, so it stays in a general register.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const hashAt, hashCount, hash = temp0, arg2, result

const hashLanes = 8

// hashed is a kind of element, under its code for newarray.
type hashed struct {
	code   Imm
	view   view
	signed bool
}

func power31(n int) int32 {
	power := int32(1)
	for range n {
		power *= 31
	}
	return power
}

func (g *generator) hashCode() {
	const array, from, initial, kind = arg0, arg1, arg3, arg4
	const boolean, char, octet, short, integer = 4, 5, 8, 9, 10 // boolean stands for unsigned bytes
	g.Align(hashLanes * 4)
	weights := g.Here()
	for _, n := range []int{7, 6, 5, 4, 3, 2, 1, 0, 8, 32} {
		g.Data32(uint32(power31(n)))
	}

	g.pureRoutine(Name{arraysSupport, "vectorizedHashCode", "(Ljava/lang/Object;IIII)I"})
	g.branch(Equal, S32, array, Imm(0), g.fallBack)
	g.macros.Move(S32, arg5, stubs.Field(array, object.ClassOffset))
	g.macros.ZeroExtend(S8, arg5, stubs.Metadata(arg5, unsafe.Offsetof(object.Class{}.ElementShift)))
	for _, h := range []hashed{
		{boolean, latin1(), false}, {octet, latin1(), true}, {integer, elementsOf(2), true},
		{char, elementsOf(1), false}, {short, elementsOf(1), true},
	} {
		other, checked := g.NewLabel(), g.NewLabel()
		g.branch(NotEqual, S32, kind, h.code, other)
		if h.code == char {
			chars := g.NewLabel()
			g.branch(NotEqual, S32, arg5, Imm(0), chars)
			g.checkRange(array, utf16(), from, hashCount)
			g.macros.Jump(checked)
			g.Bind(chars)
		}
		g.branch(NotEqual, S32, arg5, Imm(h.view.shift), g.fallBack)
		g.checkRange(array, h.view, from, hashCount)
		g.Bind(checked)
		g.checkShort(hashCount, h.view)
		g.elementAddress(hashAt, array, h.view, from)
		g.macros.Move(S32, hash, initial)
		g.hashVectors(h, weights)
		g.hashScalars(h)
		g.Bind(other)
	}
	g.macros.Jump(g.fallBack)
}

// hashScalars takes two elements for each multiplication that the next must wait for, and returns.
func (g *generator) hashScalars(h hashed) {
	load := func(dst Register, index int32) {
		if from := At(hashAt, index<<h.view.shift); h.signed {
			g.macros.SignExtend(S32, h.view.size(), dst, from)
		} else {
			g.macros.ZeroExtend(h.view.size(), dst, from)
		}
	}
	done := g.NewLabel()
	g.while(AboveEqual, hashCount, Imm(2), func() {
		load(arg3, 0)
		load(arg0, 1)
		g.macros.Compute(Mul, S32, arg3, Imm(31))
		g.macros.Compute(Mul, S32, hash, Imm(31*31))
		g.macros.Compute(Add, S32, arg3, arg0)
		g.macros.Compute(Add, S32, hash, arg3)
		g.macros.Compute(Add, S64, hashAt, Imm(2<<h.view.shift))
		g.macros.Compute(Sub, S32, hashCount, Imm(2))
	})
	g.branch(Equal, S32, hashCount, Imm(0), done)
	load(arg3, 0)
	g.macros.Compute(Mul, S32, hash, Imm(31))
	g.macros.Compute(Add, S32, hash, arg3)
	g.Bind(done)
	g.Ret()
}
