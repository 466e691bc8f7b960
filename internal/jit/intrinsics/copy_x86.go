//go:build !arm64

package intrinsics

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/x86" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The inputs of move.
const moveFrom, moveTo, moveSize = R10, R11, R8

func (g *generator) copies() {
	move := g.NewLabel()
	g.arraycopy(move)
	g.copyMemory(move)
	g.getChars(move)
}

// arraycopy runs straight on into move.
func (g *generator) arraycopy(move Label) {
	const src, from, dst, to, count = arg0, arg1, arg2, arg3, arg4
	const srcClass, dstClass = RAX, R10
	var c object.Class
	differ, old, marked := g.NewLabel(), g.NewLabel(), g.NewLabel()
	checkBounds := func() {
		for _, side := range [][2]Register{{src, from}, {dst, to}} {
			g.Lea(S64, R11, Indexed(side[1], count, 1, 0))
			g.Mov(S32, R13, lengthOf(side[0]))
			g.branch(Above, S64, R11, R13, g.fallBack)
		}
		g.checkShort(count, elementsOf(2))
	}

	g.routine(Name{"java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V"})
	g.branch(Equal, S32, src, Imm(0), g.fallBack)
	g.branch(Equal, S32, dst, Imm(0), g.fallBack)
	g.Mov(S32, srcClass, stubs.Field(src, object.ClassOffset))
	g.Mov(S32, dstClass, stubs.Field(dst, object.ClassOffset))
	g.branch(NotEqual, S32, srcClass, dstClass, differ)
	g.branch(Equal, S32, stubs.Metadata(srcClass, unsafe.Offsetof(c.Component)), Imm(0), g.fallBack)
	compatible := g.Here()
	checkBounds()
	g.branch(AboveEqual, S32, dst, Imm(object.FirstOld), old)
	g.Bind(marked)
	g.Mov(S32, moveTo, to)
	g.Movzx(S8, RCX, stubs.Metadata(srcClass, unsafe.Offsetof(c.ElementShift)))
	g.Mov(S32, RAX, Imm(1))
	g.Shl(S32, RAX, RCX)
	for _, r := range []Register{from, moveTo, count} {
		g.Imul(S64, r, RAX)
	}
	g.Lea(S64, moveFrom, firstElement(src))
	g.Add(S64, moveFrom, from)
	g.Lea(S64, dst, firstElement(dst))
	g.Add(S64, moveTo, dst)
	g.Bind(move)
	g.move()

	g.Bind(old)
	g.branch(NotEqual, S8, stubs.Metadata(srcClass, unsafe.Offsetof(c.Shape)), Imm(object.ObjectArray), marked)
	g.markCards(dst, to, count)
	g.Jmp(marked)

	const wanted, class = R9, R13
	branchIfWanted := func(target Label) {
		g.branch(Equal, S32, class, wanted, target)
		g.Add(S32, class, stubs.Metadata(wanted, unsafe.Offsetof(c.DisplayOffset)))
		g.branch(Equal, S32, wanted, stubs.Metadata(class, 0), target)
	}
	g.Bind(differ)
	for _, r := range []Register{srcClass, dstClass} {
		g.branch(NotEqual, S8, stubs.Metadata(r, unsafe.Offsetof(c.Shape)), Imm(object.ObjectArray), g.fallBack)
	}
	g.Mov(S32, wanted, stubs.Metadata(dstClass, unsafe.Offsetof(c.Component)))
	g.Mov(S32, class, stubs.Metadata(srcClass, unsafe.Offsetof(c.Component)))
	branchIfWanted(compatible)

	// Each element needs a check. It is stored as it was checked, since another thread may be writing the source.
	// The arrays are distinct, so the real method can start over after an element that the display does not settle.
	young, store, done := g.NewLabel(), g.NewLabel(), g.NewLabel()
	checkBounds()
	g.branch(Below, S32, dst, Imm(object.FirstOld), young)
	g.markCards(dst, to, count)
	g.Bind(young)
	g.saveArguments()
	g.elementAddress(moveFrom, src, elementsOf(2), from)
	g.elementAddress(moveTo, dst, elementsOf(2), to)
	g.Xor(S32, RCX, RCX)
	next := g.Here()
	g.branch(Equal, S32, RCX, count, done)
	g.Mov(S32, RAX, Indexed(moveFrom, RCX, object.RefSize, 0))
	g.branch(Equal, S32, RAX, Imm(0), store)
	g.Mov(S32, class, stubs.Field(RAX, object.ClassOffset))
	branchIfWanted(store)
	g.Jmp(g.restoreAndFallBack)
	g.Bind(store)
	g.Mov(S32, Indexed(moveTo, RCX, object.RefSize, 0), RAX)
	g.Inc(S32, RCX)
	g.Jmp(next)
	g.Bind(done)
	g.Ret()
}

// markCards is the write barrier for count references of an old array. With no safepoint in between, it may as well
// come before the stores. It destroys R10, R11 and R13.
func (g *generator) markCards(array, from, count Register) {
	const card, last, temp = R10, R11, R13
	done := g.NewLabel()
	g.branch(Equal, S32, count, Imm(0), done)
	g.Lea(S64, card, Indexed(from, array, 2, object.ElementsOffset/object.RefSize)) // in slots of 4 bytes
	g.Lea(S64, last, Indexed(card, count, 1, -1))
	g.Shr(S64, card, Imm(arena.CardShift-2))
	g.Shr(S64, last, Imm(arena.CardShift-2))
	next := g.Here()
	g.Mov(S32, temp, card)
	g.macros.MarkCard(temp)
	g.Inc(S32, card)
	g.branch(BelowEqual, S32, card, last, next)
	g.Bind(done)
}

func (g *generator) copyMemory(move Label) {
	const src, from, dst, to, size = arg1, arg2, arg3, arg4, arg5
	g.routine(Name{unsafeClass, "copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V"})
	g.checkShort(size, elementsOf(0))
	g.rawAddress(moveFrom, src, from)
	g.rawAddress(moveTo, dst, to)
	g.Mov(S32, moveSize, size)
	g.Jmp(move)
}

func (g *generator) getChars(move Label) {
	const src, begin, end, dst, to, count = arg0, arg1, arg2, arg3, arg4, RAX
	g.routine(Name{stringUTF16, "getChars", "([BII[CI)V"})
	g.Mov(S32, count, end)
	g.Sub(S32, count, begin)
	g.checkRange(src, utf16(), begin, count)
	g.checkRange(dst, elementsOf(1), to, count)
	g.checkShort(count, utf16())
	g.elementAddress(moveFrom, src, utf16(), begin)
	g.elementAddress(moveTo, dst, utf16(), to)
	g.Lea(S32, moveSize, Indexed(count, count, 1, 0))
	g.Jmp(move)
}

// move copies bytes, which may overlap, and returns. It touches nothing outside the two blocks.
//
// A short block is loaded whole, as a head and a tail that may overlap each other, before any of it is stored.
// A long one keeps its ends in registers while a loop does the middle with aligned stores. Every piece starts and
// ends at a multiple of the largest element size that the addresses and the size allow, so no element is torn.
func (g *generator) move() {
	head := func(block Register, offset int32) Address { return At(block, offset) }
	tail := func(block Register, offset int32) Address { return Indexed(block, moveSize, 1, -offset) }
	over16, done := g.NewLabel(), g.NewLabel()
	g.branch(Above, S32, moveSize, Imm(16), over16)
	for size := S64; size >= S8; size /= 2 {
		smaller := done
		if size > S8 {
			smaller = g.NewLabel()
		}
		g.Cmp(S32, moveSize, Imm(size))
		g.JccShort(Below, smaller)
		g.Movzx(size, RAX, head(moveFrom, 0))
		g.Movzx(size, RCX, tail(moveFrom, int32(size)))
		g.Mov(size, head(moveTo, 0), RAX)
		g.Mov(size, tail(moveTo, int32(size)), RCX)
		g.Ret()
		g.Bind(smaller)
	}
	g.Ret()

	g.Bind(over16)
	for half := int32(1); half <= 4; half *= 2 {
		larger := g.NewLabel()
		g.branch(Above, S32, moveSize, Imm(2*half*narrow), larger)
		for i := range half {
			g.Movups(XMM(i), head(moveFrom, i*narrow))
			g.Movups(XMM(half+i), tail(moveFrom, (i+1)*narrow))
		}
		for i := range half {
			g.Movups(head(moveTo, i*narrow), XMM(i))
			g.Movups(tail(moveTo, (i+1)*narrow), XMM(half+i))
		}
		g.Ret()
		g.Bind(larger)
	}

	const at, limit = RAX, RCX
	stride, backward := 4*g.width, g.NewLabel()
	load := func(first XMM, vectors int32, from Address) {
		for i := range vectors {
			g.moveVector(first+XMM(i), from.Plus(i*g.width))
		}
	}
	store := func(first XMM, vectors int32, to Address) {
		for i := range vectors {
			g.moveVector(to.Plus(i*g.width), first+XMM(i))
		}
	}
	g.Mov(S64, RAX, moveTo)
	g.Sub(S64, RAX, moveFrom)
	g.branch(Below, S64, RAX, moveSize, backward)
	load(X4, 4, tail(moveFrom, stride))
	load(X8, 1, head(moveFrom, 0))
	g.Mov(S32, at, moveTo)
	g.Neg(S32, at)
	g.And(S32, at, Imm(g.width-1))
	g.Lea(S32, limit, At(moveSize, -stride))
	g.while(Below, at, limit, func() {
		load(X0, 4, Indexed(moveFrom, at, 1, 0))
		store(X0, 4, Indexed(moveTo, at, 1, 0))
		g.Add(S32, at, Imm(stride))
	})
	store(X4, 4, tail(moveTo, stride))
	store(X8, 1, head(moveTo, 0))
	g.leaveVectors()
	g.Ret()

	g.Bind(backward)
	load(X4, 4, head(moveFrom, 0))
	load(X8, 1, tail(moveFrom, g.width))
	g.Lea(S64, at, tail(moveTo, 0))
	g.And(S64, at, Imm(-g.width))
	g.Sub(S64, at, moveTo)
	g.while(Above, at, Imm(stride), func() {
		g.Sub(S32, at, Imm(stride))
		load(X0, 4, Indexed(moveFrom, at, 1, 0))
		store(X0, 4, Indexed(moveTo, at, 1, 0))
	})
	store(X4, 4, head(moveTo, 0))
	store(X8, 1, tail(moveTo, g.width))
	g.leaveVectors()
	g.Ret()
}
