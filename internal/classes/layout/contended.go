package layout

import (
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Fields that many threads write get cache lines of their own if they, or their class, are marked @Contended:
//
//	| superclass | (padding) | plain fields | padding | group | padding | group | padding |

const (
	contended = "Ljdk/internal/vm/annotation/Contended;"
	// padding is two cache lines, since a CPU fetches them in pairs.
	padding = 128
)

// placeInstanceFields is pack for the fields of an instance.
func (b Builder) placeInstanceFields(c *object.Class, file *classfile.Class, fields []*object.Field, at object.Offset) object.Offset {
	if !c.Is(object.Trusted) && !b.PadAnyClass {
		return pack(fields, at)
	}
	var plain []*object.Field
	var groups [][]*object.Field
	named := map[string]int{}
	for _, f := range fields {
		name, isMarked := file.Pool.AnnotationText(f.Attributes, contended)
		index, isKnown := named[name]
		switch {
		case !isMarked:
			plain = append(plain, f)
		case isKnown && name != "":
			groups[index] = append(groups[index], f)
		default:
			named[name], groups = len(groups), append(groups, []*object.Field{f})
		}
	}
	_, isWhole := file.Pool.AnnotationText(file.Attributes, contended)
	if isWhole {
		at += padding
	}
	at = pack(plain, at)
	for _, group := range groups {
		at = pack(group, at+padding)
	}
	if isWhole || len(groups) > 0 {
		at += padding
	}
	return at
}
