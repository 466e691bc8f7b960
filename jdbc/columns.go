package jdbc

import (
	"database/sql"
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
	arrayType, otherType                                   sqlType = 2003, 1111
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
	dateClass
	timeClass
	zonedTimeClass
	arrayClass
	dynamicClass // each value has a type of its own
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
	case arrayType:
		return arrayClass
	case dateType:
		return dateClass
	case timestampType:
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

func (c *connection) describeColumns(j *java, result *bromo.Object) []column {
	metadata := j.object(result, "getMetaData")
	columns := make([]column, call[int32](j, metadata, "getColumnCount"))
	for i := range columns {
		columns[i] = column{c.classOf(j, metadata, i+1), call[string](j, metadata, "getColumnLabel", i+1), metadata}
	}
	return columns
}

// classOf looks closer where one of JDBC's types stands for several of SQL's.
func (c *connection) classOf(j *java, metadata *bromo.Object, at int) class {
	t := sqlType(call[int32](j, metadata, "getColumnType", at))
	isNamed := func(name string) bool {
		return c.product == postgres && call[string](j, metadata, "getColumnTypeName", at) == name
	}
	switch {
	case c.product == sqlite && t != dateType && t != timestampType && t != booleanType:
		return dynamicClass
	case t == bigintType && !call[bool](j, metadata, "isSigned", at): // too large for an int64
		return otherClass
	case t == bitType && call[int32](j, metadata, "getPrecision", at) != 1:
		return otherClass
	case t == doubleType && isNamed("money"), t == arrayType && c.product == postgres:
		return otherClass
	case t == timestampType && isNamed("timestamptz"):
		return zonedTimeClass
	default:
		return t.class()
	}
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
	case dateClass, timeClass, zonedTimeClass:
		plain, orNull = reflect.TypeFor[time.Time](), reflect.TypeFor[sql.NullTime]()
	case bytesClass:
		return reflect.TypeFor[[]byte]()
	case dynamicClass:
		return reflect.TypeFor[any]()
	}
	if nullable, ok := r.ColumnTypeNullable(i); ok && !nullable {
		return plain
	}
	return orNull
}
