package flow

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// maxDetail is how many fields and array elements a message follows back.
const maxDetail = 5

// maxDescribed bounds the instructions that one message describes, since
// indexes nest without using up detail.
const maxDescribed = 1000

// NullMessage returns, in modified UTF-8, the message of a NullPointerException
// that the instruction at bci raised (JEP 358). It returns false if that
// instruction raises none itself, as when it constructs the exception.
func NullMessage(m Method, bci int) (string, bool) {
	in, err := bytecode.Decode(m.Code.Bytes, bci)
	if err != nil {
		return "", false
	}
	action := failedAction(m.Pool, in)
	if action == "" {
		return "", false
	}
	pops, _ := in.Effect(m.Pool)
	d := describer{origins: findOrigins(m, bci)}
	source, ok := d.of(bci, pops-1) // the null is always the deepest operand
	if !ok {
		return action, true
	}
	switch cause := d.operand(bci, pops-1, maxDetail); {
	case isCall(source.Op):
		return action + ` because the return value of "` + cause + `" is null`, true
	case cause == "":
		return action + ` because "`, true // HotSpot breaks off here too
	default:
		return action + ` because "` + cause + `" is null`, true
	}
}

func isCall(op bytecode.Op) bool {
	return bytecode.Invokevirtual <= op && op <= bytecode.Invokeinterface
}

func failedAction(pool classfile.Pool, in bytecode.Instruction) string {
	elements := [...]string{"int", "long", "float", "double", "object", "byte/boolean", "char", "short"}
	_, name, _ := pool.Member(classfile.Index(in.Index))
	switch op := in.Op; {
	case bytecode.Iaload <= op && op <= bytecode.Saload:
		return "Cannot load from " + elements[op-bytecode.Iaload] + " array"
	case bytecode.Iastore <= op && op <= bytecode.Sastore:
		return "Cannot store to " + elements[op-bytecode.Iastore] + " array"
	case op == bytecode.Arraylength:
		return "Cannot read the array length"
	case op == bytecode.Athrow:
		return "Cannot throw exception"
	case op == bytecode.Monitorenter:
		return "Cannot enter synchronized block"
	case op == bytecode.Monitorexit:
		return "Cannot exit synchronized block"
	case op == bytecode.Getfield:
		return `Cannot read field "` + name + `"`
	case op == bytecode.Putfield:
		return `Cannot assign field "` + name + `"`
	case isCall(op) && op != bytecode.Invokestatic && name != "<init>":
		return `Cannot invoke "` + methodName(pool, classfile.Index(in.Index)) + `"`
	}
	return ""
}

// describer spells operands as Java expressions.
type describer struct {
	*origins
	described int
}

// operand describes the slot that lies depth below the top before bci, or returns "".
func (d *describer) operand(bci, depth, detail int) string {
	in, ok := d.of(bci, depth)
	d.described++
	if !ok || detail == 0 || d.described > maxDescribed {
		return ""
	}
	pool, index := d.method.Pool, classfile.Index(in.Index)
	switch op := in.Op; {
	case op == bytecode.Iload, op == bytecode.Aload:
		return d.local(in, d.unchanged(bci, in.Index))
	case op == bytecode.AconstNull:
		return "null"
	case op == bytecode.Sipush:
		return strconv.Itoa(int(in.Value))
	case op == bytecode.Iaload, op == bytecode.Aaload:
		return cmp.Or(d.operand(in.BCI, 1, detail-1), "<array>") + "[" + cmp.Or(d.operand(in.BCI, 0, detail), "...") + "]"
	case op == bytecode.Getstatic:
		class, name, _ := pool.Member(index)
		return className(pool, class) + "." + name
	case op == bytecode.Getfield:
		_, name, _ := pool.Member(index)
		if object := d.operand(in.BCI, 0, detail-1); object != "" {
			return object + "." + name
		}
		return name
	case isCall(op):
		return methodName(pool, index)
	}
	return ""
}

func (d *describer) local(load bytecode.Instruction, unchanged bool) string {
	m := d.method
	if name, ok := m.Pool.LocalName(m.Code, load.Index, load.BCI); ok {
		return name
	}
	if unchanged {
		end, number := 0, 0
		if !m.Static {
			end++
		}
		if load.Index < end {
			return "this"
		}
		for parameter := range classfile.Parameters(m.Descriptor) {
			number++
			end += classfile.KindOf(parameter).Slots()
			if load.Index < end {
				return fmt.Sprintf("<parameter%d>", number)
			}
		}
	}
	return fmt.Sprintf("<local%d>", load.Index)
}

func className(pool classfile.Pool, class classfile.Index) string {
	name := strings.ReplaceAll(pool.ClassName(class), "/", ".")
	if name == "java.lang.Object" || name == "java.lang.String" {
		return strings.TrimPrefix(name, "java.lang.")
	}
	return name
}

func methodName(pool classfile.Pool, method classfile.Index) string {
	class, name, descriptor := pool.Member(method)
	var parameters []string
	for parameter := range classfile.Parameters(descriptor) {
		// HotSpot goes by the prefix here, and so shortens StringBuilder too.
		s := classfile.SourceName(parameter)
		if strings.HasPrefix(s, "java.lang.Object") || strings.HasPrefix(s, "java.lang.String") {
			s = strings.TrimPrefix(s, "java.lang.")
		}
		parameters = append(parameters, s)
	}
	return className(pool, class) + "." + name + "(" + strings.Join(parameters, ", ") + ")"
}
