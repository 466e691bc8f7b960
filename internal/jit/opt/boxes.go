package opt

// The vectors that are still objects after escape analysis get their arrays, in the code and in the frame states.

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func lowerBoxes(g *ir.Graph, _ *Options) {
	if len(g.Boxes) == 0 {
		return
	}
	for _, b := range g.Order {
		values := slices.Clone(g.Block(b).Values)
		g.Block(b).Values = g.Block(b).Values[:0]
		for _, v := range values {
			if g.At(v).Kind == ir.VectorKind {
				lowerAccess(g, v)
			}
			g.Block(b).Values = append(g.Block(b).Values, v)
		}
	}
	for v := range ir.ID(len(g.Values)) {
		if g.At(v).Op == ir.Virtual {
			lowerVirtual(g, v)
		}
	}
}

// lowerAccess appends to a block what must come before an access to lanes, and turns that into one of the array.
func lowerAccess(g *ir.Graph, id ir.ID) {
	v, holder := *g.At(id), g.Arg(id, 0)
	box, start := g.BoxAt(int32(v.Aux)), g.Const(ir.Long, object.ElementsOffset)
	payload := ir.Value{Op: v.Op, Kind: classfile.Reference, Aux: box.Payload, Flags: v.Flags}
	access := ir.Value{Aux: int64(box.Bytes()), Block: v.Block}
	if v.Op == ir.Load {
		payload.Type, access.Op, access.Type = ir.Ref, ir.LoadVector, ir.Vector
		g.SetArgs(id, g.Append(v.Block, payload, holder), start)
		g.Redefine(id, access)
		return
	}
	// The store follows its holder's allocation at once, so the interpreter can start both again.
	array := g.Append(v.Block, ir.Value{Op: ir.NewArray, Type: ir.Ref, Aux: int64(box.Shift), State: g.At(holder).State},
		g.Const(ir.Int, int64(box.Array)), g.Const(ir.Int, int64(box.Lanes)))
	access.Op = ir.StoreVector
	g.Append(v.Block, access, array, start, g.Arg(id, 1))
	payload.Block = v.Block
	g.SetArgs(id, holder, array)
	g.Redefine(id, payload)
}

// lowerVirtual puts a removed array in the place of an object's lanes. That names them once for each of its words.
func lowerVirtual(g *ir.Graph, v ir.ID) {
	i := slices.IndexFunc(g.Args(v), func(field ir.ID) bool { return g.At(field).Type == ir.Vector })
	if i < 0 {
		return
	}
	offsets := slices.Clone(g.Layouts[g.At(v).Aux].Offsets)
	box := g.BoxAt(offsets[i])
	layout := ir.Layout{Length: int32(box.Lanes)}
	for at := 0; at < box.Bytes(); at += 8 {
		layout.Offsets = append(layout.Offsets, object.ElementsOffset+int32(at))
	}
	offsets[i] = int32(box.Payload)
	g.Layouts = append(g.Layouts, layout, ir.Layout{Offsets: offsets})
	array := g.NewValue(ir.Value{Op: ir.Virtual, Type: ir.Ref, Class: box.Array, Aux: int64(len(g.Layouts) - 2)},
		slices.Repeat(g.Args(v)[i:i+1], len(layout.Offsets))...)
	g.Args(v)[i], g.At(v).Aux = array, int64(len(g.Layouts)-1)
}
