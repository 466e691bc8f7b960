package jdbc

import (
	"database/sql"
	"fmt"
	"reflect"
	"time"
)

// assign stores a value as Rows.Scan would. Package sql does that only for rows, and within its Null types.
func assign(dest reflect.Value, value any) error {
	if scanner, ok := dest.Addr().Interface().(sql.Scanner); ok {
		return scanner.Scan(value)
	}
	kind := dest.Kind()
	switch {
	case value == nil && (kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice):
		dest.SetZero()
		return nil
	case value == nil:
		return fmt.Errorf("cannot store NULL in Go's %v", dest.Type())
	case kind == reflect.Pointer:
		dest.Set(reflect.New(dest.Type().Elem()))
		return assign(dest.Elem(), value)
	case kind == reflect.Bool:
		return assignAs[bool](dest, value)
	case kind == reflect.String:
		return assignAs[string](dest, value)
	case kind == reflect.Slice:
		return assignAs[[]byte](dest, value)
	case kind == reflect.Struct:
		return assignAs[time.Time](dest, value)
	case dest.CanFloat():
		return assignAs[float64](dest, value)
	case dest.CanInt():
		return assignAs[int64](dest, value)
	case dest.CanUint():
		return assignAs[uint64](dest, value)
	default:
		return assignAs[any](dest, value)
	}
}

func assignAs[T any](dest reflect.Value, value any) error {
	var widest sql.Null[T]
	if err := widest.Scan(value); err != nil {
		return err
	}
	v := reflect.ValueOf(widest.V)
	if !v.CanConvert(dest.Type()) || dest.CanInt() && dest.OverflowInt(v.Int()) || dest.CanUint() && dest.OverflowUint(v.Uint()) {
		return fmt.Errorf("cannot store %v in Go's %v", value, dest.Type())
	}
	dest.Set(v.Convert(dest.Type()))
	return nil
}
