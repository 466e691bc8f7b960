package bind

import (
	"slices"
	"strings"
)

// use says where a Go type stands, which decides how far it may be from its Java one.
type use uint8

const (
	// result is read by the type that Go asks for, so it may be any that bromo.As can make.
	result use = iota
	// element is within a result.
	element
	// parameter is converted to the class that the method declares.
	parameter
	// contained is within a parameter, where erasure leaves no class to convert to, so it must come out right by itself.
	contained
	// argument is that of a generic type, which may be read or passed.
	argument
)

func (u use) isRead() bool { return u == result || u == element }

// within is the use of a collection's elements.
func (u use) within() use {
	if u.isRead() {
		return element
	}
	return contained
}

var primitives = map[byte]string{'Z': "bool", 'B': "int8", 'C': "uint16", 'S': "int16", 'I': "int32", 'J': "int64", 'F': "float32", 'D': "float64"}

var boxes = map[string]byte{"java/lang/Boolean": 'Z', "java/lang/Byte": 'B', "java/lang/Character": 'C', "java/lang/Short": 'S',
	"java/lang/Integer": 'I', "java/lang/Long": 'J', "java/lang/Float": 'F', "java/lang/Double": 'D'}

// twins are the classes that a Go type becomes by itself.
var twins = map[string]string{"java/lang/String": "string", "java/lang/CharSequence": "string", "java/time/Instant": "time.Time",
	"java/time/Duration": "time.Duration", "java/math/BigInteger": "*big.Int", "java/math/BigDecimal": "bromo.Decimal", "java/nio/file/Path": "bromo.Path"}

// cousins are those that it becomes only where a parameter says so.
var cousins = map[string]string{"java/io/File": "bromo.Path", "java/net/URI": "string", "java/util/UUID": "string",
	"java/time/ZonedDateTime": "time.Time", "java/time/OffsetDateTime": "time.Time", "java/time/LocalDateTime": "time.Time",
	"java/time/LocalDate": "time.Time", "java/util/Date": "time.Time", "java/util/Calendar": "time.Time", "java/sql/Date": "time.Time",
	"java/sql/Timestamp": "time.Time", "java/nio/file/attribute/FileTime": "time.Time"}

func fields(text string) []string { return strings.Fields(text) }

var (
	lists     = fields("java/util/List java/util/Collection java/util/SequencedCollection java/util/ArrayList")
	sets      = fields("java/util/Set java/util/SortedSet java/util/NavigableSet java/util/HashSet")
	mapTypes  = fields("java/util/Map java/util/HashMap java/util/LinkedHashMap")
	sequences = fields("java/lang/Iterable java/util/Iterator java/util/stream/Stream")
	futures   = fields("java/util/concurrent/CompletableFuture java/util/concurrent/CompletionStage java/util/concurrent/Future")
	// open are the classes whose instances may be Strings or boxes, which reach Go as its own values.
	open = fields("java/lang/Object java/lang/Comparable java/lang/Number java/io/Serializable java/lang/constant/Constable java/lang/constant/ConstantDesc")
)

// functions give the Go form of the JDK's functional interfaces: a digit is an argument of the type, and the last is the result.
var functions = map[string][]string{"java/lang/Runnable": {""}, "java/util/concurrent/Callable": {"0"}, "java/util/Comparator": {"0", "0", "int"},
	"java/util/function/Supplier": {"0"}, "java/util/function/Consumer": {"0", ""}, "java/util/function/BiConsumer": {"0", "1", ""},
	"java/util/function/Function": {"0", "1"}, "java/util/function/BiFunction": {"0", "1", "2"}, "java/util/function/UnaryOperator": {"0", "0"},
	"java/util/function/BinaryOperator": {"0", "0", "0"}, "java/util/function/Predicate": {"0", "bool"}, "java/util/function/BiPredicate": {"0", "1", "bool"}}

// goType spells a Java type in Go.
func (w *writer) goType(t *javaType, u use) string {
	switch t.kind {
	case 'L':
		return w.classType(t, u)
	case '[':
		return w.arrayType(t.args[0], u)
	case 'T':
		return w.variables[t.name]
	case '*':
		return "any"
	default:
		return primitives[t.kind]
	}
}

func (w *writer) arrayType(component *javaType, u use) string {
	switch {
	case component.kind == 'B':
		return "[]byte"
	case u == contained || u == argument:
		return unknown(u)
	case u == parameter && (component.kind == '[' || cousins[component.name] != ""): // the array's class tells that of its elements
		return "[]" + w.goType(component, parameter)
	default:
		return "[]" + w.goType(component, u.within())
	}
}

func unknown(u use) string {
	if u == parameter || u == contained {
		return "any"
	}
	return "*bromo.Object"
}

func (w *writer) classType(t *javaType, u use) string {
	name := t.name
	switch {
	case w.types[name] != "":
		return w.boundType(t, u)
	case boxes[name] != 0 && (u == result || u == parameter): // where null is common
		return "*" + primitives[boxes[name]]
	case boxes[name] != 0:
		return primitives[boxes[name]]
	case twins[name] != "":
		return twins[name]
	case slices.Contains(open, name):
		return "any"
	case u == argument:
		return unknown(u)
	case cousins[name] != "" && u != contained:
		return cousins[name]
	case slices.Contains(lists, name), slices.Contains(sets, name) && u != contained, slices.Contains(sequences, name) && u == parameter:
		if elements := w.goType(t.arg(0), u.within()); u != contained || elements != "int8" { // bytes within would stay an array
			return "[]" + elements
		}
	case slices.Contains(mapTypes, name):
		if key := w.goType(t.arg(0), u.within()); isComparable(key) {
			return "map[" + key + "]" + w.goType(t.arg(1), u.within())
		}
	case name == "java/util/Optional" && u != contained:
		return nullable(w.goType(t.arg(0), map[bool]use{true: element, false: argument}[u.isRead()]))
	case slices.Contains(futures, name) && u.isRead():
		return "*bromo.Future[" + w.goType(t.arg(0), element) + "]"
	case u == parameter:
		return w.callbackType(t)
	}
	return unknown(u)
}

// isComparable reports whether equal Java keys are equal Go keys.
func isComparable(goType string) bool {
	return !strings.ContainsAny(goType, "*[") && goType != "time.Time" && goType != "any"
}

func nullable(goType string) string {
	if goType == "any" || strings.ContainsAny(goType, "*[") {
		return goType
	}
	return "*" + goType
}

// callbackType is for a parameter through which Java calls Go.
func (w *writer) callbackType(t *javaType) string {
	switch t.name {
	case "java/io/InputStream":
		return "io.Reader"
	case "java/io/OutputStream":
		return "io.Writer"
	}
	parts := slices.Clone(functions[t.name])
	if parts == nil {
		return "any"
	}
	last := len(parts) - 1
	for i, part := range parts {
		if len(part) == 1 {
			parts[i] = w.goType(t.arg(int(part[0]-'0')), map[bool]use{true: argument, false: element}[i == last])
		}
	}
	return "func(" + strings.Join(parts[:last], ", ") + ") " + results(parts[last])
}

// results adds the error to a Go type, which may be none.
func results(goType string) string {
	if goType == "" {
		return "error"
	}
	return "(" + goType + ", error)"
}

func (w *writer) boundType(t *javaType, u use) string {
	c, passed := w.library[t.name], u == parameter || u == contained
	if c.isEnum() {
		return w.types[t.name]
	}
	if passed && len(c.variables) > 0 && (len(t.args) == 0 || slices.ContainsFunc(t.args, func(a *javaType) bool { return a.vague || a.kind == '*' })) {
		return "any" // Go has no wildcards
	}
	if name := w.supertypeNames[t.name]; name != "" && u == parameter {
		return name + w.typeArguments(t)
	}
	return "*" + w.types[t.name] + w.typeArguments(t)
}

// typeArguments keeps a variable only where it stands alone: Go refuses a type whose methods lead to ever larger ones.
func (w *writer) typeArguments(t *javaType) string {
	var args []string
	for i := range w.library[t.name].variables {
		a, nestsVariable := t.arg(i), false
		a.walk(func(part *javaType) { nestsVariable = nestsVariable || part != a && part.kind == 'T' })
		if nestsVariable {
			a = classType(objectClass)
		}
		args = append(args, w.goType(a, argument))
	}
	return bracketed(args)
}

func bracketed(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return "[" + strings.Join(list, ", ") + "]"
}

// returning gives the Go results for a Java type, and the statements that return them from a call.
func (w *writer) returning(t *javaType, call string) (goResults, body string) {
	switch {
	case t.kind == 'V':
		return "error", "_, err := " + call + "\nreturn err"
	case t.kind == 'L' && (slices.Contains(sequences, t.name) || t.name == "java/util/Enumeration"):
		elements := w.goType(t.arg(0), element)
		return "iter.Seq2[" + elements + ", error]", "return javaAll[" + elements + "](ctx, func() (any, error) { return " + call + " })"
	case t.kind == 'L' && t.name == "java/io/InputStream":
		return results("io.ReadCloser"), javaStream(call, "Reader")
	case t.kind == 'L' && t.name == "java/io/OutputStream":
		return results("io.WriteCloser"), javaStream(call, "Writer")
	}
	goType := w.goType(t, result)
	if goType == "any" {
		return results(goType), "return " + call
	}
	return results(goType), "return bromo.To[" + goType + "](ctx)(" + call + ")"
}

func javaStream(call, method string) string {
	return "stream, err := bromo.To[*bromo.Object](ctx)(" + call + ")\nif stream == nil {\nreturn nil, err\n}\nreturn stream." + method + "(ctx), nil"
}

// helpers stand once in each package. They let it need nothing but Bromo's public API.
const helpers = `
// javaAll makes a call each time that it is ranged over, and yields the elements of its result.
func javaAll[T any](ctx context.Context, call func() (any, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		elements, err := bromo.To[*bromo.Object](ctx)(call())
		if err != nil {
			yield(*new(T), err)
			return
		}
		bromo.All[T](ctx, elements)(yield)
	}
}

// javaCall calls a method of an enum's constant.
func javaCall(ctx context.Context, vm *bromo.VM, constant bromo.Named, method string, args ...any) (any, error) {
	o, err := vm.ValueOf(ctx, constant.JavaClass(), constant)
	if err != nil {
		return nil, err
	}
	return o.Call(ctx, method, args...)
}
`

// takenLocals are the names that generated functions use, and so no parameter may have.
const takenLocals = "ctx vm o err stream big bromo context io iter time javaAll javaCall"

// takenMethods are those that every type has, and those whose signatures go vet prescribes.
const takenMethods = "Object String JavaClass ReadByte WriteByte UnreadByte ReadRune UnreadRune MarshalJSON UnmarshalJSON MarshalXML UnmarshalXML GobEncode GobDecode"
