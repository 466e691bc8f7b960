package stubs

// A thread that allocates fast empties its buffer every few microseconds. It refills it here, with no visit to Go,
// which would cost it a processor (alone.go). Heap.Allocate decides whether it may, and does all the other cases.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// refill emits the start of CallVM. It returns a new object, or goes on below with the same request.
func (g *Generator) refill() {
	const class, length, size, step, top = T4, T5, Method, T1, T0
	var b thread.Block
	var c object.Class
	buffer := func(field uintptr) Address { return At(Thread, unsafe.Offsetof(b.Buffer)+field) }
	argument := At(Thread, unsafe.Offsetof(b.Arguments))
	instance, sized, toVM := g.NewLabel(), g.NewLabel(), g.NewLabel()

	g.BranchIfRequested(Equal, NewInstance, instance)
	g.BranchIfRequested(NotEqual, NewArray, toVM)
	g.Move(S32, class, argument)
	g.Move(S32, length, argument.Plus(8)) // a negative one reads as gigabytes
	g.Move(S32, size, length)
	g.ZeroExtend(S8, T1, Metadata(class, unsafe.Offsetof(c.ElementShift)))
	g.Compute(Shl, S64, size, T1)
	g.Compute(Add, S64, size, Imm(object.ElementsOffset+7))
	g.Compute(And, S64, size, Imm(^7))
	g.Jump(sized)
	g.Bind(instance)
	g.Move(S32, class, argument)
	g.Move(S32, length, Imm(0)) // where an array has its length, the first fields stay zero
	g.Move(S32, size, Metadata(class, unsafe.Offsetof(c.InstanceSize)))

	g.Bind(sized)
	g.Branch(Above, S64, size, Imm(heap.LargestInBuffer), toVM)
	g.Move(S64, step, buffer(unsafe.Offsetof(b.Buffer.Step)))
	g.Branch(Equal, S64, step, Imm(0), toVM)
	end, limit := buffer(unsafe.Offsetof(b.Buffer.End)), buffer(unsafe.Offsetof(b.Buffer.Limit))
	hasRoom, edenTop := g.NewLabel(), At(Base, heap.EdenTop)
	g.Move(S64, top, buffer(unsafe.Offsetof(b.Buffer.Top)))
	g.Compute(Add, S64, top, size)
	g.Branch(BelowEqual, S64, top, limit, hasRoom)
	g.Move(S64, Tos, edenTop)
	again := g.Here()
	g.LoadAddress(S64, top, Indexed(Tos, step, 1, 0))
	g.Branch(Above, S64, top, At(Base, heap.EdenEnd), toVM)
	g.CompareAndSwap(S64, edenTop, top, again)
	g.Move(S64, buffer(unsafe.Offsetof(b.Buffer.Top)), Tos)
	g.Move(S64, end, Tos)
	g.Move(S64, limit, top)

	g.Bind(hasRoom)
	g.zeroStep(size, end, limit)
	g.Compute(Add, S64, buffer(unsafe.Offsetof(b.Buffer.Granted)), T1)
	g.ClearBytes()
	g.Allocate(Allocation{Size: size, Class: class, Length: length, Result: Tos, Temp: size}, toVM)
	g.Return()

	g.Bind(toVM)
}

// zeroStep moves a buffer's end past some bytes and a step more, and leaves what it has passed for ClearBytes.
func (g *Generator) zeroStep(size Register, end, limit Address) {
	const from, count, rest = T3, T1, Tos
	const line = 64
	isLast, moved := g.NewLabel(), g.NewLabel()
	g.Move(S64, from, end)
	g.LoadAddress(S64, count, Indexed(from, size, 1, heap.ZeroingStep))
	g.Compute(And, S64, count, Imm(-line))
	g.Move(S64, rest, limit)
	g.Branch(AboveEqual, S64, count, rest, isLast)
	g.Compute(Sub, S64, rest, count)
	g.Compute(Ushr, S64, rest, Imm(object.RefShift))
	g.Move(S64, Indexed(Base, count, 1, 0), rest) // the gap's header
	g.Jump(moved)
	g.Bind(isLast)
	g.Move(S64, count, rest)
	g.Bind(moved)
	g.Move(S64, end, count)
	g.Compute(Sub, S64, count, from)
	g.Compute(Add, S64, from, Base)
}
