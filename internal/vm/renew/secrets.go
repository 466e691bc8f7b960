package renew

// Once a program reads one variable, the JDK keeps the whole environment in its heap. A new VM never looks at that copy,
// so the file need not hold it. But a value that the program has kept is the program's data, and must stay.

import (
	"slices"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// HideEnvironment zeroes the text that only the JDK's copy of the environment reaches, until restore is called. The
// heap has just been collected, and the world must stay stopped until then.
func HideEnvironment(e *binding.Env) (restore func()) {
	defer e.ReleaseHandles(e.Handles())
	private, maps := objectSet{}, objectSet{}
	for kept, content := range environmentMaps() {
		if variables := (&renewer{Env: e}).static(kept).get().Get(); !variables.IsNull() {
			maps[variables] = true
			private.add(variables.Field(content))
		}
	}
	if len(maps) == 0 {
		return func() {}
	}
	for o := range e.Heap().Objects() {
		if !maps[o] && !private[o] {
			eachReference(o, private.remove)
		}
	}
	e.World.VisitRoots(rootVisitor(func(ref object.Ref) { private.remove(ref.In(e.Range())) }))

	hidden := map[object.Object][]byte{}
	for o := range private {
		if o.Class().Shape == object.PrimitiveArray {
			hidden[o] = slices.Clone(o.Bytes())
			clear(o.Bytes())
		}
	}
	return func() {
		for o, text := range hidden {
			copy(o.Bytes(), text)
		}
	}
}

// objectSet adds and removes an object together with all that it reaches.
type objectSet map[object.Object]bool

func (s objectSet) add(o object.Object) {
	if !o.IsNull() && !s[o] {
		s[o] = true
		eachReference(o, s.add)
	}
}

func (s objectSet) remove(o object.Object) {
	if s[o] {
		delete(s, o)
		eachReference(o, s.remove)
	}
}

func eachReference(o object.Object, visit func(object.Object)) {
	c := o.Class()
	for _, at := range c.RefOffsets.Get() {
		visit(o.Object(at))
	}
	switch {
	case c.Shape == object.ObjectArray:
		for i := range int(o.Length()) {
			visit(o.Element(i))
		}
	case c.Shape == object.MirrorShape:
		for i := range o.Mirrored().StaticRefs {
			visit(o.Object(object.Offset(c.InstanceSize + i*object.RefSize)))
		}
	case c.Shape >= object.SoftReference:
		visit(o.Field(known.ReferenceReferent))
	}
}

// rootVisitor is a heap.Visitor that only looks.
type rootVisitor func(object.Ref)

func (v rootVisitor) Slot(slot *object.Ref) { v(*slot) }

func (rootVisitor) Class(*object.Class) {}

func (v rootVisitor) Keep(weak []object.Ref) {
	for _, ref := range weak {
		v(ref)
	}
}
