// Package regalloc assigns registers and stack slots. It knows nothing of any CPU but what a Machine tells it.
//
// The allocator walks the blocks once, in order, and splits a value's life wherever it must: when it needs a register
// and none is free, it takes the one whose value is next used furthest away, and that value is loaded again when it is
// needed (Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs", 2009). A value that
// ever leaves its register has a home slot (stores.go). A merge takes over the registers of its likeliest predecessor,
// a loop's header chooses for the loop, and the other edges get moves.
package regalloc

import (
	"math/bits"

	"github.com/bromovm/bromo/internal/jit/ir"
)

// Reg numbers a register of either kind.
type Reg int8

// NoReg stands for a value's home slot, or for the constant that it is.
const NoReg Reg = -1

// RegSet is a set of registers.
type RegSet uint32

// SetOf makes a set.
func SetOf(regs ...Reg) (s RegSet) {
	for _, r := range regs {
		if r != NoReg {
			s |= 1 << r
		}
	}
	return s
}

func (s RegSet) first() Reg { return Reg(bits.TrailingZeros32(uint32(s))) }

func (s RegSet) each(yield func(Reg) bool) {
	for ; s != 0 && yield(s.first()); s &= s - 1 {
	}
}

// Demand is what the code for a value needs.
type Demand struct {
	// InPlace has a bit for each argument that may stay in its home or be a constant. The last bit serves the rest.
	InPlace uint8
	// Clobbers are destroyed before the arguments have all been read, and hold none of them.
	Clobbers RegSet
	// Call destroys every register, after the arguments have been read.
	Call bool
	// Early says that the result is written before the arguments have all been read.
	Early bool
	// Temp asks for a general register to work in.
	Temp bool
	// Result, if not NoReg, is where the result appears.
	Result Reg
}

// Machine describes a CPU.
type Machine interface {
	// Registers are those that can hold values of a type.
	Registers(ir.Type) RegSet
	// Argument is the register of the argument at a position, or NoReg.
	Argument(position int) Reg
	Demand(g *ir.Graph, v ir.ID) Demand
}

// Operand is a value and where it is.
type Operand struct {
	Value ir.ID
	Reg   Reg
}

// Span is a run of Program.Operands.
type Span struct{ start, end int32 }

// Instruction is a value with its registers. With no value it is a move of its one argument to Result, or to its home.
type Instruction struct {
	Value        ir.ID
	Result, Temp Reg
	Args         Span
	// Live lists, for a value that has a state, the references that are live and the state's values in registers.
	// It also lists each Vector in a register, which a slow path must put in its home: the stubs save only 64 bits.
	// Instructions with the same state and the same Live can leave for the interpreter in the same way.
	Live Span
}

// Move is one of the simultaneous moves along an edge.
type Move struct{ To, From Operand }

// Block is the code of an ir.Block.
type Block struct {
	Instructions []Instruction
	// Moves come before the jump that ends the block.
	Moves []Move
}

// Program is an allocated graph.
type Program struct {
	Blocks     []Block // by ir.BlockID
	Homes      []int32 // by value: its slot, or NoHome
	Slots      int
	operands   []Operand
	storedLate valueSet
}

// NoHome is the home of a value that never leaves its register.
const NoHome = -1

// Operands views a span.
func (p *Program) Operands(s Span) []Operand { return p.operands[s.start:s.end] }

// Allocator allocates one graph at a time, and reuses its memory.
type Allocator struct {
	Machine Machine
	Program
	liveness
	g *ir.Graph

	block    ir.BlockID
	position int32
	holds    registerFile
	regOf    []Reg // by value
	used     RegSet
	locked   RegSet // by the current instruction
	live     valueSet
	spilled  valueSet
	leavings []float32 // by value: how often it leaves its register

	atStart, atEnd []registerFile // by block
	// wish is the register that a value would best be in, and feeds the phi whose wish it shares.
	wish  []Reg
	feeds []ir.ID
	// shared is the last guard, while no value has moved since.
	shared Instruction
}

type registerFile [32]ir.ID

func resize[T any](s []T, n int, fill T) []T {
	if cap(s) < n {
		s = make([]T, n, 2*n)
	}
	s = s[:n]
	for i := range s {
		s[i] = fill
	}
	return s
}

// Allocate returns a program that is good until the next call. Every phi must have a use.
func (a *Allocator) Allocate(g *ir.Graph) *Program {
	a.g, a.operands = g, a.operands[:0]
	a.analyze(g)
	values := len(g.Values)
	a.regOf, a.wish, a.feeds = resize(a.regOf, values, NoReg), resize(a.wish, values, NoReg), resize(a.feeds, values, 0)
	a.live, a.spilled = resize(a.live, a.words, 0), resize(a.spilled, a.words, 0)
	a.atStart, a.atEnd = resize(a.atStart, len(g.Blocks), registerFile{}), resize(a.atEnd, len(g.Blocks), registerFile{})
	a.storedLate, a.leavings = resize(a.storedLate, a.words, 0), resize(a.leavings, values, 0)
	a.holds, a.used = registerFile{}, 0
	for len(a.Blocks) < len(g.Blocks) {
		a.Blocks = append(a.Blocks, Block{})
	}
	a.findWishes()

	for _, b := range g.Order {
		a.block, a.position, a.shared = b, a.starts[b], Instruction{}
		a.Blocks[b] = Block{a.Blocks[b].Instructions[:0], a.Blocks[b].Moves[:0]}
		a.enter(b)
		deaths := a.findDeaths(b)
		copy(a.live, a.liveIn(b))
		for i, v := range g.Block(b).Values {
			a.position++
			a.allocate(v, deaths(i))
		}
		a.atEnd[b] = a.holds
	}
	for _, b := range g.Order {
		if g.At(g.End(b)).Op == ir.Jump {
			a.connect(b, g.Block(b).Succs[0])
		}
	}
	a.placeStores()
	a.assignHomes()
	return &a.Program
}

func (a *Allocator) findWishes() {
	for _, b := range a.g.Order {
		for _, v := range a.g.Block(b).Values {
			op := a.g.At(v).Op
			for i, arg := range a.g.Args(v) {
				if op == ir.Phi {
					a.feeds[arg] = v
				} else if (op == ir.Call || op == ir.CallIndirect) && a.wish[arg] == NoReg {
					a.wish[arg] = a.Machine.Argument(i)
				}
			}
		}
	}
}

func (a *Allocator) assign(v ir.ID, r Reg) {
	a.holds[r], a.regOf[v] = v, r
	a.used |= SetOf(r)
}

func (a *Allocator) release(v ir.ID) {
	if r := a.regOf[v]; r != NoReg {
		a.holds[r], a.regOf[v] = 0, NoReg
		a.used &^= SetOf(r)
	}
}

func (a *Allocator) evict(r Reg) {
	v := a.holds[r]
	a.emitMove(v, NoReg)
	a.spilled.add(v)
	a.noteLeaving(v, a.block)
	a.release(v)
	a.shared = Instruction{}
}

// take returns a register for a type that the current instruction has not locked, emptying one if it must.
func (a *Allocator) take(t ir.Type, wishes ...Reg) Reg {
	allowed := a.Machine.Registers(t) &^ a.locked
	free := allowed &^ a.used
	for _, r := range wishes {
		if free&SetOf(r) != 0 {
			return r
		}
	}
	if free != 0 {
		return free.first()
	}
	victim, furthest := NoReg, int32(-1)
	for r := range allowed.each {
		if distance := a.distance(a.holds[r]); distance > furthest {
			victim, furthest = r, distance
		}
	}
	a.evict(victim)
	return victim
}

func (a *Allocator) emit(in Instruction) {
	a.Blocks[a.block].Instructions = append(a.Blocks[a.block].Instructions, in)
}

func (a *Allocator) span(from int) Span { return Span{int32(from), int32(len(a.operands))} }

func (a *Allocator) emitMove(v ir.ID, to Reg) {
	a.operands = append(a.operands, Operand{v, a.regOf[v]})
	a.emit(Instruction{Result: to, Args: a.span(len(a.operands) - 1)})
}

// moveTo puts a value in a free register.
func (a *Allocator) moveTo(v ir.ID, r Reg) {
	a.emitMove(v, r)
	if a.regOf[v] != NoReg {
		a.release(v)
		a.shared = Instruction{}
	}
	a.assign(v, r)
}

// allocate handles one value. dying are those that are dead after it, itself included if nothing uses it.
func (a *Allocator) allocate(v ir.ID, dying []ir.ID) {
	value := a.g.At(v)
	in := Instruction{Value: v, Result: a.regOf[v], Temp: NoReg}
	if value.Op != ir.Phi && in.Result == NoReg { // phis and parameters were placed on entry to the block
		a.allocateOperation(&in, dying)
	}
	if value.Type != ir.None {
		a.live.add(v)
	}
	for _, dead := range dying {
		a.release(dead)
		a.live.remove(dead)
	}
	a.emit(in)
}

func (a *Allocator) allocateOperation(in *Instruction, dying []ir.ID) {
	v, value, args := in.Value, a.g.At(in.Value), a.g.Args(in.Value)
	demand := a.Machine.Demand(a.g, v)
	a.locked = demand.Clobbers
	for _, arg := range args {
		a.locked |= SetOf(a.regOf[arg])
	}
	for r := range (demand.Clobbers & a.used).each {
		a.vacate(r)
	}
	for i, arg := range args {
		if a.regOf[arg] == NoReg && !a.staysInPlace(arg, demand, i) {
			a.moveTo(arg, a.take(a.g.At(arg).Type))
		}
		a.locked |= SetOf(a.regOf[arg])
	}
	from := len(a.operands)
	for i, arg := range args {
		if a.g.At(arg).Op.IsConstant() && a.staysInPlace(arg, demand, i) { // even if it was loaded for another position
			a.operands = append(a.operands, Operand{arg, NoReg})
		} else {
			a.operands = append(a.operands, Operand{arg, a.regOf[arg]})
		}
	}
	in.Args = a.span(from)
	if demand.Temp {
		in.Temp = a.take(ir.Int)
		a.locked |= SetOf(in.Temp)
	}

	// The registers of constants and of dying arguments are free once the arguments have been read.
	// A state, though, must find its values until the instruction is over.
	for _, arg := range args {
		if a.g.At(arg).Op.IsConstant() {
			a.release(arg)
		}
	}
	for _, dead := range dying {
		if value.State == 0 || !a.inState(value.State, dead) {
			a.release(dead)
			a.live.remove(dead)
		}
	}
	losesVectors := value.Op == ir.Unlock || value.Op == ir.Vectors // neither has a site to save them at
	for r := range a.used.each {
		if demand.Call || losesVectors && a.g.At(a.holds[r]).Type == ir.Vector {
			a.evict(r)
		}
	}
	if value.Type != ir.None {
		in.Result = demand.Result
		if in.Result == NoReg {
			in.Result = a.takeForResult(v, a.Operands(in.Args), demand)
		}
	}
	if value.State != 0 {
		a.describeLive(in)
	}
	if in.Result != NoReg {
		a.assign(v, in.Result)
	}
}

// vacate moves a value out of a register that is about to be destroyed.
func (a *Allocator) vacate(r Reg) {
	v := a.holds[r]
	if free := a.Machine.Registers(a.g.At(v).Type) &^ a.used &^ a.locked; free != 0 {
		a.moveTo(v, free.first())
	} else {
		a.evict(r)
	}
}

// staysInPlace reports whether an argument is better read from where it is than loaded first.
func (a *Allocator) staysInPlace(arg ir.ID, demand Demand, i int) bool {
	if demand.InPlace>>min(i, 7)&1 == 0 {
		return false
	}
	const soon = 12
	return demand.Call || a.g.At(arg).Op.IsConstant() || a.distance(arg) > soon ||
		a.Machine.Registers(a.g.At(arg).Type)&^a.used&^a.locked == 0
}

func (a *Allocator) takeForResult(v ir.ID, args []Operand, demand Demand) Reg {
	if !demand.Early {
		a.locked = demand.Clobbers
	}
	first, second, phi := NoReg, NoReg, a.feeds[v]
	if len(args) > 0 {
		first = args[0].Reg
	}
	if value := a.g.At(v); value.Op == ir.Lanewise && value.Aux == int64(ir.Fma) {
		first = args[2].Reg
	}
	if len(args) > 1 && a.g.At(v).Op.Commutes() {
		second = args[1].Reg
	}
	r := a.take(a.g.At(v).Type, a.wish[phi], a.wish[v], first, second)
	if phi != 0 && a.wish[phi] == NoReg {
		a.wish[phi] = r
	}
	return r
}

func (a *Allocator) inState(s ir.StateID, v ir.ID) bool {
	for _, held := range a.stateValues(s) {
		if held == v {
			return true
		}
	}
	return false
}

// describeLive records what the collector and deoptimization need to find.
func (a *Allocator) describeLive(in *Instruction) {
	value := a.g.At(in.Value)
	leaves := value.Op == ir.Guard || value.Op == ir.Trap || value.Op == ir.Throw
	if shared := a.g.At(a.shared.Value); value.Op == ir.Guard && shared.State == value.State {
		in.Live = a.shared.Live
		return
	}
	from := len(a.operands)
	for _, v := range a.stateValues(value.State) {
		if isRef := a.g.At(v).Type == ir.Ref; isRef && leaves || !isRef && a.regOf[v] != NoReg && a.g.At(v).Type != ir.Vector {
			a.operands = append(a.operands, Operand{v, a.regOf[v]})
		}
	}
	for i := 0; i < a.words && !leaves; i++ {
		for word := a.live[i] & a.references[i]; word != 0; word &= word - 1 {
			v := ir.ID(i*64 + bits.TrailingZeros64(word))
			a.operands = append(a.operands, Operand{v, a.regOf[v]})
		}
	}
	for r := range a.used.each {
		if v := a.holds[r]; a.g.At(v).Type == ir.Vector {
			a.operands = append(a.operands, Operand{v, r})
			a.spilled.add(v)
		}
	}
	in.Live = a.span(from)
	a.shared = Instruction{} // a collection here would leave some homes stale
	if value.Op == ir.Guard {
		a.shared = *in
	}
}
