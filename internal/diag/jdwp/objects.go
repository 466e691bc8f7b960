package jdwp

// The commands about objects: their fields, elements and monitors, and who refers to them.

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// holderOf is the object in which a field lies. The instance is null for a command about a class.
func holderOf(f *object.Field, instance object.Handle) object.Object {
	if f.IsStatic() {
		return f.Class().Mirror().Get()
	}
	need(instance.Get().IsInstanceOf(f.Class()), invalidField)
	return instance.Get()
}

func (x *exchange) getValues(instance object.Handle) {
	count := x.in.count()
	x.out.int(count)
	for range count {
		if f := x.field(); f.Kind == classfile.Reference {
			x.out.tagged(holderOf(f, instance).Object(f.Offset))
		} else {
			x.out.value(value{holderOf(f, instance).Load(uint64(f.Offset), f.Kind), f.Kind})
		}
	}
}

func (x *exchange) setValues(instance object.Handle) {
	for range x.in.count() {
		f := x.field()
		if v := fit(x.untagged(f.Kind), f.Descriptor()); f.Kind == classfile.Reference {
			holderOf(f, instance).SetObject(f.Offset, v.Handle.Get())
		} else {
			holderOf(f, instance).Store(uint64(f.Offset), f.Kind, v.Value)
		}
	}
}

func (x *exchange) getFields() { x.getValues(x.object()) }

func (x *exchange) setFields() { x.setValues(x.object()) }

func (x *exchange) getStatics() {
	x.class()
	x.getValues(object.Handle{})
}

func (x *exchange) setStatics() {
	x.class()
	x.setValues(object.Handle{})
}

func (x *exchange) newArray() {
	c, length := x.class(), x.in.int()
	need(c.IsArray(), invalidClass)
	need(length >= 0, illegalArgument)
	array, err := x.env.NewArray(c, int32(length))
	check(err)
	x.out.tagged(array)
}

// elements reads an array and a range in it. A count of -1 means the rest.
func (x *exchange) elements() (array object.Handle, first, count int) {
	array, first, count = x.array(), x.in.int(), x.in.int()
	length := int(array.Get().Length())
	if count == -1 {
		count = length - first
	}
	need(0 <= first && first <= length, invalidIndex)
	need(0 <= count && count <= length-first, invalidLength)
	return array, first, count
}

func elementAt(array object.Handle, i int) uint64 {
	return object.ElementsOffset + uint64(i)<<array.Class().ElementShift
}

func (x *exchange) getElements() {
	array, first, count := x.elements()
	component := array.Class().Component.Get()
	x.out.byte(component.Descriptor()[0])
	x.out.int(count)
	for i := first; i < first+count; i++ {
		if component.IsPrimitive() {
			x.out.untagged(value{array.Get().Load(elementAt(array, i), component.Kind), component.Kind})
		} else {
			x.out.tagged(array.Get().Element(i))
		}
	}
}

func (x *exchange) setElements() {
	array, first, count := x.elements()
	component := array.Class().Component.Get()
	for i := first; i < first+count; i++ {
		if v := x.untagged(component.Kind); component.IsPrimitive() {
			array.Get().Store(elementAt(array, i), component.Kind, v.Value)
		} else {
			need(v.Handle.IsNull() || v.Handle.Get().IsInstanceOf(component), typeMismatch)
			array.Get().SetElement(i, v.Handle.Get())
		}
	}
}

func (x *exchange) disableCollection() {
	need(x.ids.with(x.in.id(), func(e *entry) { e.isKept = true }), invalidObject)
}

func (x *exchange) enableCollection() { x.ids.with(x.in.id(), func(e *entry) { e.isKept = false }) }

func (x *exchange) isCollected() {
	id := x.in.id()
	need(id != 0, invalidObject)
	x.out.bool(x.ids.object(id) == 0)
}

func (x *exchange) monitorInfo() {
	monitor := x.object()
	x.stopped(func() {
		var owner object.Object
		var waiters []object.Object
		entries := 0
		for _, javaThread := range x.shownThreads() {
			s := x.stackOf(javaThread)
			if s.awaited == monitor.Get() {
				waiters = append(waiters, javaThread.Get())
			}
			for _, lock := range s.locks {
				if lock.Object == monitor.Get() {
					owner, entries = javaThread.Get(), entries+1
				}
			}
		}
		x.out.object(owner)
		x.out.int(entries)
		list(&x.out, waiters, x.out.object)
	})
}

// withLiveObjects collects, and shows visit what is left. The world stays stopped for done.
func (x *exchange) withLiveObjects(visit func(object.Object), done func()) {
	x.stopped(func() {
		x.env.Heap().Collect()
		for o := range x.env.Heap().Objects() {
			visit(o)
		}
		done()
	})
}

// listObjects reads how many are wanted at most, where zero means all.
func (x *exchange) listObjects(isWanted func(object.Object) bool) {
	most := x.in.int()
	need(most >= 0, illegalArgument)
	var found []object.Object
	x.withLiveObjects(func(o object.Object) {
		if (most == 0 || len(found) < most) && isWanted(o) {
			found = append(found, o)
		}
	}, func() { list(&x.out, found, x.out.tagged) })
}

func (x *exchange) instances() {
	c := x.class()
	x.listObjects(func(o object.Object) bool { return o.Class() == c })
}

func (x *exchange) instanceCounts() {
	classes, counts := make([]*object.Class, x.in.count()), map[*object.Class]int64{}
	for i := range classes {
		if classes[i] = x.ids.class(x.in.id()); classes[i] != nil { // one that has been unloaded has none
			x.env.Handle(classes[i].Mirror().Get())
		}
	}
	x.withLiveObjects(func(o object.Object) { counts[o.Class()]++ }, func() {
		list(&x.out, classes, func(c *object.Class) { x.out.long(counts[c]) })
	})
}

func (x *exchange) referrers() {
	target, referent := x.object(), x.env.Globals.Offsets.Referent
	x.listObjects(func(o object.Object) bool {
		holds := func(at object.Offset) bool { return *o.Slot(at) == target.Get().Ref() }
		switch c := o.Class(); {
		case c.Shape == object.ObjectArray:
			return slices.Contains(o.Refs(), target.Get().Ref())
		case c.Shape >= object.SoftReference && holds(referent):
			return true
		case c.Shape == object.MirrorShape && slices.ContainsFunc(pointers(o.Mirrored().Fields.Get()), func(f *object.Field) bool {
			return f.IsStatic() && f.Kind == classfile.Reference && holds(f.Offset)
		}):
			return true
		default:
			return slices.ContainsFunc(c.RefOffsets.Get(), holds)
		}
	})
}
