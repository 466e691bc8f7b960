package layout

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// isOfJDK also holds for the random generators of JDK 21, which its application loader defines.
func isOfJDK(c *object.Class) bool {
	return c.DefiningLoader().IsBoot() || strings.HasPrefix(c.Name(), "jdk/random/")
}

// injectedFields are those that the VM adds to a class of the JDK: any that its profile asks for, and an int to hold a
// metadata offset or a note.
func (b Builder) injectedFields(c *object.Class) []known.Declaration {
	if !isOfJDK(c) {
		return nil
	}
	fields := b.globals().JDK.AddedTo(c.Name())
	withInt := func(name string) []known.Declaration {
		return append(fields, known.Declaration{Name: name, Descriptor: "I"})
	}
	switch c.Name() {
	case "java/lang/Class", "java/lang/ClassLoader", "java/lang/Module":
		return withInt("vmdata")
	case "java/lang/invoke/ResolvedMethodName":
		return withInt("vmtarget")
	case "java/lang/invoke/MemberName":
		return withInt("vmindex")
	case "java/lang/VirtualThread":
		return withInt("vmqueue")
	case "jdk/internal/vm/StackChunk":
		return append(fields, known.Declaration{Name: "vmwords", Descriptor: "[J"}, known.Declaration{Name: "vmroots", Descriptor: "[Ljava/lang/Object;"})
	}
	if b.Observers != nil && b.Observers.HasNote(c.Name()) {
		return withInt(object.NoteField)
	}
	return fields
}

func (b Builder) member(pool classfile.Pool, m classfile.Member, traits object.Traits) object.Member {
	member := object.Member{NameText: arena.TextOf(pool.UTF8(m.Name)), DescriptorText: arena.TextOf(pool.UTF8(m.Descriptor)),
		Attributes: m.Attributes, Flags: m.Flags}
	if traits&object.Trusted == 0 {
		return member
	}
	if name := pool.UTF8(m.Name); m.Flags.Has(classfile.Native) && (name == "enterSpecial" || name == "doYield") {
		member.Marks |= object.HiddenFrame // the two ends of a continuation's frames
	}
	for annotation := range pool.AnnotationTypes(m.Attributes) {
		switch annotation {
		case "Ljdk/internal/reflect/CallerSensitive;":
			member.Marks |= object.CallerSensitive
		case "Ljdk/internal/vm/annotation/Hidden;":
			member.Marks |= object.HiddenFrame
		case "Ljdk/internal/vm/annotation/Stable;":
			member.Marks |= object.Stable
		case "Ljdk/internal/vm/annotation/ForceInline;":
			member.Marks |= object.ForceInline
		case "Ljdk/internal/vm/annotation/DontInline;":
			member.Marks |= object.DontInline
		case "Ljdk/internal/vm/annotation/ReservedStackAccess;":
			member.Marks |= object.ReservedStack
		case "Ljdk/internal/vm/annotation/ChangesCurrentThread;":
			member.Marks |= object.ChangesCurrentThread
		}
	}
	return member
}

// fields places the instance fields after the superclass's, and the static ones after a mirror's own fields.
func (b Builder) fields(c *object.Class, file *classfile.Class) {
	space, injected := &b.Loader.Space, b.injectedFields(c)
	fields := arena.MakeSlice[object.Field](b.Arena, space, len(file.Fields)+len(injected))
	c.Fields = arena.SpanOf(fields)
	var instance, static []*object.Field
	for i := range fields {
		f := &fields[i]
		if i < len(file.Fields) {
			f.Member = b.member(file.Pool, file.Fields[i], c.Traits)
		} else {
			d := injected[i-len(file.Fields)]
			f.Member = object.Member{NameText: b.Arena.CopyText(space, d.Name), DescriptorText: b.Arena.CopyText(space, d.Descriptor),
				Flags: classfile.Private, Marks: object.Injected}
		}
		f.Holder, f.Source, f.Kind = arena.PtrTo(c), c.Latest, classfile.KindOf(f.Descriptor())
		if f.IsStatic() {
			static = append(static, f)
		} else {
			instance = append(instance, f)
		}
	}

	var refs []object.Offset
	c.FieldsEnd = object.HeaderSize
	if super := c.Super.Get(); super != nil {
		c.FieldsEnd, refs = super.FieldsEnd, slices.Clip(super.RefOffsets.Get())
	}
	c.FieldsEnd = b.placeInstanceFields(c, file, instance, c.FieldsEnd)
	c.InstanceSize = uint32(c.FieldsEnd+7) &^ 7
	for _, f := range instance {
		if f.Kind == classfile.Reference && (c.Name() != "java/lang/ref/Reference" || f.Name() != "referent") {
			refs = append(refs, f.Offset)
		}
	}
	c.RefOffsets = arena.SpanOf(arena.Copy(b.Arena, space, refs))

	// The few classes that load before java.lang.Class have no static fields.
	var end object.Offset
	if c.Shape == object.MirrorShape {
		end = object.Offset(c.InstanceSize)
	} else if mirrors := b.globals().Classes.Class.Get(); mirrors != nil {
		end = object.Offset(mirrors.InstanceSize)
	}
	static = slices.DeleteFunc(static, func(f *object.Field) bool {
		if f.Kind == classfile.Reference {
			f.Offset, end = end, end+object.RefSize
			c.StaticRefs++
		}
		return f.Kind == classfile.Reference
	})
	c.MirrorSize = uint32(pack(static, end)+7) &^ 7
}

// pack places fields from an offset on, and returns where they end. At each step it takes the largest field that
// is aligned there, so small fields fill the gaps.
func pack(fields []*object.Field, at object.Offset) object.Offset {
	var bySize [9][]*object.Field
	for _, f := range fields {
		bySize[f.Kind.Size()] = append(bySize[f.Kind.Size()], f)
	}
	for left := len(fields); left > 0; {
		size := object.Offset(8)
		for size > 0 && (at%size != 0 || len(bySize[size]) == 0) {
			size /= 2
		}
		if size == 0 {
			at++
			continue
		}
		bySize[size][0].Offset, bySize[size] = at, bySize[size][1:]
		at += size
		left--
	}
	return at
}
