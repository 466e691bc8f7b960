package loader

import (
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// mirrorField finds a field of java.lang.Class.
func (r *Registry) mirrorField(name string) object.Offset {
	return r.globals.Classes.Class.Get().FieldOffset("java/lang/Class", name)
}

// makeMirror gives a class its java.lang.Class, with zeroed static fields.
func (r *Registry) makeMirror(t *thread.Thread, c *object.Class, protectionDomain, classData object.Handle) error {
	mirrors := r.globals.Classes.Class.Get()
	c.MirrorSize = max(c.MirrorSize, mirrors.InstanceSize)
	mirror, err := t.Allocate(mirrors, uint64(c.MirrorSize))
	if err != nil {
		return err
	}
	object.SetMetadata(mirror, r.globals.Offsets.MirrorClass, c)
	mirror.SetObject(r.mirrorField("classLoader"), c.DefiningLoader().Object().Get())
	mirror.SetObject(r.mirrorField("module"), c.Module.Get().Object().Get())
	mirror.SetObject(r.mirrorField("protectionDomain"), protectionDomain.Get())
	mirror.SetObject(r.mirrorField("classData"), classData.Get())
	if c.IsArray() {
		mirror.SetObject(r.mirrorField("componentType"), c.Component.Get().Mirror().Get())
	}
	object.Set(mirror, r.mirrorField("modifiers"), uint16(modifiers(c)))
	object.Set(mirror, r.mirrorField("primitive"), c.IsPrimitive())
	c.MirrorCell = r.heap.NewCell(c.Loader.Get(), mirror)
	return nil
}

// modifiers are what Class.getModifiers returns: a nested class's are those that its source declared.
func modifiers(c *object.Class) classfile.Flags {
	const visibility = classfile.Public | classfile.Protected | classfile.Private
	if c.IsArray() {
		return modifiers(c.Element())&visibility | classfile.Abstract | classfile.Final
	}
	flags, pool := c.Flags, c.Pool()
	if c.IsPrimitive() {
		return flags
	}
	for _, inner := range pool.InnerClasses(c.Attributes) {
		if inner.Inner != 0 && pool.ClassName(inner.Inner) == c.Name() {
			flags = inner.Flags
			break
		}
	}
	return flags &^ (classfile.Super | classfile.Module)
}
