package jdbc

// A column reaches package sql as one value, which must do for a string and for a slice. So an array is read as text, in
// PostgreSQL's notation whatever the database, and Array takes that apart.

import (
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/bromovm/bromo"
)

// array is a parameter whose elements are driver values, or arrays.
type array []any

func arrayOf(slice reflect.Value) (_ driver.Value, err error) {
	if slice.IsNil() {
		return nil, nil
	}
	elements := make(array, slice.Len())
	for i := 0; err == nil && i < len(elements); i++ {
		elements[i], err = parameter(slice.Index(i).Interface())
	}
	return elements, err
}

func (a array) String() string {
	parts := make([]string, len(a))
	for i, element := range a {
		switch v := element.(type) {
		case nil:
			parts[i] = "NULL"
		case string:
			parts[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(v) + `"`
		case []byte:
			parts[i] = `"\\x` + hex.EncodeToString(v) + `"`
		case time.Time:
			parts[i] = v.UTC().Format(`"` + spelledTime + `Z07"`)
		default:
			parts[i] = fmt.Sprint(v)
		}
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func (b *binder) bindArray(at int, a array) {
	if b.c.product == postgres {
		b.set("setObject", at, a.String(), otherType)
	} else {
		b.set("setObject", at, b.javaArray(a))
	}
}

func (b *binder) javaArray(a array) *bromo.Object {
	elements := make([]any, len(a))
	for i, element := range a {
		switch v := element.(type) {
		case array:
			elements[i] = b.javaArray(v)
		case time.Time:
			elements[i] = b.valueOf(classOfTime(timeClass), v.UTC())
		default:
			elements[i] = v
		}
	}
	return b.valueOf("java.lang.Object[]", elements)
}

// spellArray gives a java.sql.Array as text.
func (c *connection) spellArray(j *java, o *bromo.Object) string { return c.readArray(j, o).String() }

func (c *connection) readArray(j *java, o *bromo.Object) array {
	const valueColumn = 2
	elements, result := array{}, j.object(o, "getResultSet")
	defer j.close(result)
	class := c.classOf(j, j.object(result, "getMetaData"), valueColumn)
	for call[bool](j, result, "next") {
		if class != arrayClass {
			elements = append(elements, c.read(j, result, valueColumn, class))
		} else if inner := j.object(result, "getArray", valueColumn); inner != nil {
			elements = append(elements, c.readArray(j, inner))
		} else {
			elements = append(elements, nil)
		}
	}
	return elements
}

// Array scans an ARRAY column into a slice. An element is converted as a column would be, so one that may be NULL needs
// a pointer or an [sql.Null]. An array of arrays needs a slice of slices.
//
//	var tags []string
//	err := row.Scan(jdbc.Array(&tags))
func Array[T any](dest *[]T) sql.Scanner { return arrayScanner{reflect.ValueOf(dest).Elem()} }

type arrayScanner struct{ dest reflect.Value }

var errNoArray = errors.New("jdbc: the value is not an array")

func (s arrayScanner) Scan(src any) error {
	text, ok := src.(string)
	if src == nil {
		s.dest.SetZero()
		return nil
	}
	if strings.HasPrefix(text, "[") { // its bounds, where they do not start at one
		_, text, _ = strings.Cut(text, "=")
	}
	p := arrayParser{text}
	elements, isArray := p.value().(array)
	if !ok || !isArray || p.rest != "" {
		return errNoArray
	}
	return assignElement(s.dest, elements)
}

func assignElement(dest reflect.Value, element any) error {
	goType := dest.Type()
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	switch v := element.(type) {
	case array:
		if dest.Kind() != reflect.Slice {
			return fmt.Errorf("jdbc: cannot store an array in Go's %v", dest.Type())
		}
		dest.Set(reflect.MakeSlice(dest.Type(), len(v), len(v)))
		for i := range v {
			if err := assignElement(dest.Index(i), v[i]); err != nil {
				return err
			}
		}
		return nil
	case string:
		var err error
		if digits, isHex := strings.CutPrefix(v, `\x`); isHex && goType.Kind() == reflect.Slice {
			element, err = hex.DecodeString(digits)
		} else if goType == reflect.TypeFor[time.Time]() || goType == reflect.TypeFor[sql.NullTime]() || goType == reflect.TypeFor[sql.Null[time.Time]]() {
			element, err = parseTime(v)
		}
		if err != nil {
			return err
		}
	}
	return assign(dest, element)
}

// arrayParser leaves some rest unless the text is well formed.
type arrayParser struct{ rest string }

func (p *arrayParser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// value returns an array, a string or nil.
func (p *arrayParser) value() any {
	switch {
	case p.take("{}"):
		return array{}
	case p.take("{"):
		elements := array{p.value()}
		for p.take(",") {
			elements = append(elements, p.value())
		}
		if !p.take("}") {
			return nil
		}
		return elements
	case p.take(`"`):
		var text []byte
		for !p.take(`"`) && p.rest != "" {
			if len(p.rest) > 1 {
				p.take(`\`)
			}
			text, p.rest = append(text, p.rest[0]), p.rest[1:]
		}
		return string(text)
	}
	end := max(strings.IndexAny(p.rest, ",}"), 0)
	word := p.rest[:end]
	p.rest = p.rest[end:]
	if word == "NULL" {
		return nil
	}
	return word
}
