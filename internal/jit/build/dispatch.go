package build

// Virtual and interface calls. Each tries the receiver's known class, then the class hierarchy, then the profile.

import (
	"cmp"
	"slices"

	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/jit/ir"
	"github.com/bromovm/bromo/internal/jit/survey"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// selection is a call that chooses its method by the receiver's class.
type selection struct {
	method *object.Method
	// required is an interface that the receiver must have although the method does not imply it, or nil.
	required *object.Class
}

// require checks that a call's receiver has an interface, if there is one.
func (b *Builder) require(args []ir.ID, face *object.Class) {
	if face != nil {
		b.guard(b.isInstance(args[0], face), compiled.RareCase)
	}
}

// selected is the method that a class is known to run for m, or nil.
func selected(class *object.Class, m *object.Method) *object.Method {
	switch holder := m.Class(); {
	case class == nil || !class.IsSubtypeOf(holder) || class.IsInterface():
		return nil
	case m.IsFinal():
		return m
	case !holder.IsInterface():
		return class.Vtable()[m.VtableIndex].Get()
	case class.Flags.Has(classfile.Abstract):
		return nil
	default:
		return class.Probe(holder).SelectedAt(int(m.VtableIndex)).Load()
	}
}

// callSelected takes no site for a method handle's call.
func (b *Builder) callSelected(s selection, args []ir.ID, site *interp.Site) ir.ID {
	m := s.method.Current()
	target := selected(b.class(args[0]), m)
	if target == nil && !m.Class().IsInterface() {
		target = m
	}
	switch {
	case target == nil:
	case b.g.At(args[0]).Flags&ir.Exact != 0 || target.IsFinal():
		b.require(args, s.required)
		return b.call(target, args)
	case !target.IsAbstract() && !target.Class().IsInterface() && !b.IsOverridden(target):
		b.result.NotOverridden = append(b.result.NotOverridden, target)
		b.require(args, s.required)
		return b.call(target, args)
	}
	b.countClass(args[0])
	return b.callLikely(s, args, b.expect(s, b.class(args[0]), site))
}

// candidate is a method that a call may select. It is told by the receiver's class, unless several classes share it.
type candidate struct {
	method *object.Method
	class  *object.Class // or nil
	count  float32
}

// expectation is the candidates that are worth a test, and the count of the calls that they leave. If that is zero, any
// such call traps.
type expectation struct {
	likely []candidate
	others float32
	reason compiled.Reason
}

// interpretedReceivers is the interpreter's profile of a call. A class that is not within bound is another caller's.
func (b *Builder) interpretedReceivers(site *interp.Site, bound *object.Class) (tally survey.Tally) {
	if site == nil {
		return survey.Tally{{Outcome: survey.Others, Times: 1}}
	}
	seen, others := site.Receivers()
	for _, r := range seen {
		if c := b.Loaders.Live(r.Class); r.Count > 0 && (c == nil || bound == nil || c.IsSubtypeOf(bound)) {
			tally = append(tally, survey.Count{Outcome: survey.Outcome(r.Class), Times: r.Count})
		}
	}
	if others > 0 {
		tally = append(tally, survey.Count{Outcome: survey.Others, Times: others})
	}
	return tally
}

func (b *Builder) expect(s selection, bound *object.Class, site *interp.Site) expectation {
	interpreted, surveyed := b.interpretedReceivers(site, bound), b.surveyed()
	var e expectation
	if surveyed == nil {
		const leastShare = 0.3 // the two classes that the interpreter met first may be no likelier than the others
		e = b.candidates(s, bound, interpreted, leastShare)
	} else {
		const leastShare = 0.12
		e = b.candidates(s, bound, surveyed, leastShare)
	}
	isNews := func(c survey.Count) bool { return surveyed != nil && surveyed.Of(c.Outcome) == 0 }
	switch {
	case e.others > 0:
	case b.request.Prune && !slices.ContainsFunc(interpreted, isNews):
		e.reason = compiled.Unexpected
	case b.mayGuess():
		e.reason = b.guess()
	default:
		e.others = 1
	}
	return e
}

// candidates picks the likeliest methods. A rare one is kept only if no call is left over then.
func (b *Builder) candidates(s selection, bound *object.Class, tally survey.Tally, leastShare float32) (e expectation) {
	for _, seen := range tally {
		c := b.Loaders.Live(arena.Ptr[object.Class](seen.Outcome))
		if c != nil && bound != nil && !c.IsSubtypeOf(bound) {
			continue
		}
		m, count := selected(c, s.method), float32(seen.Times)
		if m == nil || s.required != nil && !c.IsSubtypeOf(s.required) {
			e.others += count
		} else {
			e.likely = append(e.likely, candidate{m, c, count})
		}
	}
	const fewClasses, mostTests = 2, 4
	if len(e.likely) > fewClasses || e.others > 0 {
		e.likely = byMethod(e.likely)
	}
	slices.SortStableFunc(e.likely, func(x, y candidate) int { return cmp.Compare(y.count, x.count) })
	for n := len(e.likely); n > 0; n-- {
		last := e.likely[n-1]
		if n <= fewClasses && e.others == 0 || n <= mostTests && last.count >= leastShare*tally.Total() {
			break
		}
		e.likely, e.others = e.likely[:n-1], e.others+last.count
	}
	return e
}

// byMethod merges the candidates that have the same method.
func byMethod(candidates []candidate) (merged []candidate) {
	for _, c := range candidates {
		if i := slices.IndexFunc(merged, func(m candidate) bool { return m.method == c.method }); i >= 0 {
			merged[i].class = nil
			merged[i].count += c.count
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

func (b *Builder) callLikely(s selection, args []ir.ID, e expectation) ir.ID {
	if len(e.likely) == 0 {
		b.result.WantsSurvey = b.result.WantsSurvey || !b.isOwn && b.caller != nil && b.frequency() >= hotFrequency
		return b.emitCall(ir.Value{Op: ir.CallIndirect}, s.method, append(slices.Clip(args), b.lookUp(s, args)))
	}
	next := e.likely[0]
	e.likely = e.likely[1:]
	is, learn := b.recognize(s, args, next)
	callAs := func(proof ir.ID) ir.ID {
		args := slices.Clone(args)
		args[0] = b.refine(args[0], proof, learn)
		return b.call(next.method, args)
	}
	rest := e.others
	for _, c := range e.likely {
		rest += c.count
	}
	if rest == 0 {
		return callAs(b.guard(is, e.reason))
	}
	return b.either(is, next.count/(next.count+rest), func() ir.ID { return callAs(b.proofOf(is)) }, func() ir.ID { return b.callLikely(s, args, e) })
}

// recognize returns the test for a candidate, and what it shows of the receiver.
func (b *Builder) recognize(s selection, args []ir.ID, c candidate) (relation, func(*ir.Value)) {
	if c.class != nil {
		return relation{ir.Equal, b.classOf(args[0]), b.classConstant(c.class)}, exactly(c.class)
	}
	holder, known := c.method.Class(), b.class(args[0])
	b.keepLoaded(holder)
	return relation{ir.Equal, b.lookUp(s, args), b.integer(int64(arena.PtrTo(c.method)))}, func(v *ir.Value) {
		if !holder.IsInterface() && (known == nil || !known.IsSubtypeOf(holder)) {
			*v = typed(*v, holder)
		}
	}
}

// lookUp finds the method in the tables of the receiver's class.
func (b *Builder) lookUp(s selection, args []ir.ID) ir.ID {
	b.require(args, s.required)
	m, class := s.method, b.classOf(args[0])
	if !m.Class().IsInterface() {
		return b.metadata(class, object.VtableOffset+4*uintptr(m.VtableIndex))
	}
	b.keepLoaded(m.Class())
	method := b.pure(ir.Value{Op: ir.Selected, Type: ir.Int, Aux: int64(arena.PtrTo(m))}, class)
	b.guard(relation{ir.NotEqual, method, b.integer(0)}, compiled.RareCase)
	return method
}
