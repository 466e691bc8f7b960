package opt

// Scalar replacement. An object does not escape if it is only ever the holder in a load or a store, or part of a frame
// state. Each of its fields then becomes a variable, which one walk over the blocks puts in SSA form, and each state
// gets a Virtual from which deoptimization can make the object after all. Paths that never ran are not in the graph, so
// an object that escapes only there is replaced too.
//
// An object that is stored in another escapes until that one has been replaced, so the pass repeats.

import (
	"slices"

	"github.com/bromovm/bromo/internal/classfile"
	"github.com/bromovm/bromo/internal/compiled"
	"github.com/bromovm/bromo/internal/jit/ir"
)

const (
	escapeRounds  = 4
	mostVariables = 200
	mostReplaced  = 48
)

// variable is a field of an object that does not escape.
type variable struct {
	holder ir.ID
	offset int32
	typ    ir.Type
}

type replacer struct {
	*ir.Graph
	local     []bool // by value, as it was when the round began
	variables []variable
	current   []ir.ID   // by variable; zero where its object does not exist
	atEnd     [][]ir.ID // by block
	loopPhis  map[ir.ID]int
	// Until a variable changes, states and objects are rewritten only once.
	states  map[ir.StateID]ir.StateID
	objects map[ir.ID]ir.ID
}

func replaceScalars(g *ir.Graph, o *Options) {
	for round, count := 0, 0; round < escapeRounds; round++ {
		r := &replacer{Graph: g}
		found := r.findLocalObjects(mostReplaced - count)
		if count += found; found == 0 {
			return
		}
		r.atEnd, r.loopPhis = make([][]ir.ID, len(g.Blocks)), map[ir.ID]int{}
		r.states, r.objects = map[ir.StateID]ir.StateID{}, map[ir.ID]ir.ID{}
		for _, b := range g.Order {
			r.enter(b)
			for _, v := range g.Block(b).Values {
				r.rewrite(v)
			}
			r.atEnd[b] = r.current
		}
		for phi, i := range r.loopPhis {
			g.SetArgs(phi, r.inputs(g.At(phi).Block, i)...)
		}
		removePhis(g, o)
		removeDead(g, o)
	}
}

func (r *replacer) isLocal(v ir.ID) bool { return int(v) < len(r.local) && r.local[v] }

func isFieldAccess(op ir.Op) bool { return op == ir.Load || op == ir.Store }

func (r *replacer) findLocalObjects(most int) (count int) {
	r.local = make([]bool, len(r.Values))
	for v := range each(r.Graph) {
		r.local[v] = r.At(v).Op == ir.New && r.At(v).Aux <= compiled.MaxSlot
	}
	for v := range each(r.Graph) {
		for i, arg := range r.Args(v) {
			// The header and a reference's referent are read with no field named.
			if i > 0 || !isFieldAccess(r.At(v).Op) || r.At(v).Aux>>32 <= 0 {
				r.local[arg] = false
			}
		}
	}
	for v := range each(r.Graph) {
		if r.local[v] {
			if r.local[v] = count < most; r.local[v] {
				count++
			}
		} else if value := r.At(v); isFieldAccess(value.Op) && r.local[r.Arg(v, 0)] && r.variableOf(v) < 0 {
			r.variables = append(r.variables, variable{r.Arg(v, 0), int32(value.Aux), ir.TypeOf(value.Kind)})
		}
	}
	if len(r.variables) > mostVariables {
		return 0
	}
	return count
}

func (r *replacer) variableOf(access ir.ID) int {
	return slices.IndexFunc(r.variables, func(v variable) bool { return v.holder == r.Arg(access, 0) && v.offset == int32(r.At(access).Aux) })
}

func (r *replacer) inputs(b ir.BlockID, variable int) (inputs []ir.ID) {
	for _, pred := range r.Block(b).Preds {
		inputs = append(inputs, r.atEnd[pred][variable])
	}
	return inputs
}

// enter finds the variables' values at the start of a block.
func (r *replacer) enter(b ir.BlockID) {
	block := r.Block(b)
	r.changed()
	if r.current = make([]ir.ID, len(r.variables)); b == ir.Entry {
		return
	}
	copy(r.current, r.atEnd[block.Preds[0]])
	for i, first := range r.current {
		if first == 0 || len(block.Preds) == 1 {
			continue
		}
		var inputs []ir.ID
		if block.Loop != b {
			if inputs = r.inputs(b, i); slices.Contains(inputs, 0) {
				r.current[i] = 0
			}
			if r.current[i] == 0 || !slices.ContainsFunc(inputs, func(v ir.ID) bool { return v != first }) {
				continue
			}
		}
		r.current[i] = r.NewValue(ir.Value{Op: ir.Phi, Type: r.variables[i].typ, Block: b}, inputs...)
		if block.Values = slices.Insert(block.Values, 0, r.current[i]); block.Loop == b {
			r.loopPhis[r.current[i]] = i
		}
	}
}

func (r *replacer) changed() {
	clear(r.states)
	clear(r.objects)
}

func (r *replacer) rewrite(id ir.ID) {
	switch v := *r.At(id); {
	case r.isLocal(id):
		for i, field := range r.variables {
			if field.holder == id {
				r.current[i] = r.Const(field.typ, 0)
			}
		}
		r.At(id).Op = ir.Removed
		r.changed()
	case v.Op == ir.Store && r.isLocal(r.Arg(id, 0)):
		r.current[r.variableOf(id)] = r.Resolve(r.Arg(id, 1))
		r.At(id).Op = ir.Removed
		r.changed()
	case v.Op == ir.Load && r.isLocal(r.Arg(id, 0)):
		if value := r.current[r.variableOf(id)]; v.Kind.Size() >= 4 || v.Kind == classfile.Boolean {
			r.Replace(id, value)
		} else {
			r.At(id).Op, r.At(id).Aux, r.At(id).Flags = ir.Narrow, 0, 0
			r.SetArgs(id, value)
		}
	case v.State != 0:
		state := r.state(v.State)
		r.At(id).State = state
	}
}

func (r *replacer) state(s ir.StateID) ir.StateID {
	if known, ok := r.states[s]; ok || s == 0 {
		return known
	}
	old, result := r.States[s], s
	caller := r.state(old.Caller)
	if slots, changed := r.substitute(r.Slots(s)); changed || caller != old.Caller {
		old.Caller = caller
		result = r.NewState(old, slots)
	}
	r.states[s] = result
	return result
}

// substitute puts Virtuals in the place of local objects.
func (r *replacer) substitute(values []ir.ID) (_ []ir.ID, changed bool) {
	for i, v := range values {
		if with := r.object(v); with != v {
			if !changed {
				values, changed = slices.Clone(values), true
			}
			values[i] = with
		}
	}
	return values, changed
}

func (r *replacer) object(v ir.ID) ir.ID {
	if !r.isLocal(v) && r.At(v).Op != ir.Virtual {
		return v
	}
	result, known := r.objects[v]
	if known {
		return result
	}
	if result = v; r.isLocal(v) {
		var fields []ir.ID
		var layout []int32
		for i, field := range r.variables {
			if field.holder == v {
				fields, layout = append(fields, r.current[i]), append(layout, field.offset)
			}
		}
		r.Layouts = append(r.Layouts, layout)
		result = r.NewValue(ir.Value{Op: ir.Virtual, Type: ir.Ref, Class: r.At(v).Class, Aux: int64(len(r.Layouts) - 1)}, fields...)
	} else if fields, changed := r.substitute(r.Args(v)); changed {
		result = r.NewValue(*r.At(v), fields...)
	}
	r.objects[v] = result
	return result
}
