package verify

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/format/classfile"
)

// mappedFrame is an entry of a StackMapTable.
type mappedFrame struct {
	bci int
	frame
}

// The first tag of each form of entry (JVMS 4.7.4).
const (
	sameLocalsOneItem = 64
	reservedForms     = 128
	oneItemExtended   = 247
	sameExtended      = 251 // three chop forms lie below it, and three append forms above
	fullFrame         = 255
)

// stackMapReader decodes a StackMapTable. Frames share their locals where they can.
type stackMapReader struct {
	*verifier
	data []byte
	last mappedFrame
}

// readStackMap returns the current method's frames, in order.
func (v *verifier) readStackMap() []mappedFrame {
	data, _ := v.pool.Attribute(v.code.Attributes, "StackMapTable")
	if len(data) == 0 {
		return nil
	}
	r := stackMapReader{v, data, mappedFrame{-1, frame{locals: slices.Clip(v.locals), unconstructed: v.unconstructed}}}
	count := r.u2()
	frames := make([]mappedFrame, 0, min(count, len(data)))
	for ; count > 0 && v.err == nil; count-- {
		r.next()
		frames = append(frames, r.last)
	}
	if len(r.data) > 0 {
		r.formatError("wrong attribute size")
	}
	return frames
}

// formatError is for bytes that are no table at all, which HotSpot does not forgive in version 50.
func (r *stackMapReader) formatError(problem string) {
	r.final = r.final || r.err == nil
	r.malformed("StackMapTable format error: %s", problem)
}

func (r *stackMapReader) u1() int {
	if len(r.data) == 0 {
		r.formatError("access beyond the end of attribute")
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return int(b)
}

func (r *stackMapReader) u2() int { return r.u1()<<8 | r.u1() }

// next replaces the last frame by the one after it.
func (r *stackMapReader) next() {
	f, form := &r.last, r.u1()
	f.stack = nil
	if form < reservedForms {
		f.bci += 1 + form%sameLocalsOneItem
	} else {
		f.bci += 1 + r.u2()
	}
	switch {
	case form < sameLocalsOneItem, form == sameExtended:
	case form < reservedForms, form == oneItemExtended:
		f.stack = r.appendTypes(nil, 1, r.code.MaxStack)
	case form < oneItemExtended:
		r.formatError("reserved frame type")
	case form < sameExtended:
		r.chop(sameExtended - form)
	case form < fullFrame:
		f.locals = r.appendTypes(f.locals, form-sameExtended, r.code.MaxLocals)
	default:
		f.locals = r.appendTypes(nil, r.u2(), r.code.MaxLocals)
		f.unconstructed = slices.Contains(f.locals, uninitializedThis)
		f.stack = r.appendTypes(nil, r.u2(), r.code.MaxStack)
	}
	if !r.isStart(f.bci) {
		r.fail("StackMapTable error: bad offset")
	}
}

func (r *stackMapReader) chop(count int) {
	f := &r.last
	n := len(f.locals)
	for range count {
		n--
		if n < 0 {
			r.formatError("bad chop")
			return
		}
		if f.locals[n].isSecondHalf() {
			n--
		}
	}
	f.locals = f.locals[:n:n] // an append must not write over earlier frames
	r.spend(n)
	f.unconstructed = slices.Contains(f.locals, uninitializedThis)
}

func (r *stackMapReader) appendTypes(slots []vtype, count int, limit uint16) []vtype {
	room := cap(slots)
	for ; count > 0 && r.err == nil; count-- {
		slots = appendSlots(slots, r.readType())
	}
	if len(slots) > int(limit) {
		r.malformed("StackMapTable format error: bad type array size")
	}
	if cap(slots) != room {
		r.spend(allocationWork * cap(slots))
	}
	return slots
}

func (r *stackMapReader) readType() vtype {
	const objectTag, uninitializedTag = 7, 8
	switch tag := r.u1(); {
	case tag < objectTag:
		t := [...]vtype{top, intType, floatType, doubleType, longType, null, uninitializedThis}[tag]
		r.last.unconstructed = r.last.unconstructed || t == uninitializedThis
		return t
	case tag == objectTag:
		if class := classfile.Index(r.u2()); r.pool.Tag(class) == classfile.TagClass {
			return r.classType(class)
		}
		r.formatError("bad class index")
	case tag == uninitializedTag:
		if bci := r.u2(); r.isStart(bci) && bytecode.Op(r.code.Bytes[bci]) == bytecode.New {
			return numbered(uninitialized, bci)
		}
		r.malformed("StackMapTable format error: bad offset for Uninitialized")
	default:
		r.formatError("bad verification type")
	}
	return top
}
