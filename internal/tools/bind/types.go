package bind

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// helpers end each generated file. They let it need nothing but Bromo's public API.
const helpers = `
// javaArg unwraps a value of this package's types, or of another generated package's.
func javaArg(v any) any {
	if typed, ok := v.(interface{ Object() *bromo.Object }); ok {
		return typed.Object()
	}
	return v
}

func javaArgs[T any](values []T) []any {
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = javaArg(v)
	}
	return args
}

// javaValue gives null as the zero T.
func javaValue[T any](result any, err error) (T, error) {
	value, _ := result.(T)
	return value, err
}

func javaSlice[T any](ctx context.Context, array *bromo.Object, err error) (slice T, _ error) {
	if err != nil {
		return slice, err
	}
	defer array.Release()
	return bromo.As[T](ctx, array)
}
`

// takenLocals are the names that generated functions use, and so no parameter may have.
const takenLocals = "ctx vm o result err objects typed i bromo context io javaArg javaArgs javaValue javaSlice"

// takenMethods are Object, and the methods whose signatures go vet prescribes.
const takenMethods = "Object ReadByte WriteByte UnreadByte ReadRune UnreadRune MarshalJSON UnmarshalJSON MarshalXML UnmarshalXML GobEncode GobDecode"

// plainType is the Go type of a primitive, a String or any array of them, or else empty.
func plainType(descriptor string) string {
	switch descriptor {
	case "[B":
		return "[]byte"
	case "Ljava/lang/String;":
		return "string"
	}
	if element, isArray := strings.CutPrefix(descriptor, "["); isArray && plainType(element) != "" {
		return "[]" + plainType(element)
	}
	return map[string]string{"Z": "bool", "B": "int8", "C": "uint16", "S": "int16", "I": "int32", "J": "int64", "F": "float32", "D": "float64"}[descriptor]
}

// boundType is the Go name of a class that is being bound, or else empty.
func (g *generator) boundType(descriptor string) string {
	if !strings.HasPrefix(descriptor, "L") {
		return ""
	}
	return g.types[descriptor[1:len(descriptor)-1]]
}

// parameterType returns the Go type of a parameter, and the expression that passes one of that name.
func (g *generator) parameterType(descriptor, name string) (goType, argument string) {
	switch element, isArray := strings.CutPrefix(descriptor, "["); {
	case plainType(descriptor) != "":
		return plainType(descriptor), name
	case g.boundType(descriptor) != "":
		return "*" + g.boundType(descriptor), name + ".Object()"
	case descriptor == "Ljava/io/InputStream;":
		return "io.Reader", name
	case descriptor == "Ljava/io/OutputStream;":
		return "io.Writer", name
	case isArray && g.boundType(element) != "":
		return "[]*" + g.boundType(element), "javaArgs(" + name + ")"
	case isArray:
		return "[]any", "javaArgs(" + name + ")"
	default:
		return "any", "javaArg(" + name + ")"
	}
}

// mayBeGoValue reports whether a result of that type may be a String or a box, which reach Go as its own values.
func mayBeGoValue(descriptor string) bool {
	return slices.Contains(strings.Fields("java.io.Serializable java.lang.constant.Constable java.lang.constant.ConstantDesc"), classfile.SourceName(descriptor)) ||
		strings.HasPrefix(descriptor, "Ljava/lang/") &&
			slices.Contains(strings.Fields("Object CharSequence Comparable Number Boolean Byte Character Short Integer Long Float Double"), simpleName(descriptor))
}

// resultType returns the Go results for a Java type, and the statements that return them from a call.
func (g *generator) resultType(descriptor, call string) (results, body string) {
	object := "result, err := javaValue[*bromo.Object](" + call + ")\n"
	goType := plainType(descriptor)
	switch element, isArray := strings.CutPrefix(descriptor, "["); {
	case descriptor == "V":
		return "error", "_, err := " + call + "\nreturn err"
	case g.boundType(descriptor) != "":
		goType = "*" + g.boundType(descriptor)
		body = object + "return (" + goType + ")(result), err"
	case isArray && g.boundType(element) != "":
		goType = "[]*" + g.boundType(element)
		body = object + "objects, err := javaSlice[[]*bromo.Object](ctx, result, err)\ntyped := make(" + goType + ", len(objects))\n" +
			"for i := range objects {\ntyped[i] = (" + goType[len("[]"):] + ")(objects[i])\n}\nreturn typed, err"
	case isArray:
		if goType == "" {
			goType = "[]any"
		}
		body = object + "return javaSlice[" + goType + "](ctx, result, err)"
	case goType != "":
		body = "return javaValue[" + goType + "](" + call + ")"
	case mayBeGoValue(descriptor):
		goType, body = "any", "return "+call
	default:
		goType, body = "*bromo.Object", "return javaValue[*bromo.Object]("+call+")"
	}
	return "(" + goType + ", error)", body
}
