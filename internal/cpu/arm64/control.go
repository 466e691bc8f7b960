package arm64

import (
	"encoding/binary"
	"unsafe"
)

// How far instructions can lead, in either direction.
const (
	// NearReach is that of a conditional branch, of Adr and of LoadLiteral.
	NearReach = InstructionSize << (nearWidth - 1)
	// FarReach is that of B and Bl.
	FarReach = InstructionSize << (farWidth - 1)

	nearWidth, farWidth = 19, 26
)

// B jumps.
func (a *Assembler) B(target Label) { a.emitToward(0x14000000, target, 0, farWidth) }

// Bl jumps, with the return address in LR.
func (a *Assembler) Bl(target Label) { a.emitToward(bl, target, 0, farWidth) }

const bl = 0x94000000

// PutBl writes a Bl that leads some bytes from its own start.
func PutBl(code []byte, distance int32) {
	need(fitsSigned(int64(distance/InstructionSize), farWidth), "call is too far")
	binary.LittleEndian.PutUint32(code, bl|signedField(int64(distance/InstructionSize), farWidth))
}

func (a *Assembler) near(word uint32, target Label) { a.emitToward(word, target, 5, nearWidth) }

// BIf jumps if the flags meet a condition.
func (a *Assembler) BIf(c Condition, target Label) { a.near(0x54000000|uint32(c), target) }

// Cbz jumps if r is zero.
func (a *Assembler) Cbz(size Size, r Register, target Label) {
	a.near(0x34000000|size.wide()<<31|uint32(r), target)
}

// Cbnz jumps unless r is zero.
func (a *Assembler) Cbnz(size Size, r Register, target Label) {
	a.near(0x35000000|size.wide()<<31|uint32(r), target)
}

// Tbz jumps, at most 32 KiB, if a bit of r is clear.
func (a *Assembler) Tbz(r Register, bit uint32, target Label) {
	a.emitToward(0x36000000|bit>>5<<31|bit&31<<19|uint32(r), target, 5, 14)
}

// Adr sets d to the address of a label.
func (a *Assembler) Adr(d Register, target Label) { a.near(0x10000000|uint32(d), target) }

// AdrTarget is the address that the Adr at an address names.
func AdrTarget(adr unsafe.Pointer) unsafe.Pointer {
	return unsafe.Add(adr, *(*int32)(adr)<<(32-5-nearWidth)>>(32-nearWidth)*InstructionSize)
}

// Br jumps to the address in a register.
func (a *Assembler) Br(r Register) { a.emit(0xd61f0000 | uint32(r)<<5) }

// Blr is Br, with the return address in LR.
func (a *Assembler) Blr(r Register) { a.emit(0xd63f0000 | uint32(r)<<5) }

// Ret returns to the address in LR.
func (a *Assembler) Ret() { a.emit(0xd65f03c0) }

// Nop does nothing.
func (a *Assembler) Nop() { a.emit(0xd503201f) }

// Brk raises a trap.
func (a *Assembler) Brk() { a.emit(0xd4200000) }

// Barrier says which earlier accesses a Dmb waits for.
type Barrier uint32

// The barriers among the processors that run one system.
const (
	// Loads keeps earlier loads ahead of all later accesses.
	Loads Barrier = 0x9
	// Stores keeps earlier stores ahead of later stores.
	Stores Barrier = 0xa
	// Everything keeps all earlier accesses ahead of all later ones.
	Everything Barrier = 0xb
)

// Dmb orders accesses to memory.
func (a *Assembler) Dmb(b Barrier) { a.emit(0xd50330bf | uint32(b)<<8) }

// Isb drops the instructions that this processor has fetched ahead.
func (a *Assembler) Isb() { a.emit(0xd5033fdf) }
