package interp

import (
	"strings"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Site is an instruction that is being resolved. Each of its methods stores the operands that the quick form needs,
// and returns that form's operation. Threads that race here store the same values.
type Site struct {
	in     *Interpreter
	method *object.Method
	at     int
}

// Site returns the instruction at a word of a method's threaded code.
func (in *Interpreter) Site(m *object.Method, word int) Site { return Site{in, m, word} }

func (s Site) word(i int) *uint32 { return &s.method.Threaded.Get()[s.at+i] }

func (s Site) set(operands ...uint32) {
	for i, operand := range operands {
		atomic.StoreUint32(s.word(i+1), operand)
	}
}

// Quicken makes op the instruction's operation for good, so that it is not resolved again.
func (s Site) Quicken(op Op) {
	atomic.StoreUint32(s.word(0), atomic.LoadUint32(s.word(0))&^0xffff|uint32(op))
	// The instructions just before may now fuse with this one.
	words, bcis := s.method.Threaded.Get(), s.method.BCIs()
	for at, count := s.at, 0; at >= 0 && count < longestFusion; at-- {
		if at > 0 && bcis[at-1] == bcis[at] {
			continue // not the start of a bytecode
		}
		if Op(atomic.LoadUint32(&words[at])) == opLoop {
			s.in.fuse(words, at+s.in.loop)
			return
		}
		s.in.fuse(words, at)
		count++
	}
}

// QuickenEarly is Quicken for an instruction whose class is not initialized. Only the thread that initializes it can run that.
func (s Site) QuickenEarly(op Op) {
	early := opEarlyField
	if op == opNew {
		early = opEarlyNew
	} else if op >= opCalls {
		early = opEarlyCall
	}
	atomic.StoreUint32(s.word(0), uint32(op)<<16|uint32(early))
}

// Constant serves ldc of a primitive.
func (s Site) Constant(kind classfile.Kind, v object.Value) Op {
	op, words := constantWords(kind, v.Bits)
	s.set(words...)
	return op
}

// Reference serves ldc of an object.
func (s Site) Reference(cell object.Cell) Op {
	s.set(uint32(cell))
	return opReference
}

// Field serves the four field instructions.
func (s Site) Field(f *object.Field, writes bool) Op {
	action := get
	if writes {
		action = put
	}
	if f.Flags.Has(classfile.Volatile) {
		action += getVolatile - get
	}
	if f.IsStatic() {
		s.set(uint32(f.Offset), uint32(f.Class().MirrorCell))
	} else {
		s.set(uint32(f.Offset))
	}
	return fieldOp(f.IsStatic(), action, access(strings.IndexByte(accessKinds, byte(f.Kind))))
}

// Call serves an invocation of a method.
func (s Site) Call(kind CallKind, m *object.Method) Op {
	if kind == CallVirtual {
		s.set(m.ArgBytes, uint32(m.VtableIndex))
	} else {
		s.set(m.ArgBytes, uint32(arena.PtrTo(m)))
	}
	return callOp(kind, stateOf(m.Kind))
}

// checkedCall is what a CallChecked has in word 2. The verifier lets any object pass for an interface, so a call must
// check its receiver wherever looking for the method would not.
type checkedCall struct {
	method   arena.Ptr[object.Method]
	required arena.Ptr[object.Class]
	kind     uint32 // a CallKind
}

// CheckedCall is Call for a receiver that must have an interface.
func (s Site) CheckedCall(kind CallKind, m *object.Method, required *object.Class) Op {
	c := arena.Make[checkedCall](s.in.arena, &s.method.Class().Loader.Get().Space)
	*c = checkedCall{arena.PtrTo(m), arena.PtrTo(required), uint32(kind)}
	s.set(m.ArgBytes, uint32(arena.PtrTo(c)))
	return callOp(CallChecked, stateOf(m.Kind))
}

// TargetWord is where a CallHandle or a CallDynamic keeps its link.Target.
func (s Site) TargetWord() *uint32 { return s.word(2) }

// CallTarget serves those two, once TargetWord is set.
func (s Site) CallTarget(kind CallKind, descriptor string) Op {
	slots := classfile.ParameterSlots(descriptor)
	if kind == CallHandle {
		slots++
	}
	s.set(uint32(slots) * object.SlotSize)
	return callOp(kind, stateOf(classfile.KindOf(classfile.Result(descriptor))))
}

// New serves new.
func (s Site) New(c *object.Class) Op {
	s.set(uint32(arena.PtrTo(c)), c.InstanceSize)
	return opNew
}

// NewArray serves anewarray.
func (s Site) NewArray(array *object.Class) Op {
	s.set(uint32(arena.PtrTo(array)), uint32(array.ElementShift))
	return Op(bytecode.Newarray)
}

// WithClass serves multianewarray, checkcast and instanceof.
func (s Site) WithClass(op bytecode.Op, c *object.Class) Op {
	s.set(uint32(arena.PtrTo(c)))
	switch op {
	case bytecode.Checkcast:
		return opCheckcast
	case bytecode.Instanceof:
		return opInstanceof
	default:
		return opMultiArray
	}
}
