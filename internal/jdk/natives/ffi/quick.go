package ffi

// Entering Go from C takes ten times as long as reading a field. So the functions that libraries call most have a
// quick form in generated code. It makes the thread running by the protocol of
// thread.LeaveSafe, and leaves anything unusual to the function's door: a request, a null, a bad index, -Xcheck:jni.

import (
	"math/bits"
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// quick writes one function. Temp holds the thread's block throughout, and the arguments stay as they are for as long
// as it may give up.
type quick struct {
	*Assembler
	cabi.Leaf
	// giveUp is for a thread that enter has made running, and door for one that it has not.
	giveUp, door Label
}

func emitQuick(a *Assembler, write func(*quick), door uintptr) {
	q := &quick{a, cabi.LeafRegisters(), a.NewLabel(), a.NewLabel()}
	q.Move(S64, q.Temp, At(q.Arguments[0], unsafe.Offsetof(env{}.block)))
	q.Branch(Equal, S64, q.Temp, Imm(0), q.door)
	write(q)
	cabi.EmitReturn(a)
	q.Bind(q.giveUp)
	q.leave()
	q.Bind(q.door)
	q.Move(S64, q.Temp, Imm(door))
	q.JumpTo(q.Temp)
}

func (q *quick) state() Address    { return At(q.Temp, unsafe.Offsetof(thread.Block{}.State)) }
func (q *quick) critical() Address { return At(q.Temp, unsafe.Offsetof(thread.Block{}.Critical)) }

func (q *quick) locals(offset uintptr) Address { return At(q.Arguments[0], offset) }

func (q *quick) enter() {
	running := q.NewLabel()
	q.Branch(NotEqual, S32, q.critical(), Imm(0), running)
	q.Move(S32, q.state(), Imm(thread.Running))
	q.Fence(Full)
	q.Branch(NotEqual, S32, At(q.Temp, unsafe.Offsetof(thread.Block{}.Requests)), Imm(0), q.giveUp)
	q.Fence(Acquire)
	q.Bind(running)
}

func (q *quick) leave() {
	stays := q.NewLabel()
	q.Branch(NotEqual, S32, q.critical(), Imm(0), stays)
	q.Fence(Release)
	q.Move(S32, q.state(), Imm(thread.Safe))
	q.Bind(stays)
}

// enterWithObject is enter, and then sets Other to the address of the object that the first argument refers to.
func (q *quick) enterWithObject() {
	q.Branch(Equal, S64, q.Arguments[1], Imm(0), q.door)
	q.enter()
	q.Move(S64, q.Other, q.Arguments[1])
	q.Compute(And, S64, q.Other, Imm(^kindMask))
	q.Move(S32, q.Other, At(q.Other, 0))
	q.Branch(Equal, S32, q.Other, Imm(0), q.giveUp)
	q.Compute(Shl, S64, q.Other, Imm(object.RefShift))
	q.Compute(Add, S64, q.Other, At(q.Temp, unsafe.Offsetof(thread.Block{}.Base)))
}

func (q *quick) exceptionCheck() {
	q.SetIf(NotEqual, S32, q.Result, At(q.Arguments[0], unsafe.Offsetof(env{}.pending)), Imm(0))
}

func (q *quick) deleteLocalRef() {
	reference := q.Arguments[1]
	q.Branch(Equal, S64, reference, Imm(0), q.door)
	q.BranchBits(NotEqual, S32, reference, kindMask, q.door)
	q.enter()
	q.Move(S32, At(reference, 0), Imm(0))

	// The frame's last slot is given back, so that a loop which makes and deletes one reference stays quick.
	done, used, end := q.NewLabel(), q.Result, q.Other
	q.Move(S64, used, q.locals(usedOffset))
	q.Branch(BelowEqual, S64, used, q.locals(startOffset), done)
	q.Branch(NotEqual, S8, q.locals(irregularOffset), Imm(0), done)
	q.Move(S64, end, q.locals(firstOffset))
	q.LoadAddress(S64, end, Indexed(end, used, object.RefSize, -object.RefSize))
	q.Branch(NotEqual, S64, end, reference, done)
	q.Compute(Sub, S64, q.locals(usedOffset), Imm(1))
	q.Bind(done)
	q.leave()
}

func (q *quick) releaseString() {
	q.Move(S64, q.Arguments[0], q.Arguments[2])
	cabi.EmitCall(q.Assembler, process.c.free, q.Temp)
}

func (q *quick) getArrayLength() {
	q.enterWithObject()
	q.Move(S32, q.Result, At(q.Other, object.LengthOffset))
	q.leave()
}

func (q *quick) getArrayCritical() {
	isCopy, told := q.Arguments[2], q.NewLabel()
	q.enterWithObject()
	q.Compute(Add, S32, q.critical(), Imm(1))
	q.Branch(Equal, S64, isCopy, Imm(0), told)
	q.Move(S8, At(isCopy, 0), Imm(0))
	q.Bind(told)
	q.LoadAddress(S64, q.Result, At(q.Other, object.ElementsOffset))
}

func (q *quick) releaseArrayCritical() {
	q.Branch(Equal, S32, q.critical(), Imm(0), q.door)
	q.Compute(Sub, S32, q.critical(), Imm(1))
	q.leave()
}

// enterWithField is enter, and returns the place of the field that the first two arguments name.
func (q *quick) enterWithField() Address {
	q.enterWithObject()
	q.Move(S32, q.Result, At(q.Arguments[2], unsafe.Offsetof(object.Field{}.Offset)))
	return Indexed(q.Other, q.Result, 1, 0)
}

func quickGetField(kind classfile.Kind) func(*quick) {
	return func(q *quick) {
		switch field, size := q.enterWithField(), Size(kind.Size()); {
		case isFloat(kind):
			q.MoveFloat(size, q.Float, field)
		case kind == classfile.Byte || kind == classfile.Short:
			q.SignExtend(S32, size, q.Result, field)
		case size < S32:
			q.ZeroExtend(size, q.Result, field)
		default:
			q.Move(size, q.Result, field)
		}
		q.leave()
	}
}

func quickSetField(kind classfile.Kind) func(*quick) {
	return func(q *quick) {
		field, size, value := q.enterWithField(), Size(kind.Size()), q.Arguments[3]
		if kind == classfile.Boolean {
			q.Compute(And, S32, value, Imm(1))
		}
		if isFloat(kind) {
			q.MoveFloat(size, field, q.Float)
		} else {
			q.Move(size, field, value)
		}
		q.leave()
	}
}

func quickArrayRegion(d direction) func(classfile.Kind) func(*quick) {
	return func(kind classfile.Kind) func(*quick) {
		return func(q *quick) {
			start, count, buffer, size := q.Arguments[2], q.Arguments[3], q.Arguments[4], uint8(kind.Size())
			q.Move(S32, start, start) // a negative number becomes too large
			q.Move(S32, count, count)
			q.enterWithObject()
			q.Move(S32, q.Result, At(q.Other, object.LengthOffset))
			q.Compute(Sub, S64, q.Result, count)
			q.Branch(Less, S64, q.Result, start, q.giveUp)

			elements, other := q.Arguments[1], q.Arguments[0]
			if d == intoJava {
				elements, other = other, elements
			}
			q.LoadAddress(S64, elements, Indexed(q.Other, start, size, object.ElementsOffset))
			q.Move(S64, other, buffer)
			q.Move(S64, q.Arguments[2], count)
			q.Compute(Shl, S64, q.Arguments[2], Imm(bits.TrailingZeros8(size)))
			cabi.EmitCall(q.Assembler, process.c.memcpy, q.Temp)
			q.leave()
		}
	}
}

// quickNewArray takes the array from the thread's buffer, and its reference from the first few of all.
func quickNewArray(kind classfile.Kind) func(*quick) {
	return func(q *quick) {
		var b thread.Block
		length, used, array, end := q.Arguments[1], q.Arguments[2], q.Arguments[3], q.Arguments[4]
		buffer := unsafe.Offsetof(b.Buffer)
		top := At(q.Temp, buffer+unsafe.Offsetof(b.Buffer.Top))
		q.Move(S64, used, q.locals(usedOffset))
		q.Move(S64, q.Result, q.locals(firstOffset))
		q.Branch(AboveEqual, S64, used, Imm(firstSearch), q.door)
		q.Branch(Equal, S64, q.Result, Imm(0), q.door)
		q.Move(S32, length, length) // a negative number becomes too large
		q.enter()
		q.Move(S64, array, top)
		q.LoadAddress(S64, end, Indexed(array, length, uint8(kind.Size()), object.ElementsOffset+7))
		q.Compute(And, S64, end, Imm(^7))
		q.Branch(Above, S64, end, At(q.Temp, buffer+unsafe.Offsetof(b.Buffer.End)), q.giveUp)
		q.Move(S64, top, end)

		base, class := q.Other, end
		q.Move(S64, base, At(q.Temp, unsafe.Offsetof(b.Base)))
		primitives := arena.GlobalsStart + unsafe.Offsetof(object.Globals{}.Classes) + unsafe.Offsetof(object.KnownClasses{}.Primitives)
		q.Move(S32, class, At(base, primitives+unsafe.Sizeof(arena.Ptr[object.Class](0))*uintptr(kind-'A')))
		q.Move(S32, class, Indexed(base, class, 1, unsafe.Offsetof(object.Class{}.ArrayClass)))
		q.Move(S32, Indexed(base, array, 1, object.ClassOffset), class)
		q.Move(S32, Indexed(base, array, 1, object.LengthOffset), length)

		q.Compute(Ushr, S64, array, Imm(object.RefShift))
		q.LoadAddress(S64, q.Result, Indexed(q.Result, used, object.RefSize, 0))
		q.Move(S32, At(q.Result, 0), array)
		q.Compute(Add, S64, q.locals(usedOffset), Imm(1))
		q.leave()
	}
}
