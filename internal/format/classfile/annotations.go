package classfile

import "encoding/binary"

// The attributes that hold annotations for reflection.
const (
	Annotations          = "RuntimeVisibleAnnotations"
	TypeAnnotations      = "RuntimeVisibleTypeAnnotations"
	ParameterAnnotations = "RuntimeVisibleParameterAnnotations"
	AnnotationDefault    = "AnnotationDefault"
)

// Literal is the tag and the bytes of a text or a number, by which such entries of two pools compare. It is nil for
// any other entry.
func (p Pool) Literal(i Index) []byte {
	switch p.Tag(i) {
	case TagUTF8:
		return p.Data()[p.offset(i):][:3+len(p.UTF8(i))]
	case TagInteger, TagFloat:
		return p.Data()[p.offset(i):][:5]
	case TagLong, TagDouble:
		return p.Data()[p.offset(i):][:9]
	default:
		return nil
	}
}

// AnnotationFlag finds a visible annotation by its descriptor, and gives its boolean element, which is true by default.
func (p Pool) AnnotationFlag(at Attributes, descriptor string) (value, found bool) {
	r, _ := p.find(at, Annotations, Java5)
	for n := r.u2(); n > 0; n-- {
		if p.UTF8(r.index()) == descriptor {
			elements, _, tag := r.u2(), r.index(), r.u1()
			return elements == 0 || tag != 'Z' || p.Bits32(r.index()) != 0, true
		}
		if !skipElements(&r, true, 0) {
			break
		}
	}
	return false, false
}

// Renumber replaces, in place, each pool index in the body of one of those attributes. It stops quietly at a fault.
func Renumber(attribute string, body []byte, replace func(Index) Index) {
	r := renumberer{reader{data: body}, replace}
	switch attribute {
	case Annotations:
		r.repeat(int(r.u2()), func() { r.annotation(0) })
	case ParameterAnnotations:
		r.repeat(int(r.u1()), func() { r.repeat(int(r.u2()), func() { r.annotation(0) }) })
	case TypeAnnotations:
		r.repeat(int(r.u2()), func() {
			r.skipTarget()
			r.annotation(0)
		})
	case AnnotationDefault:
		r.element(0)
	}
}

type renumberer struct {
	reader
	replace func(Index) Index
}

func (r *renumberer) repeat(n int, step func()) {
	for ; n > 0 && !r.short; n-- {
		step()
	}
}

func (r *renumberer) constant() {
	if b := r.bytes(2); b != nil {
		binary.BigEndian.PutUint16(b, uint16(r.replace(Index(binary.BigEndian.Uint16(b)))))
	}
}

func (r *renumberer) annotation(depth int) {
	r.constant()
	r.repeat(int(r.u2()), func() {
		r.constant()
		r.element(depth)
	})
}

func (r *renumberer) element(depth int) {
	switch tag := r.u1(); {
	case depth > maxAnnotationDepth:
		r.short = true
	case tag == '@':
		r.annotation(depth + 1)
	case tag == '[':
		r.repeat(int(r.u2()), func() { r.element(depth + 1) })
	case tag == 'e':
		r.constant()
		r.constant()
	default:
		r.constant()
	}
}

// skipTarget passes the target and the path of a type annotation outside code (JVMS table 4.7.20-A).
func (r *renumberer) skipTarget() {
	switch r.u1() {
	case 0x00, 0x01, 0x16:
		r.bytes(1)
	case 0x10, 0x11, 0x12, 0x17:
		r.bytes(2)
	}
	r.bytes(2 * int(r.u1()))
}
