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
func Decode(code []byte, bci int) (in Instruction, err error) {
	err = in.Decode(code, bci)
	return in, err
}

// Decode is the function of that name, for loops over whole methods: copying an instruction costs more than decoding it.
func (in *Instruction) Decode(code []byte, bci int) error {
	const longest = 6 // but for a switch
	*in = Instruction{BCI: bci}
	if uint(bci) >= uint(len(code)) {
		return ErrTruncated
	}
	b := code[bci:]
	if len(b) < longest {
		var padded [longest]byte
		copy(padded[:], b)
		b = padded[:]
	}
	op, length := Op(b[0]), 1
	in.Op = op
	var err error
	switch op {
	case IconstM1, Iconst0, Iconst1, Iconst2, Iconst3, Iconst4, Iconst5:
		in.Op, in.Value = Sipush, int32(op)-int32(Iconst0)
	case Bipush:
		in.Op, in.Value, length = Sipush, int32(int8(b[1])), 2
	case Sipush:
		in.Value, length = s2(b[1:]), 3
	case Ldc, Iload, Lload, Fload, Dload, Aload, Istore, Lstore, Fstore, Dstore, Astore, Ret, Newarray:
		in.Index, length = int(b[1]), 2
	case LdcW:
		in.Op, in.Index, length = Ldc, u2(b[1:]), 3
	case Ldc2W, Getstatic, Putstatic, Getfield, Putfield, Invokevirtual, Invokespecial, Invokestatic,
		New, Anewarray, Checkcast, Instanceof:
		in.Index, length = u2(b[1:]), 3
	case Invokedynamic:
		in.Index, length = u2(b[1:]), 5
	case Invokeinterface:
		in.Index, in.Value, length = u2(b[1:]), int32(b[3]), 5
	case Multianewarray:
		in.Index, in.Value, length = u2(b[1:]), int32(b[3]), 4
	case Iinc:
		in.Index, in.Value, length = int(b[1]), int32(int8(b[2])), 3
	case Ifeq, Ifne, Iflt, Ifge, Ifgt, Ifle, IfIcmpeq, IfIcmpne, IfIcmplt, IfIcmpge, IfIcmpgt, IfIcmple,
		IfAcmpeq, IfAcmpne, Goto, Jsr, Ifnull, Ifnonnull:
		in.Target, length = bci+int(s2(b[1:])), 3
	case GotoW, JsrW:
		in.Op, in.Target, length = op-GotoW+Goto, bci+int(s4(b[1:])), 5
	case Wide:
		length, err = in.decodeWide(b)
	case Tableswitch, Lookupswitch:
		in.Next = bci + 1
		return in.decodeSwitch(code)
	default:
		switch {
		case Iload0 <= op && op <= Aload3:
			in.Op, in.Index = Iload+(op-Iload0)/4, int(op-Iload0)%4
		case Istore0 <= op && op <= Astore3:
			in.Op, in.Index = Istore+(op-Istore0)/4, int(op-Istore0)%4
		case op >= OpCount:
			err = ErrOpcode
		}
	}
	if in.Next = bci + length; in.Next > len(code) {
		return ErrTruncated
	}
	return err
}

func (in *Instruction) decodeWide(b []byte) (length int, _ error) {
	in.Op, in.Index = Op(b[1]), u2(b[2:])
	switch in.Op {
	case Iload, Lload, Fload, Dload, Aload, Istore, Lstore, Fstore, Dstore, Astore, Ret:
		return 4, nil
	case Iinc:
		in.Value = s2(b[4:])
		return 6, nil
	default:
		return 4, ErrWide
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
