package jdwp

import (
	"encoding/binary"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// errorCode is an error of the protocol. A command fails by a panic with one, which never leaves this package.
type errorCode uint16

const (
	invalidThread      errorCode = 10
	invalidThreadGroup errorCode = 11
	threadNotSuspended errorCode = 13
	invalidObject      errorCode = 20
	invalidClass       errorCode = 21
	classNotPrepared   errorCode = 22
	invalidMethod      errorCode = 23
	invalidLocation    errorCode = 24
	invalidField       errorCode = 25
	invalidFrame       errorCode = 30
	noMoreFrames       errorCode = 31
	opaqueFrame        errorCode = 32
	typeMismatch       errorCode = 34
	invalidSlot        errorCode = 35
	duplicate          errorCode = 40
	invalidModule      errorCode = 42
	notImplemented     errorCode = 99
	absentInformation  errorCode = 101
	invalidEventType   errorCode = 102
	illegalArgument    errorCode = 103
	outOfMemory        errorCode = 110
	vmDead             errorCode = 112
	internalError      errorCode = 113
	invalidTag         errorCode = 500
	alreadyInvoking    errorCode = 502
	invalidIndex       errorCode = 503
	invalidLength      errorCode = 504
	invalidString      errorCode = 506
	invalidClassLoader errorCode = 507
	invalidArray       errorCode = 508
	nativeMethod       errorCode = 511
	invalidCount       errorCode = 512
)

// need fails the command unless something holds.
func need(holds bool, code errorCode) {
	if !holds {
		panic(code)
	}
}

// reader takes the plain types from a packet. Every ID has eight bytes.
type reader struct{ data []byte }

func (r *reader) take(n int) []byte {
	need(0 <= n && n <= len(r.data), internalError)
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) number(size int) (n uint64) {
	for _, b := range r.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (r *reader) byte() byte     { return byte(r.number(1)) }
func (r *reader) bool() bool     { return r.byte() != 0 }
func (r *reader) int() int       { return int(int32(r.number(4))) }
func (r *reader) id() uint64     { return r.number(8) }
func (r *reader) string() string { return string(r.take(r.int())) }

// count reads the length of a list, whose items take a byte at least.
func (r *reader) count() int {
	n := r.int()
	need(0 <= n && n <= len(r.data), illegalArgument)
	return n
}

// writer makes a packet's data. It never reaches a safepoint.
type writer struct {
	data []byte
	ids  *idTable
}

func (w *writer) byte(b byte)  { w.data = append(w.data, b) }
func (w *writer) int(n int)    { w.data = binary.BigEndian.AppendUint32(w.data, uint32(n)) }
func (w *writer) long(n int64) { w.id(uint64(n)) }
func (w *writer) id(id uint64) { w.data = binary.BigEndian.AppendUint64(w.data, id) }
func (w *writer) bool(b bool)  { w.byte(byte(object.Bool(b).Bits)) }

func (w *writer) string(s string) {
	w.int(len(s))
	w.data = append(w.data, s...)
}

// name writes a text of a class file.
func (w *writer) name(s string) { w.string(mutf8.ToUTF8(s)) }

// list writes the length of a list, and then each item.
func list[T any](w *writer, items []T, write func(T)) {
	w.int(len(items))
	for _, item := range items {
		write(item)
	}
}

func (w *writer) object(o object.Object) { w.id(w.ids.send(o)) }

func (w *writer) handle(h object.Handle) { w.object(h.Get()) }

func (w *writer) tagged(o object.Object) {
	w.byte(tagOf(o))
	w.object(o)
}

func (w *writer) class(c *object.Class) { w.id(w.ids.sendClass(c)) }

func (w *writer) taggedClass(c *object.Class) {
	const class, face, array = 1, 2, 3
	switch {
	case c.IsArray():
		w.byte(array)
	case c.IsInterface():
		w.byte(face)
	default:
		w.byte(class)
	}
	w.class(c)
}

// location writes an empty one for the zero Activation.
func (w *writer) location(a frame.Activation) {
	if a.Method == nil {
		w.byte(1)
		w.data = append(w.data, make([]byte, 3*8)...)
		return
	}
	w.taggedClass(a.Method.Class())
	if hasOtherCode(a.Method) {
		w.id(obsoleteMethod)
	} else {
		w.id(methodID(a.Method))
	}
	if a.Method.IsNative() {
		a.BCI = -1
	}
	w.long(int64(a.BCI))
}

// value is a Java value that knows its kind.
type value struct {
	object.Value
	kind classfile.Kind
}

func (w *writer) untagged(v value) {
	switch v.kind {
	case classfile.Void:
	case classfile.Reference:
		w.handle(v.Handle)
	default:
		w.data = append(w.data, binary.BigEndian.AppendUint64(nil, v.Bits)[8-v.kind.Size():]...)
	}
}

func (w *writer) value(v value) {
	if v.kind == classfile.Reference {
		w.tagged(v.Handle.Get())
	} else {
		w.byte(byte(v.kind))
		w.untagged(v)
	}
}

// The classes whose instances have tags of their own.
const (
	threadClass = "java/lang/Thread"
	groupClass  = "java/lang/ThreadGroup"
	loaderClass = "java/lang/ClassLoader"
	stringClass = "java/lang/String"
	mirrorClass = "java/lang/Class"
)

func tagOf(o object.Object) byte {
	if o.IsNull() {
		return 'L'
	}
	for c := o.Class(); c != nil; c = c.Super.Get() {
		switch name := c.Name(); {
		case c.IsArray():
			return '['
		case name == stringClass:
			return 's'
		case name == threadClass:
			return 't'
		case name == groupClass:
			return 'g'
		case name == loaderClass:
			return 'l'
		case name == mirrorClass:
			return 'c'
		}
	}
	return 'L'
}

func kindOfTag(tag byte) classfile.Kind {
	switch tag {
	case '[', 'L', 's', 't', 'g', 'l', 'c':
		return classfile.Reference
	case 'Z', 'B', 'C', 'S', 'I', 'J', 'F', 'D', 'V':
		return classfile.Kind(tag)
	default:
		panic(invalidTag)
	}
}
