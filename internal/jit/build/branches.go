package build

// Conditional branches and switches.

import (
	"slices"

	bc "github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/survey"
	"github.com/bromovm/bromo/internal/runtime/compiled"
)

func (b *Builder) branch(in *bc.Instruction) { b.branchOn(in, true) }

// branchOn is told whether all runs of the instruction come this way.
func (b *Builder) branchOn(in *bc.Instruction, isWhole bool) {
	if b.threadThrough(in) {
		return
	}
	r := b.popRelation(in.Op)
	taken, notTaken, scale := b.branchCounts(b.bci, in.Target, in.Next)
	r, _, known := b.simplify(r)
	if !known && b.prune(in, r, taken, notTaken) {
		return
	}
	goTo := b.goToCounted
	if known && isWhole {
		goTo = b.goTo
	}
	// The counts say how often a loop runs. Elsewhere only their ratio is trusted, since other callers share them.
	total, frequency := taken+notTaken, b.frequency()
	if isWhole && scale > 0 && (b.inLoop() || b.request.LoopBCI != compiled.NoLoop && b.caller == nil) {
		frequency = max(total, 1) * scale
	}
	share := (taken + 0.1) / (total + 0.2)
	b.fork(r, [2]float32{frequency * share, frequency * (1 - share)}, func() { goTo(in.Target) }, func() { goTo(in.Next) })
}

func (b *Builder) popRelation(op bc.Op) relation {
	switch {
	case op <= bc.Ifle:
		return relation{ir.Cond(op - bc.Ifeq), b.pop(), b.integer(0)}
	case op >= bc.Ifnull:
		return relation{ir.Cond(op - bc.Ifnull), b.pop(), b.null()}
	default:
		x, y := b.pop2()
		return relation{ir.Cond(op-bc.IfIcmpeq) % 6, x, y}
	}
}

// prune builds only one way of a branch, if the other has never run, or is guessed not to run here.
func (b *Builder) prune(in *bc.Instruction, r relation, taken, notTaken float32) bool {
	if !b.request.Prune || taken+notTaken < leastEvidence || taken > 0 && notTaken > 0 {
		return false
	}
	target := in.Target
	interpretedTaken, missed := b.site().Branch()
	if taken == 0 {
		r, target, missed = b.negate(r), in.Next, interpretedTaken
	}
	reason := compiled.Unexpected
	switch testsCounter := b.mayTestCounter(r); {
	case missed == 0 && testsCounter: // as a branch, it lets the passes see how far the loop can go
		b.stateSoFar()
		b.fork(r, [2]float32{b.frequency(), 0}, func() { b.goTo(target) }, func() { b.trap(reason) })
		return true
	case missed == 0:
	case testsCounter || !b.mayGuess():
		return false
	default:
		reason = b.guess()
	}
	b.learn(r, b.guard(r, reason))
	b.goTo(target)
	return true
}

// threadThrough serves a test of what has just been merged from constants, as an inlined method that returns a boolean
// leaves it. It undoes the merge, and lets each way into it branch by itself.
func (b *Builder) threadThrough(in *bc.Instruction) bool {
	block, top := b.g.Block(b.block), b.top-1
	if !b.threads || in.Op > bc.Ifle || len(block.Values) != 1 || block.Values[0] != b.slots[top] {
		return false
	}
	phi := b.slots[top]
	const mostTests = 2
	tests := b.testsLeftBy(phi)
	if b.g.At(phi).Op != ir.Phi || len(b.g.Args(phi)) == 0 || tests == len(b.g.Args(phi)) || tests > mostTests || b.isHeldElsewhere(phi) {
		return false
	}
	frame, preds, inputs := b.frameState, slices.Clone(block.Preds), slices.Clone(b.g.Args(phi))
	for i, pred := range preds {
		b.reopen(pred)
		b.frameState = frame
		b.frameState = b.copyFrame()
		b.slots[top] = inputs[i]
		b.branchOn(in, false)
	}
	return true
}

// testsLeftBy counts the inputs of a phi that a branch would still have to test.
func (b *Builder) testsLeftBy(phi ir.ID) (tests int) {
	for _, input := range b.g.Args(phi) {
		if op := b.g.At(input).Op; op != ir.Const && op != ir.Phi {
			tests++
		}
	}
	return tests
}

// isHeldElsewhere reports whether anything but the top of the stack refers to a value of the current block.
func (b *Builder) isHeldElsewhere(v ir.ID) bool {
	return slices.Contains(b.slots[:b.top-1], v) ||
		slices.ContainsFunc(b.memory, func(f memoryFact) bool { return f.value == v || f.index == v })
}

// reopen takes the jump off the end of a block, and goes on there.
func (b *Builder) reopen(id ir.BlockID) {
	block := b.g.Block(id)
	block.Values, block.Succs = block.Values[:len(block.Values)-1], block.Succs[:0]
	b.enterBlock(id)
	b.checkpoint = 0
}

// mayTestCounter reports whether a relation orders a phi of the loop whose header is being built.
func (b *Builder) mayTestCounter(r relation) bool {
	isCounter := func(v ir.ID) bool {
		root, args := b.def(v)
		return root.Op == ir.Phi && root.Block == b.block && len(args) == 0
	}
	return r.cond > ir.NotEqual && (isCounter(r.x) || isCounter(r.y))
}

func (b *Builder) inLoop() bool {
	return slices.ContainsFunc(b.loops, func(l *loop) bool { return l != nil })
}

// switchCase has a weight, which is in proportion to how often it is taken.
type switchCase struct {
	key    int32
	target int
	weight float32
}

func weightOf(cases []switchCase) (sum float32) {
	for _, c := range cases {
		sum += c.weight
	}
	return sum
}

func (b *Builder) switchOn(in *bc.Instruction) {
	key := b.pop()
	known, isConstant := b.constant(key)
	var cases []switchCase
	keysOf := map[int]float32{in.Target: 1}
	for k, target := range in.Cases() {
		if target != in.Target && (!isConstant || int64(k) == known) {
			cases = append(cases, switchCase{key: k, target: target})
			keysOf[target]++
		}
	}
	if isConstant {
		b.goTo(append(cases, switchCase{target: in.Target})[0].target)
		return
	}
	const unseen = 0.1
	tally := b.surveyed()
	weigh := func(target int) float32 { return (float32(tally.Of(survey.Outcome(target))) + unseen) / keysOf[target] }
	for i := range cases {
		cases[i].weight = weigh(cases[i].target)
	}
	b.search(key, cases, switchCase{target: in.Target, weight: weigh(in.Target)})
}

// split forks between two ways by their weights.
func (b *Builder) split(r relation, yesWeight, noWeight float32, yes, no func()) {
	unit := b.frequency() / (yesWeight + noWeight)
	b.fork(r, [2]float32{unit * yesWeight, unit * noWeight}, yes, no)
}

// search decides among sorted cases. It tests first for one that outweighs all others, and halves them until they are
// few or dense.
func (b *Builder) search(key ir.ID, cases []switchCase, otherwise switchCase) {
	const fewestInTable, sparsest = 5, 4
	n := len(cases)
	if n == 0 {
		b.goToCounted(otherwise.target)
		return
	}
	likeliest, total := 0, weightOf(cases)+otherwise.weight
	for i, c := range cases {
		if c.weight > cases[likeliest].weight {
			likeliest = i
		}
	}
	first, span := int64(cases[0].key), int64(cases[n-1].key)-int64(cases[0].key)+1
	half := otherwise
	half.weight /= 2
	switch c := cases[likeliest]; {
	case n < fewestInTable || c.weight > total/2:
		rest := slices.Delete(slices.Clone(cases), likeliest, likeliest+1)
		b.split(relation{ir.Equal, key, b.integer(int64(c.key))}, c.weight, weightOf(rest)+otherwise.weight,
			func() { b.goToCounted(c.target) }, func() { b.search(key, rest, otherwise) })
	case span <= sparsest*int64(n):
		index := b.apply(ir.Sub, key, first)
		b.split(relation{ir.Below, index, b.integer(span)}, weightOf(cases)+half.weight, half.weight,
			func() { b.jumpTable(index, cases, int(span), half) }, func() { b.goToCounted(otherwise.target) })
	default:
		low, high := cases[:n/2], cases[n/2:]
		b.split(relation{ir.Less, key, b.integer(int64(high[0].key))}, weightOf(low)+half.weight, weightOf(high)+half.weight,
			func() { b.search(key, low, half) }, func() { b.search(key, high, half) })
	}
}

func (b *Builder) jumpTable(index ir.ID, cases []switchCase, span int, otherwise switchCase) {
	table, ways := make([]int32, span), []switchCase{otherwise}
	for _, c := range cases {
		at := slices.IndexFunc(ways, func(way switchCase) bool { return way.target == c.target })
		if at < 0 {
			at, ways = len(ways), append(ways, switchCase{target: c.target})
		}
		ways[at].weight += c.weight
		table[c.key-cases[0].key] = int32(at)
	}
	from, unit := b.block, b.frequency()/weightOf(ways)
	b.add(ir.Value{Op: ir.Switch, Aux: int64(len(b.g.Tables))}, index)
	b.g.Tables = append(b.g.Tables, table)
	for _, way := range ways {
		b.enterBlock(b.newBlock(from, unit*way.weight))
		b.g.Connect(from, b.block)
		b.goToCounted(way.target)
	}
}
