// Package ir is the compiler's representation: static single assignment on a control-flow graph.
//
// Values, their arguments and frame states are numbers into slices with no pointers, which the next compilation
// reuses, so compiling leaves the host's garbage collector little to do.
//
// There are no exception edges: a call that Catches is followed by a plain branch. Whatever is rare or unforeseen is
// left to the interpreter: a Guard, a Trap and each call carry the State from which it can take over.
package ir

import (
	"slices"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// The numbers of values, blocks and states. Zero is none.
type (
	ID      int32
	BlockID int32
	StateID int32
)

// Flags are facts about a value.
type Flags uint8

// The flags.
const (
	NonNull   Flags = 1 << iota
	Exact           // the object's class is Class itself
	Ordered         // a load that acquires, and may be neither repeated from memory nor moved; a store that releases
	Immutable       // a load of something that no call changes once it can be seen; a store that later ones must not pass
	ReadOnly        // a call that writes nothing
	Repeats         // a call after which the interpreter would run its bytecode again
	Catches         // a call that returns even if its callee throws, and is followed by a Caught
	Elided          // a Lock or an Unlock of an object that has been removed
)

// Value is an operation and its result.
type Value struct {
	Aux   int64
	args  span
	Block BlockID
	State StateID
	// Class is a class of which a Ref is known to be an instance, if it is not null.
	Class arena.Ptr[object.Class]
	Op    Op
	Type  Type
	Cond  Cond
	Kind  classfile.Kind
	Flags Flags
	// One of Unsafe's accesses shifts its position left by Shift, and adds Offset.
	Shift  uint8
	Offset int16
}

type span struct{ start, len int32 }

// Block is a run of values, of which the first may be phis and the last ends it.
type Block struct {
	Values       []ID
	Preds, Succs []BlockID
	// Frequency is how often the block is expected to run for each run of the method.
	Frequency float32
	// State, in a loop's header, is the state in which the loop is entered.
	State StateID

	// Graph.Analyze sets the rest.
	Index int32   // in Graph.Order
	Loop  BlockID // the header of the innermost loop that holds the block, which may be the block itself
	Outer BlockID // of a header: the header of the loop around
	Last  int32   // of a header: the Index of the loop's last block
}

// State is an interpreted frame as compiled code would have to rebuild it.
type State struct {
	Caller StateID
	Method arena.Ptr[object.Method]
	slots  span // the locals, then the operands; zero where a slot is dead
	Word   uint32
	BCI    uint16
	Depth  uint16
	Locks  uint16
	// ListsLocks says that the slots end with one for each lock, which has its Virtual if the lock was elided.
	ListsLocks bool
}

// Layout describes a Virtual.
type Layout struct {
	Offsets []int32 // of the field or element that each argument fills
	Length  int32   // of an array
}

// Graph is one compilation's code.
type Graph struct {
	Values []Value
	Blocks []Block
	States []State
	// Order lists the reachable blocks so that only a loop's back edges go backwards, and each loop is contiguous.
	Order []BlockID
	// Tables map a Switch's index to the position of a successor.
	Tables      [][]int32
	Layouts     []Layout
	VectorLoops []VectorLoop
	Boxes       []Box
	// IsSampled says that each Poll also counts down to the thread's next sample.
	IsSampled bool

	operands  []ID
	constants map[constant]ID
}

type constant struct {
	bits int64
	op   Op
	typ  Type
}

// Entry is the first block.
const Entry BlockID = 1

// Reset empties the graph, and keeps its memory.
func (g *Graph) Reset() {
	g.Values, g.States = append(g.Values[:0], Value{}), append(g.States[:0], State{})
	g.Blocks, g.Order, g.operands, g.Tables, g.Layouts = g.Blocks[:0], g.Order[:0], g.operands[:0], g.Tables[:0], g.Layouts[:0]
	g.VectorLoops, g.Boxes, g.IsSampled = nil, nil, false
	if g.constants == nil {
		g.constants = map[constant]ID{}
	}
	clear(g.constants)
	g.NewBlock(0)
}

// At returns a value. The pointer is good until the next value is made.
func (g *Graph) At(v ID) *Value { return &g.Values[v] }

// Block returns a block. The pointer is good until the next block is made.
func (g *Graph) Block(b BlockID) *Block { return &g.Blocks[b] }

func (g *Graph) view(s span) []ID { return g.operands[s.start : s.start+s.len : s.start+s.len] }

func (g *Graph) store(ids []ID) span {
	g.operands = append(g.operands, ids...)
	return span{int32(len(g.operands) - len(ids)), int32(len(ids))}
}

// Args are a value's arguments. They may be changed in place until the next value or state is made.
func (g *Graph) Args(v ID) []ID { return g.view(g.Values[v].args) }

// Arg is one of them.
func (g *Graph) Arg(v ID, i int) ID { return g.operands[g.Values[v].args.start+int32(i)] }

// SetArgs gives a value other arguments.
func (g *Graph) SetArgs(v ID, args ...ID) { g.Values[v].args = g.store(args) }

// Slots are a state's locals and operands, on the same terms as Args.
func (g *Graph) Slots(s StateID) []ID { return g.view(g.States[s].slots) }

// NewState adds a frame state.
func (g *Graph) NewState(s State, slots []ID) StateID {
	s.slots = g.store(slots)
	g.States = append(g.States, s)
	return StateID(len(g.States) - 1)
}

// NewBlock adds an empty block.
func (g *Graph) NewBlock(frequency float32) BlockID {
	g.Blocks = slices.Grow(g.Blocks, 1)[:len(g.Blocks)+1]
	b := &g.Blocks[len(g.Blocks)-1]
	*b = Block{Values: b.Values[:0], Preds: b.Preds[:0], Succs: b.Succs[:0], Frequency: frequency}
	return BlockID(len(g.Blocks) - 1)
}

// Connect adds an edge.
func (g *Graph) Connect(from, to BlockID) {
	g.Blocks[from].Succs = append(g.Blocks[from].Succs, to)
	g.Blocks[to].Preds = append(g.Blocks[to].Preds, from)
}

// NewValue adds a value that is in no block yet.
func (g *Graph) NewValue(v Value, args ...ID) ID {
	v.args = g.store(args)
	g.Values = append(g.Values, v)
	return ID(len(g.Values) - 1)
}

// Append adds a value to the end of a block.
func (g *Graph) Append(b BlockID, v Value, args ...ID) ID {
	v.Block = b
	id := g.NewValue(v, args...)
	g.Blocks[b].Values = append(g.Blocks[b].Values, id)
	return id
}

// MoveToEnd puts a value just before the one that ends a block. The caller takes it out of its old block.
func (g *Graph) MoveToEnd(b BlockID, v ID) {
	block := &g.Blocks[b]
	block.Values = slices.Insert(block.Values, len(block.Values)-1, v)
	g.Values[v].Block = b
}

// End is the value that ends a block.
func (g *Graph) End(b BlockID) ID { return g.Blocks[b].Values[len(g.Blocks[b].Values)-1] }

// Phis are the phis of a block.
func (g *Graph) Phis(b BlockID) []ID {
	values, n := g.Blocks[b].Values, 0
	for n < len(values) && g.Values[values[n]].Op == Phi {
		n++
	}
	return values[:n]
}

// Constant returns the one Const or Object with these bits.
func (g *Graph) Constant(op Op, t Type, bits int64) ID {
	if !t.IsWide() {
		bits = int64(int32(bits))
	}
	key := constant{bits, op, t}
	id, ok := g.constants[key]
	if !ok {
		id = g.NewValue(Value{Op: op, Type: t, Aux: bits})
		g.constants[key] = id
	}
	return id
}

// Const returns a primitive constant, or null.
func (g *Graph) Const(t Type, bits int64) ID { return g.Constant(Const, t, bits) }

// Root is a value without the Pis and Aliases around it.
func (g *Graph) Root(v ID) ID {
	for op := g.Values[v].Op; op == Pi || op == Alias; op = g.Values[v].Op {
		v = g.Arg(v, 0)
	}
	return v
}

// Bits returns the bits of a Const.
func (g *Graph) Bits(v ID) (bits int64, isConstant bool) {
	value := &g.Values[g.Root(v)]
	return value.Aux, value.Op == Const
}

// Replace makes every use of a value mean another.
func (g *Graph) Replace(v, with ID) {
	g.Values[v].Op, g.Values[v].State = Alias, 0
	g.SetArgs(v, with)
}

// Redefine makes a value another, with the arguments that it has.
func (g *Graph) Redefine(v ID, as Value) {
	as.args = g.Values[v].args
	g.Values[v] = as
}

// Resolve follows Aliases.
func (g *Graph) Resolve(v ID) ID {
	for g.Values[v].Op == Alias {
		v = g.Arg(v, 0)
	}
	return v
}

// Clean carries out the replacements, and takes aliases and removed values out of their blocks.
func (g *Graph) Clean() {
	for i, v := range g.operands {
		g.operands[i] = g.Resolve(v)
	}
	for _, b := range g.Order {
		g.Blocks[b].Values = slices.DeleteFunc(g.Blocks[b].Values, func(v ID) bool { return g.Values[v].Op <= Alias })
	}
}

// EachInState passes each value of a state and of its callers to visit. A Virtual is followed by its fields.
func (g *Graph) EachInState(s StateID, visit func(ID)) {
	for ; s != 0; s = g.States[s].Caller {
		for _, v := range g.Slots(s) {
			if v != 0 {
				g.eachIn(v, visit)
			}
		}
	}
}

func (g *Graph) eachIn(v ID, visit func(ID)) {
	visit(v)
	if g.Values[v].Op == Virtual {
		for _, field := range g.Args(v) {
			g.eachIn(field, visit)
		}
	}
}

// TypeOf is the type of a value of a kind.
func TypeOf(kind classfile.Kind) Type {
	switch kind {
	case classfile.Void:
		return None
	case classfile.Long:
		return Long
	case classfile.Float:
		return Float
	case classfile.Double:
		return Double
	case VectorKind:
		return Vector
	case classfile.Reference:
		return Ref
	default:
		return Int
	}
}

// CallTo is the Aux of a Call. The routine may be zero.
func CallTo(m *object.Method, routine arena.Code) int64 {
	return int64(routine)<<32 | int64(arena.PtrTo(m))
}

// Callee undoes CallTo.
func (v *Value) Callee() (m arena.Ptr[object.Method], routine arena.Code) {
	return arena.Ptr[object.Method](v.Aux), arena.Code(v.Aux >> 32)
}

// Place tells which memory a load or store of a field or an element touches: accesses of different places never
// overlap. A field's Aux holds the field's own offset in the range above its offset in the object.
func (v *Value) Place() int64 {
	if v.Op == LoadElement || v.Op == StoreElement {
		return int64(v.Kind)
	}
	return v.Aux
}
