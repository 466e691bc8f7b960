package jdbc

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"reflect"
	"time"

	"github.com/bromovm/bromo"
)

// sqlType is a constant of java.sql.Types.
type sqlType int32

const (
	bitType, booleanType                                   sqlType = -7, 16
	tinyintType, smallintType, integerType, bigintType     sqlType = -6, 5, 4, -5
	floatType, realType, doubleType                        sqlType = 6, 7, 8
	numericType, decimalType                               sqlType = 2, 3
	charType, varcharType, longVarcharType, clobType       sqlType = 1, 12, -1, 2005
	ncharType, nvarcharType, longNvarcharType, nclobType   sqlType = -15, -9, -16, 2011
	binaryType, varbinaryType, longVarbinaryType, blobType sqlType = -2, -3, -4, 2004
	dateType, timestampType, zonedTimestampType            sqlType = 91, 93, 2014
)

// class says how a column is read.
type class int

const (
	otherClass class = iota
	textClass
	decimalClass
	booleanClass
	integerClass
	floatClass
	bytesClass
	timeClass
	zonedTimeClass
)

func (t sqlType) class() class {
	switch t {
	case bitType, booleanType:
		return booleanClass
	case tinyintType, smallintType, integerType, bigintType:
		return integerClass
	case floatType, realType, doubleType:
		return floatClass
	case numericType, decimalType:
		return decimalClass
	case charType, varcharType, longVarcharType, clobType, ncharType, nvarcharType, longNvarcharType, nclobType:
		return textClass
	case binaryType, varbinaryType, longVarbinaryType, blobType:
		return bytesClass
	case dateType, timestampType:
		return timeClass
	case zonedTimestampType:
		return zonedTimeClass
	default:
		return otherClass
	}
}

type column struct {
	class    class
	name     string
	metadata *bromo.Object
}

func describeColumns(j *java, metadata *bromo.Object) []column {
	columns := make([]column, call[int32](j, metadata, "getColumnCount"))
	for i := range columns {
		t := sqlType(call[int32](j, metadata, "getColumnType", i+1))
		columns[i] = column{t.class(), call[string](j, metadata, "getColumnLabel", i+1), metadata}
		if t == bigintType && !call[bool](j, metadata, "isSigned", i+1) { // too large for an int64
			columns[i].class = otherClass
		}
	}
	return columns
}

func (r *rows) Columns() (names []string) {
	for _, c := range r.columns {
		names = append(names, c.name)
	}
	return names
}

// property asks the metadata only on demand, since some drivers ask their server in turn.
func property[T any](r *rows, i int, method string) (value T, ok bool) {
	err := r.s.c.do(r.ctx, nil, func(j *java) { value = call[T](j, r.columns[i].metadata, method, i+1) })
	return value, err == nil
}

func (r *rows) ColumnTypeDatabaseTypeName(i int) string {
	name, _ := property[string](r, i, "getColumnTypeName")
	return name
}

func (r *rows) ColumnTypeNullable(i int) (nullable, ok bool) {
	const noNulls, unknown = 0, 2
	answer, ok := property[int32](r, i, "isNullable")
	return answer != noNulls, ok && answer != unknown
}

func (r *rows) ColumnTypeLength(i int) (int64, bool) {
	if c := r.columns[i].class; c != textClass && c != bytesClass {
		return 0, false
	}
	length, ok := property[int32](r, i, "getPrecision")
	return int64(length), ok
}

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	if r.columns[i].class != decimalClass {
		return 0, 0, false
	}
	p, hasPrecision := property[int32](r, i, "getPrecision")
	s, hasScale := property[int32](r, i, "getScale")
	return int64(p), int64(s), hasPrecision && hasScale
}

func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	plain, orNull := reflect.TypeFor[string](), reflect.TypeFor[sql.NullString]()
	switch r.columns[i].class {
	case booleanClass:
		plain, orNull = reflect.TypeFor[bool](), reflect.TypeFor[sql.NullBool]()
	case integerClass:
		plain, orNull = reflect.TypeFor[int64](), reflect.TypeFor[sql.NullInt64]()
	case floatClass:
		plain, orNull = reflect.TypeFor[float64](), reflect.TypeFor[sql.NullFloat64]()
	case timeClass, zonedTimeClass:
		plain, orNull = reflect.TypeFor[time.Time](), reflect.TypeFor[sql.NullTime]()
	case bytesClass:
		return reflect.TypeFor[[]byte]()
	}
	if nullable, ok := r.ColumnTypeNullable(i); ok && !nullable {
		return plain
	}
	return orNull
}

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
	case timeClass:
		if stamp := j.object(row, "getTimestamp", at, c.utc(j)); stamp != nil {
			value = time.Unix(time.UnixMilli(call[int64](j, stamp, "getTime")).Unix(), int64(call[int32](j, stamp, "getNanos"))).UTC()
		}
	case zonedTimeClass:
		if stamp := j.object(row, "getObject", at, j.static("java.lang.Class", "forName", "java.time.OffsetDateTime")); stamp != nil {
			zone := time.FixedZone("", int(call[int32](j, j.object(stamp, "getOffset"), "getTotalSeconds")))
			value = time.Unix(call[int64](j, stamp, "toEpochSecond"), int64(call[int32](j, stamp, "getNano"))).In(zone)
		}
	default:
		value, j.err = g.text(j.ctx, row, at)
	}
	return value
}
