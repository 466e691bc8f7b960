package verify

import "github.com/bromovm/bromo/internal/format/classfile"

// assignable reports whether a value of type from may be used as a to, which is never a union.
func (v *verifier) assignable(from, to vtype) bool {
	switch {
	case from == to, to == top:
		return true
	case to.sort() != named || !from.isObject():
		return false
	case from == null, to == objectType:
		return true
	}
	for _, t := range v.alternatives(from) {
		if !v.nameAssignable(t, to) {
			return false
		}
	}
	return true
}

// nameAssignable compares two named types. Any class passes as any interface:
// invokeinterface and aastore check when they run.
func (v *verifier) nameAssignable(from, to vtype) bool {
	for from != to && v.isArray(to) {
		if v.elementKind(from) != classfile.Reference || v.elementKind(to) != classfile.Reference || v.err != nil {
			return false
		}
		from, to = v.element(from), v.element(to)
	}
	switch {
	case from == to, to == objectType:
		return true
	case v.isArray(from) && (to == cloneableType || to == serializableType):
		return true
	case v.isArray(from):
		// HotSpot's old verifier takes an array of primitives for a plain object.
		return v.inferring && v.isPrimitiveArray(from) && v.load(to) != nil && v.load(to).IsInterface()
	}
	target := v.load(to)
	if target == nil || target.IsInterface() {
		return target != nil
	}
	for class := v.load(from); class != nil; class = class.Super() {
		v.spend(1)
		if class == target {
			return true
		}
	}
	return false
}

// load returns the class of a named type, or nil after a fault.
func (v *verifier) load(t vtype) Type {
	entry := &v.names[t.number()]
	if entry.loaded == nil && v.err == nil {
		class, err := v.env.Load(entry.name)
		if err != nil {
			v.err, v.final = err, true
			return nil
		}
		entry.loaded = class
	}
	return entry.loaded
}

// protectedElsewhere reports whether a reference names a protected member of a
// superclass in another run-time package, which this class may use only on its
// own instances (JVMS 4.10.1.8).
func (v *verifier) protectedElsewhere(ref classfile.Index) bool {
	if v.protection[ref] == undecided {
		v.protection[ref] = anyReceiver
		if v.findProtected(ref) {
			v.protection[ref] = ownInstancesOnly
		}
	}
	return v.protection[ref] == ownInstancesOnly
}

// protection is what protectedElsewhere remembers of a reference.
type protection uint8

const (
	undecided protection = iota
	anyReceiver
	ownInstancesOnly
)

func (v *verifier) findProtected(ref classfile.Index) bool {
	classIndex, name, descriptor := v.pool.Member(ref)
	className, self := v.nameOf(v.classType(classIndex)), v.env.Self()
	class := self.Super()
	for ; class != nil && class.Name() != className; class = class.Super() {
		v.spend(1)
	}
	for ; class != nil; class = class.Super() {
		if flags, ok := class.Declared(name, descriptor); ok {
			return flags.Has(classfile.Protected) && !class.InSamePackage(self)
		}
	}
	return false
}

// ownInstance reports whether a receiver may be used for a protected member.
func (v *verifier) ownInstance(receiver vtype) bool {
	// An interface must not get at Object's protected methods by the leniency towards interfaces.
	return (receiver != objectType || v.self == objectType) && v.assignable(receiver, v.self)
}
