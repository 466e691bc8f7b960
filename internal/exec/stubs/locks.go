package stubs

// The uncontended cases of the locking protocol in package thread.

import (
	"unsafe"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// LockTop is the thread's slot for the height of its lock stack.
func LockTop() Address { return At(Thread, unsafe.Offsetof(thread.Block{}.LockTop)) }

// lockEntry is a word of the lock stack: of its first free entry, or of one that many entries from it.
func lockEntry(top Register, entries int, field uintptr) Address {
	return Indexed(Thread, top, 1, entries*int(thread.LockEntrySize)+int(field))
}

const (
	lockedObject = unsafe.Offsetof(thread.LockEntry{}.Object)
	lockedNested = unsafe.Offsetof(thread.LockEntry{}.Nested)
)

// Lock locks an object that is free or is the last that the thread locked, or jumps. It destroys Tos, T0 and T1.
func (g *Generator) Lock(ref Register, slow Label) {
	push := g.NewLabel()
	g.Move(S32, T1, LockTop())
	g.Branch(AboveEqual, S32, T1, At(Thread, unsafe.Offsetof(thread.Block{}.LockEnd)), slow)
	g.Move(S32, lockEntry(T1, 0, lockedNested), Imm(1))
	g.Branch(Equal, S32, ref, lockEntry(T1, -1, lockedObject), push)
	g.Move(S32, Tos, Field(ref, object.MarkOffset))
	g.Compute(And, S32, Tos, Imm(^object.Locked))
	g.LoadAddress(S32, T0, At(Tos, object.Locked))
	g.CompareAndSwap(S32, Field(ref, object.MarkOffset), T0, slow)
	g.Move(S32, lockEntry(T1, 0, lockedNested), Imm(0))
	g.Bind(push)
	g.Move(S32, lockEntry(T1, 0, lockedObject), ref)
	g.Compute(Add, S32, T1, Imm(thread.LockEntrySize))
	g.Move(S32, LockTop(), T1)
}

// LoadLastLocked loads the object on top of the lock stack, whose height is in T1.
func (g *Generator) LoadLastLocked(dst Register) { g.Move(S32, dst, lockEntry(T1, -1, lockedObject)) }

// UnlockLast unlocks that object, or jumps if a thread waits for it. It destroys Tos, T0 and T1.
func (g *Generator) UnlockLast(ref Register, slow Label) {
	pop := g.NewLabel()
	g.Branch(NotEqual, S32, lockEntry(T1, -1, lockedNested), Imm(0), pop)
	g.Move(S32, Tos, Field(ref, object.MarkOffset))
	g.Compute(And, S32, Tos, Imm(^object.Contended))
	g.LoadAddress(S32, T0, At(Tos, -object.Locked))
	g.CompareAndSwap(S32, Field(ref, object.MarkOffset), T0, slow)
	g.Bind(pop)
	g.Compute(Sub, S32, T1, Imm(thread.LockEntrySize))
	g.Move(S32, LockTop(), T1)
}
