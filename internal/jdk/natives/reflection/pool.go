package reflection

import (
	"math"
	"slices"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// constant is an entry of a class's constant pool. A ConstantPool refers to its class by the mirror.
type constant struct {
	parts
	pool  classfile.Pool
	index classfile.Index
}

func bindConstantPool(r *binding.Registry) {
	r.Class(classClass).Bind("getConstantPool", "()L"+constantPoolClass+";", onClass(newConstantPool))

	c := r.Class(constantPoolClass)
	c.Bind("getSize0", "("+anyObject+")I", binding.Func2(func(_ *binding.Env, _, mirror object.Handle) (int32, error) {
		return int32(mirror.Mirrored().First.PoolOffsets.Len), nil
	}))
	c.Of(known.JDK26).Bind("getSize0", "()I", binding.Func1(func(_ *binding.Env, this object.Handle) (int32, error) {
		return int32(ownerOf(this).First.PoolOffsets.Len), nil
	}))
	methods := []classfile.Tag{classfile.TagMethodref, classfile.TagInterfaceMethodref}
	members := append([]classfile.Tag{classfile.TagFieldref}, methods...)
	for _, suffix := range []string{"At0", "AtIfLoaded0"} {
		load := suffix == "At0"
		bindConstant(c, "getClass"+suffix, aClass, func(k constant) (object.Object, error) {
			return mirrorOf(k.classAt(k.index, load))
		}, classfile.TagClass)
		member := func(k constant) (object.Object, error) { return k.member(load) }
		bindConstant(c, "getMethod"+suffix, "Ljava/lang/reflect/Member;", member, methods...)
		bindConstant(c, "getField"+suffix, "L"+fieldClass+";", member, classfile.TagFieldref)
	}
	bindConstant(c, "getClassRefIndexAt0", "I", func(k constant) (int32, error) {
		class, _, _ := k.pool.Member(k.index)
		return int32(class), nil
	}, members...)
	bindConstant(c, "getMemberRefInfoAt0", "["+aString, func(k constant) (object.Object, error) {
		class, name, descriptor := k.pool.Member(k.index)
		return k.texts(k.pool.ClassName(class), name, descriptor)
	}, members...)
	bindConstant(c, "getNameAndTypeRefIndexAt0", "I", func(k constant) (int32, error) {
		return int32(k.pool.NameAndTypeIndex(k.index)), nil
	}, append([]classfile.Tag{classfile.TagInvokeDynamic}, members...)...)
	bindConstant(c, "getNameAndTypeRefInfoAt0", "["+aString, func(k constant) (object.Object, error) {
		return k.texts(k.pool.NameAndType(k.index))
	}, classfile.TagNameAndType)
	bindConstant(c, "getIntAt0", "I", func(k constant) (int32, error) { return int32(k.pool.Bits32(k.index)), nil }, classfile.TagInteger)
	bindConstant(c, "getLongAt0", "J", func(k constant) (int64, error) { return int64(k.pool.Bits64(k.index)), nil }, classfile.TagLong)
	bindConstant(c, "getFloatAt0", "F", func(k constant) (float32, error) {
		return math.Float32frombits(k.pool.Bits32(k.index)), nil
	}, classfile.TagFloat)
	bindConstant(c, "getDoubleAt0", "D", func(k constant) (float64, error) {
		return math.Float64frombits(k.pool.Bits64(k.index)), nil
	}, classfile.TagDouble)
	bindConstant(c, "getStringAt0", aString, func(k constant) (object.Object, error) {
		return k.e.Intern(k.pool.String(k.index))
	}, classfile.TagString)
	bindConstant(c, "getUTF8At0", aString, func(k constant) (object.Object, error) { return k.e.Intern(k.pool.UTF8(k.index)) }, classfile.TagUTF8)
	bindConstant(c, "getTagAt0", "B", func(k constant) (int8, error) { return int8(k.pool.Tag(k.index)), nil })
}

// bindConstant binds a native that reads an entry with one of the tags, or with any if none is given.
func bindConstant[R binding.Result](c binding.Binder, name, result string, read func(constant) (R, error), tags ...classfile.Tag) {
	at := func(e *binding.Env, class *object.Class, index int32) (zero R, _ error) {
		v, index := locateConstant(class, index)
		if err := checkConstant(v.Pool(), index, tags...); err != nil {
			return zero, err
		}
		return read(constant{partsOf(e, v), v.Pool(), classfile.Index(index)})
	}
	c.Bind(name, "("+anyObject+"I)"+result, binding.Func3(func(e *binding.Env, _, mirror object.Handle, index int32) (R, error) {
		return at(e, mirror.Mirrored(), index)
	}))
	c.Of(known.JDK26).Bind(name, "(I)"+result, binding.Func2(func(e *binding.Env, this object.Handle, index int32) (R, error) {
		return at(e, ownerOf(this), index)
	}))
}

func ownerOf(pool object.Handle) *object.Class {
	return pool.Get().Field(known.ConstantPoolConstantPoolOop).Mirrored()
}

func checkConstant(pool classfile.Pool, index int32, tags ...classfile.Tag) error {
	switch {
	case index < 0 || int(index) >= pool.Len():
		return illegalArgument("Constant pool index out of bounds")
	case len(tags) > 0 && !slices.Contains(tags, pool.Tag(classfile.Index(index))):
		return illegalArgument("Wrong type at constant pool index")
	default:
		return nil
	}
}

func newConstantPool(e *binding.Env, c *object.Class) (object.Object, error) {
	if !hasFile(c) {
		return object.Object{}, nil
	}
	pool, err := e.New(constantPoolClass, "()V")
	if err == nil {
		pool.Get().SetField(known.ConstantPoolConstantPoolOop, c.Mirror().Get())
	}
	return pool.Get(), err
}

func utf8At(e *binding.Env, v *object.Version, index int32) (object.Object, error) {
	if err := checkConstant(v.Pool(), index, classfile.TagUTF8); err != nil {
		return object.Object{}, err
	}
	return e.Intern(v.Pool().UTF8(classfile.Index(index)))
}

func (k constant) texts(texts ...string) (object.Object, error) {
	return binding.NewArrayOf(k.e, "java/lang/String", texts, k.e.Intern)
}

// classAt returns a class constant's class. Without load it is nil, unless the class is loaded already.
func (k constant) classAt(index classfile.Index, load bool) (*object.Class, error) {
	if load {
		return k.e.Resolver.ResolveClass(k.e.Thread, k.version, index)
	}
	if resolved := link.Resolved[object.Class](k.version, index); resolved != nil && !resolved.IsDormant() {
		return resolved, nil
	}
	return k.e.Loaders.Loaded(k.class.DefiningLoader(), k.pool.ClassName(index)), nil
}

func (k constant) member(load bool) (object.Object, error) {
	class, name, descriptor := k.pool.Member(k.index)
	owner, err := k.classAt(class, load)
	if owner == nil || err != nil {
		return object.Object{}, err
	}
	const runtimeException = "java/lang/RuntimeException"
	if k.pool.Tag(k.index) == classfile.TagFieldref {
		if f := link.LookUpField(owner, name, descriptor); f != nil {
			return NewField(k.e, f)
		}
		return object.Object{}, throw.New(runtimeException, "Unable to look up field in target class")
	}
	if m := owner.DeclaredMethod(name, descriptor); m != nil {
		return NewExecutable(k.e, m)
	}
	return object.Object{}, throw.New(runtimeException, "Unable to look up method in target class")
}
