package bytecode

import "github.com/bromovm/bromo/internal/format/classfile"

// Effect returns the operands that an opcode in normal form pops, bottom first,
// and the result that it pushes, as descriptor letters. A return address counts
// as I when jsr pushes it and as L when astore pops it.
//
// The result is 0 where the opcode alone does not decide: see [Op.Shuffle] and
// [Instruction.Effect].
func (op Op) Effect() (operands string, result classfile.Kind) {
	e := effects[op]
	if e == "" {
		return "", 0
	}
	return e[:len(e)-2], classfile.Kind(e[len(e)-1])
}

// effects is constant. Each entry is "operands>result".
var effects = [256]string{
	Nop: ">V", AconstNull: ">L", Sipush: ">I", Lconst0: ">J", Lconst1: ">J",
	Fconst0: ">F", Fconst1: ">F", Fconst2: ">F", Dconst0: ">D", Dconst1: ">D",

	Iload: ">I", Lload: ">J", Fload: ">F", Dload: ">D", Aload: ">L",
	Istore: "I>V", Lstore: "J>V", Fstore: "F>V", Dstore: "D>V", Astore: "L>V", Iinc: ">V",

	Iaload: "LI>I", Laload: "LI>J", Faload: "LI>F", Daload: "LI>D",
	Aaload: "LI>L", Baload: "LI>I", Caload: "LI>I", Saload: "LI>I",
	Iastore: "LII>V", Lastore: "LIJ>V", Fastore: "LIF>V", Dastore: "LID>V",
	Aastore: "LIL>V", Bastore: "LII>V", Castore: "LII>V", Sastore: "LII>V",

	Iadd: "II>I", Isub: "II>I", Imul: "II>I", Idiv: "II>I", Irem: "II>I", Ineg: "I>I",
	Ladd: "JJ>J", Lsub: "JJ>J", Lmul: "JJ>J", Ldiv: "JJ>J", Lrem: "JJ>J", Lneg: "J>J",
	Fadd: "FF>F", Fsub: "FF>F", Fmul: "FF>F", Fdiv: "FF>F", Frem: "FF>F", Fneg: "F>F",
	Dadd: "DD>D", Dsub: "DD>D", Dmul: "DD>D", Ddiv: "DD>D", Drem: "DD>D", Dneg: "D>D",
	Ishl: "II>I", Ishr: "II>I", Iushr: "II>I", Iand: "II>I", Ior: "II>I", Ixor: "II>I",
	Lshl: "JI>J", Lshr: "JI>J", Lushr: "JI>J", Land: "JJ>J", Lor: "JJ>J", Lxor: "JJ>J",

	I2l: "I>J", I2f: "I>F", I2d: "I>D", I2b: "I>I", I2c: "I>I", I2s: "I>I",
	L2i: "J>I", L2f: "J>F", L2d: "J>D", F2i: "F>I", F2l: "F>J", F2d: "F>D", D2i: "D>I", D2l: "D>J", D2f: "D>F",
	Lcmp: "JJ>I", Fcmpl: "FF>I", Fcmpg: "FF>I", Dcmpl: "DD>I", Dcmpg: "DD>I",

	Ifeq: "I>V", Ifne: "I>V", Iflt: "I>V", Ifge: "I>V", Ifgt: "I>V", Ifle: "I>V",
	IfIcmpeq: "II>V", IfIcmpne: "II>V", IfIcmplt: "II>V", IfIcmpge: "II>V", IfIcmpgt: "II>V", IfIcmple: "II>V",
	IfAcmpeq: "LL>V", IfAcmpne: "LL>V", Ifnull: "L>V", Ifnonnull: "L>V",
	Goto: ">V", Jsr: ">I", Ret: ">V", Tableswitch: "I>V", Lookupswitch: "I>V",
	Ireturn: "I>V", Lreturn: "J>V", Freturn: "F>V", Dreturn: "D>V", Areturn: "L>V", Return: ">V", Athrow: "L>V",

	New: ">L", Newarray: "I>L", Anewarray: "I>L", Arraylength: "L>I",
	Checkcast: "L>L", Instanceof: "L>I", Monitorenter: "L>V", Monitorexit: "L>V",
}

// Shuffle describes the pop, dup and swap family, which take slots of any type
// off the stack and put some back. Each byte of put, bottom first, numbers a
// taken slot from the lowest. For other opcodes take is 0.
func (op Op) Shuffle() (take int, put string) {
	switch op {
	case Pop:
		return 1, ""
	case Pop2:
		return 2, ""
	case Dup:
		return 1, "\x00\x00"
	case DupX1:
		return 2, "\x01\x00\x01"
	case DupX2:
		return 3, "\x02\x00\x01\x02"
	case Dup2:
		return 2, "\x00\x01\x00\x01"
	case Dup2X1:
		return 3, "\x01\x02\x00\x01\x02"
	case Dup2X2:
		return 4, "\x02\x03\x00\x01\x02\x03"
	case Swap:
		return 2, "\x01\x00"
	default:
		return 0, ""
	}
}

// Effect returns how many slots the instruction pops and what it pushes, which
// may be Void. It is not for the opcodes that have an [Op.Shuffle].
func (in Instruction) Effect(pool classfile.Pool) (pops int, result classfile.Kind) {
	index := classfile.Index(in.Index)
	switch in.Op {
	case Ldc, Ldc2W:
		return 0, pool.ConstantKind(index)
	case Multianewarray:
		return int(in.Value), classfile.Reference
	case Getstatic, Getfield, Putstatic, Putfield:
		_, _, descriptor := pool.Member(index)
		if in.Op == Getfield || in.Op == Putfield {
			pops = 1
		}
		if in.Op == Getfield || in.Op == Getstatic {
			return pops, classfile.KindOf(descriptor)
		}
		return pops + classfile.KindOf(descriptor).Slots(), classfile.Void
	case Invokevirtual, Invokespecial, Invokeinterface, Invokestatic, Invokedynamic:
		_, descriptor := pool.NameAndType(pool.NameAndTypeIndex(index))
		if in.Op != Invokestatic && in.Op != Invokedynamic {
			pops = 1
		}
		return pops + classfile.ParameterSlots(descriptor), classfile.KindOf(classfile.Result(descriptor))
	default:
		operands, result := in.Op.Effect()
		for i := range len(operands) {
			pops += classfile.Kind(operands[i]).Slots()
		}
		return pops, result
	}
}

// Stored returns how many local variables, from Index on, an opcode in normal
// form overwrites with a value from the stack.
func (op Op) Stored() int {
	switch op {
	case Istore, Fstore, Astore:
		return 1
	case Lstore, Dstore:
		return 2
	default:
		return 0
	}
}
