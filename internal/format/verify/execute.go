package verify

import (
	"fmt"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// execute applies the current instruction, which has passed checkOperands, to
// the current frame. Where control goes next is the caller's concern.
func (v *verifier) execute() {
	switch op := v.in.Op; {
	case bytecode.Iload <= op && op <= bytecode.Aload:
		_, kind := op.Effect()
		v.push(v.readLocal(kindType(kind)))
	case bytecode.Istore <= op && op <= bytecode.Astore:
		v.storeLocal()
	case bytecode.Iaload <= op && op <= bytecode.Saload:
		v.pop(intType)
		v.push(v.popArray(classfile.Kind(arrayElements[op-bytecode.Iaload])))
	case bytecode.Iastore <= op && op <= bytecode.Sastore:
		kind := classfile.Kind(arrayElements[op-bytecode.Iastore])
		v.pop(kindType(kind))
		v.pop(intType)
		v.popArray(kind)
	case bytecode.Pop <= op && op <= bytecode.Swap:
		v.shuffle()
	case bytecode.Ireturn <= op && op <= bytecode.Return:
		v.leave()
	case bytecode.Getstatic <= op && op <= bytecode.Putfield:
		v.accessField()
	case bytecode.Invokevirtual <= op && op <= bytecode.Invokedynamic:
		v.call()
	default:
		v.executeOther()
	}
}

// arrayElements gives the elements of the array loads, and of the stores, in the opcodes' order.
const arrayElements = "IJFDLBCS"

func (v *verifier) executeOther() {
	switch v.in.Op {
	case bytecode.AconstNull:
		v.push(null)
	case bytecode.Ldc, bytecode.Ldc2W:
		v.push(v.constantType())
	case bytecode.Iinc:
		v.readLocal(intType)
	case bytecode.IfAcmpeq, bytecode.IfAcmpne:
		v.popIdentity()
		v.popIdentity()
	case bytecode.Monitorenter, bytecode.Monitorexit:
		v.popIdentity()
	case bytecode.Ifnull, bytecode.Ifnonnull:
		v.popReference()
	case bytecode.Jsr, bytecode.Ret:
		v.subroutine()
	case bytecode.Athrow:
		v.pop(throwableType)
	case bytecode.New:
		v.allocate()
	case bytecode.Newarray:
		v.pop(intType)
		v.push(v.namedType("[" + primitiveArrays[v.in.Index-firstArrayCode:][:1]))
	case bytecode.Anewarray:
		v.pop(intType)
		v.push(v.arrayOf(v.classType(v.index())))
	case bytecode.Multianewarray:
		for range v.in.Value {
			v.pop(intType)
		}
		v.push(v.classType(v.index()))
	case bytecode.Arraylength:
		v.arrayLength()
	case bytecode.Checkcast:
		v.pop(objectType)
		v.push(v.classType(v.index()))
	default:
		operands, result := v.in.Op.Effect()
		for i := len(operands) - 1; i >= 0; i-- {
			v.pop(kindType(classfile.Kind(operands[i])))
		}
		v.push(kindType(result))
	}
}

// popIdentity pops a reference to compare or lock. Only the old rules need it constructed.
func (v *verifier) popIdentity() {
	if v.inferring {
		v.pop(objectType)
	} else {
		v.popReference()
	}
}

func (v *verifier) constantType() vtype {
	switch v.pool.Tag(v.index()) {
	case classfile.TagString:
		return v.namedType("java/lang/String")
	case classfile.TagClass:
		return v.namedType("java/lang/Class")
	case classfile.TagMethodHandle:
		return v.namedType("java/lang/invoke/MethodHandle")
	case classfile.TagMethodType:
		return v.namedType("java/lang/invoke/MethodType")
	case classfile.TagDynamic:
		_, t := v.signature(v.index())
		return t
	default:
		_, kind := v.in.Effect(v.pool)
		return kindType(kind)
	}
}

// readLocal returns the type of the instruction's local, which must be want; Object stands for any reference.
func (v *verifier) readLocal(want vtype) vtype {
	const problem = "Bad local variable type"
	i := v.in.Index
	switch t := v.local(i); {
	case want == objectType && !t.isReference():
		v.mismatch(problem, t, "locals", i, "reference type")
	case want != objectType && t != want:
		v.mismatch(problem, t, "locals", i, v.describe(want))
	case want.isWide() && v.local(i+1) != want+1:
		v.mismatch(problem, v.local(i+1), "locals", i+1, v.describe(want+1))
	}
	return v.local(i)
}

func (v *verifier) storeLocal() {
	var t vtype
	switch operand, _ := v.in.Op.Effect(); {
	case v.in.Op != bytecode.Astore:
		t = kindType(classfile.KindOf(operand))
		v.pop(t)
	case len(v.stack) > 0 && v.stack[len(v.stack)-1] == returnAddress:
		t = v.popSlot()
	default:
		t = v.popReference()
	}
	v.setLocal(v.in.Index, t)
	if t.isWide() {
		v.setLocal(v.in.Index+1, t+1)
	}
}

// popArray pops an array of a kind, where Byte includes Boolean, and returns the type of its elements.
func (v *verifier) popArray(kind classfile.Kind) vtype {
	array, element := v.popReference(), kindType(kind)
	if kind == classfile.Reference {
		element = null
	}
	if array == null {
		return element
	}
	for _, t := range v.alternatives(array) {
		switch found := v.elementKind(t); {
		case found != kind && (found != classfile.Boolean || kind != classfile.Byte):
			v.badOperand("Bad type on operand stack in "+v.in.Op.String(), array, "an array of "+kind.String())
			return top
		case kind == classfile.Reference:
			element = v.merge(element, v.element(t))
		}
	}
	return element
}

func (v *verifier) arrayLength() {
	array := v.popReference()
	for _, t := range v.alternatives(array) {
		if t != null && !v.isArray(t) {
			v.badOperand("Bad type on operand stack in arraylength", array, "an array")
		}
	}
	v.push(intType)
}

// shuffle moves slots about, but never parts the halves of a long or a double.
func (v *verifier) shuffle() {
	const problem = "Bad type on operand stack"
	take, put := v.in.Op.Shuffle()
	var taken [4]vtype
	for i := take - 1; i >= 0; i-- {
		taken[i] = v.popSlot()
		if taken[i] == top || i == 0 && taken[i].isSecondHalf() {
			v.badOperand(problem, taken[i], "category1 type")
		}
	}
	for i := range len(put) {
		t := taken[put[i]]
		if t.isSecondHalf() && (i == 0 || put[i-1] != put[i]-1) {
			v.badOperand(problem, t, "category1 type")
		}
		v.stack = append(v.stack, t)
	}
	v.push(top) // only to check the depth
}

func (v *verifier) leave() {
	operand, _ := v.in.Op.Effect()
	switch {
	case v.in.Op == bytecode.Return && v.result != top:
		v.fail("Method expects a return value")
	case v.in.Op == bytecode.Return:
		if v.unconstructed {
			v.fail("Constructor must call super() or this() before return")
		}
	default:
		if t := v.pop(kindType(classfile.KindOf(operand))); v.result == top {
			v.fail("Method does not expect a return value")
		} else if !v.assignable(t, v.result) {
			v.badOperand("Bad return type", t, v.describe(v.result)+" (from method signature)")
		}
	}
}

// subroutine handles jsr and ret. Package flow has proved where each ret leads.
func (v *verifier) subroutine() {
	switch {
	case !v.inferring:
		v.failBecause(fmt.Sprintf("Bad instruction: %x", uint8(v.rawOp())), "Subroutines cannot be used with stack maps")
	case v.in.Op == bytecode.Jsr:
		v.push(returnAddress)
	default:
		v.readLocal(returnAddress)
	}
}

func (v *verifier) allocate() {
	t := numbered(uninitialized, v.in.BCI)
	// Another copy of a subroutine may have left an object from this same new,
	// which must not count as constructed when this one is. A stack map cannot:
	// it would demand the object on the first arrival too.
	if v.inferring {
		v.replace(t, top)
	}
	v.push(t)
}
