package layout

// A vtable starts as a copy of the superclass's. A method takes over each slot whose occupant it overrides, now or
// in any superclass, which gives the transitive overriding of JVMS 5.4.5. A package-private method also gets a slot
// of its own, because fewer methods can override it than could override those it replaced.
//
// In class files before Java 7, only the slot's last occupant counts.
//
// Interface methods are in no vtable: see object.Supertype.

import (
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/jfr"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func (b Builder) methods(d Definition) []object.Method {
	methods := arena.MakeSlice[object.Method](b.Arena, &b.Loader.Space, len(d.File.Methods))
	for i, declared := range d.File.Methods {
		if declared.Name == 0 { // see Version
			continue
		}
		m := &methods[i]
		m.Member = b.member(d.File.Pool, declared, d.Traits)
		if d.Traits&object.Hidden != 0 {
			m.Marks |= object.HiddenFrame
		}
		if m.Name() == "<clinit>" { // old class files need not say so, and no other flag counts
			m.Flags = classfile.Static
		}
		if d.Name == jfr.PublicEventClass { // the VM gives its subclasses overrides
			m.Flags &^= classfile.Final
		}
		b.Describe(m)
	}
	return methods
}

// Describe fills in what follows from a method's name, descriptor and flags.
func (b Builder) Describe(m *object.Method) {
	if !m.IsStatic() {
		m.ArgCount, m.ArgBytes = 1, object.SlotSize
	}
	for p := range classfile.Parameters(m.Descriptor()) {
		slots := uint32(classfile.KindOf(p).Slots())
		m.WideArgs |= (slots - 1) << m.ArgCount
		m.ArgCount++
		m.ArgBytes += slots * object.SlotSize
	}
	m.Kind = classfile.KindOf(classfile.Result(m.Descriptor()))
	m.Signature = object.SignatureHash(m.Name(), m.Descriptor())
	m.Entry, m.InterpreterEntry = b.globals().UnpreparedEntry, b.globals().UnpreparedEntry
	m.CompiledEntry = b.globals().Adapter
	m.VtableIndex = object.NoVtableIndex
}

func (b Builder) vtable(d Definition, methods []object.Method) ([]arena.Ptr[object.Method], error) {
	var inherited []arena.Ptr[object.Method]
	if d.Super != nil {
		inherited = d.Super.Vtable()
	}
	if d.File.Flags.Has(classfile.Interface) {
		for i := range methods {
			methods[i].VtableIndex = int32(i)
		}
		return inherited, nil
	}
	vtable := slices.Clone(inherited)
	signatures := make([]uint32, len(inherited))
	for slot := range inherited {
		signatures[slot] = inherited[slot].Get().Signature
	}
	for i := range methods {
		m := &methods[i]
		if m.Flags.Has(classfile.Static|classfile.Private) || m.IsConstructor() {
			continue
		}
		for slot, signature := range signatures {
			if signature != m.Signature {
				continue
			}
			switch old := b.overridden(d, m, slot); {
			case old == nil:
			case old.Flags.Has(classfile.Final):
				return nil, throw.New(throw.IncompatibleClassChange, "class %s overrides final method %s.%s%s",
					strings.ReplaceAll(d.Name, "/", "."), old.Class(), old.Name(), old.Descriptor())
			default:
				vtable[slot], m.VtableIndex = arena.PtrTo(m), int32(slot)
			}
		}
		if m.VtableIndex == object.NoVtableIndex || !m.Flags.Has(classfile.Public|classfile.Protected) {
			vtable, m.VtableIndex = append(vtable, arena.PtrTo(m)), int32(len(vtable))
		}
	}
	return vtable, nil
}

// overridden returns the nearest occupant of a slot that m overrides, or nil.
func (b Builder) overridden(d Definition, m *object.Method, slot int) *object.Method {
	for super := d.Super; super != nil && slot < int(super.VtableLen); super = super.Super.Get() {
		old := super.Vtable()[slot].Get()
		if old.Name() != m.Name() || old.Descriptor() != m.Descriptor() {
			return nil
		}
		if old.Flags.Has(classfile.Public|classfile.Protected) ||
			old.Class().DefiningLoader() == b.Loader.Host.Get() && old.Class().Package() == object.PackageOf(d.Name) {
			return old
		}
		if d.File.Major < classfile.Java7 {
			break
		}
	}
	return nil
}
