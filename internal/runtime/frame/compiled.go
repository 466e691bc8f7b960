package frame

import (
	"unsafe"

	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// A compiled frame. No register survives a call, and arguments travel in registers and in the thread's block.
//
//	fp+8   return address
//	fp+0   the caller's fp
//	fp-8   where the frame would have resumed, once it has been redirected to deoptimize
//	fp-16  slot 0
//	       ...
//	sp-8   return address of a call in progress
//	       saved registers, if that call is a slow path or a trap
//
// An adapter frame is what compiled code calls an interpreted method through. It holds only the arguments.
const (
	OriginalPCOffset = -8

	// Registers is the number of registers that have a place in the save area.
	Registers = 32
	// SaveAreaSize is the room that whoever calls Java must leave under an anchor.
	SaveAreaSize = Registers * object.SlotSize
)

// SlotOffset is where a compiled frame has a slot, from its fp.
func SlotOffset(slot int) int { return OriginalPCOffset - (slot+1)*object.SlotSize }

// RegisterOffset is where a register is saved, from the slot of the return address.
func RegisterOffset(register int) int { return -(register + 1) * object.SlotSize }

// Site describes the place at which a compiled frame stands.
func (f Frame) Site() *compiled.Site {
	pc := *At[Address](f.Resume)
	if f.IsRedirected() {
		pc = Address(At[arena.Code](f.FP.Plus(OriginalPCOffset)).Address(f.base))
	}
	return arena.Ptr[compiled.Site](masm.WordAfterCall(unsafe.Pointer(At[byte](pc)))).In(f.base)
}

// IsRedirected reports whether a compiled frame will deoptimize when its callee returns.
func (f Frame) IsRedirected() bool { return f.resumesAt() == object.GlobalsOf(f.base).Redirected }

// Redirect makes a compiled frame deoptimize when its callee returns, with no change to its code (rule R4).
func (f Frame) Redirect() {
	if !f.IsRedirected() {
		*At[uintptr](f.FP.Plus(OriginalPCOffset)) = *At[uintptr](f.Resume)
		*At[uintptr](f.Resume) = object.GlobalsOf(f.base).Redirected.Address(f.base)
	}
}

// tagOffset is the top of a redirected frame's original pc, which no address needs.
const tagOffset = OriginalPCOffset + 6

// Tag is what SetTag gave a compiled frame, or zero.
func (f Frame) Tag() uint16 {
	if !f.IsRedirected() {
		return 0
	}
	return *At[uint16](f.FP.Plus(tagOffset))
}

// SetTag gives a redirected frame a number, which goes wherever the frame goes.
func (f Frame) SetTag(tag uint16) { *At[uint16](f.FP.Plus(tagOffset)) = tag }

// Reopen puts the operands of an interpreted frame's call back on its stack, to go on at resume. Its callee must be gone.
func (f Frame) Reopen(operands []uint64, resume arena.Code) Anchor {
	b := Builder{sp: *At[Address](f.FP.Plus(SPOffset))}
	for _, word := range operands {
		b.push(word)
	}
	*At[Address](f.FP.Plus(SPOffset)) = b.sp
	b.push(uint64(resume.Address(f.base)))
	return Anchor{SP: b.sp, FP: f.FP}
}

// Locate is the address of a register's or a slot's value.
func (f Frame) Locate(l compiled.Location) Address {
	if l.Place() == compiled.InRegister {
		return f.Resume.Plus(RegisterOffset(l.Index()))
	}
	return f.FP.Plus(SlotOffset(l.Index()))
}

// Builder writes frames in the place of a compiled one.
type Builder struct {
	base   arena.Base
	sp, fp Address
	resume uintptr // of the frame at fp
}

// StartReplacing gives up the top frame, which must be compiled. The frame's values must have been read.
func (f Frame) StartReplacing() Builder {
	caller := f.Caller()
	b := Builder{base: f.base, fp: caller.FP, resume: *At[uintptr](caller.Resume)}
	switch caller.Kind() {
	case Interpreted:
		b.sp = *At[Address](caller.FP.Plus(SPOffset))
	case Entry:
		b.sp = caller.FP.Plus(-EntrySize)
	case Adapter:
		b.sp = caller.FP
	case Compiled:
		b.sp, b.fp, b.resume = f.FP, f.FP, object.GlobalsOf(f.base).AdapterReturn.Address(f.base)
	}
	return b
}

func (b *Builder) push(word uint64) {
	b.sp -= object.SlotSize
	*At[uint64](b.sp) = word
}

// PushInterpreted adds a frame with these locals and operands, which will go on at resume. SetWord must follow.
func (b *Builder) PushInterpreted(m *object.Method, slots []uint64, lockTop uint32, resume arena.Code) Frame {
	locals := (m.ArgBytes + m.LocalBytes) / object.SlotSize
	for _, word := range slots[:locals] {
		b.push(word)
	}
	b.push(uint64(b.resume))
	b.push(uint64(b.fp))
	b.fp, b.resume = b.sp, resume.Address(b.base)
	b.sp -= FixedSize
	for _, word := range slots[locals:] {
		b.push(word)
	}
	*At[uint32](b.fp.Plus(LockTopOffset)), *At[arena.Ptr[object.Method]](b.fp.Plus(MethodOffset)) = lockTop, arena.PtrTo(m)
	*At[Address](b.fp.Plus(SPOffset)) = b.sp
	*At[uintptr](b.sp - object.SlotSize) = b.resume // a callee's frame will move it
	return Frame{b.fp, b.sp - object.SlotSize, b.base}
}
