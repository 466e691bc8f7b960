package jdbc

import (
	"context"
	"database/sql/driver"

	"github.com/bromovm/bromo"
)

type getter[T any] = func(context.Context, *bromo.Object, int32) (T, error)

// getters are the methods of ResultSet that run for each row.
type getters struct {
	next, wasNull func(context.Context, *bromo.Object) (bool, error)

	boolean getter[bool]
	integer getter[int64]
	float   getter[float64]
	bytes   getter[[]byte]
	text    getter[any]
}

const resultSet = "java.sql.ResultSet"

func prepareGetter[T any](j *java, method string) (f getter[T]) {
	if j.err == nil {
		f, j.err = bromo.Func2[*bromo.Object, int32, T](j.ctx, j.vm, resultSet, method)
	}
	return f
}

func (g *getters) prepare(j *java) {
	if g.next, j.err = bromo.Func1[*bromo.Object, bool](j.ctx, j.vm, resultSet, "next"); j.err == nil {
		g.wasNull, j.err = bromo.Func1[*bromo.Object, bool](j.ctx, j.vm, resultSet, "wasNull")
	}
	g.boolean, g.integer, g.float = prepareGetter[bool](j, "getBoolean"), prepareGetter[int64](j, "getLong"), prepareGetter[float64](j, "getDouble")
	g.bytes, g.text = prepareGetter[[]byte](j, "getBytes"), prepareGetter[any](j, "getString")
}

// readPrimitive asks about null only after a zero, which is how JDBC reads one.
func readPrimitive[T comparable](j *java, g *getters, get getter[T], row *bromo.Object, at int32) driver.Value {
	var value, zero T
	null := false
	if value, j.err = get(j.ctx, row, at); value == zero && j.err == nil {
		null, j.err = g.wasNull(j.ctx, row)
	}
	if null {
		return nil
	}
	return value
}

func (c *connection) read(j *java, row *bromo.Object, at int32, class class) (value driver.Value) {
	switch g := &c.getters; class {
	case booleanClass:
		return readPrimitive(j, g, g.boolean, row, at)
	case integerClass:
		return readPrimitive(j, g, g.integer, row, at)
	case floatClass:
		return readPrimitive(j, g, g.float, row, at)
	case bytesClass:
		var data []byte
		if data, j.err = g.bytes(j.ctx, row, at); data != nil {
			value = data
		}
	case dateClass, timeClass, zonedTimeClass:
		return c.readTime(j, row, at, class)
	case arrayClass:
		if array := j.object(row, "getArray", at); array != nil {
			value = c.spellArray(j, array)
		}
	case dynamicClass:
		return readDynamic(j, row, at)
	default:
		value, j.err = g.text(j.ctx, row, at)
	}
	return value
}

func readDynamic(j *java, row *bromo.Object, at int32) driver.Value {
	switch value := call[any](j, row, "getObject", at).(type) {
	case int32:
		return int64(value)
	case *bromo.Object:
		return convert[[]byte](j, value)
	default:
		return value
	}
}
