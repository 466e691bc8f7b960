package jfr

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
)

// The JDK records an event by rewriting five methods of its class, and keeps some state in three fields. A redefinition
// can add neither, so each class of events gets them as it loads, with methods that do nothing.

// The roots of the classes of events: the JDK's own, and the one that programs extend.
const (
	EventClass       = "jdk/internal/event/Event"
	PublicEventClass = "jdk/jfr/Event"
)

// ConfigurationField is the static one of those fields.
const ConfigurationField = "eventConfiguration"

type member struct {
	flags            classfile.Flags
	name, descriptor string
}

func declares(file *classfile.Class, among []classfile.Member, wanted member) bool {
	return slices.ContainsFunc(among, func(m classfile.Member) bool {
		return file.Pool.UTF8(m.Name) == wanted.name && file.Pool.UTF8(m.Descriptor) == wanted.descriptor
	})
}

// Complete returns a class file with those members, or nil if it is to stay as it is: it is abstract or complete, or is
// a program's and has such a method of its own.
func Complete(file *classfile.Class, isOfJDK bool) []byte {
	const ofField, ofMethod = classfile.Private | classfile.Synthetic, classfile.Public | classfile.Synthetic
	fields := []member{{ofField | classfile.Static, ConfigurationField, "Ljava/lang/Object;"},
		{ofField | classfile.Transient, StartTime, "J"}, {ofField | classfile.Transient, Duration, "J"}}
	all := []member{{ofMethod, "begin", "()V"}, {ofMethod, "end", "()V"}, {ofMethod, "commit", "()V"}, {ofMethod, "isEnabled", "()Z"}, {ofMethod, "shouldCommit", "()Z"}}
	methods := slices.DeleteFunc(slices.Clone(all), func(m member) bool { return declares(file, file.Methods, m) })
	const room = 32 // in each table
	if file.Flags.Has(classfile.Abstract) || declares(file, file.Fields, fields[0]) || !isOfJDK && len(methods) < len(all) ||
		max(file.Pool.Len(), len(file.Fields), len(file.Methods)) > math.MaxUint16-room {
		return nil
	}
	fields = slices.DeleteFunc(fields, func(f member) bool { return declares(file, file.Fields, f) })

	x := extension{constants: file.Pool.Len()}
	var newFields, newMethods []byte
	for _, f := range fields {
		newFields = appendShorts(newFields, int(f.flags), x.text(f.name), x.text(f.descriptor), 0)
	}
	code := x.text("Code")
	for _, m := range methods {
		newMethods = appendIdleCode(appendShorts(newMethods, int(m.flags), x.text(m.name), x.text(m.descriptor), 1, code), m.descriptor)
	}
	const poolAt = 10
	data := file.Pool.Data()
	poolEnd := poolAt + len(file.Pool.Entries())
	fieldsAt := poolEnd + 8 + 2*len(file.Interfaces)
	methodsAt := skipMembers(data, fieldsAt)
	attributesAt := skipMembers(data, methodsAt)
	return slices.Concat(data[:poolAt-2], appendShorts(nil, x.constants), data[poolAt:poolEnd], x.entries, data[poolEnd:fieldsAt],
		appendShorts(nil, len(file.Fields)+len(fields)), data[fieldsAt+2:methodsAt], newFields,
		appendShorts(nil, len(file.Methods)+len(methods)), data[methodsAt+2:attributesAt], newMethods, data[attributesAt:])
}

// skipMembers returns where a table of fields or methods ends, in a file that has been parsed.
func skipMembers(data []byte, at int) int {
	const memberHead, attributeHead = 8, 6
	members := binary.BigEndian.Uint16(data[at:])
	for at += 2; members > 0; members-- {
		at += memberHead
		for range binary.BigEndian.Uint16(data[at-2:]) {
			at += attributeHead + int(binary.BigEndian.Uint32(data[at+2:]))
		}
	}
	return at
}

// extension is what is added to a constant pool.
type extension struct {
	constants int
	entries   []byte
}

func (x *extension) text(s string) (index int) {
	x.entries = append(appendShorts(append(x.entries, byte(classfile.TagUTF8)), len(s)), s...)
	x.constants++
	return x.constants - 1
}

func appendShorts(data []byte, values ...int) []byte {
	for _, v := range values {
		data = binary.BigEndian.AppendUint16(data, uint16(v))
	}
	return data
}

// appendIdleCode writes the rest of a Code attribute that returns nothing, or false.
func appendIdleCode(data []byte, descriptor string) []byte {
	const iconst0, ireturn, justReturn, overhead = 0x03, 0xac, 0xb1, 12
	code := []byte{justReturn}
	if descriptor == "()Z" {
		code = []byte{iconst0, ireturn}
	}
	return appendShorts(append(appendShorts(data, 0, overhead+len(code), 1, 1, 0, len(code)), code...), 0, 0)
}
