// Package hprof writes the heap in the HPROF format, which VisualVM, Eclipse MAT and IntelliJ read.
//
// HPROF has no place for a java.lang.Class's own fields, nor for what a loader's metadata holds, and without them
// some live objects would seem unreachable. They appear as static fields whose names are in angle brackets.
package hprof

import (
	"bufio"
	"io"
	"time"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
)

// noTrace is an empty stack trace, for where objects were allocated.
const noTrace serial = 1

type dumper struct {
	writer
	world   *thread.World
	globals *object.Globals
	classes []*object.Class
	// fields lists the instance fields of each class in a dump's order: its own, then its superclass's.
	fields map[*object.Class][]*object.Field
	frames id
}

// Write dumps every object, so it should follow a full collection. The world must be stopped.
// visitHandles shows the objects that the Go program holds.
func Write(out io.Writer, w *thread.World, visitHandles func(heap.Visitor)) error {
	d := &dumper{writer: writer{out: bufio.NewWriterSize(out, 64<<10), strings: map[string]id{}}, world: w,
		globals: object.GlobalsOf(w.Heap.Arena().Base()), fields: map[*object.Class][]*object.Field{}}
	d.write(body("JAVA PROFILE 1.0.2\x00").u4(idSize).id(id(time.Now().UnixMilli())))

	// Readers expect each kind of record to be in one run.
	d.findClasses()
	for _, c := range d.classes {
		d.record(tagLoadClass, body{}.serial(serial(c.Serial)).id(classID(c)).serial(noTrace).id(d.text(c.Name())))
	}
	d.stackTraces()
	for _, c := range d.classes {
		d.class(c)
	}
	for o := range w.Heap.Objects() {
		d.object(o)
	}
	d.roots(visitHandles)
	d.endSegment()
	d.record(tagEnd, nil)
	return d.out.Flush()
}

func refID[T ~uint32](r T) id { return id(object.Ref(r).Offset()) }

func classID(c *object.Class) id {
	if c == nil {
		return 0
	}
	return refID(c.Mirror().Get().Ref())
}

const cellsField = "<resolved_references>"

func pseudoName(f *object.Field) string { return "<" + f.Name() + ">" }

// findClasses lists the classes, and writes all the strings that the dump will need.
func (d *dumper) findClasses() {
	for o := range d.world.Heap.Objects() {
		if c := dumpedClass(o); c != nil {
			d.classes = append(d.classes, c)
			d.text(c.Name())
			for _, f := range append(declared(c, true), declared(c, false)...) {
				d.text(f.Name())
			}
		}
	}
	for _, f := range d.fieldsOf(d.globals.Classes.Class.Get()) {
		d.text(pseudoName(f))
	}
	d.text(cellsField)
	d.frameStrings()
}

// dumpedClass is the class that o stands for, or nil. A primitive type's mirror is an ordinary instance.
func dumpedClass(o object.Object) *object.Class {
	if o.Class().Shape != object.MirrorShape || o.Mirrored().IsPrimitive() {
		return nil
	}
	return o.Mirrored()
}

func declared(c *object.Class, static bool) (fields []*object.Field) {
	all := c.Fields.Get()
	for i := range all {
		if f := &all[i]; f.IsStatic() == static {
			fields = append(fields, f)
		}
	}
	return fields
}

func (d *dumper) fieldsOf(c *object.Class) []*object.Field {
	fields, known := d.fields[c]
	if !known && c != nil {
		fields = append(declared(c, false), d.fieldsOf(c.Super.Get())...)
		d.fields[c] = fields
	}
	return fields
}

func (b body) field(o object.Object, f *object.Field) body {
	return b.values(f.Kind, unsafe.Slice((*byte)(o.At(f.Offset)), f.Kind.Size()))
}

func dumpedSize(fields []*object.Field) (size int) {
	for _, f := range fields {
		size += f.Kind.Size()
		if f.Kind == classfile.Reference {
			size += idSize - object.RefSize
		}
	}
	return size
}

func (d *dumper) class(c *object.Class) {
	mirror, statics, count := c.Mirror().Get(), body{}, 0
	static := func(name string, kind classfile.Kind) body {
		count++
		return statics.id(d.text(name)).u1(typeCode(kind))
	}
	for _, f := range declared(c, true) {
		statics = static(f.Name(), f.Kind).field(mirror, f)
	}
	for _, f := range d.fieldsOf(mirror.Class()) {
		if f.Kind == classfile.Reference && !mirror.Object(f.Offset).IsNull() {
			statics = static(pseudoName(f), f.Kind).field(mirror, f)
		}
	}
	if l := c.Loader.Get(); l.FirstClass.Get() == c {
		statics = static(cellsField, classfile.Reference).id(d.cells(l))
	}

	const signers, protectionDomain, reserved, constants = 0, 0, 0, 0
	b := d.start(classDump, classID(c)).serial(noTrace).id(classID(c.Super.Get())).id(refID(c.DefiningLoader().Object().Get().Ref())).
		id(signers).id(protectionDomain).id(reserved).id(reserved).u4(dumpedSize(d.fieldsOf(c))).u2(constants)
	own := declared(c, false)
	b = append(b.u2(count), statics...).u2(len(own))
	for _, f := range own {
		b = b.id(d.text(f.Name())).u1(typeCode(f.Kind))
	}
	d.segment = b
}

// cells dumps what a loader's metadata holds as an Object[], whose ID is the Loader's own offset.
func (d *dumper) cells(l *object.Loader) id {
	var refs []object.Ref
	for cell := range l.AllCells() {
		refs = append(refs, *cell)
	}
	array := id(arena.PtrTo(l))
	d.array(array, classID(d.globals.Classes.Object.Get().ArrayClass.Get()), classfile.Reference,
		unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(refs))), len(refs)*object.RefSize))
	return array
}

func (d *dumper) object(o object.Object) {
	switch c := o.Class(); {
	case c.IsArray():
		d.array(refID(o.Ref()), classID(c), c.Component.Get().Kind, o.Bytes())
	case dumpedClass(o) == nil:
		fields := d.fieldsOf(c)
		b := d.start(instanceDump, refID(o.Ref())).serial(noTrace).id(classID(c)).u4(dumpedSize(fields))
		for _, f := range fields {
			b = b.field(o, f)
		}
		d.segment = b
	}
}
