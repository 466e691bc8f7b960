package verify

// The static constraints (JVMS 4.9.1), which hold even for code that is never reached.

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// primitiveArrays gives the element of newarray's type codes, from firstArrayCode on.
const (
	primitiveArrays = "ZCFDBSIJ"
	firstArrayCode  = 4
)

func (v *verifier) findInstructions() {
	v.starts = append(v.starts, make([]bool, len(v.code.Bytes))...)
	for bci := 0; bci < len(v.code.Bytes) && v.err == nil; bci = v.in.Next {
		v.starts[bci] = true
		v.decode(bci)
	}
	v.in = bytecode.Instruction{}
}

// decode makes the instruction at bci the current one.
func (v *verifier) decode(bci int) {
	if err := v.in.Decode(v.code.Bytes, bci); err != nil {
		v.failBecause(fmt.Sprintf("Bad instruction: %x", uint8(v.rawOp())), err.Error())
	}
}

func (v *verifier) checkHandlerTable() {
	for i := 0; i < v.code.Handlers.Len() && v.err == nil; i++ {
		switch h := v.code.Handlers.At(i); {
		case !v.isStart(int(h.Start)):
			v.malformed("Illegal exception table start_pc %d", h.Start)
		case !v.isStart(int(h.End)) && int(h.End) != len(v.code.Bytes):
			v.malformed("Illegal exception table end_pc %d", h.End)
		case !v.isStart(int(h.Target)):
			v.malformed("Illegal exception table handler_pc %d", h.Target)
		case !v.assignable(v.caught(h.Catch), throwableType):
			v.fail(fmt.Sprint("Catch type is not a subclass of Throwable in exception handler ", h.Target))
		}
	}
}

// caught returns the type of the exception that a handler receives.
func (v *verifier) caught(class classfile.Index) vtype {
	if class == 0 {
		return throwableType
	}
	return v.classType(class)
}

func (v *verifier) index() classfile.Index { return classfile.Index(v.in.Index) }

// checkOperands checks what the current instruction says in its own bytes.
func (v *verifier) checkOperands() {
	switch op := v.in.Op; op {
	case bytecode.Iload, bytecode.Fload, bytecode.Aload, bytecode.Istore, bytecode.Fstore, bytecode.Astore, bytecode.Iinc, bytecode.Ret:
		v.checkLocalIndex(v.in.Index)
	case bytecode.Lload, bytecode.Dload, bytecode.Lstore, bytecode.Dstore:
		v.checkLocalIndex(v.in.Index + 1)
	case bytecode.Ldc, bytecode.Ldc2W:
		v.checkConstant()
	case bytecode.Tableswitch, bytecode.Lookupswitch:
		v.checkSwitch()
	case bytecode.Getstatic, bytecode.Putstatic, bytecode.Getfield, bytecode.Putfield:
		v.checkEntry(v.pool.Tag(v.index()) == classfile.TagFieldref)
		if class, _, _ := v.pool.Member(v.index()); !v.inferring && classfile.Dimensions(v.pool.ClassName(class)) > 0 {
			v.fail(fmt.Sprintf("Expecting reference to class in class %s at constant pool index %d", v.class.Name(), v.in.Index))
		}
	case bytecode.Invokevirtual, bytecode.Invokespecial, bytecode.Invokestatic, bytecode.Invokeinterface, bytecode.Invokedynamic:
		v.checkCall()
	case bytecode.New, bytecode.Anewarray, bytecode.Multianewarray, bytecode.Checkcast, bytecode.Instanceof:
		v.checkClassOperand()
	case bytecode.Newarray:
		if uint(v.in.Index-firstArrayCode) >= uint(len(primitiveArrays)) {
			v.fail("Illegal newarray instruction")
		}
	default:
	}
}

func (v *verifier) checkLocalIndex(i int) {
	if i >= int(v.code.MaxLocals) {
		v.failBecause("Illegal local variable number", fmt.Sprintf("Local index %d is invalid", i))
	}
}

// checkEntry fails unless the current instruction's pool entry is of a kind that suits it.
func (v *verifier) checkEntry(suits bool) {
	switch {
	case suits:
	case v.in.Index == 0 || v.in.Index >= v.pool.Len():
		v.fail(fmt.Sprintf("Illegal constant pool index %d in class %s", v.in.Index, v.class.Name()))
	default:
		v.fail(fmt.Sprintf("Illegal type at constant pool entry %d in class %s", v.in.Index, v.class.Name()))
	}
}

func (v *verifier) checkConstant() {
	tag := v.pool.Tag(v.index())
	_, kind := v.in.Effect(v.pool)
	v.checkEntry(tag.IsLoadable() && (kind.Slots() == 2) == (v.in.Op == bytecode.Ldc2W) &&
		(tag != classfile.TagClass || v.class.Major >= classfile.Java5))
}

func (v *verifier) checkSwitch() {
	padding := v.code.Bytes[v.in.BCI+1 : (v.in.BCI+4)&^3]
	if v.class.Major < classfile.Java7 && slices.ContainsFunc(padding, func(b byte) bool { return b != 0 }) {
		v.fail("Nonzero padding byte in lookupswitch or tableswitch")
	}
	previous := int64(math.MinInt64)
	for key := range v.in.Cases() {
		if int64(key) <= previous {
			v.fail("Bad lookupswitch instruction")
		}
		previous = int64(key)
	}
}

func (v *verifier) checkCall() {
	op, tag, operands := v.in.Op, v.pool.Tag(v.index()), v.code.Bytes[v.in.BCI:v.in.Next]
	name, descriptor := v.pool.NameAndType(v.pool.NameAndTypeIndex(v.index()))
	switch op {
	case bytecode.Invokedynamic:
		v.checkEntry(tag == classfile.TagInvokeDynamic)
		if operands[3] != 0 || operands[4] != 0 {
			v.fail("Third and fourth operand bytes of invokedynamic must be zero")
		}
	case bytecode.Invokeinterface:
		v.checkEntry(tag == classfile.TagInterfaceMethodref)
		if int(v.in.Value) != 1+classfile.ParameterSlots(descriptor) {
			v.fail("Inconsistent args count operand in invokeinterface")
		} else if operands[4] != 0 {
			v.fail("Fourth operand byte of invokeinterface must be zero")
		}
	default:
		v.checkEntry(tag == classfile.TagMethodref ||
			tag == classfile.TagInterfaceMethodref && op != bytecode.Invokevirtual && v.class.Major >= classfile.Java8)
	}
	switch {
	case !strings.HasPrefix(name, "<"):
	case name != "<init>" || op != bytecode.Invokespecial:
		v.fail("Illegal call to internal method")
	case !strings.HasSuffix(descriptor, ")V"):
		v.fail("Return type must be void in <init> method")
	}
}

func (v *verifier) checkClassOperand() {
	v.checkEntry(v.pool.Tag(v.index()) == classfile.TagClass)
	switch dimensions := classfile.Dimensions(v.pool.ClassName(v.index())); {
	case v.in.Op == bytecode.New && dimensions > 0:
		v.fail("Illegal new instruction")
	case v.in.Op == bytecode.Anewarray && dimensions >= classfile.MaxDimensions:
		v.fail("Illegal anewarray instruction, array has more than 255 dimensions")
	case v.in.Op == bytecode.Multianewarray && (v.in.Value == 0 || int(v.in.Value) > dimensions):
		v.fail("Illegal dimension in multianewarray instruction")
	}
}
