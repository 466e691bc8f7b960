package masm

// Fences and atomic operations. This CPU lets any two accesses of different places pass each other, unless one's
// address depends on the other. docs/platforms.md has the table that this file follows.

import (
	"golang.org/x/sys/cpu"

	"github.com/bromovm/bromo/internal/cpu/arm64"
)

// Fence orders the accesses around it. A LoadAcquire waits for a StoreRelease, so AfterVolatileStore costs nothing.
func (a *Assembler) Fence(o Ordering) {
	switch o &^ AfterVolatileStore {
	case 0:
	case Acquire:
		a.cpu.Dmb(arm64.Loads)
	case Publish:
		a.cpu.Dmb(arm64.Stores)
	default:
		a.cpu.Dmb(arm64.Everything)
	}
}

// LoadAcquire loads an integer, with zeroes above, and keeps later accesses after the load.
func (a *Assembler) LoadAcquire(size Size, dst Register, from Address) {
	a.cpu.Access(arm64.Ldar, size, dst, a.pointer(from))
}

// StoreRelease stores an integer, and keeps earlier accesses before the store.
func (a *Assembler) StoreRelease(size Size, to Address, src Operand) {
	r := a.stored(size, src)
	a.cpu.Access(arm64.Stlr, size, r, a.pointer(to))
}

func (a *Assembler) hasAtomics() bool { return cpu.ARM64.HasATOMICS && !a.Baseline }

// exclusively loads old, and stores the register that update returns, until nobody has come between the two.
// With no Fence after it, a later access may pass the store.
func (a *Assembler) exclusively(size Size, pointer, old Register, update func() Register) {
	again := a.Here()
	a.cpu.Access(arm64.Ldaxr, size, old, pointer)
	a.cpu.Atomic(arm64.Stlxr, size, a.constantTemp(), update(), pointer)
	a.cpu.Cbnz(S32, a.constantTemp(), again)
}

// CompareAndExchange stores value if memory equals expected, with Full. old, which is neither, gets what memory held.
func (a *Assembler) CompareAndExchange(size Size, at Address, old, expected, value Register) {
	pointer := a.pointer(at)
	if a.hasAtomics() {
		a.cpu.Mov(size, old, expected)
		a.cpu.Atomic(arm64.Casal, size, old, value, pointer)
		return
	}
	differs := a.NewLabel()
	a.exclusively(size, pointer, old, func() Register {
		a.Branch(NotEqual, size, old, expected, differs)
		return value
	})
	a.Bind(differs)
	a.Fence(Full)
}

// CompareAndSwap stores value if memory equals Tos, and else jumps. Either way Tos holds what memory held,
// and the order is Full.
func (a *Assembler) CompareAndSwap(size Size, at Address, value Register, failed Label) {
	a.CompareAndExchange(size, at, valueTemp, Tos, value)
	a.cpu.Cmp(size, valueTemp, Tos)
	a.cpu.Mov(size, Tos, valueTemp)
	a.cpu.BIf(NotEqual, failed)
}

// ClaimBit sets a bit of a word atomically, with Acquire, or jumps if it was set already.
func (a *Assembler) ClaimBit(at Address, bit uint32, taken Label) {
	pointer := a.pointer(at)
	if a.hasAtomics() {
		a.cpu.Mov(S32, valueTemp, Imm(bit))
		a.cpu.Atomic(arm64.Ldseta, S32, valueTemp, valueTemp, pointer)
		a.BranchBits(NotEqual, S32, valueTemp, Imm(bit), taken)
		return
	}
	a.exclusively(S32, pointer, valueTemp, func() Register {
		a.BranchBits(NotEqual, S32, valueTemp, Imm(bit), taken)
		a.cpu.Orr(S32, valueTemp, valueTemp, Imm(bit))
		return valueTemp
	})
}

// FetchAndAdd adds a register to memory atomically, with Full, and leaves the old value in the register.
func (a *Assembler) FetchAndAdd(size Size, at Address, r Register) {
	pointer := a.pointer(at)
	if a.hasAtomics() {
		a.cpu.Atomic(arm64.Ldaddal, size, r, r, pointer)
		return
	}
	a.exclusively(size, pointer, valueTemp, func() Register {
		a.cpu.Add(size, valueTemp, valueTemp, r)
		return valueTemp
	})
	a.cpu.Sub(size, r, valueTemp, r)
	a.Fence(Full)
}

// Exchange swaps a register with memory atomically, with Full.
func (a *Assembler) Exchange(size Size, at Address, r Register) {
	pointer := a.pointer(at)
	if a.hasAtomics() {
		a.cpu.Atomic(arm64.Swpal, size, r, r, pointer)
		return
	}
	a.exclusively(size, pointer, valueTemp, func() Register { return r })
	a.cpu.Mov(size, r, valueTemp)
	a.Fence(Full)
}
