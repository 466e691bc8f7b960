package interp

// Templates for fields, arrays, allocation, type checks and monitors.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// resolve is the template of an instruction until it has been resolved. It runs the operation that the runtime
// names, which the runtime has usually stored in the instruction too.
func (g *generator) resolve() {
	g.callVM(stubs.Resolve)
	g.dispatchPastStubs(void, Tos)
}

// early is the template of an instruction whose class is being initialized. The thread that is doing that runs the
// quick form. Any other resolves, and so waits; and once the class is ready, that quickens the instruction.
func early(loadClass func(*generator, Register)) func(*generator) {
	return func(g *generator) {
		loadClass(g, T0)
		g.Move(S64, T0, stubs.Metadata(T0, unsafe.Offsetof(object.Class{}.Initializer)))
		g.Branch(NotEqual, S64, T0, At(Thread, unsafe.Offsetof(thread.Block{}.Identity)), g.later(g.resolve))
		g.ZeroExtend(S16, Tos, g.operand())
		g.dispatchPastStubs(void, Tos)
	}
}

func (g *generator) classOfStatic(dst Register) {
	g.Move(S32, dst, stubs.Field(g.mirror(dst), g.Globals.Offsets.MirrorClass))
}

func (g *generator) classOfCallee(dst Register) {
	g.Move(S32, dst, stubs.Metadata(g.loadWord(dst, 2), unsafe.Offsetof(object.Method{}.Holder)))
}

// resolveUnlessNull serves checkcast and instanceof, which both leave zero for null and then resolve nothing.
func (g *generator) resolveUnlessNull() {
	g.Branch(NotEqual, S32, Tos, Imm(0), g.later(func() {
		g.push(word)
		g.resolve()
	}))
}

// read loads the top of the stack from the heap.
func (g *generator) read(a access, from Address) {
	if a.kind().Size() < 4 {
		g.extend(a, from)
	} else {
		g.load(stateOf(a.kind()), Tos, FloatTos, from)
	}
}

// write stores the top of the stack in the object that holder refers to. It destroys T0.
func (g *generator) write(a access, holder Register, to Address) {
	if a == accessBoolean {
		narrow(a)(g)
	}
	if stateOf(a.kind()).isFloat() {
		g.MoveFloat(Size(a.kind().Size()), to, FloatTos)
	} else {
		g.Move(Size(a.kind().Size()), to, Tos)
	}
	if a == accessReference {
		g.WriteBarrier(holder, to, T0, g.detour)
	}
}

// field is the address of the field whose offset is in word 1. It destroys T1.
func (g *generator) field(holder Register) Address {
	g.Compute(Add, S64, g.loadWord(T1, 1), Base)
	return Indexed(T1, holder, 1<<object.RefShift, 0)
}

// mirror loads the holder of a static field from the cell in word 2.
func (g *generator) mirror(dst Register) Register {
	g.Move(S32, dst, stubs.Metadata(g.loadWord(dst, 2), 0))
	return dst
}

func (g *generator) readField(a access, action fieldAction, holder Register) {
	g.readInOrder(a, action, g.field(holder))
}

// readInOrder is read, with the fences of a volatile load if the action is one.
func (g *generator) readInOrder(a access, action fieldAction, from Address) {
	if action == getVolatile {
		g.Fence(BeforeVolatileLoad)
	}
	g.read(a, from)
	if action == getVolatile {
		g.Fence(Acquire)
	}
}

func getField(a access, action fieldAction) func(*generator) {
	return func(g *generator) {
		g.checkNull(Tos)
		g.readField(a, action, Tos)
	}
}

func getStatic(a access, action fieldAction) func(*generator) {
	return func(g *generator) { g.readField(a, action, g.mirror(Tos)) }
}

// writeInOrder is write, with the fences of a volatile store if the action is one.
func (g *generator) writeInOrder(a access, action fieldAction, holder Register, to Address) {
	if action == putVolatile {
		g.Fence(Release)
	}
	g.write(a, holder, to)
	if action == putVolatile {
		g.Fence(Full)
	}
}

func (g *generator) writeField(a access, action fieldAction, holder Register) {
	g.writeInOrder(a, action, holder, g.field(holder))
}

func putField(a access, action fieldAction) func(*generator) {
	return func(g *generator) {
		g.popUnder(word, T2)
		g.checkNull(T2)
		g.writeField(a, action, T2)
	}
}

func putStatic(a access, action fieldAction) func(*generator) {
	return func(g *generator) { g.writeField(a, action, g.mirror(T2)) }
}

// element checks an array and an index, and returns the element's address. It destroys T0.
func (g *generator) element(a access, array, index Register) Address {
	g.checkNull(array)
	g.LoadAddress(S64, T0, stubs.Field(array, 0))
	g.Branch(AboveEqual, S32, index, At(T0, object.LengthOffset), g.thrower(stubs.ThrowIndex, array, index))
	return Indexed(T0, index, uint8(a.kind().Size()), object.ElementsOffset)
}

func loadElement(a access) func(*generator) {
	return func(g *generator) {
		g.popUnder(word, T2)
		g.read(a, g.element(a, T2, Tos))
	}
}

func storeElement(a access) func(*generator) {
	return func(g *generator) {
		const array, index = Method, T1
		g.popUnder(word, index)
		g.pop(word, array, F1)
		to, plain := g.element(a, array, index), g.NewLabel()
		switch a {
		case accessByte: // bastore serves boolean arrays too
			booleans := arena.PtrTo(g.Globals.PrimitiveArray(classfile.Boolean))
			g.Branch(NotEqual, S32, At(T0, object.ClassOffset), Imm(booleans), plain)
			narrow(accessBoolean)(g)
		case accessReference:
			g.Branch(Equal, S32, Tos, Imm(0), plain)
			g.LoadClass(stubs.Superclass, array)
			g.Move(S32, stubs.Superclass, stubs.Metadata(stubs.Superclass, unsafe.Offsetof(object.Class{}.Component)))
			g.LoadClass(stubs.Subclass, Tos)
			g.BranchUnlessSubtype(g.thrower(stubs.ThrowArrayStore, stubs.Subclass))
		}
		g.Bind(plain)
		g.write(a, array, to)
	}
}

func (g *generator) arrayLength() {
	g.checkNull(Tos)
	g.Move(S32, Tos, stubs.Field(Tos, object.LengthOffset))
}

// orCallVM returns the label of a slow path that calls a routine, and a function that binds where it comes back.
func (g *generator) orCallVM(r Routine, args ...Operand) (slow Label, join func()) {
	return g.detour(func() { g.callVM(r, args...) })
}

// newInstance has the class in word 1 and its size in word 2.
func (g *generator) newInstance() {
	slow, join := g.orCallVM(stubs.NewInstance, T2)
	g.Allocate(stubs.Allocation{Size: g.loadWord(T0, 2), Class: g.loadWord(T2, 1), Result: Tos, Temp: T0}, slow)
	join()
}

// newArray has the array class in word 1 and the log of its element size in word 2.
func (g *generator) newArray() {
	const class, length, size = T2, T3, T0
	slow, join := g.orCallVM(stubs.NewArray, class, length)
	g.Move(S32, length, Tos) // a negative one reads as gigabytes, and so takes the slow path
	g.Move(S32, size, Tos)
	g.Compute(Shl, S64, size, g.loadWord(T1, 2))
	g.Compute(Add, S64, size, Imm(object.ElementsOffset+7))
	g.Compute(And, S64, size, Imm(^7))
	g.Allocate(stubs.Allocation{Size: size, Class: g.loadWord(class, 1), Length: length, Result: Tos, Temp: size}, slow)
	join()
}

// newMultiArray has the array class in word 1 and the number of lengths in word 2.
func (g *generator) newMultiArray() {
	g.callVM(stubs.NewMultiArray, g.loadWord(T2, 1), g.loadWord(T3, 2))
	g.LoadAddress(S64, SP, Indexed(SP, g.loadWord(T3, 2), object.SlotSize, 0))
}

// checkType jumps unless Tos is null or an instance of the class in word 1. It returns the label for null.
func (g *generator) checkType(no Label) Label {
	null := g.NewLabel()
	g.Branch(Equal, S32, Tos, Imm(0), null)
	g.LoadClass(stubs.Subclass, Tos)
	g.loadWord(stubs.Superclass, 1)
	g.BranchUnlessSubtype(no)
	return null
}

func (g *generator) checkCast() {
	g.Bind(g.checkType(g.thrower(stubs.ThrowClassCast, stubs.Subclass, stubs.Superclass)))
}

func (g *generator) instanceOf() {
	var done Label
	done = g.checkType(g.later(func() {
		g.Move(S32, Tos, Imm(0))
		g.Jump(done)
	}))
	g.Move(S32, Tos, Imm(1))
	g.Bind(done)
}

func (g *generator) monitorEnter() {
	g.checkNull(Tos)
	g.Move(S32, T2, Tos)
	slow, join := g.orCallVM(stubs.MonitorEnter, T2)
	g.Lock(T2, T1, slow, g.detour)
	join()
}

func (g *generator) monitorExit() {
	g.checkNull(Tos)
	g.Move(S32, T2, Tos)
	slow, join := g.orCallVM(stubs.MonitorExit, T2)
	g.Move(S32, T1, stubs.LockTop())
	g.Branch(BelowEqual, S32, T1, At(FP, frame.LockTopOffset), slow)
	g.LoadLastLocked(T3)
	g.Branch(NotEqual, S32, T2, T3, slow)
	g.unlockLast()
	join()
}

func (g *generator) unlockLast() {
	wake, back := g.orCallVM(stubs.WakeContender, T2)
	g.UnlockLast(T2, T1, wake)
	back()
}

// release has, as its small operand, how far the lock stack should have grown since the method's entry:
// by one entry if the method is synchronized, and else not at all.
func (g *generator) release() {
	slow, join := g.orCallVM(stubs.ReleaseFrame)
	done := g.NewLabel()
	g.ZeroExtend(S16, T0, g.operand())
	g.Move(S32, T1, stubs.LockTop())
	g.Move(S32, T2, At(FP, frame.LockTopOffset))
	g.Compute(Add, S32, T2, T0)
	g.Branch(NotEqual, S32, T1, T2, slow)
	g.Branch(Equal, S32, T0, Imm(0), done)
	g.unlockLast()
	g.Bind(done)
	join()
}
