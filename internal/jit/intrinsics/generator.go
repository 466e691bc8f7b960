package intrinsics

import (
	"bytes"
	"encoding/binary"
	"slices"

	. "github.com/bromovm/bromo/internal/cpu/masm" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/jit/backend"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The arguments, as stubs.ArgumentRegisters has them, and the registers that are free from the start.
const (
	arg0, arg1, arg2, arg3, arg4, arg5 = T2, T3, T0, T1, T4, T5
	result, temp0, temp1, temp2        = Tos, Scratch, Table, PC

	v0, v1, v2, v3, v4, v8 Float = 0, 1, 2, 3, 4, 8

	base = Base
)

// narrow is the size of the vectors that every CPU has.
const narrow = 16

// longest is the number of bytes that a routine works through without a poll.
const longest = 1 << 20

// The classes that have routines in more than one file.
const (
	arrays        = "java/util/Arrays"
	arraysSupport = "jdk/internal/util/ArraysSupport"
	stringCoding  = "java/lang/StringCoding"
	stringLatin1  = "java/lang/StringLatin1"
	stringUTF16   = "java/lang/StringUTF16"
	unsafeClass   = "jdk/internal/misc/Unsafe"
)

// A view is how a routine sees an array. The JDK keeps UTF-16 text in arrays of bytes.
type view struct {
	shift  uint8 // from an index to a byte offset
	halved bool  // two of the array's elements make one of the view's
}

func elementsOf(shift uint8) view { return view{shift: shift} }
func latin1() view                { return view{} }
func utf16() view                 { return view{shift: 1, halved: true} }

func (v view) scale() uint8 { return 1 << v.shift }
func (v view) size() Size   { return 1 << v.shift }

type generator struct {
	encoder
	stubs    *stubs.Stubs
	macros   *stubs.Generator // writes to the same code
	routines map[backend.Name]backend.Routine
	width    int32 // of a vector, in bytes

	// fallBack runs the real method. restoreAndFallBack first undoes what was done since saveArguments.
	fallBack, restoreAndFallBack Label
}

// start begins a named piece of code.
func (g *generator) start(name string) arena.Code {
	g.Align(16)
	at := arena.Code(g.Offset())
	g.stubs.Symbols.Add(stubs.Symbol{Name: name, At: at})
	return at
}

// routine begins the routine for methods that write Java memory.
func (g *generator) routine(names ...Name) { g.define(false, names) }

// pureRoutine begins the routine for methods that only read.
func (g *generator) pureRoutine(names ...Name) { g.define(true, names) }

// routineWith begins the routine for a method that writes Java memory and needs to know some members.
func (g *generator) routineWith(name Name, members ...Member) {
	routine := backend.Routine{Entry: g.start("intrinsic: " + name.Method)}
	for _, m := range members {
		routine.Members = append(routine.Members, backend.Member(m))
	}
	g.routines[backend.Name(name)] = routine
}

// argument is where the argument of a position arrives.
func argument(position int) Operand {
	if registers := stubs.ArgumentRegisters(); position < len(registers) {
		return registers[position]
	}
	return stubs.Outgoing(position)
}

// fieldOf is the field of holder whose offset is an argument. It destroys temp1.
func (g *generator) fieldOf(holder Register, position int) Address {
	g.macros.Move(S32, temp1, argument(position))
	g.macros.Compute(Add, S64, temp1, base)
	return Indexed(temp1, holder, 1<<object.RefShift, 0)
}

// table emits constants, aligned for any instruction. Each is repeated to fill a narrow vector.
func (g *generator) table(vectors ...[]byte) Label {
	g.Align(narrow)
	start := g.Here()
	for _, v := range vectors {
		for word := range slices.Chunk(bytes.Repeat(v, max(narrow/len(v), 1)), 8) {
			g.Data64(binary.LittleEndian.Uint64(word))
		}
	}
	return start
}

func (g *generator) define(pure bool, names []Name) {
	entry := g.start("intrinsic: " + names[0].Method)
	for _, name := range names {
		g.routines[backend.Name(name)] = backend.Routine{Entry: entry, Pure: pure}
	}
}

func (g *generator) fallBacks() {
	g.fallBack = g.LabelAt(uint32(g.stubs.Adapter))
	g.start("intrinsics: fall back")
	g.restoreAndFallBack = g.Here()
	g.leaveVectors()
	for i, r := range stubs.ArgumentRegisters() {
		g.macros.Move(S64, r, stubs.Outgoing(i))
	}
	g.macros.Jump(g.fallBack)
}

func (g *generator) saveArguments() {
	for i, r := range stubs.ArgumentRegisters() {
		g.macros.Move(S64, stubs.Outgoing(i), r)
	}
}

// branch jumps if x and y stand in a relation.
func (g *generator) branch(c Condition, size Size, x, y Operand, target Label) {
	g.macros.Branch(c, size, x, y, target)
}

func (g *generator) returnInt(value Imm) {
	g.macros.Move(S32, result, value)
	g.Ret()
}

func lengthOf(array Register) Address { return stubs.Field(array, object.LengthOffset) }

func firstElement(array Register) Address { return stubs.Field(array, object.ElementsOffset) }

// loadLength falls back if the array is null.
func (g *generator) loadLength(dst, array Register, v view) {
	g.branch(Equal, S32, array, Imm(0), g.fallBack)
	g.macros.Move(S32, dst, lengthOf(array))
	if v.halved {
		g.macros.Compute(Ushr, S32, dst, Imm(1))
	}
}

// checkEnd falls back unless 0 <= end <= the array's length. It destroys temp2.
func (g *generator) checkEnd(array Register, v view, end Register) {
	g.loadLength(temp2, array, v)
	g.branch(Above, S64, end, temp2, g.fallBack)
}

// checkRange falls back unless the array has count elements from an index on. It destroys temp1 and temp2.
// A negative int, being zero-extended, makes the sum too large.
func (g *generator) checkRange(array Register, v view, from, count Register) {
	g.macros.LoadAddress(S64, temp1, Indexed(from, count, 1, 0))
	g.checkEnd(array, v, temp1)
}

// checkRoom is checkRange for a constant count.
func (g *generator) checkRoom(array, from Register, count int32) {
	g.macros.LoadAddress(S64, temp1, At(from, count))
	g.checkEnd(array, latin1(), temp1)
}

// checkLength falls back unless the array has so many elements. It destroys temp2.
func (g *generator) checkLength(array Register, least Imm) {
	g.loadLength(temp2, array, latin1())
	g.branch(Below, S32, temp2, least, g.fallBack)
}

// checkShort falls back if count elements are too many to do without a poll.
func (g *generator) checkShort(count Register, v view) {
	g.branch(Above, S64, count, Imm(longest>>v.shift), g.fallBack)
}

// elementAddress sets dst, which is not index, to the address of an element.
func (g *generator) elementAddress(dst, array Register, v view, index Register) {
	g.macros.LoadAddress(S64, dst, firstElement(array))
	g.macros.LoadAddress(S64, dst, Indexed(dst, index, v.scale(), 0))
}

// rawAddress sets dst, which is not offset, to the address that Unsafe means by an object and an offset.
func (g *generator) rawAddress(dst, holder, offset Register) {
	g.macros.LoadUnsafeOrigin(dst, holder)
	g.macros.Compute(Add, S64, dst, offset)
}

func (g *generator) toBytes(count Register, v view) {
	if v.shift != 0 {
		g.macros.Compute(Shl, S64, count, Imm(v.shift))
	}
}

func (g *generator) toElements(size Register, v view) {
	if v.shift != 0 {
		g.macros.Compute(Ushr, S64, size, Imm(v.shift))
	}
}

// while repeats body as long as the 32-bit x and y stand in a relation.
func (g *generator) while(c Condition, x, y Operand, body func()) {
	done := g.NewLabel()
	g.branch(c.Negate(), S32, x, y, done)
	again := g.Here()
	body()
	g.branch(c, S32, x, y, again)
	g.Bind(done)
}

// repeat fills all 64 bits of dst, which is not value, with copies of an element. It destroys temp2.
func (g *generator) repeat(dst, value Register, v view) {
	g.macros.ZeroExtend(v.size(), dst, value)
	if v.size() != S64 {
		g.macros.Move(S64, temp2, Imm(^uint64(0)/(1<<(8*v.size())-1)))
		g.macros.Compute(Mul, S64, dst, temp2)
	}
}
