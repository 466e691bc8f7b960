package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// vtype is the type of one slot: a sort in the low bits, and a number above them.
type vtype uint32

const (
	top vtype = iota // unusable
	intType
	floatType
	longType
	longHalf // the second slot of a long
	doubleType
	doubleHalf
	returnAddress
	null
	uninitializedThis
	uninitialized // numbered by the bci of its new
	named         // a class or an array, numbered in typeTable.names
	union         // one of several named types, numbered in typeTable.unions

	sortBits = 4
)

// The names that every typeTable starts with.
const (
	objectType = named | iota<<sortBits
	throwableType
	cloneableType
	serializableType
)

func numbered(sort vtype, n int) vtype { return sort | vtype(n)<<sortBits }

func (t vtype) sort() vtype { return t & (1<<sortBits - 1) }
func (t vtype) number() int { return int(t >> sortBits) }

// isWide reports whether t takes a second slot, whose type is then t+1.
func (t vtype) isWide() bool       { return t == longType || t == doubleType }
func (t vtype) isSecondHalf() bool { return t == longHalf || t == doubleHalf }

// isReference includes objects that are not yet constructed; isObject does not.
func (t vtype) isReference() bool { return t >= null }
func (t vtype) isObject() bool    { return t == null || t.sort() >= named }

// appendSlots appends the one or two slots of a value.
func appendSlots(slots []vtype, t vtype) []vtype {
	if t.isWide() {
		return append(slots, t, t+1)
	}
	return append(slots, t)
}

// kindType returns the type of a primitive kind, Object for a reference and top for void.
func kindType(k classfile.Kind) vtype {
	switch k {
	case classfile.Void:
		return top
	case classfile.Float:
		return floatType
	case classfile.Long:
		return longType
	case classfile.Double:
		return doubleType
	case classfile.Reference:
		return objectType
	default:
		return intType
	}
}

// typeTable numbers the types that one class mentions.
type typeTable struct {
	self       vtype
	names      []typeName
	byName     map[string]vtype
	classes    []vtype   // by pool index
	signatures [][]vtype // by the pool index of a name and type
	unions     [][]vtype // each sorted
	merged     map[[2]vtype]vtype
}

type typeName struct {
	name   string
	loaded Type
}

func (v *verifier) initTypes() {
	v.byName = make(map[string]vtype, v.pool.Len()/8)
	v.merged = map[[2]vtype]vtype{}
	v.classes = make([]vtype, v.pool.Len())
	v.signatures = make([][]vtype, v.pool.Len())
	for _, name := range [...]string{"java/lang/Object", "java/lang/Throwable", "java/lang/Cloneable", "java/io/Serializable"} {
		v.namedType(name)
	}
	name := v.class.Name()
	if v.env.Hidden() {
		name += ".hidden" // no descriptor can spell this
	}
	v.self = v.namedType(name)
	v.classes[v.class.This] = v.self
	v.names[v.self.number()].loaded = v.env.Self()
}

func (v *verifier) namedType(name string) vtype {
	v.spend(len(name))
	t, ok := v.byName[name]
	if !ok {
		t = numbered(named, len(v.names))
		v.byName[name] = t
		v.names = append(v.names, typeName{name: name})
	}
	return t
}

// nameOf returns the name of a named type, and "" for any other.
func (v *verifier) nameOf(t vtype) string {
	if t.sort() != named {
		return ""
	}
	return v.names[t.number()].name
}

func (v *verifier) isArray(t vtype) bool { return strings.HasPrefix(v.nameOf(t), "[") }

// classType returns the type of a class entry of the pool.
func (v *verifier) classType(i classfile.Index) vtype {
	if v.classes[i] == top {
		v.classes[i] = v.namedType(v.pool.ClassName(i))
	}
	return v.classes[i]
}

// descriptorType returns the type of a field or result descriptor.
func (v *verifier) descriptorType(descriptor string) vtype {
	switch descriptor[0] {
	case 'L':
		return v.namedType(descriptor[1 : len(descriptor)-1])
	case '[':
		return v.namedType(descriptor)
	}
	return kindType(classfile.KindOf(descriptor))
}

// signature returns the parameters, if any, and then the type of the member
// reference or dynamic entry at i.
func (v *verifier) signature(i classfile.Index) (parameters []vtype, result vtype) {
	nameAndType := v.pool.NameAndTypeIndex(i)
	types := v.signatures[nameAndType]
	if types == nil {
		_, descriptor := v.pool.NameAndType(nameAndType)
		if descriptor[0] == '(' {
			for parameter := range classfile.Parameters(descriptor) {
				types = append(types, v.descriptorType(parameter))
			}
			descriptor = classfile.Result(descriptor)
		}
		types = append(types, v.descriptorType(descriptor))
		v.spend(allocationWork * len(types))
		v.signatures[nameAndType] = types
	}
	return types[:len(types)-1], types[len(types)-1]
}

// elementKind returns the kind of a named array type's elements, or 0 for any other type.
func (v *verifier) elementKind(t vtype) classfile.Kind {
	if !v.isArray(t) {
		return 0
	}
	return classfile.KindOf(v.nameOf(t)[1:])
}

// element returns the element type of a named array type.
func (v *verifier) element(array vtype) vtype { return v.descriptorType(v.nameOf(array)[1:]) }

func (v *verifier) arrayOf(element vtype) vtype {
	if v.isArray(element) {
		return v.namedType("[" + v.nameOf(element))
	}
	return v.namedType("[L" + v.nameOf(element) + ";")
}

// alternatives returns the members of a union, or else t alone.
func (v *verifier) alternatives(t vtype) []vtype {
	if t.sort() == union {
		v.spend(len(v.unions[t.number()]))
		return v.unions[t.number()]
	}
	return []vtype{t}
}

// merge returns a type that covers both, which is old itself if old does.
//
// Two classes merge to their union and not to a common superclass. That loads
// neither, and never names a class that this loader might resolve differently.
func (v *verifier) merge(old, t vtype) vtype {
	switch {
	case old == t:
		return old
	case !old.isObject() || !t.isObject():
		return top
	case t == null, old == objectType:
		return old
	case old == null, t == objectType:
		return t
	case v.isPrimitiveArray(old), v.isPrimitiveArray(t):
		return objectType
	}
	result, ok := v.merged[[2]vtype{old, t}]
	if ok {
		return result
	}
	result, members := old, v.alternatives(old)
	both := slices.Concat(members, v.alternatives(t))
	slices.Sort(both)
	both = slices.Compact(both)
	v.spend(allocationWork * (len(both) + 8))
	if len(both) > len(members) {
		result = numbered(union, len(v.unions))
		v.unions = append(v.unions, both)
	}
	v.merged[[2]vtype{old, t}] = result
	return result
}

func (v *verifier) isPrimitiveArray(t vtype) bool {
	return v.isArray(t) && v.elementKind(t) != classfile.Reference
}

// describe spells a type for a message.
func (v *verifier) describe(t vtype) string {
	switch t.sort() {
	case uninitialized:
		return fmt.Sprint("uninitialized ", t.number())
	case named:
		return "'" + v.nameOf(t) + "'"
	case union:
		members := v.unions[t.number()]
		text := v.describe(members[0]) + " or " + v.describe(members[1])
		if len(members) > 2 {
			text += " or others"
		}
		return text
	default:
		return [...]string{"top", "integer", "float", "long", "long_2nd", "double", "double_2nd", "returnAddress", "null", "uninitializedThis"}[t]
	}
}
