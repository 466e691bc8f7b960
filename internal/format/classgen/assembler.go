package classgen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// Code assembles a Code attribute from words separated by spaces:
//
//	iload_0            an opcode
//	a:                 a label
//	>a  >>a            the branch offset to a label, in two or four bytes
//	#1  ##1  ####1     a number in one, two or four bytes
//	pad                a switch's padding
//	C=name  S=text     the pool index of a class or a string
//	F=ref M=ref I=ref  the pool index of a field, a method or an interface method
//	try=a,b,h,class    a handler at h for the code from a to b; the class may be "any"
//	{I,name|J}         a stack map frame here: locals, then stack. A type is a class's name,
//	                   I, F, J, D, T (top), N (null), U (uninitialized this) or @a (made by the new at a)
func (b *Builder) Code(maxStack, maxLocals int, source string, attributes ...Attribute) Attribute {
	opcodes := map[string]bytecode.Op{}
	for op := range bytecode.Op(bytecode.OpCount) {
		opcodes[op.String()] = op
	}
	// The first pass finds the labels.
	var a assembler
	labels := map[string]int{}
	for pass := range 2 {
		a = assembler{Builder: b, opcodes: opcodes, labels: labels, final: pass == 1, lastFrame: -1}
		for word := range strings.FieldsSeq(source) {
			a.word(word)
		}
	}
	if len(a.frames) > 0 {
		attributes = append(slices.Clip(attributes), Attribute{"StackMapTable", counted(a.frames)})
	}
	return Attribute{"Code", slices.Concat(U2(maxStack, maxLocals), u4(len(a.code)), a.code, counted(a.handlers), counted(b.encode(attributes)))}
}

type assembler struct {
	*Builder
	opcodes map[string]bytecode.Op
	labels  map[string]int
	final   bool

	code                       []byte
	handlers, frames           [][]byte
	lastInstruction, lastFrame int
}

func (a *assembler) emit(b ...byte) { a.code = append(a.code, b...) }

func (a *assembler) label(name string) int {
	bci, ok := a.labels[name]
	if !ok && a.final {
		panic("classgen: unknown label " + name)
	}
	return bci
}

func (a *assembler) word(w string) {
	if op, ok := a.opcodes[w]; ok {
		a.lastInstruction = len(a.code)
		a.emit(byte(op))
		return
	}
	key, value, _ := strings.Cut(w, "=")
	switch {
	case key == "C":
		a.emit(U2(a.Class(value))...)
	case key == "S":
		a.emit(U2(a.Entry(classfile.TagString, U2(a.UTF8(value))))...)
	case key == "F", key == "M", key == "I":
		a.emit(U2(a.Ref(classfile.TagFieldref+classfile.Tag(strings.Index("FMI", key)), value))...)
	case key == "try":
		a.handler(strings.Split(value, ","))
	case w == "pad":
		a.emit(make([]byte, -len(a.code)&3)...)
	case strings.HasSuffix(w, ":"):
		a.labels[w[:len(w)-1]] = len(a.code)
	case strings.HasPrefix(w, ">>"):
		a.emit(u4(a.label(w[2:]) - a.lastInstruction)...)
	case w[0] == '>':
		a.emit(U2(a.label(w[1:]) - a.lastInstruction)...)
	case w[0] == '{':
		a.frame(strings.Trim(w, "{}"))
	default:
		digits := strings.TrimLeft(w, "#")
		n, err := strconv.Atoi(digits)
		if err != nil || digits == w {
			panic("classgen: unknown word " + w)
		}
		a.emit(u4(n)[4-(len(w)-len(digits)):]...)
	}
}

func (a *assembler) handler(parts []string) {
	catch := 0
	if parts[3] != "any" {
		catch = int(a.Class(parts[3]))
	}
	a.handlers = append(a.handlers, U2(a.label(parts[0]), a.label(parts[1]), a.label(parts[2]), catch))
}

func (a *assembler) frame(text string) {
	const fullFrame = 255
	locals, stack, _ := strings.Cut(text, "|")
	a.frames = append(a.frames, slices.Concat([]byte{fullFrame}, U2(len(a.code)-a.lastFrame-1), a.types(locals), a.types(stack)))
	a.lastFrame = len(a.code)
}

func (a *assembler) types(list string) []byte {
	const simpleTypes, objectType, uninitializedType = "TIFDJNU", 7, 8
	var types [][]byte
	for t := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		switch {
		case len(t) == 1 && strings.Contains(simpleTypes, t):
			types = append(types, []byte{byte(strings.Index(simpleTypes, t))})
		case t[0] == '@':
			types = append(types, append([]byte{uninitializedType}, U2(a.label(t[1:]))...))
		default:
			types = append(types, append([]byte{objectType}, U2(a.Class(t))...))
		}
	}
	return counted(types)
}
