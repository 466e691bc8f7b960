package link

import (
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Number is the value of an Integer, Float, Long or Double constant.
func Number(pool classfile.Pool, index classfile.Index) object.Value {
	if tag := pool.Tag(index); tag == classfile.TagLong || tag == classfile.TagDouble {
		return object.Long(int64(pool.Bits64(index)))
	}
	return object.Int(int32(pool.Bits32(index)))
}

// ResolveConstant returns the cell that holds a loadable constant of v. A primitive is boxed.
func (r *Resolver) ResolveConstant(t *thread.Thread, v *object.Version, index classfile.Index) (object.Cell, error) {
	if v.Pool().Tag(index) == classfile.TagClass {
		class, err := r.ResolveClass(t, v, index)
		if err != nil {
			return 0, err
		}
		return class.MirrorCell, nil
	}
	return Once(r, t, v.Class(), &v.Resolved.Get()[index], func() (object.Cell, error) {
		value, err := r.makeConstant(t, v, index)
		if err != nil {
			return 0, err
		}
		return t.Heap().NewCell(v.Class().Loader.Get(), value.Get()), nil
	})
}

func (r *Resolver) makeConstant(t *thread.Thread, v *object.Version, index classfile.Index) (object.Handle, error) {
	switch pool := v.Pool(); pool.Tag(index) {
	case classfile.TagString:
		return t.Keep(t.Intern(pool.String(index)))
	case classfile.TagMethodType:
		return r.TypeOf(t, v.Class(), pool.MethodType(index))
	case classfile.TagMethodHandle:
		return r.makeMethodHandle(t, v, index)
	case classfile.TagDynamic:
		// A constant that is its own bootstrap argument recurses in Go alone, where no Java stack would overflow.
		t.Nesting++
		if t.Nesting > t.NestingLimit() {
			t.Nesting--
			return object.Handle{}, throw.Bare(throw.StackOverflow)
		}
		defer func() { t.Nesting-- }()
		args, err := r.bootstrapArguments(t, v, index)
		if err != nil {
			return object.Handle{}, err
		}
		return r.callNatives(t, "linkDynamicConstant", "("+object5+")Ljava/lang/Object;", args...)
	default:
		return t.Keep(r.Box(t, pool.ConstantKind(index), Number(pool, index)))
	}
}

// TypeOf returns the MethodType of a method descriptor, or the Class of a field descriptor, as c sees it.
func (r *Resolver) TypeOf(t *thread.Thread, c *object.Class, descriptor string) (object.Handle, error) {
	if descriptor[0] != '(' {
		class, err := r.Loaders.LoadType(t, c.DefiningLoader(), descriptor)
		if err != nil {
			return object.Handle{}, err
		}
		return class.Mirror(), r.CheckClassAccess(c, class)
	}
	var parameters []object.Handle
	for p := range classfile.Parameters(descriptor) {
		class, err := r.TypeOf(t, c, p)
		if err != nil {
			return object.Handle{}, err
		}
		parameters = append(parameters, class)
	}
	result, err := r.TypeOf(t, c, classfile.Result(descriptor))
	if err != nil {
		return object.Handle{}, err
	}
	array, err := t.Keep(r.NewArrayOf(t, t.Globals.Classes.Class.Get(), parameters))
	if err != nil {
		return object.Handle{}, err
	}
	return r.callNatives(t, "findMethodHandleType", "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;", result.Value(), array.Value())
}

// NewArrayOf makes an array with the given elements.
func (r *Resolver) NewArrayOf(t *thread.Thread, component *object.Class, elements []object.Handle) (object.Object, error) {
	class, err := r.Loaders.ArrayOf(t, component)
	if err != nil {
		return object.Object{}, err
	}
	array, err := t.NewArray(class, int32(len(elements)))
	for i := 0; err == nil && i < len(elements); i++ {
		array.SetElement(i, elements[i].Get())
	}
	return array, err
}
