package codegen

// An access takes two instructions: one finds the object's origin, and one reaches a field or an element from there.
// The last few origins stay in registers until something may have moved their objects.

import (
	"slices"

	. "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/regalloc"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// origins says which objects the originRegisters point into: at their first element, or where that would be.
type origins struct {
	objects [3]ir.ID
	oldest  int
}

func originRegister(i int) Register { return [...]Register{X22, X23, LR}[i] }

// keepsOrigins reports whether an operation's code calls nothing that comes back.
func keepsOrigins(op ir.Op) bool {
	switch op {
	case ir.Load, ir.LoadElement, ir.RawLoad, ir.Store, ir.StoreElement, ir.RawStore, ir.Guard, ir.If, ir.Jump, ir.Fence, ir.Keep:
		return true
	default:
		return op.IsPure() && op != ir.IsSubtype
	}
}

func (e *Emitter) origin(holder regalloc.Operand) Register {
	o := &e.origins
	i := slices.Index(o.objects[:], holder.Value)
	if i < 0 {
		i, o.oldest = o.oldest, (o.oldest+1)%len(o.objects)
		o.objects[i] = holder.Value
		e.Add(S64, originRegister(i), masm.Elements, Left(gpr(holder), object.RefShift))
	}
	return originRegister(i)
}

// field is a field of an object, for an instruction that follows at once.
func (e *Emitter) field(holder regalloc.Operand, offset int) Address {
	return At(e.origin(holder), int32(offset-object.ElementsOffset))
}

// address locates an access whose first arguments are an object and, unless it is to a field, a position.
// It may use scratch.
func (e *Emitter) address(v *ir.Value, args []regalloc.Operand) Address {
	at, scale := At(scratch, 0), 1
	switch v.Op {
	case ir.Load, ir.Store:
		return e.field(args[0], int(int32(v.Aux)))
	case ir.LoadElement, ir.StoreElement:
		at, scale = At(e.origin(args[0]), int32(int(v.Aux)*v.Kind.Size())), v.Kind.Size()
	default:
		e.macros.LoadOrigin(scratch, gpr(args[0]))
		if args[1].Reg != regalloc.NoReg && (v.Shift != 0 || v.Offset != 0) {
			e.Add(S64, scratch, scratch, Left(gpr(args[1]), v.Shift))
			return At(scratch, int32(v.Offset))
		}
		at, scale = at.Plus(int32(v.Offset)), 1<<v.Shift
	}
	if args[1].Reg == regalloc.NoReg {
		return at.Plus(int32(scale * int(e.g.At(args[1].Value).Aux)))
	}
	return Indexed(at.Base, gpr(args[1]), uint8(scale), at.Disp)
}

func (e *Emitter) fetch(v *ir.Value, dst regalloc.Reg, args []regalloc.Operand) {
	switch at, size, acquires := e.address(v, args), sizeOfKind(v.Kind), v.Flags&ir.Ordered != 0; {
	case v.Type.IsFloat() && acquires:
		e.macros.LoadAcquire(size, scratch, at)
		e.macros.MoveBits(size, register(dst), scratch)
	case v.Type.IsFloat():
		e.macros.MoveFloat(size, register(dst), at)
	case acquires:
		e.macros.LoadAcquire(size, Register(dst), at)
		if size < S32 {
			e.extend(v.Kind, Register(dst), Register(dst))
		}
	default:
		e.extend(v.Kind, Register(dst), at)
	}
}

func (e *Emitter) store(v *ir.Value, args []regalloc.Operand) {
	at, size, value := e.address(v, args), sizeOfKind(v.Kind), e.operand(args[len(args)-1])
	switch f, isFloat := value.(Vector); {
	case isFloat && v.Flags&ir.Ordered != 0:
		e.origins = origins{}
		e.macros.LoadAddress(S64, scratch, at)
		e.FmovOut(size, LR, f)
		e.macros.StoreRelease(size, At(scratch, 0), LR)
	case isFloat:
		e.macros.MoveFloat(size, at, f)
	case v.Flags&ir.Ordered != 0:
		e.macros.StoreRelease(size, at, value)
	default:
		e.macros.Move(size, at, value)
	}
	if value != Imm(0) {
		e.barrier(v, args[0], at)
	}
}

func (e *Emitter) atomic(v *ir.Value, dst Register, args []regalloc.Operand) {
	at, size := e.address(v, args), sizeOf(v.Type)
	switch v.Op {
	case ir.CompareAndSwap:
		e.macros.CompareAndExchange(size, at, dst, gpr(args[2]), gpr(args[3]))
	case ir.FetchAndAdd:
		e.Mov(size, dst, gpr(args[2]))
		e.macros.FetchAndAdd(size, at, dst)
	default:
		e.Mov(size, dst, gpr(args[2]))
		e.macros.Exchange(size, at, dst)
	}
	e.barrier(v, args[0], at)
}

// scale sets scratch to an int shifted left, plus a constant.
func (e *Emitter) scale(x Register, shift uint8, plus Imm) {
	e.Mov(S32, scratch, plus)
	e.Add(S64, scratch, scratch, Left(x, shift))
}
