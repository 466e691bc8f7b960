package x86

import (
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

func TestBranchesReachTheirLabels(t *testing.T) {
	const origin = 0x10000
	type branch struct {
		op          string
		emit        func(*Assembler, Label)
		short, long int // Lengths.
	}
	branches := []branch{
		{"JMP", (*Assembler).Jmp, 2, 5},
		{"CALL", (*Assembler).Call, 5, 5},
		{"LEA", func(a *Assembler, l Label) { a.LeaLabel(R10, l) }, 7, 7},
	}
	for cond, name := range conditions {
		branches = append(branches, branch{"J" + name, func(a *Assembler, l Label) { a.Jcc(Condition(cond), l) }, 2, 6})
	}
	check := func(a *Assembler, op string, length int, target Label) {
		t.Helper()
		inst, err := x86asm.Decode(a.Finish(), 64)
		distance, _ := inst.Args[0].(x86asm.Rel)
		if m, ok := inst.Args[1].(x86asm.Mem); ok && m.Base == x86asm.RIP && inst.Args[0] == x86asm.R10 {
			distance = x86asm.Rel(m.Disp)
		}
		reached := uint32(origin + inst.Len + int(distance))
		if err != nil || inst.Op.String() != op || inst.Len != length || reached != a.OffsetOf(target) {
			t.Errorf("got %v (%v) in %d bytes; want %s to %#x in %d", inst, err, inst.Len, op, a.OffsetOf(target), length)
		}
	}
	for _, b := range branches {
		for offset, length := range map[uint32]int{
			0: b.long, origin - 127: b.long, origin - 126: b.short, origin + 129: b.short, origin + 130: b.long,
		} {
			a := New(origin)
			target := a.LabelAt(offset)
			b.emit(a, target)
			check(a, b.op, length, target)
		}
		a := New(origin)
		forward := a.NewLabel()
		b.emit(a, forward)
		a.Nop()
		a.Bind(forward)
		check(a, b.op, b.long, forward)
	}
	a := New(origin)
	forward := a.NewLabel()
	a.JccShort(Less.Negate(), forward)
	a.Align(128)
	a.Nop()
	a.Bind(forward)
	check(a, "JGE", 2, forward)
}

func TestAlign(t *testing.T) {
	for origin := range uint32(33) {
		a := New(origin)
		a.Align(32)
		if want := (origin + 31) &^ 31; a.Offset() != want {
			t.Errorf("from %d: offset %d, want %d", origin, a.Offset(), want)
		}
		for code := a.Finish(); len(code) > 0; {
			inst, err := x86asm.Decode(code, 64)
			if err != nil || inst.Op != x86asm.NOP {
				t.Fatalf("from %d: % x is no nop", origin, code)
			}
			code = code[inst.Len:]
		}
	}
}

func TestMisusePanics(t *testing.T) {
	for want, emit := range map[string]func(*Assembler){
		"label is not bound":   func(a *Assembler) { a.Jmp(a.NewLabel()) },
		"bound twice":          func(a *Assembler) { a.Bind(a.Here()) },
		"not bound":            func(a *Assembler) { a.OffsetOf(a.NewLabel()) },
		"zero Label":           func(a *Assembler) { a.Call(0) },
		"cannot reach 0x82":    func(a *Assembler) { a.JmpShort(a.LabelAt(130)) },
		"cannot reach 0xf000":  func(a *Assembler) { a.Call(a.LabelAt(0xf0000000)) },
		"must be a Register":   func(a *Assembler) { a.Mov(S32, At(RAX, 0), At(RBX, 0)) },
		"must be an XMM":       func(a *Assembler) { a.Adds(S32, X0, RAX) },
		"32 signed bits":       func(a *Assembler) { a.And(S64, RAX, Imm(1<<31)) },
		"fit the operand size": func(a *Assembler) { a.Cmp(S8, RAX, Imm(256)) },
		"not RSP":              func(a *Assembler) { a.Push(Indexed(RAX, RSP, 1, 0)) },
		"scale":                func(a *Assembler) { a.Push(Indexed(RAX, RBX, 3, 0)) },
		"Imm or RCX":           func(a *Assembler) { a.Shl(S32, RAX, RBX) },
		"no byte form":         func(a *Assembler) { a.Imul(S8, RAX, RBX) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got, _ := recover().(string); !strings.Contains(got, want) {
					t.Errorf("panic %q", got)
				}
			}()
			a := New(0)
			emit(a)
			a.Finish()
		})
	}
}

// emitMix uses operands that are not constants, which Go would box on the heap
// if they escaped.
func emitMix(a *Assembler, n int32) {
	a.Reset(0)
	top, done := a.Here(), a.NewLabel()
	memory := Indexed(R15, RAX, 8, n)
	a.Mov(S64, RAX, memory)
	a.Mov(S32, memory, Imm(n))
	a.Add(S64, memory, Imm(n))
	a.Test(S32, memory, Imm(n))
	a.Movsx(S64, S32, RBX, memory)
	a.Shl(S32, memory, Imm(n&31))
	a.Movs(S64, memory, X1)
	a.Fma231(S64, X0, X1, memory)
	a.Push(memory)
	a.Jcc(Equal, done)
	a.Jmp(top)
	a.Bind(done)
	a.Finish()
}

func TestEncodingDoesNotAllocate(t *testing.T) {
	a := New(0)
	if n := testing.AllocsPerRun(100, func() { emitMix(a, 1000) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkEncoding(b *testing.B) {
	a := New(0)
	for b.Loop() {
		emitMix(a, 1000)
	}
}
