package jdbc

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/bromovm/bromo"
)

func (*connection) CheckNamedValue(v *driver.NamedValue) (err error) {
	if v.Name != "" {
		return errors.New("jdbc: parameters have no names; use question marks")
	}
	switch given := v.Value.(type) {
	case Batch:
	case sql.Out:
		if dest := reflect.ValueOf(given.Dest); dest.Kind() != reflect.Pointer || dest.IsNil() {
			return errors.New("jdbc: the Dest of an sql.Out must be a pointer")
		}
	default:
		v.Value, err = parameter(given)
	}
	return err
}

// parameter is the conversion of package sql, which also lets Java's objects through, and makes a slice an array.
func parameter(given any) (driver.Value, error) {
	if o, ok := given.(*bromo.Object); ok {
		if o == nil {
			return nil, nil
		}
		return o, nil
	}
	_, convertsItself := given.(driver.Valuer)
	if slice := reflect.ValueOf(given); !convertsItself && slice.Kind() == reflect.Slice && slice.Type().Elem().Kind() != reflect.Uint8 {
		return arrayOf(slice)
	}
	value, err := driver.DefaultParameterConverter.ConvertValue(given)
	if text, ok := value.(string); ok && !utf8.ValidString(text) {
		return nil, errors.New("jdbc: the string is not UTF-8: pass binary data as a []byte")
	}
	if data, ok := value.([]byte); ok && data == nil {
		return nil, nil
	}
	return value, err
}

// binder sets the parameters of a statement.
type binder struct {
	*java
	c         *connection
	statement *bromo.Object
	untyped   bool // strings and nulls go without a type
}

func (b *binder) bindAll(args []driver.NamedValue) {
	call[any](b.java, b.statement, "clearParameters")
	for _, arg := range args {
		b.bind(arg.Ordinal, arg.Value)
	}
}

func (b *binder) set(method string, args ...any) { call[any](b.java, b.statement, method, args...) }

// declared asks for a parameter's type, which may cost a trip to the server. It is zero if the driver cannot tell.
func (b *binder) declared(at int) (t sqlType) {
	b.optional(func() {
		metadata := b.object(b.statement, "getParameterMetaData")
		t = sqlType(call[int32](b.java, metadata, "getParameterType", at))
		if b.c.product == postgres && t == timestampType && call[string](b.java, metadata, "getParameterTypeName", at) == "timestamptz" {
			t = zonedTimestampType
		}
	})
	return t
}

func (b *binder) bind(at int, value driver.Value) {
	switch v := value.(type) {
	case nil:
		b.set("setNull", at, b.typeOfNull(at))
	case bool:
		b.set("setBoolean", at, v)
	case int64:
		b.set("setLong", at, v)
	case float64:
		b.set("setDouble", at, v)
	case string:
		if b.untyped {
			b.set("setObject", at, v, otherType)
		} else {
			b.set("setString", at, v)
		}
	case []byte:
		b.set("setBytes", at, v)
	case time.Time:
		b.bindTime(at, v)
	case array:
		b.bindArray(at, v)
	case sql.Out:
		b.bindOut(at, v)
	case Batch:
		b.fail(errors.New("jdbc: a Batch must be the only argument of Exec"))
	default:
		b.set("setObject", at, v)
	}
}

func (b *binder) typeOfNull(at int) sqlType {
	switch {
	case b.untyped:
		return otherType
	case b.c.product == postgres:
		return varcharType
	default:
		return b.declared(at)
	}
}

func (b *binder) bindOut(at int, out sql.Out) {
	b.set("registerOutParameter", at, b.typeOfOut(at, out))
	if out.In {
		value, err := parameter(reflect.ValueOf(out.Dest).Elem().Interface())
		b.fail(err)
		b.bind(at, value)
	}
}

// typeOfOut is the declared type. PostgreSQL declares none for a result, so there the destination must have the right one.
func (b *binder) typeOfOut(at int, out sql.Out) sqlType {
	if b.c.product != postgres {
		if t := b.declared(at); t != 0 {
			return t
		}
	}
	goType := reflect.TypeOf(out.Dest)
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if _, isNullable := out.Dest.(sql.Scanner); isNullable && goType.PkgPath() == "database/sql" {
		goType = goType.Field(0).Type
	}
	switch goType.Kind() {
	case reflect.Bool:
		return booleanType
	case reflect.Int16:
		return smallintType
	case reflect.Int, reflect.Int32:
		return integerType
	case reflect.Int64:
		return bigintType
	case reflect.Float32:
		return realType
	case reflect.Float64:
		return doubleType
	case reflect.Slice:
		return binaryType
	case reflect.Struct:
		return timestampType
	default:
		return varcharType
	}
}

// readOuts stores the results of a procedure.
func (c *connection) readOuts(j *java, statement *bromo.Object, args []driver.NamedValue) {
	for _, arg := range args {
		out, ok := arg.Value.(sql.Out)
		if !ok {
			continue
		}
		value := call[any](j, statement, "getObject", arg.Ordinal)
		if o, isObject := value.(*bromo.Object); isObject {
			value = c.readOut(j, statement, arg.Ordinal, o)
		}
		if j.err == nil {
			if err := assign(reflect.ValueOf(out.Dest).Elem(), value); err != nil {
				j.fail(fmt.Errorf("jdbc: parameter %d: %w", arg.Ordinal, err))
			}
		}
	}
}

func (c *connection) readOut(j *java, statement *bromo.Object, at int, o *bromo.Object) any {
	is := func(class string) bool {
		is, err := o.InstanceOf(j.ctx, class)
		j.fail(err)
		return is
	}
	switch {
	case is("byte[]"):
		return convert[[]byte](j, o)
	case is("java.sql.Timestamp"), is("java.sql.Date"):
		return c.readStamp(j, statement, int32(at))
	case is("java.time.OffsetDateTime"):
		return convert[time.Time](j, o)
	case is("java.sql.Array"):
		return c.spellArray(j, o)
	case is("java.math.BigDecimal"):
		return convert[string](j, o)
	default:
		return call[string](j, o, "toString")
	}
}
