package stubs

// Allocation, addresses and the write barrier, for the interpreter, compiled code and the routines that it calls.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// Detour emits code out of line, and returns its label and a function that binds where it comes back.
type Detour func(emit func()) (Label, func())

// LoadOrigin loads the address from which an object's offsets count. For null, it is the range's base.
func (g *Generator) LoadOrigin(dst, holder Register) { g.LoadAddress(S64, dst, Field(holder, 0)) }

// LoadAddressOrigin loads the address from which the addresses that Java sees count (rule R3).
func (g *Generator) LoadAddressOrigin(dst Register) {
	g.Move(S64, dst, Imm(-g.Globals.AddressBias))
	g.Compute(Add, S64, dst, Base)
}

// LoadUnsafeOrigin is LoadOrigin for an object, and LoadAddressOrigin for null.
func (g *Generator) LoadUnsafeOrigin(dst, holder Register) {
	if g.Globals.AddressBias == 0 {
		g.LoadOrigin(dst, holder)
		return
	}
	null, done := g.NewLabel(), g.NewLabel()
	g.Branch(Equal, S32, holder, Imm(0), null)
	g.LoadOrigin(dst, holder)
	g.Jump(done)
	g.Bind(null)
	g.LoadAddressOrigin(dst)
	g.Bind(done)
}

// WriteBarrier follows the store of a reference into a slot of holder. It destroys temp, which the slot may use.
func (g *Generator) WriteBarrier(holder Register, slot Address, temp Register, detour Detour) {
	old, back := detour(func() {
		g.LoadAddress(S64, temp, slot)
		g.Compute(Sub, S64, temp, Base)
		g.Compute(Ushr, S64, temp, Imm(arena.CardShift))
		g.MarkCard(temp)
	})
	g.Branch(AboveEqual, S32, holder, Imm(object.FirstOld), old)
	back()
}

// MarkCard dirties the card whose number is in a register, which it destroys.
func (g *Generator) MarkCard(card Register) {
	g.Move(S8, Indexed(Base, card, 1, arena.CardsStart), Imm(1))
	g.Compute(Ushr, S32, card, Imm(arena.SummaryShift))
	g.Move(S8, Indexed(Base, card, 1, arena.SummaryStart), Imm(1))
}

// Allocation is the inputs and the registers of an allocation from the thread's buffer.
type Allocation struct {
	// Size is a constant, or Temp. Length is nil for an instance.
	Size, Class, Length Operand
	Result, Temp        Register
	// Private leaves it to the caller to fence, before another thread can get the reference.
	Private bool
}

// Allocate makes an object, or jumps, having changed nothing but a's Result and Temp.
func (g *Generator) Allocate(a Allocation, slow Label) {
	var b thread.Block
	buffer := unsafe.Offsetof(b.Buffer)
	top, end := At(Thread, buffer+unsafe.Offsetof(b.Buffer.Top)), At(Thread, buffer+unsafe.Offsetof(b.Buffer.End))
	g.Move(S64, a.Result, top)
	if size, isConstant := a.Size.(Imm); isConstant {
		g.LoadAddress(S64, a.Temp, At(a.Result, int(size)))
	} else {
		g.Compute(Add, S64, a.Temp, a.Result)
	}
	g.Branch(Above, S64, a.Temp, end, slow)
	g.Move(S64, top, a.Temp)
	g.Prefetch(Indexed(Base, a.Temp, 1, heap.PrefetchDistance))
	g.Move(S32, Indexed(Base, a.Result, 1, object.ClassOffset), a.Class)
	if a.Length != nil {
		g.Move(S32, Indexed(Base, a.Result, 1, object.LengthOffset), a.Length)
	}
	if !a.Private {
		g.Fence(Publish) // a thread that gets the reference by a race must see the header
	}
	g.Compute(Ushr, S64, a.Result, Imm(object.RefShift))
}
