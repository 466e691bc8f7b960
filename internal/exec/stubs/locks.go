package stubs

// The uncontended cases of the locking protocol in package thread, for the interpreter and for compiled code.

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

// Lock locks an object that is free or is on the thread's lock stack, or jumps. It destroys temp.
func (g *Generator) Lock(ref, temp Register, slow Label, detour Detour) {
	push := g.NewLabel()
	held, back := detour(func() {
		search := g.NewLabel()
		g.Bind(search)
		g.Branch(Equal, S32, lockEntry(temp, -1, lockedObject), Imm(0), slow) // the empty entry below the first
		g.Compute(Sub, S32, temp, Imm(thread.LockEntrySize))
		g.Branch(NotEqual, S32, ref, lockEntry(temp, -1, lockedObject), search)
		g.Move(S32, temp, LockTop())
	})
	g.Move(S32, temp, LockTop())
	g.Branch(AboveEqual, S32, temp, At(Thread, unsafe.Offsetof(thread.Block{}.LockEnd)), slow)
	g.Move(S32, lockEntry(temp, 0, lockedNested), Imm(1))
	g.Branch(Equal, S32, ref, lockEntry(temp, -1, lockedObject), push)
	g.ClaimBit(Field(ref, object.MarkOffset), object.Locked, held)
	g.Move(S32, lockEntry(temp, 0, lockedNested), Imm(0))
	back()
	g.Bind(push)
	g.Move(S32, lockEntry(temp, 0, lockedObject), ref)
	g.Compute(Add, S32, temp, Imm(thread.LockEntrySize))
	g.Move(S32, LockTop(), temp)
}

// LoadLastLocked loads the object on top of the lock stack.
func (g *Generator) LoadLastLocked(dst Register) {
	g.Move(S32, dst, LockTop())
	g.Move(S32, dst, lockEntry(dst, -1, lockedObject))
}

// UnlockLast unlocks that object. If a thread waits for it, it then jumps, with the object in ref, to code that must
// call WakeContender. It destroys ref and temp.
func (g *Generator) UnlockLast(ref, temp Register, wake Label) {
	done := g.NewLabel()
	g.Move(S32, temp, LockTop())
	g.Compute(Sub, S32, temp, Imm(thread.LockEntrySize))
	g.Move(S32, LockTop(), temp)
	g.Branch(NotEqual, S32, lockEntry(temp, 0, lockedNested), Imm(0), done)
	g.Move(S32, ref, lockEntry(temp, 0, lockedObject))
	g.Move(S32, temp, Imm(-object.Locked))
	g.FetchAndAdd(S32, Field(ref, object.MarkOffset), temp)
	g.BranchBits(NotEqual, S8, temp, object.Contended, wake)
	g.Bind(done)
}
