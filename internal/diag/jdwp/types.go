package jdwp

// The commands about classes and their methods.

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// signatureOf is a class's descriptor, with a dot before the suffix of a hidden class.
func signatureOf(c *object.Class) string {
	descriptor := c.Descriptor()
	if c.Element().Is(object.Hidden) {
		i := strings.LastIndexByte(descriptor, '+')
		return descriptor[:i] + "." + descriptor[i+1:]
	}
	return descriptor
}

func statusOf(c *object.Class) int {
	const verifiedAndPrepared, initialized, failed = 3, 4, 8
	switch state := c.State(); {
	case state == object.Loaded || c.IsArray() || c.IsPrimitive():
		return 0
	case state == object.Initialized:
		return verifiedAndPrepared | initialized
	case state == object.Failed:
		return verifiedAndPrepared | failed
	default:
		return verifiedAndPrepared
	}
}

func (x *exchange) signature(c *object.Class, withGeneric bool) {
	if x.out.name(signatureOf(c)); withGeneric {
		generic, _ := c.Pool().Signature(c.Attributes)
		x.out.name(generic)
	}
}

func (x *exchange) classLoader() { x.out.handle(x.class().DefiningLoader().Object()) }

func (x *exchange) modifiers() {
	c := x.class()
	x.out.int(int(classfile.Flags(object.GetField[uint16](c.Mirror().Get(), known.ClassModifiers)) | c.Flags&classfile.Super))
}

func (x *exchange) prepared() *object.Class {
	c := x.class()
	need(c.State() != object.Loaded, classNotPrepared)
	return c
}

func (x *exchange) describe(id uint64, m *object.Member, withGeneric bool) {
	const synthetic = -1 << 28
	x.out.id(id)
	x.out.name(m.Name())
	if x.out.name(m.Descriptor()); withGeneric {
		generic, _ := m.Pool().Signature(m.Attributes)
		x.out.name(generic)
	}
	if m.Flags.Has(classfile.Synthetic) {
		x.out.int(int(m.Flags) | synthetic)
	} else {
		x.out.int(int(m.Flags))
	}
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

func (x *exchange) fields(withGeneric bool) {
	declared := slices.DeleteFunc(pointers(x.prepared().Fields.Get()), func(f *object.Field) bool { return f.Is(object.Injected) })
	list(&x.out, declared, func(f *object.Field) { x.describe(fieldID(f), &f.Member, withGeneric) })
}

func (x *exchange) methods(withGeneric bool) {
	list(&x.out, pointers(x.prepared().Methods.Get()), func(m *object.Method) { x.describe(methodID(m), &m.Member, withGeneric) })
}

func (x *exchange) sourceFile() {
	c := x.class()
	name := c.Pool().SourceFile(c.Attributes)
	need(name != "", absentInformation)
	x.out.name(name)
}

func (x *exchange) sourceMap() {
	c := x.class()
	text, found := c.Pool().Attribute(c.Attributes, "SourceDebugExtension")
	need(found, absentInformation)
	x.out.name(string(text))
}

// nestedTypes goes by names, and leaves out the anonymous classes.
func (x *exchange) nestedTypes() {
	outer := x.class()
	x.writeClasses(x.Loaders.InitiatedBy(outer.DefiningLoader()), func(c *object.Class) bool {
		rest, isInside := strings.CutPrefix(c.Name(), outer.Name()+"$")
		return isInside && !c.IsArray() && strings.TrimLeft(rest, "0123456789") != "" && !strings.Contains(rest, "$")
	}, nil)
}

func (x *exchange) interfaces() {
	var direct []arena.Ptr[object.Class]
	if c := x.class(); !c.IsArray() {
		direct = c.Interfaces.Get()
	}
	list(&x.out, direct, func(face arena.Ptr[object.Class]) { x.out.class(face.In(x.env.Range())) })
}

func (x *exchange) superclass() {
	if c := x.class(); c.IsInterface() {
		x.out.class(nil)
	} else {
		x.out.class(c.Super.Get())
	}
}

func (x *exchange) withFile() *object.Class {
	c := x.class()
	need(!c.IsArray() && !c.IsPrimitive(), absentInformation)
	return c
}

func (x *exchange) classVersion() {
	c := x.withFile()
	x.out.int(int(c.Major))
	x.out.int(int(c.Minor))
}

func (x *exchange) constantPool() {
	pool := x.withFile().Pool()
	x.out.int(pool.Len())
	x.out.string(string(pool.Entries()))
}

func (x *exchange) classAndMethod() *object.Method {
	x.class()
	return x.method()
}

func (x *exchange) lineTable() {
	m := x.classAndMethod()
	need(!m.IsNative(), nativeMethod)
	code := m.Code()
	var lines [][2]int
	for bci, line := range m.Pool().Lines(code) {
		lines = append(lines, [2]int{bci, line})
	}
	x.out.long(int64(min(len(code.Bytes)-1, 0)))
	x.out.long(int64(len(code.Bytes) - 1))
	list(&x.out, lines, func(line [2]int) {
		x.out.long(int64(line[0]))
		x.out.int(line[1])
	})
}

func (x *exchange) variableTable(withGeneric bool) {
	m := x.classAndMethod()
	need(!m.IsNative(), nativeMethod)
	pool, code := m.Pool(), m.Code()
	locals := slices.Collect(pool.Locals(code))
	need(locals != nil, absentInformation)
	x.out.int(m.ArgSlots())
	list(&x.out, locals, func(local classfile.Local) {
		x.out.long(int64(local.Start))
		x.out.name(local.Name)
		if x.out.name(local.Descriptor); withGeneric {
			x.out.name(pool.LocalSignature(code, local))
		}
		x.out.int(local.End - local.Start)
		x.out.int(local.Slot)
	})
}

func (x *exchange) bytecodes() { x.out.string(string(x.classAndMethod().Code().Bytes)) }

func (x *exchange) isObsolete() {
	x.class()
	x.out.bool(x.in.id() == obsoleteMethod)
}
