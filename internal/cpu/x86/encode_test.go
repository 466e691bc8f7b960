package x86

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

// These tests encode each instruction over every register and kind of address,
// and compare what an independent decoder reads with what was asked for.

var (
	allSizes   = []Size{S8, S16, S32, S64}
	wideSizes  = allSizes[1:]
	wordSizes  = allSizes[2:]
	precision  = map[Size]string{S32: "SS", S64: "SD"}
	conditions = strings.Fields("O NO B AE E NE BE A S NS P NP L GE LE G")

	// One address for each special case of ModRM, SIB and REX.
	someAddresses = []Operand{
		At(RAX, 0), At(RSP, 0), At(RBP, 0), At(R12, 8), At(R13, 0), At(RDI, -129),
		Indexed(RBP, R12, 8, 0), Indexed(R15, RAX, 1, 127), Indexed(R12, R13, 4, 1<<20),
	}
	registers     = sixteen[Register]()
	xmms          = sixteen[XMM]()
	integerPlaces = append(asOperands(registers), someAddresses...)
	floatPlaces   = append(asOperands(xmms), someAddresses...)
)

func sixteen[T ~uint8]() (all []T) {
	for r := range T(16) {
		all = append(all, r)
	}
	return all
}

func asOperands[T Operand](values []T) (operands []Operand) {
	for _, v := range values {
		operands = append(operands, v)
	}
	return operands
}

// immediates returns the values on each side of every change of encoding.
func immediates(size Size) (values []Imm) {
	low, high := Imm(math.MinInt32), Imm(math.MaxInt32)
	if size != S64 {
		low, high = -1<<(8*size-1), 1<<(8*size)-1
	}
	for _, v := range []Imm{low, -129, -128, -1, 0, 1, 127, 128, high} {
		if low <= v && v <= high {
			values = append(values, v)
		}
	}
	return values
}

// An arg is an operand with the width that the decoder should report. For
// memory, zero leaves the width unchecked.
type arg struct {
	size    Size
	operand Operand
}

func (w arg) matches(got x86asm.Arg, inst x86asm.Inst) bool {
	switch o := w.operand.(type) {
	case Register:
		first := map[Size]x86asm.Reg{S8: x86asm.AL, S16: x86asm.AX, S32: x86asm.EAX, S64: x86asm.RAX}[w.size]
		if w.size == S8 && o >= RSP {
			first += 4 // The decoder numbers AH to BH here.
		}
		return got == first+x86asm.Reg(o)
	case XMM:
		if w.size == 32 {
			return got == x86asm.Y0+x86asm.Reg(o)
		}
		return got == x86asm.X0+x86asm.Reg(o)
	case Imm:
		value, ok := got.(x86asm.Imm)
		return ok && (Imm(value)-o)<<(64-8*w.size) == 0
	case Address:
		m, ok := got.(x86asm.Mem)
		if m.Index == 0 {
			m.Scale = 0
		}
		return ok && m.Base == x86asm.RAX+x86asm.Reg(o.Base) && m.Scale == o.Scale && int32(m.Disp) == o.Disp &&
			(o.Scale == 0 || m.Index == x86asm.RAX+x86asm.Reg(o.Index)) &&
			(w.size == 0 || inst.MemBytes == int(w.size))
	}
	return false
}

type checker struct {
	*Assembler
	t *testing.T
}

func newChecker(t *testing.T) checker { return checker{New(0), t} }

// expect checks that the code so far is exactly one instruction, then drops it.
func (c checker) expect(op string, args ...arg) {
	code := c.Finish()
	inst, err := x86asm.Decode(code, 64)
	ok := err == nil && inst.Len == len(code) && inst.Op.String() == op && inst.Args[len(args)] == nil
	for i, want := range args {
		ok = ok && want.matches(inst.Args[i], inst)
	}
	if !ok {
		c.t.Helper()
		c.t.Fatalf("%s %+v: % x decodes as %v (%v)", op, args, code, inst, err)
	}
	c.Reset(0)
}

func TestEveryAddress(t *testing.T) {
	c := newChecker(t)
	for _, base := range registers {
		for _, disp := range []int32{0, 1, -128, 127, 128, -129, math.MinInt32, math.MaxInt32} {
			addresses := []Address{At(base, 0).Plus(disp)}
			for _, index := range slices.Delete(sixteen[Register](), int(RSP), int(RSP)+1) {
				for scale := uint8(1); scale <= 8; scale *= 2 {
					addresses = append(addresses, Indexed(base, index, scale, disp))
				}
			}
			for _, address := range addresses {
				for _, r := range []Register{RCX, R9} {
					c.Lea(S64, r, address)
					c.expect("LEA", arg{S64, r}, arg{0, address})
					c.Mov(S8, address, r)
					c.expect("MOV", arg{S8, address}, arg{S8, r})
				}
			}
		}
	}
}

func TestTwoOperands(t *testing.T) {
	c := newChecker(t)
	for op, emit := range map[string]func(Size, Operand, Operand){
		"MOV": c.Mov, "ADD": c.Add, "SUB": c.Sub, "AND": c.And, "OR": c.Or, "XOR": c.Xor, "CMP": c.Cmp,
		"ADC": c.Adc, "SBB": c.Sbb, "TEST": c.Test, "XCHG": c.Xchg, "XADD": c.Xadd, "CMPXCHG": c.Cmpxchg,
	} {
		storesOnly, commutes := op == "XADD" || op == "CMPXCHG", op == "TEST" || op == "XCHG"
		for _, size := range allSizes {
			for _, rm := range integerPlaces {
				_, inMemory := rm.(Address)
				for _, r := range registers {
					emit(size, rm, r)
					c.expect(op, arg{size, rm}, arg{size, r})
					if !inMemory || storesOnly {
						continue
					}
					emit(size, r, rm)
					if commutes {
						c.expect(op, arg{size, rm}, arg{size, r})
					} else {
						c.expect(op, arg{size, r}, arg{size, rm})
					}
				}
				if storesOnly || op == "XCHG" {
					continue
				}
				for _, value := range immediates(size) {
					emit(size, rm, value)
					width := size
					if op == "MOV" && size == S64 && !inMemory && value >= 0 {
						width = S32
					}
					c.expect(op, arg{width, rm}, arg{width, value})
				}
			}
		}
	}
	for _, r := range registers {
		for _, value := range []Imm{math.MinInt64, math.MinInt32 - 1, math.MaxUint32 + 1} {
			c.Mov(S64, r, value)
			c.expect("MOV", arg{S64, r}, arg{S64, value})
		}
	}
}

func TestOneOperand(t *testing.T) {
	c := newChecker(t)
	for _, rm := range integerPlaces {
		for _, size := range allSizes {
			for op, emit := range map[string]func(Size, Operand){
				"INC": c.Inc, "DEC": c.Dec, "NEG": c.Neg, "NOT": c.Not,
				"MUL": c.Mul, "IMUL": c.ImulWide, "DIV": c.Div, "IDIV": c.Idiv,
			} {
				emit(size, rm)
				c.expect(op, arg{size, rm})
			}
			for op, emit := range map[string]func(Size, Operand, Operand){
				"SHL": c.Shl, "SHR": c.Shr, "SAR": c.Sar, "ROL": c.Rol, "ROR": c.Ror,
			} {
				for _, count := range []Operand{Imm(1), Imm(63), RCX} {
					emit(size, rm, count)
					c.expect(op, arg{size, rm}, arg{S8, count})
				}
			}
		}
		for _, size := range wideSizes {
			c.Btc(size, rm, 15)
			c.expect("BTC", arg{size, rm}, arg{S8, Imm(15)})
		}
		for op, emit := range map[string]func(Operand){"PUSH": c.Push, "POP": c.Pop, "JMP": c.JmpTo, "CALL": c.CallTo} {
			emit(rm)
			c.expect(op, arg{S64, rm})
		}
		for cond, name := range conditions {
			c.Set(Condition(cond), rm)
			c.expect("SET"+name, arg{S8, rm})
		}
	}
	for _, r := range registers {
		for _, size := range wordSizes {
			c.Bswap(size, r)
			c.expect("BSWAP", arg{size, r})
		}
	}
	for _, value := range immediates(S64) {
		c.Push(value)
		c.expect("PUSH", arg{S64, value})
	}
}

func TestRegisterDestination(t *testing.T) {
	c := newChecker(t)
	ops := map[string]func(Size, Register, Operand){
		"IMUL": c.Imul, "POPCNT": c.Popcnt, "LZCNT": c.Lzcnt, "TZCNT": c.Tzcnt, "BSF": c.Bsf, "BSR": c.Bsr,
	}
	for cond, name := range conditions {
		ops["CMOV"+name] = func(size Size, dst Register, src Operand) { c.Cmov(Condition(cond), size, dst, src) }
	}
	for _, dst := range registers {
		for _, src := range integerPlaces {
			for _, size := range wideSizes {
				for op, emit := range ops {
					emit(size, dst, src)
					c.expect(op, arg{size, dst}, arg{size, src})
				}
				for _, factor := range []int32{-128, 128} {
					c.ImulImm(size, dst, src, factor)
					c.expect("IMUL", arg{size, dst}, arg{size, src}, arg{size, Imm(factor)})
				}
			}
			for _, from := range []Size{S8, S16} {
				c.Movzx(from, dst, src)
				c.expect("MOVZX", arg{S32, dst}, arg{from, src})
				for _, to := range wordSizes {
					c.Movsx(to, from, dst, src)
					c.expect("MOVSX", arg{to, dst}, arg{from, src})
				}
			}
			c.Movzx(S32, dst, src)
			c.expect("MOV", arg{S32, dst}, arg{S32, src})
			c.Movsx(S64, S32, dst, src)
			c.expect("MOVSXD", arg{S64, dst}, arg{S32, src})
		}
	}
}

func TestFloatingPoint(t *testing.T) {
	c := newChecker(t)
	for size, suffix := range precision {
		move := strings.Replace("MOV"+suffix, "MOVSD", "MOVSD_XMM", 1)
		for _, x := range xmms {
			reg := arg{size, x}
			for _, rm := range floatPlaces {
				for op, emit := range map[string]func(Size, XMM, Operand){
					"ADD": c.Adds, "SUB": c.Subs, "MUL": c.Muls, "DIV": c.Divs, "SQRT": c.Sqrts, "UCOMI": c.Ucomis,
					"MIN": c.Mins, "MAX": c.Maxs,
				} {
					emit(size, x, rm)
					c.expect(op+suffix, reg, arg{size, rm})
				}
				c.Rounds(size, x, rm, 3)
				c.expect("ROUND"+suffix, reg, arg{size, rm}, arg{S8, Imm(3)})
				c.Cvts2s(size, x, rm)
				c.expect("CVT"+precision[12-size]+"2"+suffix, reg, arg{12 - size, rm})
				c.Xorps(x, rm)
				c.expect("XORPS", reg, arg{16, rm})
				c.Andps(x, rm)
				c.expect("ANDPS", reg, arg{16, rm})
				c.Movups(x, rm)
				c.expect("MOVUPS", reg, arg{16, rm})
				c.Movs(size, x, rm)
				if _, inMemory := rm.(Address); inMemory {
					c.expect(move, reg, arg{size, rm})
					c.Movs(size, rm, x)
					c.expect(move, arg{size, rm}, reg)
					c.Movups(rm, x)
					c.expect("MOVUPS", arg{16, rm}, reg)
				} else {
					c.expect("MOVAPS", reg, arg{size, rm})
				}
				for _, to := range wordSizes {
					c.Cvtts2si(to, size, Register(x), rm)
					c.expect("CVTT"+suffix+"2SI", arg{to, Register(x)}, arg{size, rm})
				}
			}
			for _, rm := range integerPlaces {
				op := map[Size]string{S32: "MOVD", S64: "MOVQ"}[size]
				c.Movd(size, x, rm)
				c.expect(op, reg, arg{size, rm})
				c.Movd(size, rm, x)
				c.expect(op, arg{size, rm}, reg)
				for _, from := range wordSizes {
					c.Cvtsi2s(size, from, x, rm)
					c.expect("CVTSI2"+suffix, reg, arg{from, rm})
				}
			}
		}
	}
}

func TestFusedMultiplyAdd(t *testing.T) {
	c := newChecker(t)
	for size, suffix := range precision {
		for _, dst := range xmms {
			for _, x := range xmms {
				for _, y := range floatPlaces {
					c.Fma231(size, dst, x, y)
					c.expect("VFMADD231"+suffix, arg{size, dst}, arg{size, x}, arg{0, y})
				}
			}
		}
	}
}

func TestNoOperands(t *testing.T) {
	c := newChecker(t)
	for op, emit := range map[string]func(){
		"RET": c.Ret, "LEAVE": c.Leave, "PAUSE": c.Pause, "MFENCE": c.Mfence, "UD2": c.Ud2, "NOP": c.Nop,
		"CDQ": func() { c.SignExtendAccumulator(S32) }, "CQO": func() { c.SignExtendAccumulator(S64) },
	} {
		emit()
		c.expect(op)
	}
	c.Int3()
	c.expect("INT", arg{S8, Imm(3)})
}

func TestExactBytes(t *testing.T) {
	for want, emit := range map[string]func(*Assembler){
		"b800000000":       func(a *Assembler) { a.Mov(S64, RAX, Imm(0)) },
		"b9ffffffff":       func(a *Assembler) { a.Mov(S64, RCX, Imm(math.MaxUint32)) },
		"48c7c1ffffffff":   func(a *Assembler) { a.Mov(S64, RCX, Imm(-1)) },
		"83e1f0":           func(a *Assembler) { a.And(S32, RCX, Imm(0xfffffff0)) },
		"0580000000":       func(a *Assembler) { a.Add(S32, RAX, Imm(128)) },
		"a801":             func(a *Assembler) { a.Test(S8, RAX, Imm(1)) },
		"d1e0":             func(a *Assembler) { a.Shl(S32, RAX, Imm(1)) },
		"8b03":             func(a *Assembler) { a.Mov(S32, RAX, At(RBX, 0)) },
		"8b4380":           func(a *Assembler) { a.Mov(S32, RAX, At(RBX, -128)) },
		"6a80":             func(a *Assembler) { a.Push(Imm(-128)) },
		"f0480fb10f":       func(a *Assembler) { a.Lock(); a.Cmpxchg(S64, At(RDI, 0), RCX) },
		"0807060504030201": func(a *Assembler) { a.Data64(0x0102030405060708) },
	} {
		a := New(0)
		emit(a)
		if got := fmt.Sprintf("%x", a.Finish()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
