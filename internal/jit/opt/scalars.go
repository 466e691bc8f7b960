package opt

// Scalar replacement. Each field of a local object becomes a variable, which one walk over the blocks puts in SSA form,
// and each state gets a Virtual from which deoptimization can make the object after all, and lock it.
//
// An object that is stored in another escapes until that one has been replaced, so the pass repeats.

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	escapeRounds  = 4
	mostVariables = 400
	mostReplaced  = 120
)

// variable is a field or an element of a local object, or the compiled.RealObject of a local phi.
type variable struct {
	holder ir.ID
	place  int64 // as in a Load's Aux
	kind   classfile.Kind
}

func (v variable) offset() int32 { return int32(v.place) }

type replacer struct {
	escapeAnalysis
	variables []variable
	current   []ir.ID   // by variable; zero where its object does not exist
	atEnd     [][]ir.ID // by block
	locked    []ir.ID
	// open are the phis that wait for their inputs.
	open []openPhi
	// Until a variable changes, states and objects are rewritten only once.
	states  map[ir.StateID]ir.StateID
	objects map[ir.ID]ir.ID
}

type openPhi struct {
	phi      ir.ID
	variable int
}

func replaceScalars(g *ir.Graph, o *Options) {
	count := 0
	for range escapeRounds {
		r := &replacer{escapeAnalysis: escapeAnalysis{Graph: g, Options: o}}
		found := r.findLocalObjects(mostReplaced - count)
		if found == 0 || !r.findVariables() {
			break
		}
		count += found
		r.replace()
		removePhis(g, o)
		removeDead(g, o)
	}
	o.replaced = count > 0
	if !o.replaced {
		return
	}
	for id := range each(g) {
		if v := g.At(id); (v.Op == ir.Lock || v.Op == ir.Unlock) && v.Flags&ir.Elided != 0 {
			v.Op = ir.Removed
		}
	}
	g.Clean()
}

// accessed is the variable that a value loads or stores, if it is one of a local object.
func (r *replacer) accessed(id ir.ID) (_ variable, ok bool) {
	switch v := r.At(id); v.Op {
	case ir.Load, ir.Store:
		return variable{r.Arg(id, 0), v.Aux, v.Kind}, r.isLocal(r.Arg(id, 0))
	case ir.LoadElement, ir.StoreElement:
		index, _ := r.Bits(r.Arg(id, 1))
		return variable{r.Arg(id, 0), object.ElementsOffset + index*int64(v.Kind.Size()), v.Kind}, r.isLocal(r.Arg(id, 0))
	default:
		return variable{}, false
	}
}

func (r *replacer) declare(v variable) {
	if !slices.Contains(r.variables, v) {
		r.variables = append(r.variables, v)
	}
}

// findVariables reports whether they are few enough. A phi and its local inputs all have the same ones.
func (r *replacer) findVariables() bool {
	for id := range each(r.Graph) {
		if v, ok := r.accessed(id); ok {
			r.declare(v)
		}
	}
	for _, phi := range r.merges {
		r.declare(variable{phi, compiled.RealObject, classfile.Reference})
	}
	for i := 0; i < len(r.variables) && len(r.variables) <= mostVariables; i++ {
		v := r.variables[i]
		for _, phi := range r.merges {
			for _, input := range r.Args(phi) {
				if v.holder == input {
					r.declare(variable{phi, v.place, v.kind})
				} else if v.holder == phi && r.isLocal(input) {
					r.declare(variable{input, v.place, v.kind})
				}
			}
		}
	}
	return len(r.variables) <= mostVariables
}

func (r *replacer) replace() {
	r.atEnd, r.states, r.objects = make([][]ir.ID, len(r.Blocks)), map[ir.StateID]ir.StateID{}, map[ir.ID]ir.ID{}
	for _, b := range r.Order {
		r.enter(b)
		for _, v := range r.Block(b).Values {
			r.rewrite(v)
		}
		r.atEnd[b] = r.current
	}
	for _, open := range r.open {
		r.SetArgs(open.phi, r.inputs(r.At(open.phi).Block, open.variable)...)
	}
	for v, isLocal := range r.local {
		if isLocal {
			r.Values[v].Op = ir.Removed
		}
	}
	r.Clean()
}

func (r *replacer) isMergedAt(holder ir.ID, b ir.BlockID) bool {
	return r.At(holder).Op == ir.Phi && r.At(holder).Block == b
}

// inputs are the values that a variable has on the edges into a block.
func (r *replacer) inputs(b ir.BlockID, index int) (inputs []ir.ID) {
	v := r.variables[index]
	for i, pred := range r.Block(b).Preds {
		if !r.isMergedAt(v.holder, b) {
			inputs = append(inputs, r.atEnd[pred][index])
			continue
		}
		input := r.Arg(v.holder, i)
		switch {
		case r.isLocal(input):
			input = r.atEnd[pred][slices.Index(r.variables, variable{input, v.place, v.kind})]
		case v.place == compiled.RealObject:
		case !r.HasField(r.classOf(input), arena.Ptr[object.Field](v.place>>32)): // only code behind a type test reads it
			input = r.Const(ir.TypeOf(v.kind), 0)
		default:
			input = r.NewValue(ir.Value{Op: ir.Load, Type: ir.TypeOf(v.kind), Kind: v.kind, Aux: v.place}, input)
			r.MoveToEnd(pred, input)
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// enter finds the variables' values at the start of a block.
func (r *replacer) enter(b ir.BlockID) {
	block := r.Block(b)
	r.changed()
	if r.held != nil {
		r.locked = r.held[b]
	}
	r.current = make([]ir.ID, len(r.variables))
	if b == ir.Entry {
		return
	}
	copy(r.current, r.atEnd[block.Preds[0]])
	for i, first := range r.current {
		switch {
		case r.isMergedAt(r.variables[i].holder, b):
		case first == 0 || len(block.Preds) == 1:
			continue
		case block.Loop != b:
			inputs := r.inputs(b, i)
			if slices.Contains(inputs, 0) {
				r.current[i] = 0
			}
			if r.current[i] == 0 || !slices.ContainsFunc(inputs, func(v ir.ID) bool { return v != first }) {
				continue
			}
		}
		r.current[i] = r.NewValue(ir.Value{Op: ir.Phi, Type: ir.TypeOf(r.variables[i].kind), Block: b})
		block.Values, r.open = slices.Insert(block.Values, 0, r.current[i]), append(r.open, openPhi{r.current[i], i})
	}
}

func (r *replacer) changed() {
	clear(r.states)
	clear(r.objects)
}

func (r *replacer) rewrite(id ir.ID) {
	v, args := *r.At(id), r.Args(id)
	switch field, isAccess := r.accessed(id); {
	case v.Op == ir.Phi:
		return
	case r.isLocal(id):
		for i, field := range r.variables {
			if field.holder == id {
				r.current[i] = r.Const(ir.TypeOf(field.kind), 0)
			}
		}
		r.changed()
		return
	case isAccess:
		r.access(id, slices.Index(r.variables, field))
	case v.Op == ir.ClassOf && r.isLocal(args[0]):
		r.Replace(id, r.Const(ir.Int, int64(r.classOf(args[0]))))
	case v.Op == ir.Length && r.isLocal(args[0]):
		r.Replace(id, r.Arg(args[0], 1))
	case v.Op == ir.Guard || v.Op == ir.If || v.Op == ir.Test:
		r.compare(id)
	case (v.Op == ir.Lock || v.Op == ir.Unlock) && r.held != nil:
		before := r.locked
		r.locked = afterLocking(r.Graph, before, id)
		r.changed()
		if v.Op == ir.Lock && r.isLocal(args[0]) || v.Op == ir.Unlock && len(before) > 0 && r.isLocal(before[len(before)-1]) {
			r.elide(id)
		}
	}
	if v := r.At(id); v.State != 0 && v.Op != ir.Removed {
		state := r.state(v.State, len(r.locked))
		r.At(id).State = state
	}
}

// elide leaves a Lock or an Unlock only as a mark, by which later rounds count the locks.
func (r *replacer) elide(id ir.ID) {
	r.At(id).Flags, r.At(id).State = ir.Elided, 0
	if r.At(id).Op == ir.Lock {
		r.SetArgs(id, r.Const(ir.Ref, 0))
	}
}

func (r *replacer) access(id ir.ID, variable int) {
	if v, args := r.At(id), r.Args(id); v.Op == ir.Store || v.Op == ir.StoreElement {
		r.current[variable], v.Op = r.Resolve(args[len(args)-1]), ir.Removed
		r.changed()
	} else {
		replaceLoad(r.Graph, id, r.current[variable])
	}
}

// compare takes local objects out of a comparison: one is not null, and equals itself.
func (r *replacer) compare(id ir.ID) {
	args := slices.Clone(r.Args(id))
	if len(args) > 2 && r.isLocal(args[2]) {
		args = args[:2]
		r.SetArgs(id, args...)
	}
	if r.isLocal(args[0]) || r.isLocal(args[1]) {
		differs := int64(1)
		if args[0] == args[1] {
			differs = 0
		}
		args[0], args[1] = r.Const(ir.Int, differs), r.Const(ir.Int, 0)
		r.SetArgs(id, args...)
	}
}

// state rewrites a state whose locks end at a height in r.locked.
func (r *replacer) state(s ir.StateID, height int) ir.StateID {
	if known, ok := r.states[s]; ok || s == 0 {
		return known
	}
	old, result := r.States[s], s
	height -= int(old.Locks)
	caller := r.state(old.Caller, height)
	slots := r.Slots(s)
	for i := max(-height, 0); i < int(old.Locks) && r.held != nil; i++ {
		if locked := r.locked[height+i]; r.isLocal(locked) {
			slots = slices.Clone(slots)
			if !old.ListsLocks {
				slots, old.ListsLocks = append(slots, make([]ir.ID, old.Locks)...), true
			}
			slots[len(slots)-int(old.Locks)+i] = locked
		}
	}
	if slots, changed := r.substitute(slots); changed || caller != old.Caller {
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
	result = v
	if r.isLocal(v) {
		var fields []ir.ID
		var layout ir.Layout
		for i, field := range r.variables {
			if field.holder == v {
				fields, layout.Offsets = append(fields, r.current[i]), append(layout.Offsets, field.offset())
			}
		}
		if r.At(v).Op == ir.NewArray {
			layout.Length = int32(r.At(r.Arg(v, 1)).Aux)
		}
		r.Layouts = append(r.Layouts, layout)
		result = r.NewValue(ir.Value{Op: ir.Virtual, Type: ir.Ref, Class: r.classOf(v), Aux: int64(len(r.Layouts) - 1)}, fields...)
	} else if fields, changed := r.substitute(r.Args(v)); changed {
		result = r.NewValue(*r.At(v), fields...)
	}
	r.objects[v] = result
	return result
}
