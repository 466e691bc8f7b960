package regalloc

// Random graphs are allocated for a CPU with few registers. The program then runs on a model whose registers and slots
// hold the names of values, so that each read can be checked: it must find the latest instance of the value it wants.

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bromovm/bromo/internal/jit/ir"
)

type smallCPU struct{}

func (smallCPU) Registers(ir.Type) RegSet { return SetOf(0, 1, 2, 3, 4) }

func (smallCPU) Argument(position int) Reg { return Reg(position) }

func (smallCPU) Demand(g *ir.Graph, v ir.ID) Demand {
	switch g.At(v).Op {
	case ir.Call:
		return Demand{InPlace: 0xff, Call: true, Result: 0}
	case ir.Mul:
		return Demand{InPlace: 1, Clobbers: SetOf(0, 1), Result: 1}
	default:
		return Demand{InPlace: 2, Result: NoReg}
	}
}

type generator struct {
	*rand.Rand
	ir.Graph
	at ir.BlockID
}

func (g *generator) add(op ir.Op, t ir.Type, args ...ir.ID) ir.ID {
	return g.Append(g.at, ir.Value{Op: op, Type: t}, args...)
}

func (g *generator) jump(to ir.BlockID) {
	g.add(ir.Jump, ir.None)
	g.Connect(g.at, to)
	g.at = to
}

func (g *generator) fork(x, y ir.ID, share float32) (yes, no ir.BlockID) {
	g.add(ir.If, ir.None, x, y)
	frequency := g.Block(g.at).Frequency
	yes, no = g.NewBlock(frequency*share), g.NewBlock(frequency*(1-share))
	g.Connect(g.at, yes)
	g.Connect(g.at, no)
	return yes, no
}

// usePhis stands in for the pass that removes those with no use.
func (g *generator) usePhis() {
	for _, phi := range g.Phis(g.at) {
		g.add(ir.Keep, ir.None, phi)
	}
}

// statements changes some variables. All are references, so that a collection moves each.
func (g *generator) statements(variables []ir.ID, depth int) {
	some := func() ir.ID { return variables[g.IntN(len(variables))] }
	for range 1 + g.IntN(4) {
		changed, frequency := g.IntN(len(variables)), g.Block(g.at).Frequency
		switch kind := g.IntN(5 + 2*min(depth, 1)); kind {
		case 0, 1:
			variables[changed] = g.add([]ir.Op{ir.Add, ir.Mul}[kind], ir.Ref, some(), some())
		case 2:
			variables[changed] = g.Append(g.at, ir.Value{Op: ir.Call, Type: ir.Ref, State: g.NewState(ir.State{}, []ir.ID{some()})}, some())
		case 3:
			g.Append(g.at, ir.Value{Op: ir.Poll, State: g.NewState(ir.State{}, []ir.ID{some()})})
		case 4:
			state := g.NewState(ir.State{}, []ir.ID{some(), some()})
			for range 2 {
				g.Append(g.at, ir.Value{Op: ir.Guard, State: state}, some(), some())
			}
		case 5:
			yes, no := g.fork(some(), some(), []float32{0.01, 0.5, 0.99}[g.IntN(3)])
			join, other := g.NewBlock(frequency), slices.Clone(variables)
			g.at = yes
			g.statements(variables, depth-1)
			g.jump(join)
			g.at = no
			g.statements(other, depth-1)
			g.jump(join)
			for i := range variables {
				if variables[i] != other[i] {
					variables[i] = g.add(ir.Phi, ir.Ref, variables[i], other[i])
				}
			}
			g.usePhis()
		default:
			header, entering := g.NewBlock(frequency*10), variables[changed]
			g.jump(header)
			variables[changed] = g.add(ir.Phi, ir.Ref)
			g.usePhis()
			body, exit := g.fork(some(), some(), 0.9)
			inside := slices.Clone(variables)
			g.at = body
			g.statements(inside, depth-1)
			g.SetArgs(variables[changed], entering, inside[g.IntN(len(inside))])
			g.jump(header)
			g.at = exit
		}
	}
}

// instance is one result of a value, as it was after some number of collections. The zero instance is rubbish.
type instance struct{ serial, collections int }

type model struct {
	*testing.T
	g           *ir.Graph
	p           *Program
	registers   [32]instance
	slots       []instance
	latest      map[ir.ID]int
	serial      int
	collections int
}

func (m *model) place(o Operand) *instance {
	if o.Reg != NoReg {
		return &m.registers[o.Reg]
	}
	return &m.slots[m.p.Homes[o.Value]]
}

func (m *model) read(o Operand) instance {
	if got, want := *m.place(o), (instance{m.latest[o.Value], m.collections}); got != want {
		m.Fatalf("v%d in register %d is %v, want %v\n%s", o.Value, o.Reg, got, want, m.g)
	}
	return *m.place(o)
}

// collect moves the objects in the places that a site lists.
func (m *model) collect(live []Operand) {
	var places []*instance
	for _, o := range live {
		for _, listed := range m.p.holders(o) {
			m.read(listed)
			places = append(places, m.place(listed))
		}
	}
	m.collections++
	for _, p := range places {
		p.collections = m.collections
	}
}

func (m *model) execute(in Instruction) {
	args, value := m.p.Operands(in.Args), m.g.At(in.Value)
	if in.Value == 0 {
		*m.place(Operand{args[0].Value, in.Result}) = m.read(args[0])
		return
	}
	for _, arg := range args {
		m.read(arg)
	}
	if value.Op == ir.Call {
		clear(m.registers[:])
	}
	if value.Op == ir.Guard {
		for _, o := range m.p.Operands(in.Live) {
			m.read(o)
		}
	} else if value.State != 0 {
		m.collect(m.p.Operands(in.Live))
	}
	if value.Op == ir.Mul {
		clear(m.registers[:2])
	}
	if in.Result != NoReg && value.Op != ir.Phi {
		m.serial++
		m.latest[in.Value], m.registers[in.Result] = m.serial, instance{m.serial, m.collections}
	}
	if in.Result != NoReg && m.p.IsStoredAtBirth(in.Value) {
		*m.place(Operand{in.Value, NoReg}) = m.registers[in.Result]
	}
}

// cross makes the moves of an edge at once, and gives the phis their inputs.
func (m *model) cross(from, to ir.BlockID) {
	var moved []instance
	for _, move := range m.p.Blocks[from].Moves {
		moved = append(moved, m.read(move.From))
	}
	for i, move := range m.p.Blocks[from].Moves {
		*m.place(move.To) = moved[i]
	}
	var inputs []int
	for _, phi := range m.g.Phis(to) {
		inputs = append(inputs, m.latest[m.g.Arg(phi, slices.Index(m.g.Block(to).Preds, from))])
	}
	for i, phi := range m.g.Phis(to) {
		m.latest[phi] = inputs[i]
	}
}

func TestEveryReadFindsItsValue(t *testing.T) {
	allocator, storedLate := Allocator{Machine: smallCPU{}}, 0
	for seed := range uint64(1500) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		g.Reset()
		g.at = g.NewBlock(1)
		variables := make([]ir.ID, 3+g.IntN(6))
		for i := range variables {
			variables[i] = g.add(ir.Incoming, ir.Ref)
		}
		g.statements(variables, 3)
		g.Append(g.at, ir.Value{Op: ir.Trap, State: g.NewState(ir.State{}, variables)})
		g.Analyze()
		p := allocator.Allocate(&g.Graph)
		for range p.storedLate.each {
			storedLate++
		}
		m := &model{T: t, g: &g.Graph, p: p, slots: make([]instance, p.Slots), latest: map[ir.ID]int{}}
		for b := ir.Entry; ; {
			for _, in := range p.Blocks[b].Instructions {
				m.execute(in)
			}
			ways := g.Block(b).Succs
			if len(ways) == 0 {
				break
			}
			next := ways[g.IntN(len(ways))]
			m.cross(b, next)
			b = next
		}
	}
	if storedLate == 0 {
		t.Error("no value was stored late")
	}
}
