package intrinsics

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The inputs of move.
const moveFrom, moveTo, moveSize = temp0, temp1, arg4

func (g *generator) copies() {
	move := g.NewLabel()
	g.arraycopy(move)
	g.primitiveCopies(move)
	g.copyMemory(move)
	g.getChars(move)
}

func arraycopyName() Name {
	return Name{"java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V"}
}

func (g *generator) primitiveCopies(move Label) {
	const src, from, dst, to, count = arg0, arg1, arg2, arg3, arg4
	routine := g.routines[backend.Name(arraycopyName())]
	for shift := range routine.ForPrimitives {
		elements := elementsOf(uint8(shift))
		routine.ForPrimitives[shift] = g.start("intrinsic: arraycopy of primitives")
		g.checkCopy()
		g.elementAddress(moveFrom, src, elements, from)
		g.elementAddress(moveTo, dst, elements, to)
		g.toBytes(count, elements)
		if shift == 0 { // the commonest has a move of its own, which saves a jump
			g.move()
		} else {
			g.macros.Jump(move)
		}
	}
	g.routines[backend.Name(arraycopyName())] = routine
}

// checkCopy falls back unless arraycopy's arguments, whose arrays are not null, are within bounds and short.
func (g *generator) checkCopy() {
	const src, from, dst, to, count = arg0, arg1, arg2, arg3, arg4
	for _, side := range [][2]Register{{src, from}, {dst, to}} {
		g.macros.LoadAddress(S64, temp1, Indexed(side[1], count, 1, 0))
		g.macros.Move(S32, temp2, lengthOf(side[0]))
		g.branch(Above, S64, temp1, temp2, g.fallBack)
	}
	g.checkShort(count, elementsOf(2))
}

// arraycopy runs straight on into move.
func (g *generator) arraycopy(move Label) {
	const src, from, dst, to, count = arg0, arg1, arg2, arg3, arg4
	const srcClass, dstClass = result, temp0
	var c object.Class
	differ, old, marked := g.NewLabel(), g.NewLabel(), g.NewLabel()

	g.routine(arraycopyName())
	g.branch(Equal, S32, src, Imm(0), g.fallBack)
	g.branch(Equal, S32, dst, Imm(0), g.fallBack)
	g.macros.Move(S32, srcClass, stubs.Field(src, object.ClassOffset))
	g.macros.Move(S32, dstClass, stubs.Field(dst, object.ClassOffset))
	g.branch(NotEqual, S32, srcClass, dstClass, differ)
	g.branch(Equal, S32, stubs.Metadata(srcClass, unsafe.Offsetof(c.Component)), Imm(0), g.fallBack)
	compatible := g.Here()
	g.checkCopy()
	g.branch(AboveEqual, S32, dst, Imm(object.FirstOld), old)
	g.Bind(marked)
	g.macros.Move(S32, moveTo, to)
	g.macros.ZeroExtend(S8, arg3, stubs.Metadata(srcClass, unsafe.Offsetof(c.ElementShift)))
	g.macros.Move(S32, result, Imm(1))
	g.macros.Compute(Shl, S32, result, arg3)
	for _, r := range []Register{from, moveTo, count} {
		g.macros.Compute(Mul, S64, r, result)
	}
	g.macros.LoadAddress(S64, moveFrom, firstElement(src))
	g.macros.Compute(Add, S64, moveFrom, from)
	g.macros.LoadAddress(S64, dst, firstElement(dst))
	g.macros.Compute(Add, S64, moveTo, dst)
	g.Bind(move)
	g.move()

	g.Bind(old)
	g.branch(NotEqual, S8, stubs.Metadata(srcClass, unsafe.Offsetof(c.Shape)), Imm(object.ObjectArray), marked)
	g.markCards(dst, to, count)
	g.macros.Jump(marked)

	const wanted, class = arg5, temp2
	branchIfWanted := func(target Label) {
		g.branch(Equal, S32, class, wanted, target)
		g.macros.Compute(Add, S32, class, stubs.Metadata(wanted, unsafe.Offsetof(c.DisplayOffset)))
		g.branch(Equal, S32, wanted, stubs.Metadata(class, 0), target)
	}
	g.Bind(differ)
	for _, r := range []Register{srcClass, dstClass} {
		g.branch(NotEqual, S8, stubs.Metadata(r, unsafe.Offsetof(c.Shape)), Imm(object.ObjectArray), g.fallBack)
	}
	g.macros.Move(S32, wanted, stubs.Metadata(dstClass, unsafe.Offsetof(c.Component)))
	g.macros.Move(S32, class, stubs.Metadata(srcClass, unsafe.Offsetof(c.Component)))
	branchIfWanted(compatible)

	// Each element needs a check. It is stored as it was checked, since another thread may be writing the source.
	// The arrays are distinct, so the real method can start over after an element that the display does not settle.
	young, store, done := g.NewLabel(), g.NewLabel(), g.NewLabel()
	g.checkCopy()
	g.branch(Below, S32, dst, Imm(object.FirstOld), young)
	g.markCards(dst, to, count)
	g.Bind(young)
	g.saveArguments()
	g.elementAddress(moveFrom, src, elementsOf(2), from)
	g.elementAddress(moveTo, dst, elementsOf(2), to)
	g.macros.Compute(Xor, S32, arg3, arg3)
	next := g.Here()
	g.branch(Equal, S32, arg3, count, done)
	g.macros.Move(S32, result, Indexed(moveFrom, arg3, object.RefSize, 0))
	g.branch(Equal, S32, result, Imm(0), store)
	g.macros.Move(S32, class, stubs.Field(result, object.ClassOffset))
	branchIfWanted(store)
	g.macros.Jump(g.restoreAndFallBack)
	g.Bind(store)
	g.macros.Move(S32, Indexed(moveTo, arg3, object.RefSize, 0), result)
	g.macros.Compute(Add, S32, arg3, Imm(1))
	g.macros.Jump(next)
	g.Bind(done)
	g.Ret()
}

// markCards is the write barrier for count references of an old array. With no safepoint in between, it may as well
// come before the stores. It destroys temp0, temp1 and temp2.
func (g *generator) markCards(array, from, count Register) {
	const card, last, temp = temp0, temp1, temp2
	done := g.NewLabel()
	g.branch(Equal, S32, count, Imm(0), done)
	g.macros.LoadAddress(S64, card, Indexed(from, array, 2, object.ElementsOffset/object.RefSize)) // in slots of 4 bytes
	g.macros.LoadAddress(S64, last, Indexed(card, count, 1, -1))
	g.macros.Compute(Ushr, S64, card, Imm(arena.CardShift-2))
	g.macros.Compute(Ushr, S64, last, Imm(arena.CardShift-2))
	next := g.Here()
	g.macros.Move(S32, temp, card)
	g.macros.MarkCard(temp)
	g.macros.Compute(Add, S32, card, Imm(1))
	g.branch(BelowEqual, S32, card, last, next)
	g.Bind(done)
}

func (g *generator) copyMemory(move Label) {
	const src, from, dst, to, size = arg1, arg2, arg3, arg4, arg5
	g.routine(Name{unsafeClass, "copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V"})
	g.checkShort(size, elementsOf(0))
	g.rawAddress(moveFrom, src, from)
	g.rawAddress(moveTo, dst, to)
	g.macros.Move(S32, moveSize, size)
	g.macros.Jump(move)
}

func (g *generator) getChars(move Label) {
	const src, begin, end, dst, to, count = arg0, arg1, arg2, arg3, arg4, result
	g.routine(Name{stringUTF16, "getChars", "([BII[CI)V"})
	g.macros.Move(S32, count, end)
	g.macros.Compute(Sub, S32, count, begin)
	g.checkRange(src, utf16(), begin, count)
	g.checkRange(dst, elementsOf(1), to, count)
	g.checkShort(count, utf16())
	g.elementAddress(moveFrom, src, utf16(), begin)
	g.elementAddress(moveTo, dst, utf16(), to)
	g.macros.LoadAddress(S32, moveSize, Indexed(count, count, 1, 0))
	g.macros.Jump(move)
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
		g.macros.BranchNear(Below, S32, moveSize, Imm(size), smaller)
		g.macros.ZeroExtend(size, result, head(moveFrom, 0))
		g.macros.ZeroExtend(size, arg3, tail(moveFrom, int32(size)))
		g.macros.Move(size, head(moveTo, 0), result)
		g.macros.Move(size, tail(moveTo, int32(size)), arg3)
		g.Ret()
		g.Bind(smaller)
	}
	g.Ret()

	g.Bind(over16)
	for half := int32(1); half <= 4; half *= 2 {
		larger := g.NewLabel()
		g.branch(Above, S32, moveSize, Imm(2*half*narrow), larger)
		for i := range half {
			g.moveNarrow(Float(i), head(moveFrom, i*narrow))
			g.moveNarrow(Float(half+i), tail(moveFrom, (i+1)*narrow))
		}
		for i := range half {
			g.moveNarrow(head(moveTo, i*narrow), Float(i))
			g.moveNarrow(tail(moveTo, (i+1)*narrow), Float(half+i))
		}
		g.Ret()
		g.Bind(larger)
	}

	const at, limit = result, arg3
	stride, backward := 4*g.width, g.NewLabel()
	load, store := g.loadVectors, g.storeVectors
	g.macros.Move(S64, result, moveTo)
	g.macros.Compute(Sub, S64, result, moveFrom)
	g.branch(Below, S64, result, moveSize, backward)
	load(v4, 4, tail(moveFrom, stride))
	load(v8, 1, head(moveFrom, 0))
	g.macros.Move(S32, at, moveTo)
	g.macros.Negate(S32, at)
	g.macros.Compute(And, S32, at, Imm(g.width-1))
	g.macros.LoadAddress(S32, limit, At(moveSize, -stride))
	g.while(Below, at, limit, func() {
		load(v0, 4, Indexed(moveFrom, at, 1, 0))
		store(v0, 4, Indexed(moveTo, at, 1, 0))
		g.macros.Compute(Add, S32, at, Imm(stride))
	})
	store(v4, 4, tail(moveTo, stride))
	store(v8, 1, head(moveTo, 0))
	g.leaveVectors()
	g.Ret()

	g.Bind(backward)
	load(v4, 4, head(moveFrom, 0))
	load(v8, 1, tail(moveFrom, g.width))
	g.macros.LoadAddress(S64, at, tail(moveTo, 0))
	g.macros.Compute(And, S64, at, Imm(-g.width))
	g.macros.Compute(Sub, S64, at, moveTo)
	g.while(Above, at, Imm(stride), func() {
		g.macros.Compute(Sub, S32, at, Imm(stride))
		load(v0, 4, Indexed(moveFrom, at, 1, 0))
		store(v0, 4, Indexed(moveTo, at, 1, 0))
	})
	store(v4, 4, head(moveTo, 0))
	store(v8, 1, tail(moveTo, g.width))
	g.leaveVectors()
	g.Ret()
}
