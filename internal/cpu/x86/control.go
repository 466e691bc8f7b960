package x86

// Stack and branch instructions are 64 bits wide without REX.W, so they are
// encoded with S32.

// Push pushes 64 bits; an Imm is sign-extended.
func (a *Assembler) Push(src Operand) {
	switch src := src.(type) {
	case Register:
		a.emitShort(S32, 0x50, src)
	case Imm:
		if value := src.signed(S64); fitsInt8(value) {
			a.bytes(0x6a, byte(value))
		} else {
			a.bytes(0x68)
			a.immediate(S32, value)
		}
	default:
		a.emit(S32, 0xff, extension(6), integerPlace(S64, src))
	}
}

// Pop pops 64 bits.
func (a *Assembler) Pop(dst Operand) {
	if r, ok := dst.(Register); ok {
		a.emitShort(S32, 0x58, r)
	} else {
		a.emit(S32, 0x8f, extension(0), integerPlace(S64, dst))
	}
}

const shortJumpLength = 2

// isNear reports whether a short jump from here is known to reach target.
func (a *Assembler) isNear(target Label) bool {
	return a.IsBound(target) && fitsInt8(int64(a.OffsetOf(target))-int64(a.Offset())-shortJumpLength)
}

// Jmp jumps to target, in the short form if it is bound and near.
func (a *Assembler) Jmp(target Label) {
	if a.isNear(target) {
		a.JmpShort(target)
		return
	}
	a.bytes(0xe9)
	a.displacement(S32, target)
}

// Jcc jumps to target if cond holds, in the short form if it is bound and near.
func (a *Assembler) Jcc(cond Condition, target Label) {
	if a.isNear(target) {
		a.JccShort(cond, target)
		return
	}
	a.bytes(0x0f, 0x80+byte(cond))
	a.displacement(S32, target)
}

// JmpShort jumps to a target that the caller knows to be within 127 bytes.
func (a *Assembler) JmpShort(target Label) {
	a.bytes(0xeb)
	a.displacement(S8, target)
}

// JccShort is Jcc to a target that the caller knows to be within 127 bytes.
func (a *Assembler) JccShort(cond Condition, target Label) {
	a.bytes(0x70 + byte(cond))
	a.displacement(S8, target)
}

// Call calls target.
func (a *Assembler) Call(target Label) {
	a.bytes(0xe8)
	a.displacement(S32, target)
}

// JmpTo jumps to the absolute address in a register or in memory.
func (a *Assembler) JmpTo(target Operand) { a.emit(S32, 0xff, extension(4), integerPlace(S64, target)) }

// CallTo calls the absolute address in a register or in memory.
func (a *Assembler) CallTo(target Operand) {
	a.emit(S32, 0xff, extension(2), integerPlace(S64, target))
}

// Ret returns to the address on top of the stack.
func (a *Assembler) Ret() { a.bytes(0xc3) }

// Leave sets RSP to RBP, then pops RBP.
func (a *Assembler) Leave() { a.bytes(0xc9) }

// Lock makes the next instruction atomic.
func (a *Assembler) Lock() { a.bytes(0xf0) }

// Pause tells the CPU that this is a spin loop.
func (a *Assembler) Pause() { a.bytes(0xf3, 0x90) }

// Mfence orders earlier loads and stores before later ones.
func (a *Assembler) Mfence() { a.bytes(0x0f, 0xae, 0xf0) }

// Int3 is a breakpoint.
func (a *Assembler) Int3() { a.bytes(0xcc) }

// Ud2 raises an invalid-opcode fault.
func (a *Assembler) Ud2() { a.bytes(0x0f, 0x0b) }

// RepStosb stores AL into the RCX bytes from RDI on.
func (a *Assembler) RepStosb() { a.bytes(0xf3, 0xaa) }

// Nop does nothing, in one byte.
func (a *Assembler) Nop() { a.bytes(0x90) }
