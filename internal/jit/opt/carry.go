package opt

// A field or an element that a loop both writes and reads is carried from one iteration to the next in a phi, so that the
// next need not wait for memory. The stores stay. After whatever else may change it, which must be rare, it is loaded again.

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
)

const (
	// Each takes a register, which a large loop has better uses for.
	mostCarried, largestCarrier = 3, 400
	// mostReloads is their share of the loads that go.
	mostReloads = 0.1
)

func carryVariables(g *ir.Graph, o *Options) {
	total := 0
	for l := range loops(g) {
		var values []ir.ID
		for _, b := range l.Body(l.header) {
			values = append(values, g.Block(b).Values...)
		}
		if len(values) > largestCarrier || l.usualTrips() < fewestTrips {
			continue
		}
		count := 0
		for _, id := range values {
			v := g.At(id)
			isLoad := (v.Op == ir.Load || v.Op == ir.LoadElement) && v.Flags&(ir.Ordered|ir.Immutable) == 0 && v.Type != ir.Vector
			if !isLoad || count == mostCarried || slices.ContainsFunc(g.Args(id), l.varies) {
				continue
			}
			if c := (carrier{l, *v, slices.Clone(g.Args(id))}); c.pays(values) {
				c.carry()
				count++
			}
		}
		total += count
	}
	if total > 0 {
		removePhis(g, o)
	}
}

// carrier serves the variable that one load reads.
type carrier struct {
	loop
	load ir.Value
	args []ir.ID
}

// dealing is what a value does to the variable.
type dealing int

const (
	leaves dealing = iota
	reads
	writes
	mayChange
)

func (c carrier) dealingOf(id ir.ID) dealing {
	v := c.At(id)
	isLoad, isStore := v.Op == ir.Load || v.Op == ir.LoadElement, v.Op == ir.Store || v.Op == ir.StoreElement
	switch {
	case changesAnything(v):
		return mayChange
	case !isLoad && !isStore && v.Op != ir.RawStore && v.Op != ir.Overwritten || v.Place() != c.load.Place():
		return leaves
	case !isLoad && !isStore:
		return mayChange
	}
	args := c.Args(id)[:len(c.args)]
	isSame := slices.EqualFunc(args, c.args, func(x, y ir.ID) bool { return c.Root(x) == c.Root(y) })
	switch {
	case isSame && isLoad:
		return reads
	case isSame:
		return writes
	case isLoad || len(args) > 1 && c.areOtherConstants(args[1], c.args[1]):
		return leaves
	default:
		return mayChange
	}
}

func (c carrier) areOtherConstants(x, y ir.ID) bool {
	first, isFirst := c.Bits(x)
	second, isSecond := c.Bits(y)
	return isFirst && isSecond && first != second
}

func (c carrier) pays(values []ir.ID) bool {
	var times [mayChange + 1]float32
	for _, id := range values {
		does := c.dealingOf(id)
		if does == mayChange && c.At(id).Op == ir.Overwritten { // the change comes later
			return false
		}
		times[does] += c.Block(c.At(id).Block).Frequency
	}
	usual := usualShare * c.Block(c.header).Frequency
	return times[reads] >= usual && times[writes] >= usual && times[mayChange] <= mostReloads*times[reads]
}

func (c carrier) carry() {
	atEnd := map[ir.BlockID]ir.ID{c.Block(c.header).Preds[0]: c.hoist(c.NewValue(c.load, c.args...))}
	var phis []ir.ID
	for _, b := range c.Body(c.header) {
		current := atEnd[c.Block(b).Preds[0]]
		var values []ir.ID
		add := func(v ir.Value, args ...ir.ID) ir.ID {
			v.Block = b
			values = append(values, c.NewValue(v, args...))
			return values[len(values)-1]
		}
		if len(c.Block(b).Preds) > 1 {
			current = add(ir.Value{Op: ir.Phi, Type: c.load.Type})
			phis = append(phis, current)
		}
		for _, id := range c.Block(b).Values {
			values = append(values, id)
			switch c.dealingOf(id) {
			case reads:
				replaceLoad(c.Graph, id, current)
			case writes:
				current = c.Arg(id, len(c.args))
			case mayChange:
				current = add(c.load, c.args...)
			case leaves:
			}
		}
		c.Block(b).Values, atEnd[b] = values, current
	}
	for _, phi := range phis {
		var inputs []ir.ID
		for _, pred := range c.Block(c.At(phi).Block).Preds {
			inputs = append(inputs, atEnd[pred])
		}
		c.SetArgs(phi, inputs...)
	}
}

// replaceLoad gives a load the value that was stored, cut to the size of its place.
func replaceLoad(g *ir.Graph, load, stored ir.ID) {
	if v := g.At(load); v.Type != ir.Int || v.Kind == classfile.Int || v.Kind == classfile.Boolean {
		g.Replace(load, stored)
	} else {
		v.Op, v.Aux, v.Flags = ir.Narrow, 0, 0
		g.SetArgs(load, stored)
	}
}
