package stack

// A compiled frame has no locals and no operands, only slots and registers. Its site says which of them hold the
// values that each of its methods would have in the interpreter.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/cpu/disasm"
	"github.com/bromovm/bromo/internal/diag/asm"
	"github.com/bromovm/bromo/internal/diag/listing"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// tenant is what a slot of a compiled frame holds.
type tenant struct {
	kind  classfile.Kind
	names []string
}

func (c *canvas) compiled() {
	f, blob := c.f, c.f.Site().Blob.Get()
	m := blob.Method.Get()
	state, tenants := c.state()
	if blob.LoopBCI != compiled.NoLoop {
		c.heading("compiled %s, entered at its loop at %d", Title(m, int(blob.LoopBCI)), blob.LoopBCI)
	} else if c.heading("compiled %s%s", asm.MethodName(m), listing.Printable(m.Descriptor())); c.caller.Kind() != frame.Compiled {
		for i, kind := range argumentKinds(m) {
			c.value(f.FP.Plus(frame.LocalsOffset+(m.ArgSlots()-1-i)*object.SlotSize), kind, fmt.Sprintf("argument %d", i), c.pusher()+", read on entry")
		}
	}
	c.linkage()
	if f.IsRedirected() {
		c.fixedValue(frame.OriginalPCOffset, object.SlotSize, "into compiled "+asm.MethodName(m), "the frame will deoptimize")
	} else {
		c.fixedValue(frame.OriginalPCOffset, 0, c.format(unset, 0), "")
	}
	for i := 0; f.FP.Plus(frame.SlotOffset(i)) > f.Resume; i++ {
		at, name := c.fixed(frame.SlotOffset(i))
		if held := tenants[at]; held != nil {
			c.value(at, held.kind, name, strings.Join(held.names, ", "))
		} else if c.live[at] {
			c.value(at, classfile.Reference, name, "")
		} else {
			c.slot(at, 0, name, "(the code's own)", "")
		}
	}
	c.rows = append(c.rows, state...)
}

// state describes the frame's methods from the outermost in, and says what the slots hold.
func (c *canvas) state() (rows []Row, tenants map[frame.Address]*tenant) {
	tenants = map[frame.Address]*tenant{}
	inner := int(c.f.Site().Scopes)
	for scope, values := range c.f.Site().State {
		m, bci, role := scope.Method.Get(), int(scope.BCI), "inlined"
		inner--
		if inner == 0 {
			role = "method"
		}
		part := []Row{{Kind: Remark, Place: role, Name: Title(m, bci) + ", at " + Instruction(m, bci)}}
		k, locals := c.kindsAt(m, bci), int(m.Code().MaxLocals)
		for slot := range locals + int(scope.Depth) {
			name, kind := fmt.Sprintf("operand %d", slot-locals), k.at(slot)
			if slot < locals {
				name, kind = local(m, slot, bci, kind)
			}
			if kind == unset || kind == upperHalf {
				continue
			}
			row := Row{Kind: Remark, Name: name, Value: "(zero, or dead)"}
			if i := slices.IndexFunc(values, func(l compiled.Location) bool { return l.Slot() == slot+1-kind.Slots() }); i >= 0 {
				row.Value, row.Note = c.located(values[i], kind)
				if at := c.f.Locate(values[i]); values[i].Place() == compiled.InSlot && tenants[at] == nil {
					tenants[at] = &tenant{kind, []string{listing.Printable(m.Name()) + "'s " + name}}
				} else if values[i].Place() == compiled.InSlot {
					tenants[at].names = append(tenants[at].names, listing.Printable(m.Name())+"'s "+name)
				}
			} else if slot >= locals {
				row.Value, row.Note = c.format(kind, 0), "constant"
			}
			part = append(part, row)
		}
		rows = append(part, rows...)
	}
	return rows, tenants
}

// located gives the value at a location, and says where that is.
func (c *canvas) located(l compiled.Location, kind classfile.Kind) (value, where string) {
	site := c.f.Site()
	switch l.Place() {
	case compiled.InNumbers:
		return c.format(kind, site.Blob.Get().Numbers.Get()[l.Index()]), "constant"
	case compiled.InObjects:
		return c.format(kind, uint64(site.Blob.Get().Objects.Get()[l.Index()])), "constant"
	case compiled.InRegister:
		return c.format(kind, read(c.f.Locate(l), kind.Size())), "in " + disasm.RegisterName(l.Index())
	case compiled.InSlot:
		return c.format(kind, read(c.f.Locate(l), kind.Size())), "in " + frame.SlotName(frame.Compiled, frame.SlotOffset(l.Index()))
	}
	var classes []string
	for o := range site.Objects {
		classes = append(classes, listing.Printable(o.Class.Get().SourceName()))
	}
	return classes[l.Index()], "never allocated"
}
