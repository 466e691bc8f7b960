package fuzz

import (
	"strings"

	. "github.com/bromovm/bromo/internal/format/bytecode" //nolint:staticcheck // the notation of generated code
)

// A jtype is a Java type, as a descriptor.
type jtype string

const (
	tVoid    jtype = "V"
	tInt     jtype = "I"
	tLong    jtype = "J"
	tFloat   jtype = "F"
	tDouble  jtype = "D"
	tNode    jtype = "LA;" // the root of the program's class hierarchy
	tObject  jtype = "Ljava/lang/Object;"
	tInts    jtype = "[I"
	tNodes   jtype = "[" + tNode
	tObjects jtype = "[" + tObject
)

func numbers() []jtype { return []jtype{tInt, tLong, tFloat, tDouble} }

func smallInts() []jtype { return []jtype{"Z", "B", "C", "S"} }

func (t jtype) isArray() bool { return t[0] == '[' }

func (t jtype) isReference() bool { return t[0] == '[' || t[0] == 'L' }

func (t jtype) element() jtype { return t[1:] }

// widened is the type that a value has on the operand stack.
func (t jtype) widened() jtype {
	if strings.Contains("ZBCS", string(t)) {
		return tInt
	}
	return t
}

func (t jtype) slots() int {
	switch t {
	case tVoid:
		return 0
	case tLong, tDouble:
		return 2
	default:
		return 1
	}
}

// class is how the constant pool names a reference type.
func (t jtype) class() string {
	if t.isArray() {
		return string(t)
	}
	return string(t[1 : len(t)-1])
}

// op is the form for t of an instruction, given the form for int.
func (t jtype) op(forInt Op) Op {
	if t.isReference() {
		return forInt + 4
	}
	return forInt + Op(strings.Index("IJFD", string(t.widened())))
}

// arrayOp is op for the loads and stores of arrays of t.
func (t jtype) arrayOp(forInt Op) Op {
	if small := strings.Index("ZBCS", string(t)); small >= 0 {
		return forInt + 4 + Op(max(small, 1))
	}
	return t.op(forInt)
}

// signature splits a method's descriptor.
func signature(descriptor string) (parameters []jtype, result jtype) {
	list, after, _ := strings.Cut(descriptor[strings.IndexByte(descriptor, '(')+1:], ")")
	for list != "" {
		end := len(list) - len(strings.TrimLeft(list, "["))
		if list[end] == 'L' {
			end = strings.IndexByte(list, ';')
		}
		parameters, list = append(parameters, jtype(list[:end+1])), list[end+1:]
	}
	return parameters, jtype(after)
}
