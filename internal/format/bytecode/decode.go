package bytecode

import (
	"encoding/binary"
	"errors"
	"iter"
)

// The ways in which an instruction can be malformed.
var (
	ErrOpcode    = errors.New("illegal opcode")
	ErrTruncated = errors.New("instruction runs past the end of the code")
	ErrWide      = errors.New("illegal opcode after wide")
	ErrSwitch    = errors.New("switch has a negative number of cases")
)

// Instruction is a decoded instruction in normal form; see [Decode].
type Instruction struct {
	Op        Op
	BCI, Next int
	Index     int   // local slot, pool index or newarray's type code
	Value     int32 // pushed constant, iinc's delta, dimensions, invokeinterface's count or tableswitch's lowest key
	Target    int   // branch target or switch default: absolute, and not checked

	cases []byte // a switch's table
}

// Decode decodes the instruction at bci, and folds the short and long forms of
// an operation into one: wide disappears; iload_n is Iload, and so for all loads
// and stores; iconst_n and bipush are Sipush; ldc_w is Ldc; goto_w is Goto; and
// jsr_w is Jsr.
func Decode(code []byte, bci int) (Instruction, error) {
	if uint(bci) >= uint(len(code)) {
		return Instruction{}, ErrTruncated
	}
	b := code[bci:]
	op := Op(b[0])
	in := Instruction{Op: op, BCI: bci, Next: bci + fixedLength(op)}
	if in.Next > len(code) {
		return in, ErrTruncated
	}
	switch op {
	case IconstM1, Iconst0, Iconst1, Iconst2, Iconst3, Iconst4, Iconst5:
		in.Op, in.Value = Sipush, int32(op)-int32(Iconst0)
	case Bipush:
		in.Op, in.Value = Sipush, int32(int8(b[1]))
	case Sipush:
		in.Value = s2(b[1:])
	case Ldc, Iload, Lload, Fload, Dload, Aload, Istore, Lstore, Fstore, Dstore, Astore, Ret, Newarray:
		in.Index = int(b[1])
	case LdcW:
		in.Op, in.Index = Ldc, u2(b[1:])
	case Ldc2W, Getstatic, Putstatic, Getfield, Putfield, Invokevirtual, Invokespecial, Invokestatic, Invokedynamic,
		New, Anewarray, Checkcast, Instanceof:
		in.Index = u2(b[1:])
	case Invokeinterface, Multianewarray:
		in.Index, in.Value = u2(b[1:]), int32(b[3])
	case Iinc:
		in.Index, in.Value = int(b[1]), int32(int8(b[2]))
	case GotoW, JsrW:
		in.Op, in.Target = op-GotoW+Goto, bci+int(s4(b[1:]))
	case Wide:
		err := in.decodeWide(b)
		return in, err
	case Tableswitch, Lookupswitch:
		err := in.decodeSwitch(code)
		return in, err
	default:
		switch {
		case Iload0 <= op && op <= Aload3:
			in.Op, in.Index = Iload+(op-Iload0)/4, int(op-Iload0)%4
		case Istore0 <= op && op <= Astore3:
			in.Op, in.Index = Istore+(op-Istore0)/4, int(op-Istore0)%4
		case op.IsBranch():
			in.Target = bci + int(s2(b[1:]))
		case op >= OpCount:
			return in, ErrOpcode
		}
	}
	return in, nil
}

// fixedLength returns an instruction's length, or its least if it varies.
func fixedLength(op Op) int {
	switch op {
	case Bipush, Ldc, Iload, Lload, Fload, Dload, Aload, Istore, Lstore, Fstore, Dstore, Astore, Ret, Newarray:
		return 2
	case Sipush, LdcW, Ldc2W, Iinc, Ifeq, Ifne, Iflt, Ifge, Ifgt, Ifle,
		IfIcmpeq, IfIcmpne, IfIcmplt, IfIcmpge, IfIcmpgt, IfIcmple, IfAcmpeq, IfAcmpne, Goto, Jsr, Ifnull, Ifnonnull,
		Getstatic, Putstatic, Getfield, Putfield, Invokevirtual, Invokespecial, Invokestatic,
		New, Anewarray, Checkcast, Instanceof:
		return 3
	case Wide, Multianewarray:
		return 4
	case Invokeinterface, Invokedynamic, GotoW, JsrW:
		return 5
	default:
		return 1
	}
}

func (in *Instruction) decodeWide(b []byte) error {
	in.Op, in.Index = Op(b[1]), u2(b[2:])
	switch in.Op {
	case Iload, Lload, Fload, Dload, Aload, Istore, Lstore, Fstore, Dstore, Astore, Ret:
		return nil
	case Iinc:
		if len(b) < 6 {
			return ErrTruncated
		}
		in.Value, in.Next = s2(b[4:]), in.BCI+6
		return nil
	default:
		return ErrWide
	}
}

func (in *Instruction) decodeSwitch(code []byte) error {
	operands := (in.BCI + 4) &^ 3
	table := operands + 8
	if in.Op == Tableswitch {
		table += 4
	}
	if table > len(code) {
		return ErrTruncated
	}
	in.Target = in.BCI + int(s4(code[operands:]))
	count := int64(s4(code[operands+4:]))
	if in.Op == Tableswitch {
		low, high := s4(code[operands+4:]), s4(code[operands+8:])
		if high < low {
			return ErrSwitch
		}
		in.Value, count = low, int64(high)-int64(low)+1
	}
	size := count * int64(in.caseSize())
	switch {
	case size < 0:
		return ErrSwitch
	case size > int64(len(code)-table):
		return ErrTruncated
	}
	in.Next = table + int(size)
	in.cases = code[table:in.Next]
	return nil
}

func (in Instruction) caseSize() int {
	if in.Op == Tableswitch {
		return 4
	}
	return 8
}

// CaseCount returns the number of a switch's cases, without the default.
func (in Instruction) CaseCount() int { return len(in.cases) / in.caseSize() }

// Cases yields the key and the absolute target of each case of a switch, in
// order. For any other instruction it yields nothing.
func (in Instruction) Cases() iter.Seq2[int32, int] {
	return func(yield func(int32, int) bool) {
		size := in.caseSize()
		for key, rest := in.Value, in.cases; len(rest) > 0; key, rest = key+1, rest[size:] {
			if in.Op == Lookupswitch {
				key = s4(rest)
			}
			if !yield(key, in.BCI+int(s4(rest[size-4:]))) {
				return
			}
		}
	}
}

// Targets yields where the instruction may branch to: its Target, then those of its cases.
func (in Instruction) Targets() iter.Seq[int] {
	return func(yield func(int) bool) {
		if !in.Op.IsBranch() || !yield(in.Target) {
			return
		}
		for _, target := range in.Cases() {
			if !yield(target) {
				return
			}
		}
	}
}

func u2(b []byte) int   { return int(binary.BigEndian.Uint16(b)) }
func s2(b []byte) int32 { return int32(int16(binary.BigEndian.Uint16(b))) }
func s4(b []byte) int32 { return int32(binary.BigEndian.Uint32(b)) }
