// Package peerclass writes the class files of the objects that stand for Go values. Such a class has no bytecode:
// its methods are native, and a field names the Go value.
package peerclass

import (
	"encoding/binary"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// PeerField is the long field that names the Go value.
const PeerField = "peer"

// Method is a public native method.
type Method struct{ Name, Descriptor string }

// Class is a public final class without constructors. Its names are internal, in modified UTF-8.
type Class struct {
	Name, Super string
	Interfaces  []string
	Methods     []Method
}

type writer struct {
	pool, body []byte
	constants  int
}

func (w *writer) put(values ...int) {
	for _, v := range values {
		w.body = binary.BigEndian.AppendUint16(w.body, uint16(v))
	}
}

func (w *writer) constant(tag classfile.Tag, number int, text string) int {
	w.pool = append(binary.BigEndian.AppendUint16(append(w.pool, byte(tag)), uint16(number)), text...)
	w.constants++
	return w.constants
}

func (w *writer) text(s string) int { return w.constant(classfile.TagUTF8, len(s), s) }

func (w *writer) class(name string) int { return w.constant(classfile.TagClass, w.text(name), "") }

// Bytes returns the class file.
func (c Class) Bytes() []byte {
	const noAttributes, oneField = 0, 1
	var w writer
	w.put(int(classfile.Public|classfile.Final|classfile.Super), w.class(c.Name), w.class(c.Super), len(c.Interfaces))
	for _, name := range c.Interfaces {
		w.put(w.class(name))
	}
	w.put(oneField, int(classfile.Private|classfile.Transient), w.text(PeerField), w.text("J"), noAttributes, len(c.Methods))
	for _, m := range c.Methods {
		w.put(int(classfile.Public|classfile.Native), w.text(m.Name), w.text(m.Descriptor), noAttributes)
	}
	w.put(noAttributes)

	file := writer{body: []byte{0xca, 0xfe, 0xba, 0xbe}}
	file.put(0, classfile.Java17, w.constants+1)
	return append(append(file.body, w.pool...), w.body...)
}
