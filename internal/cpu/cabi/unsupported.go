//go:build !(linux && (amd64 || arm64)) && !(windows && amd64)

package cabi

import "github.com/bromovm/bromo/internal/cpu/masm"

// Supported reports whether C can be called on this platform. If not, nothing else here is ever used.
const Supported = false

// Machine is the CPU's number in an ELF header.
const Machine = 0

// DoorSize bounds the code of a door.
const DoorSize = 16

const integerArguments, vectorArguments, integerResult, shadowSpace = 0, 0, 0, 0

// StorageLocation translates a VMStorage of the JDK's linker.
func StorageLocation(int8, int32) (_ Location, ok bool) { return Location{}, false }

// RegisterSize is the room that a result takes in a buffer.
func RegisterSize(Class) int32 { return 0 }

// StartAt starts with a va_list that was passed as an argument.
func (*Variadic) StartAt(uintptr) {}

// Emit writes a stub for Invoke.
func (*Downcall) Emit(*masm.Assembler) {}

// EmitInPlace writes a stub that compiled code calls, and that runs C on the Java stack, up to its return.
func (*Downcall) EmitInPlace(*masm.Assembler, masm.Address) {}

// Emit writes the thunk.
func (*Thunk) Emit(*masm.Assembler) {}

// EmitDoor writes a C function that leads to the thunk.
func EmitDoor(*masm.Assembler, int, masm.Label) {}

// Emit writes the handler.
func (*CrashHandler) Emit(*masm.Assembler) {}

// LeafRegisters are this platform's.
func LeafRegisters() Leaf { return Leaf{} }

// EmitCall has a leaf call a C function, which destroys every register but one.
func EmitCall(*masm.Assembler, uintptr, masm.Register) {}

// EmitReturn ends a leaf.
func EmitReturn(*masm.Assembler) {}

// EmitKeepingRegisters writes a whole C function, whose body may destroy every register but the stack pointer.
func EmitKeepingRegisters(*masm.Assembler, func()) {}

// EmitInvoke is Invoke for generated code that runs inside such a function.
func EmitInvoke(_ *masm.Assembler, _, _ masm.Register, _, _ masm.Address) {}
