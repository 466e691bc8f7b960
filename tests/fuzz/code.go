package fuzz

import (
	"encoding/binary"
	"math"
	"slices"

	. "github.com/bromovm/bromo/internal/format/bytecode" //nolint:staticcheck // the notation of generated code
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
)

// code assembles one method. Each instruction is on the line numbered as its index, so a stack trace shows it.
type code struct {
	class    *classgen.Builder
	bytes    []byte
	lines    []byte
	labels   []int
	jumps    []jump
	handlers []handler
	// depth is never less than that of the operand stack, leaving aside what stackMargin covers.
	depth, maxDepth int
}

// stackMargin is room for what dup and the conversions add.
const stackMargin = 6

type label int

type jump struct {
	instruction, field, width int
	target                    label
}

type handler struct {
	start, end, entry label
	class             string // empty for any
}

func (c *code) op(ops ...Op) {
	for _, op := range ops {
		c.lines = append(c.lines, classgen.U2(len(c.bytes), len(c.bytes))...)
		c.bytes = append(c.bytes, byte(op))
	}
}

func (c *code) u2(v int) { c.bytes = binary.BigEndian.AppendUint16(c.bytes, uint16(v)) }

func (c *code) u4(v int) { c.bytes = binary.BigEndian.AppendUint32(c.bytes, uint32(v)) }

func (c *code) pushed(t jtype) {
	c.depth += t.slots()
	c.maxDepth = max(c.maxDepth, c.depth)
}

func (c *code) newLabel() label {
	c.labels = append(c.labels, -1)
	return label(len(c.labels) - 1)
}

func (c *code) bind(l label) { c.labels[l] = len(c.bytes) }

func (c *code) here() label {
	l := c.newLabel()
	c.bind(l)
	return l
}

func (c *code) jump(op Op, target label) {
	c.jumps = append(c.jumps, jump{len(c.bytes), len(c.bytes) + 1, 2, target})
	c.op(op)
	c.u2(0)
}

// switchOn takes sorted keys, and makes a table if they are consecutive.
func (c *code) switchOn(keys []int32, targets []label, otherwise label) {
	start := len(c.bytes)
	offset := func(target label) {
		c.jumps = append(c.jumps, jump{start, len(c.bytes), 4, target})
		c.u4(0)
	}
	low, high := int(keys[0]), int(keys[len(keys)-1])
	dense := high-low+1 == len(keys)
	if dense {
		c.op(Tableswitch)
	} else {
		c.op(Lookupswitch)
	}
	c.bytes = append(c.bytes, make([]byte, -len(c.bytes)&3)...)
	offset(otherwise)
	if dense {
		c.u4(low)
		c.u4(high)
	} else {
		c.u4(len(keys))
	}
	for i, key := range keys {
		if !dense {
			c.u4(int(key))
		}
		offset(targets[i])
	}
}

// A local is a variable.
type local struct {
	jtype
	slot  int
	fixed bool // no random statement assigns it
}

func (c *code) access(op Op, l local) {
	if l.slot > math.MaxUint8 {
		c.op(Wide)
		c.bytes = append(c.bytes, byte(op))
		c.u2(l.slot)
	} else {
		c.op(op)
		c.bytes = append(c.bytes, byte(l.slot))
	}
}

func (c *code) load(l local) {
	c.access(l.op(Iload), l)
	c.pushed(l.jtype)
}

func (c *code) store(l local) { c.access(l.op(Istore), l) }

func (c *code) increment(l local, by int) {
	if l.jtype == tInt && l.slot <= math.MaxUint8 && by == int(int8(by)) {
		c.op(Iinc)
		c.bytes = append(c.bytes, byte(l.slot), byte(by))
		return
	}
	c.load(l)
	c.integer(l.jtype, int64(by))
	c.op(l.op(Iadd))
	c.store(l)
}

// integer pushes an int or a long.
func (c *code) integer(t jtype, v int64) {
	switch {
	case t == tLong:
		c.constant(t, classfile.TagLong, binary.BigEndian.AppendUint64(nil, uint64(v)))
	case v != int64(int16(v)):
		c.constant(t, classfile.TagInteger, binary.BigEndian.AppendUint32(nil, uint32(v)))
	case v >= -1 && v <= 5:
		c.op(Op(int64(Iconst0) + v))
		c.pushed(t)
	default:
		c.op(Sipush)
		c.u2(int(v))
		c.pushed(t)
	}
}

func (c *code) int(v int) { c.integer(tInt, int64(v)) }

// float pushes a float or a double.
func (c *code) float(t jtype, v float64) {
	if t == tFloat {
		c.constant(t, classfile.TagFloat, binary.BigEndian.AppendUint32(nil, math.Float32bits(float32(v))))
	} else {
		c.constant(t, classfile.TagDouble, binary.BigEndian.AppendUint64(nil, math.Float64bits(v)))
	}
}

func (c *code) constant(t jtype, tag classfile.Tag, body []byte) {
	c.op(LdcW + Op(t.slots()-1))
	c.u2(int(c.class.Entry(tag, body)))
	c.pushed(t)
}

func (c *code) classOp(op Op, class string) {
	c.op(op)
	c.u2(int(c.class.Class(class)))
}

// A field belongs to P if it is static, and else to A.
type field struct {
	jtype
	name  string
	flags classfile.Flags
}

func (f field) member() string { return f.name + ":" + string(f.jtype) }

func (c *code) field(op Op, f field) {
	owner := "A."
	if f.flags.Has(classfile.Static) {
		owner = "P."
	}
	c.op(op)
	c.u2(int(c.class.Ref(classfile.TagFieldref, owner+f.member())))
	if op == Getstatic || op == Getfield {
		c.pushed(f.jtype)
	}
}

// invoke takes "Class.name:descriptor".
func (c *code) invoke(op Op, ref string) {
	parameters, result := signature(ref)
	c.op(op)
	c.pushed(result)
	if op != Invokeinterface {
		c.u2(int(c.class.Ref(classfile.TagMethodref, ref)))
		return
	}
	slots := 1
	for _, p := range parameters {
		slots += p.slots()
	}
	c.u2(int(c.class.Ref(classfile.TagInterfaceMethodref, ref)))
	c.u2(slots << 8)
}

// attribute finishes the Code attribute.
func (c *code) attribute(maxLocals int) classgen.Attribute {
	for _, j := range c.jumps {
		copy(c.bytes[j.field:], binary.BigEndian.AppendUint32(nil, uint32(c.labels[j.target]-j.instruction))[4-j.width:])
	}
	table := classgen.U2(len(c.handlers))
	for _, h := range c.handlers {
		class := 0
		if h.class != "" {
			class = int(c.class.Class(h.class))
		}
		table = append(table, classgen.U2(c.labels[h.start], c.labels[h.end], c.labels[h.entry], class)...)
	}
	size := 2 + len(c.lines)
	lines := classgen.U2(1, int(c.class.UTF8("LineNumberTable")), size>>16, size, len(c.lines)/4)
	return classgen.Attribute{Name: "Code", Body: slices.Concat(
		classgen.U2(c.maxDepth+stackMargin, maxLocals, len(c.bytes)>>16, len(c.bytes)), c.bytes, table, lines, c.lines)}
}
