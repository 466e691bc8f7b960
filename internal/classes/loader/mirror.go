package loader

import (
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// makeMirror gives a class its java.lang.Class, with zeroed static fields.
func (r *Registry) makeMirror(t *thread.Thread, c *object.Class, protectionDomain, classData object.Handle) error {
	mirrors := r.globals.Classes.Class.Get()
	c.MirrorSize = max(c.MirrorSize, mirrors.InstanceSize)
	mirror, err := t.Allocate(mirrors, uint64(c.MirrorSize))
	if err != nil {
		return err
	}
	object.SetMetadata(mirror, r.globals.Offsets.MirrorClass, c)
	mirror.SetField(known.ClassClassLoader, c.DefiningLoader().Object().Get())
	mirror.SetField(known.ClassModule, c.Module.Get().Object().Get())
	mirror.SetField(known.ClassProtectionDomain, protectionDomain.Get())
	mirror.SetField(known.ClassClassData, classData.Get())
	if c.IsArray() {
		mirror.SetField(known.ClassComponentType, c.Component.Get().Mirror().Get())
	}
	object.SetField(mirror, known.ClassModifiers, uint16(modifiers(c)))
	object.SetField(mirror, known.ClassPrimitive, c.IsPrimitive())
	if r.globals.JDK >= known.JDK26 && !c.IsArray() {
		object.SetField(mirror, known.ClassClassFileAccessFlags, uint16(c.Flags))
	}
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
