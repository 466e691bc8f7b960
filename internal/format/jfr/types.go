// Package jfr writes the files of Flight Recorder, in version 2.1 of their format, and prepares the classes of events.
//
// A file is a run of chunks. A chunk has a header, and then events, of which two kinds are special: checkpoints hold the
// constants that other events refer to by number, and metadata describes every type. The JDK makes the metadata, from a
// table in its image that also gives the VM's own types their numbers and fields.
package jfr

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// TypesFile is where the module jdk.jfr has that table.
const TypesFile = "jdk/jfr/internal/types/metadata.bin"

// Type is an event, a constant or a structure.
type Type struct {
	ID   uint64
	Name string
	// Fields of an event include those that the table only implies.
	Fields []Field
}

// Field is a part of a Type.
type Field struct {
	Name                string
	Type                *Type
	IsConstant, IsArray bool
}

// Types are all of them, by name.
type Types map[string]*Type

// The fields that the table implies.
const (
	StartTime   = "startTime"
	Duration    = "duration"
	EventThread = "eventThread"
	StackTrace  = "stackTrace"
)

// The types of some constants.
const (
	StringType     = "java.lang.String"
	ThreadType     = "java.lang.Thread"
	StackTraceType = "jdk.types.StackTrace"
)

// table reads as a DataInputStream does. Past the end it gives zeros.
type table struct {
	data    []byte
	isShort bool
}

func (t *table) take(n int) []byte {
	if n > len(t.data) {
		t.data, t.isShort = make([]byte, n), true
	}
	taken := t.data[:n]
	t.data = t.data[n:]
	return taken
}

func (t *table) count() int   { return int(binary.BigEndian.Uint32(t.take(4))) }
func (t *table) flag() bool   { return t.take(1)[0] != 0 }
func (t *table) text() string { return string(t.take(int(binary.BigEndian.Uint16(t.take(2))))) }

func (t *table) skipTexts(n int) {
	for range n {
		t.text()
	}
}

// ReadTypes reads the TypesFile.
func ReadTypes(data []byte) (Types, error) {
	types, in := Types{}, &table{data: data}
	for n := in.count(); n > 0 && !in.isShort; n-- {
		types.read(in)
	}
	if in.isShort || len(in.data) > 0 {
		return nil, errors.New("the JDK's table of event types has another format")
	}
	return types, nil
}

// named finds a type that the table may describe later.
func (types Types) named(name string) *Type {
	if types[name] == nil {
		types[name] = &Type{Name: name}
	}
	return types[name]
}

func (types Types) read(in *table) {
	var fields []Field
	for n := in.count(); n > 0 && !in.isShort; n-- {
		f := Field{Name: in.text(), Type: types.named(in.text())}
		in.skipTexts(2) // label and description
		f.IsConstant, f.IsArray = in.flag(), in.flag()
		in.flag()       // unsigned
		in.skipTexts(3) // annotations, transition and relation
		in.flag()       // experimental
		fields = append(fields, f)
	}
	t := types.named(in.text())
	in.skipTexts(3) // label, description and category
	hasThread, hasStackTrace, isTimed, isPeriodic, hasCutoff := in.flag(), in.flag(), in.flag(), in.text() != "", in.flag()
	in.flag()  // throttle
	in.text()  // level
	in.take(2) // experimental and internal
	t.ID = binary.BigEndian.Uint64(in.take(8))
	isEvent, _ := in.flag(), in.flag()
	imply := func(has bool, name, typeName string) {
		if isEvent && has {
			t.Fields = append(t.Fields, Field{Name: name, Type: types.named(typeName), IsConstant: typeName != "long"})
		}
	}
	imply(true, StartTime, "long")
	imply(isTimed && !isPeriodic || hasCutoff, Duration, "long")
	imply(hasThread, EventThread, ThreadType)
	imply(hasStackTrace && !isPeriodic, StackTrace, StackTraceType)
	t.Fields = append(t.Fields, fields...)
}

// Has reports whether the type has a field.
func (t *Type) Has(field string) bool {
	for _, f := range t.Fields {
		if f.Name == field {
			return true
		}
	}
	return false
}

// Values are the fields of an event or a structure, by name. One that is left out is zero, and one that the type lacks is
// ignored. Each is an int64, a Key, a bool, a float32, a string, Values, or a slice of Values.
type Values map[string]any

// Key refers to a constant. Zero is null.
type Key uint64

// appendNumber writes seven bits to a byte, and all eight to the ninth.
func appendNumber(data []byte, n uint64) []byte {
	for range 8 {
		if n < 0x80 {
			break
		}
		data, n = append(data, byte(n)|0x80), n>>7
	}
	return append(data, byte(n))
}

func appendString(data []byte, s string) []byte {
	const utf8 = 3
	return append(appendNumber(append(data, utf8), uint64(len(s))), s...)
}

func (t *Type) append(data []byte, values Values) []byte {
	for _, f := range t.Fields {
		switch v := values[f.Name].(type) {
		case nil:
			data = f.appendZero(data)
		case int64:
			data = appendNumber(data, uint64(v))
		case Key:
			data = appendNumber(data, uint64(v))
		case bool:
			data = append(data, map[bool]byte{true: 1}[v])
		case float32:
			data = binary.BigEndian.AppendUint32(data, math.Float32bits(v))
		case string:
			data = appendString(data, v)
		case Values:
			data = f.Type.append(data, v)
		case []Values:
			data = appendNumber(data, uint64(len(v)))
			for _, element := range v {
				data = f.Type.append(data, element)
			}
		default:
			panic(fmt.Sprintf("jfr: %s.%s is a %T", t.Name, f.Name, v))
		}
	}
	return data
}

func (f Field) appendZero(data []byte) []byte {
	switch {
	case f.IsConstant || f.IsArray:
	case f.Type.Name == "float":
		return append(data, 0, 0, 0, 0)
	case f.Type.Name == "double":
		return append(data, make([]byte, 8)...)
	case f.Type.Fields != nil:
		return f.Type.append(data, nil)
	}
	return append(data, 0)
}

// appendSized writes an event: its size, which counts its own four bytes, its type, and what body adds.
func appendSized(data []byte, typeID uint64, body func([]byte) []byte) []byte {
	start := len(data)
	data = body(appendNumber(append(data, 0x80, 0x80, 0x80, 0), typeID))
	for i := range 4 {
		data[start+i] |= byte((len(data)-start)>>(7*i)) & 0x7f
	}
	return data
}

// AppendEvent encodes an event.
func (t *Type) AppendEvent(data []byte, values Values) []byte {
	return appendSized(data, t.ID, func(data []byte) []byte { return t.append(data, values) })
}
