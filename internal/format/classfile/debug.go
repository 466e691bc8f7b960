package classfile

import (
	"fmt"
	"iter"
)

// What only debuggers read.

// Lines yields where each source line of some code starts, and its number, in the order of the file.
func (p Pool) Lines(code Code) iter.Seq2[int, int] {
	return func(yield func(bci, line int) bool) {
		for t := p.table(code.Attributes); ; {
			r, ok := p.seek(&t, "LineNumberTable")
			if !ok {
				return
			}
			for n := r.u2(); n > 0 && !r.short; n-- {
				if !yield(int(r.u2()), int(r.u2())) {
					return
				}
			}
		}
	}
}

// LocalSignature is the generic signature of a local variable, or "".
func (p Pool) LocalSignature(code Code, local Local) string {
	for t := p.table(code.Attributes); ; {
		r, ok := p.seek(&t, "LocalVariableTypeTable")
		if !ok {
			return ""
		}
		for n := r.u2(); n > 0 && !r.short; n-- {
			if v := readLocalVariable(&r); int(v.slot) == local.Slot && int(v.start) == local.Start {
				return p.UTF8(v.descriptor)
			}
		}
	}
}

// Entries are the bytes of the whole constant pool, without its count.
func (p Pool) Entries() []byte {
	const start = 10
	last := Index(p.Len() - 1)
	for p.Tag(last) == 0 {
		last--
	}
	size := len(p.Literal(last))
	switch tag := p.Tag(last); {
	case size > 0:
	case tag == TagMethodHandle:
		size = 4
	case tag.isMember() || tag.isDynamic() || tag == TagNameAndType:
		size = 5
	default:
		size = 3
	}
	return p.Data()[start : p.offset(last)+size]
}

// Meaning spells out an entry, such that equal entries of two class files read the same. It takes the class's attributes.
func (p Pool) Meaning(at Attributes, i Index) string { return p.meaning(at, i, 0) }

func (p Pool) meaning(at Attributes, i Index, depth int) string {
	const deepest = 4 // a dynamic constant can be its own argument
	switch tag := p.Tag(i); {
	case tag == 0 || depth > deepest || p.Literal(i) != nil:
		return string(p.Literal(i))
	case tag.isMember():
		class, name, descriptor := p.Member(i)
		return fmt.Sprintln(tag, p.ClassName(class), name, descriptor)
	case tag == TagMethodHandle:
		kind, member := p.MethodHandle(i)
		return fmt.Sprintln(tag, kind, p.meaning(at, member, depth))
	case tag.isDynamic():
		number, name, descriptor := p.Dynamic(i)
		method, args := p.Bootstrap(at, number)
		text := fmt.Sprintln(tag, name, descriptor)
		for _, part := range append(args, method) {
			text += p.meaning(at, part, depth+1)
		}
		return text
	default:
		return fmt.Sprintln(tag, p.UTF8(p.first(i)))
	}
}
