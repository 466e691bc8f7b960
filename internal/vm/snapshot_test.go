package vm

import (
	"reflect"
	"testing"
)

// Package flat leaves out a field that is not exported, and says nothing.
func TestStateHasNoHiddenField(t *testing.T) {
	var visit func(reflect.Type, string)
	visit = func(of reflect.Type, path string) {
		switch of.Kind() {
		case reflect.Struct:
			for field := range of.Fields() {
				if !field.IsExported() {
					t.Errorf("%s.%s would be lost", path, field.Name)
				}
				visit(field.Type, path+"."+field.Name)
			}
		case reflect.Map:
			visit(of.Key(), path)
			visit(of.Elem(), path)
		case reflect.Pointer, reflect.Slice, reflect.Array:
			visit(of.Elem(), path)
		case reflect.Func, reflect.Chan, reflect.Interface, reflect.UnsafePointer:
			t.Errorf("%s cannot be saved", path)
		}
	}
	visit(reflect.TypeFor[state](), "state")
}
