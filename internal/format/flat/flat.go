// Package flat encodes Go values for the same build to decode, as a snapshot needs. So it writes no names and no types.
// Package gob does, and to read them takes a twentieth of a VM's start.
//
// Like gob, it passes over unexported fields and functions, turns an empty slice into nil, and lets a struct encode itself
// as an encoding.BinaryMarshaler. It takes no interfaces, and no cycles.
package flat

import (
	"encoding"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
)

// Encode encodes what a pointer points at.
func Encode(pointer any) ([]byte, error) {
	var e encoder
	e.value(reflect.ValueOf(pointer).Elem())
	return e.data, e.err
}

type encoder struct {
	data []byte
	err  error
}

func (e *encoder) number(n uint64) { e.data = binary.AppendUvarint(e.data, n) }

func (e *encoder) flag(isSet bool) bool {
	if isSet {
		e.number(1)
	} else {
		e.number(0)
	}
	return isSet
}

func (e *encoder) bytes(b []byte) {
	e.number(uint64(len(b)))
	e.data = append(e.data, b...)
}

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		e.flag(v.Bool())
	case v.CanInt():
		e.number(uint64(v.Int()))
	case v.CanUint():
		e.number(v.Uint())
	case v.CanFloat():
		e.number(math.Float64bits(v.Float()))
	case kind == reflect.String:
		e.bytes([]byte(v.String()))
	case isBytes(v):
		e.bytes(v.Bytes())
	case kind == reflect.Slice, kind == reflect.Array:
		e.number(uint64(v.Len()))
		for i := range v.Len() {
			e.value(v.Index(i))
		}
	case kind == reflect.Map:
		e.entries(v)
	case kind == reflect.Pointer:
		if e.flag(!v.IsNil()) {
			e.value(v.Elem())
		}
	case kind == reflect.Struct:
		e.fields(v)
	case kind != reflect.Func:
		e.err = fmt.Errorf("a value of type %s cannot be encoded", v.Type())
	}
}

func isBytes(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8
}

func (e *encoder) entries(m reflect.Value) {
	if !e.flag(!m.IsNil()) {
		return
	}
	e.number(uint64(m.Len()))
	key, value := reflect.New(m.Type().Key()).Elem(), reflect.New(m.Type().Elem()).Elem() // fields needs addresses
	for entry := m.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		value.SetIterValue(entry)
		e.value(key)
		e.value(value)
	}
}

func (e *encoder) fields(s reflect.Value) {
	if own, found := reflect.TypeAssert[encoding.BinaryMarshaler](s.Addr()); found {
		data, err := own.MarshalBinary()
		e.err = errors.Join(e.err, err)
		e.bytes(data)
		return
	}
	for i := range s.NumField() {
		if field := s.Field(i); field.CanSet() {
			e.value(field)
		}
	}
}

// Decode fills the zero value that a pointer points at. The data must come from Encode, for the same type.
func Decode(data []byte, pointer any) error {
	d := decoder{data: data}
	if d.value(reflect.ValueOf(pointer).Elem()); len(d.data) > 0 {
		return errors.Join(d.err, errMismatch)
	}
	return d.err
}

var errMismatch = errors.New("the encoding is not one of that type")

type decoder struct {
	data []byte
	err  error
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.data)
	if size <= 0 {
		d.err = errMismatch
		return 0
	}
	d.data = d.data[size:]
	return n
}

// count is a number of things that each take a byte at least.
func (d *decoder) count() int {
	n := d.number()
	if n > uint64(len(d.data)) {
		d.err = errMismatch
		return 0
	}
	return int(n)
}

func (d *decoder) bytes() (b []byte) {
	n := d.count()
	b, d.data = d.data[:n], d.data[n:]
	return b
}

func (d *decoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(d.number() != 0)
	case v.CanInt():
		v.SetInt(int64(d.number()))
	case v.CanUint():
		v.SetUint(d.number())
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(d.number()))
	case kind == reflect.String:
		v.SetString(string(d.bytes()))
	case isBytes(v):
		if b := d.bytes(); len(b) > 0 {
			v.SetBytes(slices.Clone(b))
		}
	case kind == reflect.Slice, kind == reflect.Array:
		d.elements(v)
	case kind == reflect.Map:
		d.entries(v)
	case kind == reflect.Pointer:
		if d.number() != 0 {
			v.Set(reflect.New(v.Type().Elem()))
			d.value(v.Elem())
		}
	case kind == reflect.Struct:
		d.fields(v)
	}
}

func (d *decoder) elements(v reflect.Value) {
	n := d.count()
	if v.Kind() == reflect.Slice {
		v.Grow(n)
		v.SetLen(n)
	} else if n != v.Len() {
		d.err = errMismatch
		return
	}
	for i := range n {
		d.value(v.Index(i))
	}
}

func (d *decoder) entries(m reflect.Value) {
	if d.number() == 0 {
		return
	}
	n := d.count()
	m.Set(reflect.MakeMapWithSize(m.Type(), n))
	for range n {
		key, value := reflect.New(m.Type().Key()).Elem(), reflect.New(m.Type().Elem()).Elem()
		d.value(key)
		d.value(value)
		m.SetMapIndex(key, value)
	}
}

func (d *decoder) fields(s reflect.Value) {
	if own, found := reflect.TypeAssert[encoding.BinaryUnmarshaler](s.Addr()); found {
		d.err = errors.Join(d.err, own.UnmarshalBinary(d.bytes()))
		return
	}
	for i := range s.NumField() {
		if field := s.Field(i); field.CanSet() {
			d.value(field)
		}
	}
}
