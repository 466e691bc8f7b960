package build

// What the builder knows of how code runs, and how it learns more.
//
// An inlined method takes its counts from the best source that has any: the survey of the method being compiled, which
// is particular to this call; the survey of the method itself, or of one that it is inlined in; or the interpreter.
// Only the first is good enough to guess from, leaving out what the interpreter has seen happen.

import (
	"slices"

	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/survey"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// How often a place must have run before what it never did is left out.
const (
	leastEvidence = 20
	leastToGuess  = 100
)

// source is a method's part of some findings.
type source struct {
	findings survey.Findings
	within   survey.Context
}

func (s source) at(bci int) survey.Tally {
	return s.findings[survey.Place{Context: s.within, BCI: bci}]
}

// profile is a scope's view of the surveys.
type profile struct {
	context survey.Context
	source
	isOwn   bool
	perCall float32 // from a count of the source's to a frequency
	// entryCount is the value that counts the calls, for as long as nothing else in the scope is counted.
	entryCount ir.ID
}

// profileFor serves a method that the current instruction calls, or the method that is compiled.
func (b *Builder) profileFor(m *object.Method) (p profile) {
	var inherited source
	if b.scope != nil {
		p.context = b.context.Inlining(b.bci, arena.PtrTo(m))
		inherited = source{b.findings, b.within.Inlining(b.bci, arena.PtrTo(m))}
	}
	own := source{b.request.Findings, p.context}
	switch {
	case own.at(survey.Entry) != nil:
		p.source, p.isOwn = own, true
	case inherited.at(survey.Entry) != nil:
		p.source = inherited
	default:
		p.source = source{b.FindingsOf(m), survey.Root}
	}
	if calls := p.at(survey.Entry).Total(); calls > 0 {
		p.perCall = b.frequency() / calls
	} else {
		p.source = source{}
	}
	return p
}

func (b *Builder) place() survey.Place { return survey.Place{Context: b.context, BCI: b.bci} }

// surveyed returns the counts of the current instruction, or nil if there are too few to go by.
func (b *Builder) surveyed() survey.Tally {
	if tally := b.at(b.bci); tally.Total() >= leastEvidence {
		return tally
	}
	return nil
}

// mayGuess reports whether the current instruction can be taken to do only what it was surveyed to do.
func (b *Builder) mayGuess() bool {
	return b.request.MayGuess && b.request.Prune && b.isOwn && b.at(b.bci).Total() >= leastToGuess && !b.request.Wrong[b.place()]
}

// guess returns the reason for the guard that checks a guess about the current instruction.
func (b *Builder) guess() compiled.Reason {
	b.result.Guesses = append(b.result.Guesses, b.place())
	return compiled.Guess(len(b.result.Guesses) - 1)
}

// count has a surveying compilation count an outcome. To count it twice does no harm, so it is no effect.
func (b *Builder) count(at survey.Place, outcome int) ir.ID {
	if b.result.Plan == nil {
		return 0
	}
	return b.addCounter(ir.Value{Op: ir.Count, Aux: int64(b.result.Plan.Counter(at, survey.Outcome(outcome)))})
}

func (b *Builder) addCounter(v ir.Value, args ...ir.ID) ir.ID {
	b.counters++
	b.entryCount = 0
	return b.add(v, args...)
}

func (b *Builder) countEntry() {
	b.entryCount = b.count(survey.Place{Context: b.context, BCI: survey.Entry}, 0)
}

// dropEntryCount spares an inlined method that has nothing to count, as most small ones have.
func (b *Builder) dropEntryCount() {
	if b.entryCount != 0 {
		block := b.g.Block(b.g.At(b.entryCount).Block)
		block.Values = slices.DeleteFunc(block.Values, func(v ir.ID) bool { return v == b.entryCount })
	}
}

// goToCounted is goTo for a way of a branch or a switch.
func (b *Builder) goToCounted(bci int) {
	b.count(b.place(), bci)
	b.goTo(bci)
}

// countClass has a surveying compilation note the class of an object.
func (b *Builder) countClass(v ir.ID) {
	if plan := b.result.Plan; plan != nil {
		b.addCounter(ir.Value{Op: ir.CountClass, Aux: int64(plan.Table(b.place()))}, b.classOf(v))
	}
}

// guessClass returns an object that the current instruction is about to test, with its exact class if that has always
// been the same. One comparison then serves this test, and the tests and calls that follow.
func (b *Builder) guessClass(v ir.ID) ir.ID {
	if b.g.At(v).Flags&ir.Exact != 0 || b.isZero(v) {
		return v
	}
	b.countClass(v)
	tally := b.surveyed()
	if len(tally) != 1 || !b.mayGuess() {
		return v
	}
	c := b.Loaders.Live(arena.Ptr[object.Class](tally[0].Outcome))
	if bound := b.class(v); c == nil || bound != nil && !c.IsSubtypeOf(bound) {
		return v
	}
	proof := b.guard(relation{ir.Equal, b.classOf(v), b.classConstant(c)}, b.guess(), b.nullExcuse(v)...)
	return b.refine(v, proof, func(pi *ir.Value) {
		if len(b.g.Args(proof)) == 2 {
			nonNull(pi)
		}
		pi.Class, pi.Flags = arena.PtrTo(c), pi.Flags|ir.Exact
	})
}

// branchCounts tells how a conditional branch has gone, and what turns those counts into frequencies. That is zero if
// they are the interpreter's while the rest of the method's are a survey's.
func (b *Builder) branchCounts(bci, target, next int) (taken, notTaken, scale float32) {
	if tally := b.at(bci); tally.Total() >= leastEvidence {
		return float32(tally.Of(survey.Outcome(target))), float32(tally.Of(survey.Outcome(next))), b.perCall
	}
	yes, no := b.Interpreter.SiteAt(b.method, bci).Branch()
	if b.findings != nil {
		return float32(yes), float32(no), 0
	}
	return float32(yes), float32(no), b.scale
}
