//go:build !arm64

package intrinsics

// The polynomial hash, h = 31h + element.
//
// With AVX2, lane i of a vector sums every eighth element from the i-th on, by Horner's rule in 31^8. Four such vectors
// in 31^32 hide the latency of the multiplication. In the end each lane is weighed by its power of 31. The initial value
// only needs its own power, so it stays in a general register.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const hashAt, hashCount, hash = R10, arg2, RAX

// hashed is a kind of element, under its code for newarray.
type hashed struct {
	code   Imm
	view   view
	signed bool
	widen  Packed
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
	g.Align(wide)
	weights := g.Here()
	for _, n := range []int{7, 6, 5, 4, 3, 2, 1, 0, 8, 32} {
		g.Data32(uint32(power31(n)))
	}

	g.pureRoutine(Name{arraysSupport, "vectorizedHashCode", "(Ljava/lang/Object;IIII)I"})
	g.branch(Equal, S32, array, Imm(0), g.fallBack)
	g.Mov(S32, R9, stubs.Field(array, object.ClassOffset))
	g.Movzx(S8, R9, stubs.Metadata(R9, unsafe.Offsetof(object.Class{}.ElementShift)))
	for _, h := range []hashed{
		{boolean, latin1(), false, Pmovzxbd}, {octet, latin1(), true, Pmovsxbd}, {integer, elementsOf(2), true, 0},
		{char, elementsOf(1), false, Pmovzxwd}, {short, elementsOf(1), true, Pmovsxwd},
	} {
		other, checked := g.NewLabel(), g.NewLabel()
		g.branch(NotEqual, S32, kind, h.code, other)
		if h.code == char {
			chars := g.NewLabel()
			g.branch(NotEqual, S32, R9, Imm(0), chars)
			g.checkRange(array, utf16(), from, hashCount)
			g.Jmp(checked)
			g.Bind(chars)
		}
		g.branch(NotEqual, S32, R9, Imm(h.view.shift), g.fallBack)
		g.checkRange(array, h.view, from, hashCount)
		g.Bind(checked)
		g.checkShort(hashCount, h.view)
		g.elementAddress(hashAt, array, h.view, from)
		g.Mov(S32, hash, initial)
		if g.width == wide {
			g.hashVectors(h, weights)
		}
		g.hashScalars(h)
		g.Bind(other)
	}
	g.Jmp(g.fallBack)
}

// hashVectors leaves fewer than 16 elements.
func (g *generator) hashVectors(h hashed, weights Label) {
	const lanes, table, by8, by32, elements = 8, R11, X4, X5, X6
	done, fewer := g.NewLabel(), g.NewLabel()
	accumulate := func(sums int, factor XMM) {
		g.while(AboveEqual, hashCount, Imm(sums*lanes), func() {
			for i := range XMM(sums) {
				from := At(hashAt, int32(i)*lanes<<h.view.shift)
				if h.widen == 0 {
					g.WideMove(elements, from)
				} else {
					g.WideUnary(h.widen, elements, from)
				}
				g.vector(Pmulld, i, factor)
				g.vector(Paddd, i, elements)
			}
			g.ImulImm(S32, hash, hash, power31(sums*lanes))
			g.Add(S64, hashAt, Imm(sums*lanes<<h.view.shift))
			g.Sub(S32, hashCount, Imm(sums*lanes))
		})
	}
	g.branch(Below, S32, hashCount, Imm(2*lanes), done)
	g.LeaLabel(table, weights)
	g.WideUnary(Pbroadcastd, by8, At(table, wide))
	g.vector(Pxor, X0, X0)
	g.branch(Below, S32, hashCount, Imm(8*lanes), fewer)
	g.WideUnary(Pbroadcastd, by32, At(table, wide+4))
	for x := X1; x <= X3; x++ {
		g.vector(Pxor, x, x)
	}
	accumulate(4, by32)
	for x := X1; x <= X3; x++ {
		g.vector(Pmulld, X0, by8)
		g.vector(Paddd, X0, x)
	}
	g.Bind(fewer)
	accumulate(1, by8)
	g.Wide(Pmulld, X0, X0, At(table, 0))
	g.WideUpperHalf(X1, X0)
	g.leaveVectors()
	g.Packed(Paddd, X0, X1)
	g.sumLanes(RCX, X0, X1)
	g.Add(S32, hash, RCX)
	g.Bind(done)
}

// hashScalars takes two elements for each multiplication that the next must wait for, and returns.
func (g *generator) hashScalars(h hashed) {
	load := func(dst Register, index int32) {
		if from := At(hashAt, index<<h.view.shift); h.signed {
			g.Movsx(S32, h.view.size(), dst, from)
		} else {
			g.Movzx(h.view.size(), dst, from)
		}
	}
	done := g.NewLabel()
	g.while(AboveEqual, hashCount, Imm(2), func() {
		load(RCX, 0)
		load(RSI, 1)
		g.ImulImm(S32, RCX, RCX, 31)
		g.ImulImm(S32, hash, hash, 31*31)
		g.Add(S32, RCX, RSI)
		g.Add(S32, hash, RCX)
		g.Add(S64, hashAt, Imm(2<<h.view.shift))
		g.Sub(S32, hashCount, Imm(2))
	})
	g.branch(Equal, S32, hashCount, Imm(0), done)
	load(RCX, 0)
	g.ImulImm(S32, hash, hash, 31)
	g.Add(S32, hash, RCX)
	g.Bind(done)
	g.Ret()
}
