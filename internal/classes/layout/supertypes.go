package layout

import (
	"cmp"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// supertypes puts c in its own display if it fits there, and builds the table of its other supertypes.
func (b Builder) supertypes(c *object.Class) {
	var others []*object.Class
	add := func(super *object.Class) {
		if super != nil {
			others = append(others, super)
		}
	}
	inherit := func(from *object.Class) {
		for _, e := range from.SupertypeTable() {
			add(e.Class.In(b.Arena.Base()))
		}
	}
	switch depth := slices.Index(c.Display[:], 0); {
	case c.IsArray() || c.IsPrimitive():
	case c.IsInterface() || depth == object.DisplayDepth:
		add(c)
	default:
		c.Display[depth] = arena.PtrTo(c)
		c.DisplayOffset = uint32(unsafe.Offsetof(c.Display)) + 4*uint32(depth)
	}
	if c.Super != 0 {
		inherit(c.Super.Get())
	}
	for _, face := range c.Interfaces.Get() {
		inherit(face.In(b.Arena.Base()))
	}

	slices.SortFunc(others, func(a, b *object.Class) int { return cmp.Compare(a.Serial, b.Serial) })
	others = slices.Compact(others)
	table := arena.MakeSlice[object.Supertype](b.Arena, &b.Loader.Space, 1<<bits.Len(uint(2*len(others))))
	c.Supertypes, c.SupertypesMask = arena.PtrTo(&table[0]), uint32(len(table)-1)*uint32(unsafe.Sizeof(table[0]))
	for _, super := range others {
		e := c.Probe(super)
		e.Class = arena.PtrTo(super)
		if super.IsInterface() && super.Methods.Len > 0 && !c.Flags.Has(classfile.Abstract|classfile.Interface) {
			e.Selected = arena.PtrTo(&arena.MakeSlice[arena.Ptr[object.Method]](b.Arena, &b.Loader.Space, int(super.Methods.Len))[0])
		}
	}
}
