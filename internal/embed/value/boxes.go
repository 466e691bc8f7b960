package value

import (
	"strings"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const primitiveKinds = "IJDZFBSC"

// boxes are the classes that box primitives, in the order of primitiveKinds.
type boxes [len(primitiveKinds)]box

type box struct {
	class   *object.Class
	valueOf *object.Method
	value   object.Offset
}

func (b *boxes) load(e *binding.Env) error {
	for i, kind := range primitiveKinds {
		class, err := e.Loaders.LoadBoot(e.Thread, link.BoxName(classfile.Kind(kind)))
		if err != nil {
			return err
		}
		b[i] = box{class, class.DeclaredMethod("valueOf", "("+string(kind)+")"+class.Descriptor()), class.FieldOffset(class.Name(), "value")}
	}
	return nil
}

func (b *boxes) of(kind classfile.Kind) *box {
	return &b[strings.IndexByte(primitiveKinds, byte(kind))]
}

// kindOf is the primitive that a class boxes, or else Reference.
func (b *boxes) kindOf(c *object.Class) classfile.Kind {
	for i := range b {
		if b[i].class == c {
			return classfile.Kind(primitiveKinds[i])
		}
	}
	return classfile.Reference
}

// open returns the primitive in an object that is not null. If that is no box, the kind is Reference.
func (b *boxes) open(o object.Object) (object.Value, classfile.Kind) {
	kind := b.kindOf(o.Class())
	if kind == classfile.Reference {
		return object.Value{}, kind
	}
	return o.Load(uint64(b.of(kind).value), kind), kind
}

// Unbox returns the primitive in a value, or else the value as it is.
func (s *Space) Unbox(v object.Value, kind classfile.Kind) (object.Value, classfile.Kind) {
	if kind == classfile.Reference && !v.Handle.IsNull() {
		if inside, kind := s.boxes.open(v.Handle.Get()); kind != classfile.Reference {
			return inside, kind
		}
	}
	return v, kind
}
