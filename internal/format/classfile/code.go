package classfile

import (
	"encoding/binary"
	"iter"
)

// MaxCodeSize is the most bytes of code that a method may have.
const MaxCodeSize = 65535

// Code is a view of a method's Code attribute.
type Code struct {
	MaxStack, MaxLocals uint16
	Bytes               []byte
	Handlers            Handlers
	Attributes          Attributes
}

// Handler catches exceptions thrown from Start up to but excluding End.
type Handler struct {
	Start, End, Target uint16
	Catch              Index // 0 catches everything
}

// Handlers is a view of an exception table.
type Handlers []byte

const handlerSize = 8

// Len returns the number of handlers.
func (h Handlers) Len() int { return len(h) / handlerSize }

// At returns the ith handler.
func (h Handlers) At(i int) Handler {
	row := binary.BigEndian.Uint64(h[i*handlerSize:])
	return Handler{Start: uint16(row >> 48), End: uint16(row >> 32), Target: uint16(row >> 16), Catch: Index(row)}
}

// Code returns a method's code, if it has any.
func (p Pool) Code(at Attributes) (Code, bool) {
	r, ok := p.find(at, "Code", Java1)
	if !ok {
		return Code{}, false
	}
	code := readCode(&r)
	return code, !r.short
}

// readCode reads a Code attribute as far as its own attributes.
func readCode(r *reader) Code {
	code := Code{MaxStack: r.u2(), MaxLocals: r.u2()}
	code.Bytes = r.bytes(int(r.u4()))
	code.Handlers = r.bytes(handlerSize * int(r.u2()))
	code.Attributes = Attributes(r.pos)
	return code
}

// Line returns the source line of the instruction at bci, or -1 if it is unknown.
func (p Pool) Line(code Code, bci int) int {
	bestStart, bestLine := 0, -1
	for t := p.table(code.Attributes); ; {
		r, ok := p.seek(&t, "LineNumberTable")
		if !ok {
			return bestLine
		}
		for n := r.u2(); n > 0 && !r.short; n-- {
			start, line := int(r.u2()), int(r.u2())
			if start == bci {
				return line
			}
			if bestStart <= start && start < bci {
				bestStart, bestLine = start, line
			}
		}
	}
}

// localVariable is an entry of a LocalVariableTable or a LocalVariableTypeTable.
type localVariable struct {
	start, length    uint16
	name, descriptor Index
	slot             uint16
}

func readLocalVariable(r *reader) localVariable {
	return localVariable{r.u2(), r.u2(), r.index(), r.index(), r.u2()}
}

func (p Pool) localVariables(code Code) iter.Seq[localVariable] {
	return func(yield func(localVariable) bool) {
		for t := p.table(code.Attributes); ; {
			r, ok := p.seek(&t, "LocalVariableTable")
			if !ok {
				return
			}
			for n := r.u2(); n > 0 && !r.short; n-- {
				if !yield(readLocalVariable(&r)) {
					return
				}
			}
		}
	}
}

// Local is a named local variable, whose scope runs from Start up to but excluding End.
type Local struct {
	Name, Descriptor string
	Slot, Start, End int
}

// Locals yields the local variables that have a name.
func (p Pool) Locals(code Code) iter.Seq[Local] {
	return func(yield func(Local) bool) {
		for v := range p.localVariables(code) {
			if !yield(Local{p.UTF8(v.name), p.UTF8(v.descriptor), int(v.slot), int(v.start), int(v.start) + int(v.length)}) {
				return
			}
		}
	}
}

// LocalScopes yields where the scope of each named local variable starts and ends.
func (p Pool) LocalScopes(code Code) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for v := range p.localVariables(code) {
			if !yield(int(v.start), int(v.start)+int(v.length)) {
				return
			}
		}
	}
}

// LocalName returns the source name of a local variable at bci. As in HotSpot's
// messages, a variable's scope includes the instruction at its end.
func (p Pool) LocalName(code Code, slot, bci int) (string, bool) {
	for v := range p.localVariables(code) {
		if int(v.slot) == slot && int(v.start) <= bci && bci <= int(v.start)+int(v.length) {
			return p.UTF8(v.name), true
		}
	}
	return "", false
}
