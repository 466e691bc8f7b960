package link

import (
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// BoxName is the internal name of the class that boxes a primitive kind.
func BoxName(kind classfile.Kind) string {
	switch kind {
	case classfile.Boolean:
		return "java/lang/Boolean"
	case classfile.Byte:
		return "java/lang/Byte"
	case classfile.Char:
		return "java/lang/Character"
	case classfile.Short:
		return "java/lang/Short"
	case classfile.Int:
		return "java/lang/Integer"
	case classfile.Long:
		return "java/lang/Long"
	case classfile.Float:
		return "java/lang/Float"
	case classfile.Double:
		return "java/lang/Double"
	default:
		return ""
	}
}

// Box makes a new box for a primitive. A reference is returned as it is, and void as null.
func (r *Resolver) Box(t *thread.Thread, kind classfile.Kind, v object.Value) (object.Object, error) {
	if kind == classfile.Reference || kind == classfile.Void {
		return v.Handle.Get(), nil
	}
	class, err := r.Loaders.LoadBoot(t, BoxName(kind))
	if err == nil {
		err = r.Initialize(t, class)
	}
	if err != nil {
		return object.Object{}, err
	}
	box, err := t.NewInstance(class)
	if err == nil {
		box.Store(uint64(class.DeclaredField("value", "").Offset), kind, v)
	}
	return box, err
}

// Unbox returns the primitive in a box, and its kind. For null and any other object the kind is Reference.
func Unbox(o object.Object) (object.Value, classfile.Kind) {
	if !o.IsNull() && o.Class().DefiningLoader().IsBoot() {
		if f := o.Class().DeclaredField("value", ""); f != nil && BoxName(f.Kind) == o.Class().Name() {
			return o.Load(uint64(f.Offset), f.Kind), f.Kind
		}
	}
	return object.Value{}, classfile.Reference
}
