package verify

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

func (v *verifier) accessField() {
	class, name, descriptor := v.pool.Member(v.index())
	holder := v.classType(class)
	_, field := v.signature(v.index())
	switch v.in.Op {
	case bytecode.Getstatic:
		v.push(field)
	case bytecode.Putstatic:
		v.pop(field)
	case bytecode.Getfield:
		v.checkProtected(v.pop(holder))
		v.push(field)
	default:
		v.pop(field)
		// A constructor may set its class's own fields before it calls super().
		if last := len(v.stack) - 1; last >= 0 && v.stack[last] == uninitializedThis && holder == v.self {
			v.spend(len(v.class.Fields))
			if _, ok := v.env.Self().Declared(name, descriptor); ok {
				v.stack[last] = v.self
			}
		}
		v.checkProtected(v.pop(holder))
	}
}

// checkProtected checks the receiver of the current instruction's member.
func (v *verifier) checkProtected(receiver vtype) {
	if receiver != v.self && v.err == nil && v.protectedElsewhere(v.index()) && !v.ownInstance(receiver) {
		v.badOperand("Bad access to protected data in "+v.in.Op.String(), receiver, v.describe(v.self))
	}
}

func (v *verifier) call() {
	class, name, _ := v.pool.Member(v.index())
	if v.in.Op == bytecode.Invokespecial && name != "<init>" {
		v.checkInherited(class)
	}
	parameters, result := v.signature(v.index())
	v.spend(len(parameters))
	for _, t := range slices.Backward(parameters) {
		v.pop(t)
	}
	switch v.in.Op {
	case bytecode.Invokeinterface:
		v.pop(v.classType(class))
	case bytecode.Invokevirtual:
		receiver := v.pop(v.classType(class))
		// Arrays make Object's clone public.
		if name != "clone" || slices.ContainsFunc(v.alternatives(receiver), func(t vtype) bool { return !v.isArray(t) }) {
			v.checkProtected(receiver)
		}
	case bytecode.Invokespecial:
		if name == "<init>" {
			v.construct(v.classType(class))
		} else {
			v.pop(v.self)
		}
	default:
	}
	v.push(result)
}

// checkInherited checks that invokespecial names this class, a superclass or a direct superinterface.
func (v *verifier) checkInherited(class classfile.Index) {
	holder := v.classType(class)
	v.spend(len(v.class.Interfaces))
	switch {
	case holder == v.self, v.isSuper(holder):
	case slices.ContainsFunc(v.class.Interfaces, func(i classfile.Index) bool { return v.classType(i) == holder }):
	case !v.assignable(v.self, holder):
		v.fail("Bad invokespecial instruction: current class isn't assignable to reference class.")
	case v.pool.Tag(v.index()) == classfile.TagInterfaceMethodref || v.isInterface(holder):
		v.fail("Bad invokespecial instruction: interface method to invoke is not in a direct superinterface.")
	}
}

func (v *verifier) isInterface(t vtype) bool {
	class := v.load(t)
	return class != nil && class.IsInterface()
}

func (v *verifier) isSuper(t vtype) bool {
	return v.class.Super != 0 && t == v.classType(v.class.Super)
}

// construct applies a call of one of holder's constructors, whose arguments are already popped.
func (v *verifier) construct(holder vtype) {
	switch object := v.popReference(); object.sort() {
	case uninitializedThis:
		if holder != v.self && !v.isSuper(holder) {
			v.fail("Bad <init> method call")
		}
		v.replace(object, v.self)
		v.unconstructed = false
	case uninitialized:
		// A stack map can name a new that has yet to be checked.
		allocation, _ := bytecode.Decode(v.code.Bytes, object.number())
		if class := classfile.Index(allocation.Index); v.pool.Tag(class) != classfile.TagClass || v.classType(class) != holder {
			v.fail("Call to wrong <init> method")
		}
		if holder != v.self && v.protectedElsewhere(v.index()) {
			v.fail("Bad access to protected <init> method")
		}
		v.replace(object, holder)
	default:
		v.badOperand("Bad operand type when invoking <init>", object, "an uninitialized object")
	}
}
