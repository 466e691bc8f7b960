package interp

import (
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// Op is an operation of threaded code. Those below 256 are the bytecodes of the same number.
type Op uint16

const maxOps = 1024

// state says what is in the top-of-stack register. References are 32 bits, and so share a state with int.
type state uint8

const (
	void   state = iota // nothing
	word                // an int or a reference, in Tos
	long                // in Tos
	float               // in FloatTos
	double              // in FloatTos
	states
)

func stateOf(kind classfile.Kind) state {
	switch kind {
	case classfile.Void:
		return void
	case classfile.Long:
		return long
	case classfile.Float:
		return float
	case classfile.Double:
		return double
	default:
		return word
	}
}

// access is a way to read or write a field.
type access uint8

const (
	accessBoolean access = iota
	accessByte
	accessChar
	accessShort
	accessInt
	accessLong
	accessFloat
	accessDouble
	accessReference
	accesses
)

// accessKinds gives the kind of each access.
const accessKinds = "ZBCSIJFDL"

func (a access) kind() classfile.Kind { return classfile.Kind(accessKinds[a]) }

// CallKind is a way to find the method that an invocation runs.
type CallKind uint8

// The kinds of call. The last two go to a link.Target.
const (
	CallStatic CallKind = iota
	CallDirect
	CallVirtual
	CallInterface
	CallChecked // one of the last three, after a check of the receiver: see checkedCall
	CallHandle
	CallDynamic
	callKinds
)

// The operations that are not bytecodes.
const (
	opLoop       Op = 256 + iota // starts each loop, and polls
	opGotoLoop                   // a goto to an opLoop
	opRelease                    // comes before each return of a method that takes locks
	opToBoolean                  // narrows an int that is returned as a boolean
	opWord                       // a constant
	opLong                       //
	opDouble                     //
	opReference                  // a resolved constant, in a cell
	opNew                        // the resolved forms
	opMultiArray                 //
	opCheckcast                  //
	opInstanceof                 //

	// An instruction that needs a class which is being initialized. Its small operand is its quick operation.
	opEarlyField
	opEarlyCall
	opEarlyNew

	opFields // see fieldOp
	opCalls  = opFields + 2*Op(fieldActions)*Op(accesses)
	opFused  = opCalls + Op(callKinds)*Op(states)
)

// fieldAction is what an instruction does to a field.
type fieldAction uint8

const (
	get fieldAction = iota
	getVolatile
	put
	putVolatile
	fieldActions
)

func fieldOp(static bool, action fieldAction, a access) Op {
	if action < put && a == accessReference {
		a = accessInt
	} else if action < put && a == accessBoolean {
		a = accessByte
	}
	if static {
		action += fieldActions
	}
	return opFields + Op(action)*Op(accesses) + Op(a)
}

func callOp(kind CallKind, result state) Op { return opCalls + Op(kind)*Op(states) + Op(result) }

// sameAs maps a bytecode to another that has the same effect on 32-bit slots.
func sameAs(op bytecode.Op) bytecode.Op {
	switch op {
	case bytecode.AconstNull:
		return bytecode.Sipush
	case bytecode.Aload:
		return bytecode.Iload
	case bytecode.Astore:
		return bytecode.Istore
	case bytecode.Aaload:
		return bytecode.Iaload
	case bytecode.Sastore:
		return bytecode.Castore
	case bytecode.Areturn:
		return bytecode.Ireturn
	case bytecode.Ifnull:
		return bytecode.Ifeq
	case bytecode.Ifnonnull:
		return bytecode.Ifne
	case bytecode.IfAcmpeq:
		return bytecode.IfIcmpeq
	case bytecode.IfAcmpne:
		return bytecode.IfIcmpne
	default:
		return op
	}
}
